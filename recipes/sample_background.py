"""Draw the packaged background from Swiss-Prot, leaving out every protein that a benchmark reports on.

python recipes/sample_background.py SWISSPROT.faa DATA > background.faa
"""

import argparse
import random
import sys
from collections import Counter
from pathlib import Path

from cavscan.core import Protein
from cavscan.read.fasta import read_proteins, write_proteins

PROTEINS = 400
LONGEST = 1000


def words(sequence: str) -> set[str]:
    return {sequence[i : i + 8] for i in range(len(sequence) - 7)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("swissprot")
    parser.add_argument("data", type=Path)
    args = parser.parse_args()
    reported = [*read_proteins(args.data / "paper/test.faa"), *read_proteins(args.data / "pfam/human-dev.faa.gz")]
    left_out = {protein.id for protein in reported} | set((args.data / "pfam/near-dev.txt").read_text().split())
    seen = set().union(*(words(protein.sequence) for protein in reported))

    # Drawing by length favours the long, partly disordered proteins of eukaryotes, where false calls are commonest.
    generator = random.Random(0)
    drawn = [
        protein
        for protein in read_proteins(args.swissprot, skip_invalid=True)
        if generator.random() < min(len(protein.sequence), 1500) ** 1.5 / 1e6 and protein.id not in left_out
    ]
    generator.shuffle(drawn)
    sample: list[Protein] = []
    for protein in drawn:
        start = generator.randrange(max(1, len(protein.sequence) - LONGEST + 1))
        sequence = protein.sequence[start : start + LONGEST]
        # Shared words mark a homolog of a reported protein, or of one already taken.
        if Counter(word in seen for word in words(sequence))[True] <= 4 and len(sample) < PROTEINS:
            seen |= words(sequence)
            sample.append(Protein(f"{protein.id}/{start + 1}-{start + len(sequence)}", sequence))
    write_proteins(sample, sys.stdout)


if __name__ == "__main__":
    main()
