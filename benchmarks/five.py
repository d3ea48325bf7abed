"""Whether a scan for a motif of five examples finds what a search with the best single one of them does.

Both use the packaged encoder, the paper's 69 families and paper/test. A hit counts if its score, which means the same
in both, gives an E-value of 0.01 among these proteins, and if it covers half of an instance.
"""

import math
from collections import defaultdict

import common
import numpy as np

from cavscan import Searcher, Trainer, read_examples, read_proteins, read_regions
from cavscan.analysis.evaluation import overlap
from cavscan.core import SIGNIFICANT
from cavscan.dictionary.selection import group_examples


def main() -> None:
    args = common.parser(__doc__).parse_args()
    folder, truth, scanned = args.data / "paper", defaultdict(list), defaultdict(list)
    proteins = list(read_proteins(folder / "test.faa"))
    examples, bits = (
        read_examples(folder / "train.faa.gz", folder / "train-five.bed"),
        math.log2(len(proteins) / SIGNIFICANT),
    )
    for region in read_regions(folder / "test.bed"):
        truth[region.motif.id].append(region)
    dictionary = Trainer(threads=args.threads, cache=args.work / "features").train(examples)
    for call in common.scan(dictionary, proteins, args, presence=0, evalue=1, keep_losers=True):
        scanned[call.motif.id].append((call.protein, call))

    def recall(family: str, hits: list) -> float:
        def is_found(true) -> bool:
            own = (hit for protein, hit in hits if protein == true.protein and hit.score >= bits)
            return any(2 * overlap(hit, true) >= true.end - true.start for hit in own)

        return float(np.mean([*map(is_found, truth[family])]))

    searcher, rows = Searcher(proteins, model="small", threads=args.threads, evalue=SIGNIFICANT), []
    for family, own in group_examples(examples).items():
        if truth[family]:
            found = searcher.search([each.segment for each in own])
            singles = [recall(family, [(hit.protein.id, hit) for hit in each.hits]) for each in found]
            rows.append([recall(family, scanned[family]), max(singles), np.mean(singles)])
    five, best, _ = np.transpose(rows)
    header = "families", "scan, five examples", "search, the best one", "search, their mean", "five find more", "fewer"
    common.table(header, [[len(rows), *np.mean(rows, axis=0).tolist(), sum(five > best), sum(five < best)]])


if __name__ == "__main__":
    main()
