"""Calls of the shipped dictionary on what is no protein. human.py has shuffled and reversed proteins."""

import random
from collections import Counter

import common
from Bio import SeqIO
from xopen import xopen

from cavscan import Dictionary, Protein
from cavscan.core import AMINO_ACIDS


def main() -> None:
    args = common.parser(__doc__).parse_args()
    with xopen(args.data / "genome/fly_chr2R.first7.6Mb.fa.gz") as file:
        genome = next(SeqIO.parse(file, "fasta")).seq
    rows = [line.split("\t") for line in (args.data / "genome/fly_chr2R.augustus.gtf").read_text().splitlines()]
    coding = sorted((int(row[3]), int(row[4])) for row in rows if row[2:3] == ["CDS"])
    starts = [s for s in range(coding[0][0], coding[-1][1], 900) if not any(a < s + 900 and s < b for a, b in coding)]
    generator = random.Random(0)
    kinds = {
        "non-coding fly DNA, translated": [str(genome[s : s + 900].translate()) for s in generator.sample(starts, 200)],
        "runs of one letter, X included": [letter * 150 for letter in AMINO_ACIDS + "X"],
        "runs of one word of 2 to 6 letters": [
            ("".join(generator.choices(AMINO_ACIDS, k=generator.randint(2, 6))) * 75)[:150] for _ in range(50)
        ],
        "random runs of 2 to 4 letters": [
            "".join(generator.choices(generator.sample(AMINO_ACIDS, generator.randint(2, 4)), k=150))
            for _ in range(100)
        ],
    }
    dictionary, table = Dictionary.load(), []
    for kind, sequences in kinds.items():
        calls = common.scan(dictionary, (Protein(str(n), s) for n, s in enumerate(sequences)), args)
        table.append([kind, len(sequences), len(calls), ", ".join(Counter(call.motif.name for call in calls))])
    common.table(["", "sequences", "calls", "families"], table)


if __name__ == "__main__":
    main()
