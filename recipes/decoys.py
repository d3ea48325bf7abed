"""Sequences that are unrelated to one another, at any length."""

import random
from collections.abc import Sequence

from cavscan.core import AMINO_ACIDS
from cavscan.records import USUAL_SHARES

KINDS = "random", "real"


def decoys(kind: str, length: int, count: int, pool: Sequence[str], seed: int) -> list[str]:
    """Letters drawn at their usual rates, or a piece each of the pool's proteins. There are no more than it has."""
    generator = random.Random(f"{seed} {kind} {length}")
    count = min(count, len(pool))
    if kind == "random":
        return ["".join(generator.choices(AMINO_ACIDS, USUAL_SHARES.tolist(), k=length)) for _ in range(count)]
    long_enough = [each for each in pool if len(each) >= length]
    drawn = generator.sample(long_enough, min(count, len(long_enough)))
    return [each[(start := generator.randint(0, len(each) - length)) : start + length] for each in drawn]
