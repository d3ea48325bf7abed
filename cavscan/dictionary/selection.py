"""Choosing which examples of each motif to train on."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from cavscan.core import Example
from cavscan.errors import InputError
from cavscan.records import Floats

MAX_EXAMPLES = 100
MIN_EXAMPLES = 6
NEAR_DUPLICATES = 0.45  # share of three-letter words, about 75% identity
FEWEST_GROUPS = 3  # with fewer, recall means nothing and no example can be called the odd one
_POOL = 400  # examples of one motif that are compared with one another


class Choice(NamedTuple):
    """A motif's distinct examples, and those of them that it is trained on."""

    distinct: Sequence[Example]
    chosen: Sequence[Example]


Selection = Sequence[Choice]
"""In the order of the dictionary's motifs."""


def group_examples(examples: Iterable[Example]) -> dict[str, list[Example]]:
    """The distinct examples by motif id, in a shuffled order that does not depend on the input's."""
    by_motif: dict[str, dict[str, Example]] = defaultdict(dict)
    for example in sorted(examples, key=lambda e: (zlib.crc32(e.segment.encode()), e.protein.id, e.start)):
        if not 0 <= example.start < example.end <= len(example.protein.sequence):
            raise InputError(f"{example.start + 1}-{example.end} is no part of {example.protein.id}")
        example.protein.check()
        by_motif[example.motif.id].setdefault(example.segment, example)
    return {motif: list(by_motif[motif].values()) for motif in sorted(by_motif)}


def representatives(examples: Sequence[Example], limit: int = MAX_EXAMPLES, residues: int = 0) -> list[Example]:
    """Up to `limit` examples, each the one that most resembles those not yet stood for.

    With `residues`, a long motif gets only as many examples as add up to that, since it needs fewer.
    """
    if residues:
        limit = min(limit, max(MIN_EXAMPLES, int(residues / median(len(e.segment) for e in examples))))
    if len(examples) <= limit:
        return list(examples)
    pool = examples[: max(_POOL, limit)]
    alike = shared_words([example.segment for example in pool])
    covered = np.zeros(len(pool), np.float32)
    chosen: list[int] = []
    for _ in range(limit):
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
    linked = shared_words(segments) >= NEAR_DUPLICATES
    labels = np.arange(len(segments))
    while not np.array_equal(labels, lowest := np.where(linked, labels, len(labels)).min(axis=1)):
        labels = lowest
    return [np.flatnonzero(labels == label).tolist() for label in np.unique(labels)]
