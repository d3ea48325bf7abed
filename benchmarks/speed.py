"""Speed and memory beside the peers, on the same cores. Run paper.py and dev.py first, and nothing else meanwhile.

cavscan is timed as a whole command, start-up included. Peers are timed once loaded; the slow ones on a sample.
"""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import common
import hmmer
import numpy as np

from cavscan import Protein, native, read_examples, read_proteins
from cavscan.dictionary.selection import group_examples
from cavscan.native.transformer import Matrix
from cavscan.read.fasta import write_proteins

PEERS = "hmmsearch", "transformers", "esm-cpp, float32", "esm-cpp, int8"
PRODUCTS = 12 * 12 * 480**2  # multiplications a residue in the linear layers of ESM-2 35M


def timed(*arguments: object) -> tuple[float, float]:
    """Seconds and peak megabytes of a Python command."""
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{arguments} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1000


def product_limit(threads: int) -> float:
    """Residues a second if the linear layers were all, at the rate of our own product of large matrices."""
    matrix, x = Matrix.of(np.ones((4096, 2048), "f4")), np.ones((1024, 2048), "f4")
    rates = []
    with ThreadPoolExecutor(threads) as pool:
        for _ in range(5):
            started = time.perf_counter()
            list(pool.map(lambda _: len(matrix.apply(x)), range(4 * threads)))
            rates.append(4 * threads * 4096 * 2048 * 1024 / (time.perf_counter() - started))
    return max(rates) / PRODUCTS


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--step", type=int, default=1, metavar="N", help="scan every Nth protein of paper/test")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=PEERS)
    args = parser.parse_args()
    proteins, work = list(read_proteins(args.data / "paper/test.faa"))[:: args.step], args.work
    inputs = {
        "all": proteins,
        "sample": proteins[::25],
        "one": [min(proteins, key=lambda protein: abs(len(protein.sequence) - 400))],
        "long": [Protein("long", "".join(protein.sequence for protein in proteins)[:35000])],
    }
    residues = {name: sum(len(protein.sequence) for protein in made) for name, made in inputs.items()}
    for name, made in inputs.items():
        with open(work / f"{name}.faa", "w") as file:
            write_proteins(made, file)
    examples = {
        "pfam-held-out": {motif: choice.chosen for motif, choice in common.tuning_of(args).held_out.items()},
        "paper-train": group_examples(read_examples(args.data / "paper/train.faa.gz", args.data / "paper/train.bed")),
    }

    def scan(name: str, dictionary: str = "pfam-held-out") -> tuple[float, float]:
        files = work / f"{name}.faa", "--dictionary", work / f"{dictionary}.cavs", "--bed", work / f"{name}.bed"
        return timed("-m", "cavscan", "scan", *files, "--threads", args.threads, "--device", "cpu", "--quiet")

    def peer(name: str, fasta: str, *more: Path) -> float:
        command = [sys.executable, Path(__file__).with_name("peers.py"), name, work / f"{fasta}.faa", str(args.threads)]
        return residues[fasta] / float(
            subprocess.check_output([*command, *more], stderr=subprocess.DEVNULL).split()[-1]
        )

    scan("one")  # brings the files into memory
    scans, rates = {name: scan(name) for name in ("one", "all", "long")}, {}
    for dictionary, groups in examples.items():
        seconds = scans["all"][0] if dictionary == "pfam-held-out" else scan("all", dictionary)[0]
        rates[f"cavscan, {len(groups):,} families"] = residues["all"] / seconds
        if "hmmsearch" in args.peers:
            hmmer.save(hmmer.build_hmms(groups, work / "hmm"), file := work / f"{dictionary}.hmm")
            rates[f"hmmsearch, {len(groups):,} families"] = peer("hmmsearch", "all", file)
    rates |= {name: peer(name, "sample") for name in args.peers if name != "hmmsearch"}
    rates["the matrix-product limit"] = product_limit(args.threads)
    ours = next(iter(rates.values()))
    common.table(
        [native.BUILD, "residues a second", "the first over this"],
        ([n, f"{r:,.0f}", f"{ours / r:.2f}"] for n, r in rates.items()),
    )
    rows = ([name, f"{residues[name]:,}", f"{cost[0]:.1f}", f"{cost[1]:.0f}"] for name, cost in scans.items())
    common.table(["input", "residues", "seconds", "peak MB"], rows)


if __name__ == "__main__":
    main()
