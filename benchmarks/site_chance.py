"""The candidates of linear motifs that mean nothing, over the number that a scan expects by chance.

Each motif is three or four letters of a random segment of a human protein, and its examples are their matches in other
proteins. Two in three lie in regions that are rich in the letters of disorder, as most real ones do.
"""

import random
import re
from collections.abc import Iterator, Sequence
from itertools import islice

import common
import numpy as np
from sites import spread

from cavscan import Example, Motif, Protein, Trainer, read_proteins
from cavscan.align.sites import REACH, Stretch
from cavscan.system.parallel import Workers

_CLASSES = {letter: f"[{letters}]" for letters in ("ILMV", "FY", "DE", "KR", "ST") for letter in letters}
LEVEL = 1e-4  # a P-value


def disorder(sequence: str) -> float:
    return sum(map(sequence.count, "PESQKR")) / len(sequence)


def made_motifs(proteins: Sequence[Protein], count: int) -> Iterator[tuple[str, list[Example]]]:
    """Patterns, each with so many examples."""
    generator = random.Random(1)
    for number in range(1000):
        sequence, width, least = generator.choice(proteins).sequence, generator.randint(5, 9), 0.4 * bool(number % 3)
        segment = sequence[generator.randrange(max(1, len(sequence) - width)) :][:width]
        held = {0, width - 1, *generator.sample(range(1, width - 1), generator.randint(1, 2))}
        letters = (generator.choice([letter, _CLASSES.get(letter, letter)]) for letter in segment)
        pattern = "".join(letter if place in held else "." for place, letter in enumerate(letters))
        found = (
            Example(protein, *match.span(), Motif("made"))
            for protein in generator.sample(proteins, len(proteins))
            if (match := re.search(pattern, protein.sequence))
            and disorder(protein.sequence[max(0, match.start() - REACH) : match.end() + REACH]) >= least
        )
        if len(examples := [*islice(found, count)]) == count:
            yield pattern, examples


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--motifs", type=int, default=30)
    parser.add_argument("--examples", type=int, default=10)
    args = parser.parse_args()
    trainer, motifs = Trainer(threads=args.threads, cache=args.work / "features"), {}
    known = [*read_proteins(args.data / "pfam/human-train.faa.gz")]
    for pattern, examples in islice(made_motifs(known, args.examples), args.motifs):
        bare = [example.segment for example in examples]
        for way, given, trainer.pattern in (
            ("context", examples, ""),
            ("bare", bare, ""),
            ("pattern", examples, pattern),
        ):
            motifs.setdefault(way, []).extend(trainer.train(given).linear.values())

    sets = {name: [protein.sequence for protein in common.dev_set(args.data, name)[0]] for name in common.DEV_SETS}
    human = sorted(sets["human-dev"], key=disorder)
    quarter = max(1, len(human) // 4)
    sets |= {"the most disordered of human-dev": human[-quarter:], "the least disordered": human[:quarter]}
    sets |= common.decoys(args.data)
    table = []
    for name, sequences in sets.items():
        with Workers(args.threads) as workers:
            stretch = Stretch(sequences, [*trainer.learner.embedder.features(sequences, workers)])
        for way, trained in motifs.items():
            found, expected, plain = [], [], []
            for motif in trained:
                limits = np.minimum([motif.threshold, LEVEL], motif.highest)
                found.append((motif.sites(stretch)[2][:, None] <= limits * 1.0001).sum(axis=0))
                expected.append(motif.expected(stretch, limits))
                plain.append(limits * sum(map(len, sequences)))
            found, expected, plain = map(np.transpose, (found, expected, plain))
            table.append([name, way, len(trained), *map(spread, found, expected), *map(spread, found, plain)])
    measures = (f"{level}, over {number}" for number in ("expected", "P x residues") for level in ("default", LEVEL))
    common.table(["proteins", "trained with", "motifs", *measures], table)


if __name__ == "__main__":
    main()
