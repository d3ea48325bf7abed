"""Calls on what is no protein, with the defaults.

chance.py sets E-values against reversed and shuffled proteins.
"""

import random
from collections import Counter
from pathlib import Path

import common
from Bio import SeqIO
from short_motifs import motif_examples
from xopen import xopen

from cavscan import Dictionary, Protein, Trainer, read_examples
from cavscan.core import AMINO_ACIDS
from cavscan.judge.regression import SHORTEST

FEWEST = 10  # examples of a short motif


def made_junk(data: Path) -> dict[str, list[str]]:
    with xopen(data / "genome/fly_chr2R.first7.6Mb.fa.gz") as file:
        genome = next(SeqIO.parse(file, "fasta")).seq
    rows = [line.split("\t") for line in (data / "genome/fly_chr2R.augustus.gtf").read_text().splitlines()]
    coding = sorted((int(row[3]), int(row[4])) for row in rows if row[2:3] == ["CDS"])
    starts = [s for s in range(coding[0][0], coding[-1][1], 900) if not any(a < s + 900 and s < b for a, b in coding)]
    generator = random.Random(0)
    dna = [str(genome[s : s + 900].translate()) for s in generator.sample(starts, min(200, len(starts)))]
    letters = [letter * 150 for letter in AMINO_ACIDS + "X"]
    words = [("".join(generator.choices(AMINO_ACIDS, k=generator.randint(2, 6))) * 75)[:150] for _ in range(50)]
    few = [
        "".join(generator.choices(generator.sample(AMINO_ACIDS, generator.randint(2, 4)), k=150)) for _ in range(100)
    ]
    return {"non-coding DNA": dna, "low complexity": letters + words + few}


def own_dictionaries(data: Path, work: Path, threads: int) -> dict[str, Dictionary]:
    five = read_examples(data / "paper/train.faa.gz", data / "paper/train-five.bed")
    short = [example for example in motif_examples(data)[1] if example.end - example.start < SHORTEST]
    counts = Counter(example.motif for example in short)
    trainer = Trainer(threads=threads, cache=work / "features")
    return {
        "five examples": trainer.train(five),
        "short motifs": trainer.train(example for example in short if counts[example.motif] >= FEWEST),
    }


def main() -> None:
    args = common.parser(__doc__).parse_args()
    junk, table = made_junk(args.data) | common.decoys(args.data), []
    dictionaries = {"held out": common.held_out(args)} | own_dictionaries(args.data, args.work, args.threads)
    for name, dictionary in dictionaries.items():
        for kind, sequences in junk.items():
            proteins = [Protein(str(number), sequence) for number, sequence in enumerate(sequences)]
            calls = common.scan(dictionary, proteins, args)
            called = Counter(call.motif.name or call.motif.id for call in calls).most_common(4)
            table.append([name, len(dictionary.motifs), kind, len(proteins), len(calls), called])
    common.table(["dictionary", "motifs", "input", "sequences", "calls", "commonest"], table)


if __name__ == "__main__":
    main()
