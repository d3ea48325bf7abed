"""Telling which proteins are near-identical: isoforms, fragments, and the same protein from close species."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cavscan.core import AMINO_ACIDS
from cavscan.records import ranks, to_letters

WORD = 5
SHARED_WORDS = 0.6  # of the shorter protein's, which is about 90% identity


def _words(sequence: str) -> NDArray[np.int64]:
    """The distinct ones, without those that hold an unknown residue."""
    if len(sequence) < WORD:
        return np.zeros(0, np.int64)
    letters = np.lib.stride_tricks.sliding_window_view(to_letters(sequence), WORD)
    return np.unique(letters[letters.max(axis=1) < len(AMINO_ACIDS)] @ len(AMINO_ACIDS) ** np.arange(WORD))


def leaders(sequences: Sequence[str]) -> NDArray[np.int64]:
    """For each protein the number of the one that stands for it, which is the longest of its group."""
    words = [*map(_words, sequences)]
    sizes, found = np.array([*map(len, words)], np.int64), np.full(len(sequences), -1)
    every = np.concatenate([sizes[:0], *words])
    order = np.argsort(every)
    every, owners = every[order], np.repeat(np.arange(len(words)), sizes)[order]
    for number in sorted(range(len(words)), key=lambda number: -len(sequences[number])):
        if found[number] < 0:
            firsts, ends = np.searchsorted(every, [words[number], words[number] + 1])
            places = np.repeat(firsts, ends - firsts) + ranks(ends - firsts)
            shared = np.bincount(owners[places], minlength=len(words))
            found[(found < 0) & (shared > SHARED_WORDS * sizes)] = found[number] = number
    return found
