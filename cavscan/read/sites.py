"""Made-up examples, for a short motif of which only the letters are known: a matrix of their shares, or a pattern."""

import random
from collections.abc import Iterable

import numpy as np

from cavscan.core import AMINO_ACIDS, Example, Motif, Protein
from cavscan.records import Numbers

MOST_SITES = 100


def dealt(shares: Numbers, count: int, seed: int = 0) -> list[str]:
    """So many sites, whose letters have as nearly as can be these shares, which are [column, amino acid]."""
    generator, columns = random.Random(seed), []
    for column in shares:
        steps = np.arange(count) + generator.uniform(0.01, 0.99)
        places = np.cumsum(column).searchsorted(steps / count * column.sum())
        columns.append(generator.sample([AMINO_ACIDS[place] for place in places], count))
    return ["".join(letters) for letters in zip(*columns, strict=True)]


def as_examples(sites: Iterable[str], motif: Motif) -> list[Example]:
    return [Example(Protein(f"site{n}", site), 0, len(site), motif) for n, site in enumerate(sites, 1)]
