"""Choose the pieces of human proteins on which the P-values of linear motifs are counted.

python recipes/sample_human.py DATA/pfam/human-train.faa.gz > cavscan/data/human.faa

Every training of a linear motif embeds them, so they are few. A random few would hold too much or too little of each
kind of region. They are therefore taken one by one from ten times as many, each to supply what those before it lack
(kernel herding).
"""

import argparse
import random
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np

from cavscan import Protein, Trainer, read_proteins
from cavscan.align.pattern import UNKNOWN
from cavscan.read.exclusions import read_ids
from cavscan.read.fasta import write_proteins
from cavscan.records import PIECE, Features, Floats, to_letters
from cavscan.system.parallel import Workers

WINDOW = 48  # residues in a region


def pieces_of(protein: Protein) -> list[Protein]:
    cuts = np.linspace(0, len(protein.sequence), 1 + max(1, round(len(protein.sequence) / PIECE))).astype(int)
    return [Protein(f"{protein.id}/{start + 1}-{end}", protein.sequence[start:end]) for start, end in pairwise(cuts)]


def regions(pieces: list[Protein], features: list[Features]) -> tuple[Floats, list[int]]:
    """Each window's mean features beside its composition, the two on one scale, and each piece's number of windows."""
    counts = [max(1, round(len(rows) / WINDOW)) for rows in features]
    letters = [to_letters(piece.sequence)[:, None] == np.arange(UNKNOWN) for piece in pieces]
    halves = []
    for kind in features, letters:
        windows = (window for rows, count in zip(kind, counts, strict=True) for window in np.array_split(rows, count))
        means = np.array([window.mean(axis=0) for window in windows], np.float32)
        halves.append((means - means.mean(axis=0)) / np.sqrt(2 * means.var(axis=0).sum()))
    return np.hstack(halves), counts


def herded(vectors: Floats, counts: list[int], wanted: float) -> list[int]:
    """The numbers of pieces that have so many windows, whose mean under a kernel is near that of all the windows."""
    firsts, sizes = np.cumsum([0, *counts[:-1]]), np.array(counts)
    # Chance sites crowd in regions that lie far out, which an exponential kernel stresses.
    rows = (np.exp(np.minimum(part @ vectors.T, 3)).sum(axis=0) for part in np.split(vectors, firsts[1:]))
    kernel = np.array([np.add.reduceat(row, firsts) for row in rows], np.float64)
    target, chosen = kernel.sum(axis=1) / sizes.sum(), []
    while sizes[chosen].sum() < min(wanted, sizes.sum()):
        shared, total = kernel[chosen].sum(axis=0), sizes[chosen].sum() + sizes
        distance = (shared[chosen].sum() + 2 * shared + kernel.diagonal()) / total**2
        distance -= 2 * (target[chosen].sum() + target) / total
        distance[chosen] = np.inf
        chosen.append(int(distance.argmin()))
    return chosen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("proteins")
    parser.add_argument("--residues", type=int, default=32_000)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--cache", type=Path, help="a folder for the features")
    args = parser.parse_args()
    set_aside = read_ids(Path(__file__).with_name("set-aside.tsv"))
    proteins = [protein for protein in read_proteins(args.proteins) if protein.id not in set_aside]
    random.Random(0).shuffle(proteins)
    drawn = np.cumsum([len(protein.sequence) for protein in proteins]).searchsorted(10 * args.residues) + 1
    pieces = [piece for protein in proteins[:drawn] for piece in pieces_of(protein)]
    with Workers(args.threads) as workers:
        features = Trainer(cache=args.cache).learner.embedder.features([each.sequence for each in pieces], workers)
        chosen = herded(*regions(pieces, [*features]), args.residues / WINDOW)
    write_proteins([pieces[number] for number in sorted(chosen)], sys.stdout)


if __name__ == "__main__":
    main()
