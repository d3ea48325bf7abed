"""Calls on what is no protein, with the defaults, beside the number that each dictionary's stated rate allows.

human.py has the shuffled and reversed proteins of the large dictionary.
"""

import random
from collections import Counter
from pathlib import Path

import common
from Bio import SeqIO
from short_motifs import FEWEST, motif_examples
from xopen import xopen

from cavscan import Dictionary, Protein, Scanner, Trainer, read_examples, read_proteins
from cavscan.core import AMINO_ACIDS
from cavscan.judge.probability import SHORTEST, has_probability
from cavscan.judge.significance import STANDARD_LENGTH, default_rate


def made_junk(data: Path) -> dict[str, list[str]]:
    with xopen(data / "genome/fly_chr2R.first7.6Mb.fa.gz") as file:
        genome = next(SeqIO.parse(file, "fasta")).seq
    rows = [line.split("\t") for line in (data / "genome/fly_chr2R.augustus.gtf").read_text().splitlines()]
    coding = sorted((int(row[3]), int(row[4])) for row in rows if row[2:3] == ["CDS"])
    starts = [s for s in range(coding[0][0], coding[-1][1], 900) if not any(a < s + 900 and s < b for a, b in coding)]
    generator = random.Random(0)
    dna = [str(genome[s : s + 900].translate()) for s in generator.sample(starts, 200)]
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
        "window": Trainer(method="window", threads=threads, cache=work / "features").train(
            example for example in five if example.motif.id in sorted({each.motif.id for each in five})[:3]
        ),
    }


def main() -> None:
    args = common.parser(__doc__).parse_args()
    junk, sample = made_junk(args.data), list(read_proteins(args.data / "pfam/human-dev.faa.gz"))[::2]
    decoys = {"shuffled": [p.sequence for p in common.shuffled(sample)], "reversed": [p.sequence[::-1] for p in sample]}
    table = []
    for name, dictionary in (
        {"shipped": Dictionary.load()} | own_dictionaries(args.data, args.work, args.threads)
    ).items():
        profiles, count = dictionary.method == "profile", len(dictionary.motifs)
        rate = sum(default_rate(count, not fitted) for fitted in has_probability(dictionary.facts, profiles))
        for kind, sequences in (junk if name == "shipped" else junk | decoys).items():
            proteins = [Protein(str(number), sequence) for number, sequence in enumerate(sequences)]
            if profiles:
                calls = common.scan(dictionary, proteins, args)
            else:  # which embeds every window anew
                proteins = proteins[1::4] if kind in decoys else proteins
                calls = [
                    call for each in Scanner([dictionary], threads=args.threads).scan(proteins) for call in each.calls
                ]
            allowed = rate * sum(len(protein.sequence) for protein in proteins) / STANDARD_LENGTH
            called = Counter(call.motif.name or call.motif.id for call in calls).most_common(4)
            table.append([name, count, kind, len(proteins), len(calls), f"{allowed:.1f}", called])
    common.table(["dictionary", "motifs", "input", "sequences", "calls", "stated, at most", "commonest"], table)


if __name__ == "__main__":
    main()
