"""The paper's window method beside the profile method: ESM-2 8M, all 69 families, a sample of the paper's test set."""

import random
import time

import common

from cavscan import Scanner, Trainer, read_examples, read_proteins, read_regions
from cavscan.analysis.evaluation import top_k


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--proteins", type=int, default=706)
    parser.add_argument("--examples", type=int, default=100, help="of each family")
    args = parser.parse_args()
    folder = args.data / "paper"
    examples = read_examples(folder / "train.faa.gz", folder / "train.bed")
    proteins = random.Random(0).sample(list(read_proteins(folder / "test.faa")), args.proteins)
    truth = [r for r in read_regions(folder / "test.bed") if r.protein in {protein.id for protein in proteins}]
    print(f"{len(proteins)} proteins, {sum(len(p.sequence) for p in proteins)} residues, {len(truth)} instances")
    rows = []
    for method in ("window", "profile"):
        dictionary = Trainer(
            "8M", method=method, max_examples=args.examples, threads=args.threads, cache=args.work / "features"
        ).train(examples)
        # Top-k is told the number of instances, so it takes the best calls whatever their significance.
        scanner = Scanner([dictionary], threads=args.threads, evalue=1e9, presence=0)
        started = time.process_time()
        calls = [call for result in scanner.scan(proteins) for call in result.calls]
        rows.append([method, *(t.f1 for t in top_k(calls, truth).values()), f"{time.process_time() - started:.0f}"])
    common.table(["top-k F1", *(f"{n}%" for n in range(10, 101, 10)), "core-seconds"], rows)


if __name__ == "__main__":
    main()
