"""Chance hits among unrelated sequences of several lengths, over the number that their E-values state.

python benchmarks/lengths.py DATA WORK [--model small] [--residues N]
"""

import sys

import common
import numpy as np

from cavscan import Dictionary, Discoverer, Index, Scanner, Searcher, read_proteins
from cavscan.index.space import default_space

sys.path.append(str(common.RECIPES))
from decoys import KINDS, decoys

LENGTHS = 7, 15, 30, 60, 400
EVALUES = 1, 0.1
SET = 25  # sequences that one discovery is given


def over_stated(evalues: list[float], trials: int) -> list[str]:
    return [f"{np.less_equal(evalues, each).sum()} / {trials * each:.3g}" for each in EVALUES]


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--model", help="of search and discover: small; default: 35M")
    parser.add_argument("--residues", type=int, default=6000, help="of each kind and length")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    pool = [protein.sequence for protein in read_proteins(args.data / "unlabelled/pool.faa.gz")][5::10]
    scanner = Scanner(Dictionary.load(), threads=args.threads, presence=0, evalue=max(EVALUES), keep_losers=True)
    rows, space = [], default_space(args.model)
    for kind in KINDS:
        for length in LENGTHS:
            drawn = decoys(kind, length, min(200, max(args.residues // length, SET)), pool, 1)
            if not drawn:
                continue
            named = {f"d{n}": each for n, each in enumerate(drawn)}
            index = Index.build(named, args.work / "decoys.cavi", space=space, threads=args.threads)
            found = Searcher(index, evalue=max(EVALUES), threads=args.threads).search(named)
            best = {(r.motif.id, hit.protein.id): hit.evalue for r in found for hit in reversed(r.hits)}
            searched = [evalue for (query, protein), evalue in best.items() if query != protein]
            # Pieces of real proteins hold real domains, so a scan is given them backwards.
            results = scanner.scan(named if kind == "random" else [each[::-1] for each in drawn])
            scanned = [e for r in results for e in {c.motif.id: c.evalue for c in r.calls}.values()]
            sets = [index[first : first + SET] for first in range(0, len(drawn) - SET + 1, SET)][:4]
            discoverer = Discoverer(model=args.model, threads=args.threads)
            motifs = sum(len(discoverer.discover(each, calls=[]).motifs) for each in sets)
            counts = *over_stated(searched, len(drawn)), *over_stated(scanned, len(drawn))
            rows.append([kind, length, len(drawn), *counts, f"{motifs} / {len(sets) * discoverer.evalue:.2g}"])
    verbs = [f"{verb}, E ≤ {each}" for verb in ("search", "scan") for each in EVALUES]
    common.table(["found / stated", "residues", "sequences", *verbs, "discover"], rows)


if __name__ == "__main__":
    main()
