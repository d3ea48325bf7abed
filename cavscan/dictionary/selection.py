"""Choosing which examples of each motif to train on."""

import logging
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavscan.align.pattern import MAX_LENGTH, parse_pattern
from cavscan.align.sites import REACH
from cavscan.core import Example
from cavscan.errors import InputError, UsageError
from cavscan.judge.regression import SHORTEST
from cavscan.records import Floats, to_letters

log = logging.getLogger(__name__)

MAX_EXAMPLES = 100
MIN_EXAMPLES = 6
NEAR_DUPLICATES = 0.45  # share of three-letter words, about 75% identity
FEWEST_GROUPS = 3  # with fewer, recall means nothing and no example can be called the odd one
_POOL = 400  # examples of one motif that are compared with one another


class Choice(NamedTuple):
    """A motif's distinct examples, and those of them that it is trained on."""

    distinct: Sequence[Example]
    chosen: Sequence[Example]

    @property
    def others(self) -> list[str]:
        """The segments of examples that were not chosen, from which the letters learn too."""
        chosen = {example.segment for example in self.chosen}
        rest = [example.segment for example in self.distinct if example.segment not in chosen]
        return rest[: max(0, _POOL - len(chosen))]


Selection = Sequence[Choice]
"""In the order of the dictionary's motifs."""


def group_examples(examples: Iterable[Example]) -> dict[str, list[Example]]:
    """The distinct examples by motif id, in a shuffled order that does not depend on the input's.

    Short examples are the same only if their surroundings are too.
    """
    by_motif: dict[str, dict[object, Example]] = defaultdict(dict)
    for example in sorted(examples, key=lambda e: (zlib.crc32(e.segment.encode()), e.protein.id, e.start)):
        _check(example)
        around = surroundings(example) or (example.protein.id, example.start)
        key = example.segment, around if len(example.segment) < SHORTEST else None
        by_motif[example.motif.id].setdefault(key, example)
    return {motif: list(by_motif[motif].values()) for motif in sorted(by_motif)}


def _check(example: Example) -> None:
    if not 0 <= example.start < example.end <= len(example.protein.sequence):
        raise InputError(f"{example.start + 1}-{example.end} is no part of {example.protein.id}")
    example.protein.check()


def surroundings(example: Example) -> str:
    """The residues on both sides of an example. A bare segment has too few to count."""
    sequence = example.protein.sequence
    around = sequence[max(0, example.start - REACH) : example.start] + sequence[example.end : example.end + REACH]
    return around if len(around) >= REACH else ""


def matching(examples: Iterable[Example], pattern: str) -> list[Example]:
    """Each example as the match of the pattern that lies most nearly in its place. Those without one are left out."""
    given, kept, lacking = list(examples), [], []
    if len(motifs := sorted({example.motif.id for example in given})) > 1:
        raise UsageError(
            f"a pattern is for one motif, and there are {len(motifs)}: pick one, such as {motifs[0]}, by name"
        )
    for example in given:
        _check(example)
        place, length = f"{example.protein.id} {example.start + 1}-{example.end}", example.end - example.start
        if length > MAX_LENGTH:
            raise InputError(
                f"{place} is over the limit of {MAX_LENGTH} residues for an example of a pattern; "
                "mark the motif in whole proteins with annotations"
            )
        first = max(0, example.start - MAX_LENGTH)
        letters = to_letters(example.protein.sequence[first : example.end + MAX_LENGTH])
        starts, ends = (each + first for each in parse_pattern(pattern).matches(letters, length))
        shared = np.minimum(ends, example.end) - np.maximum(starts, example.start)
        merits = np.where(2 * shared >= np.minimum(ends - starts, length), shared / (ends - starts + length), 0)
        if merits.any():
            off_centre = np.abs(starts + ends - example.start - example.end)
            best = np.lexsort((off_centre, -merits))[0]
            kept.append(replace(example, start=int(starts[best]), end=int(ends[best])))
        else:
            lacking.append(place)
    if lacking and not kept:
        raise InputError(f"the pattern {pattern} matches none of the examples")
    if lacking:
        named = ", ".join(lacking[:5]) + ", ..." * (len(lacking) > 5)
        log.warning("the pattern misses %d of the %d examples, which are left out: %s", len(lacking), len(given), named)
    return kept


def representatives(examples: Sequence[Example], limit: int = MAX_EXAMPLES, residues: int = 0) -> list[Example]:
    """Up to `limit` examples, each the one that most resembles those not yet stood for.

    With `residues`, a long motif gets only as many examples as add up to that, since it needs fewer. A common one is
    diverse, and so keeps a third of its own at least.
    """
    if residues:
        limit = min(
            limit, max(MIN_EXAMPLES, len(examples) // 3, int(residues / median(len(e.segment) for e in examples)))
        )
    if len(examples) <= limit:
        return list(examples)
    return topped_up([], examples[: max(_POOL, limit)], limit)


def topped_up(given: Sequence[Example], more: Sequence[Example], limit: int) -> list[Example]:
    """`given`, and up to `limit` in all, those of `more` that best stand for the rest."""
    if len(given) >= limit or not more:
        return list(given)
    pool, chosen = [*given, *more], list(range(len(given)))
    alike = shared_words([example.segment for example in pool])
    covered = alike[chosen].max(axis=0, initial=0)
    for _ in range(len(given), min(limit, len(pool))):
        gain = np.maximum(alike, covered).sum(axis=1).round(3)
        gain[chosen] = -1
        chosen.append(int(gain.argmax()))
        covered = np.maximum(covered, alike[chosen[-1]])
    return [pool[index] for index in chosen]


def shared_words(segments: Sequence[str]) -> Floats:
    """For each pair of segments, the cosine between their sets of three-letter words."""
    words: dict[str, int] = {}
    held = [[words.setdefault(s[i : i + 3], len(words)) for i in range(max(1, len(s) - 2))] for s in segments]
    present = np.zeros((len(segments), len(words)), np.float32)
    for row, indices in zip(present, held, strict=True):
        row[indices] = 1
    present /= np.linalg.norm(present, axis=1, keepdims=True)
    return present @ present.T


def near_duplicate_groups(segments: Sequence[str]) -> list[list[int]]:
    return linked_groups(shared_words(segments) >= NEAR_DUPLICATES)


def linked_groups(linked: NDArray[np.bool_]) -> list[list[int]]:
    labels = np.arange(len(linked))
    while not np.array_equal(labels, lowest := np.where(linked, labels, len(labels)).min(axis=1)):
        labels = lowest
    return [np.flatnonzero(labels == label).tolist() for label in np.unique(labels)]
