"""The binding of forward.h: the scores that HMMER would give to a protein and to one domain of it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavscan.core import AMINO_ACIDS
from cavscan.native import array, call
from cavscan.records import Numbers

NODE = len(AMINO_ACIDS) + 7  # emissions, and then the transitions in the order of HMMER's files
_STEPS = 24  # in a nat
_STATES = slice(0, 20), slice(20, 23), slice(23, 25), slice(25, 27)  # the chances of each add up to 1
# Each of AMINO_ACIDS in 10,000 residues of HMMER's null model, on which its thresholds rest.
_NULL = np.array((964, 788, 695, 673, 683, 668, 541, 541, 590, 535, 483, 594, 396, 414, 397, 304, 238, 229, 114, 152))
_BIASED = 1 / 256  # HMMER's prior for a domain that matches by its composition alone
_IN_ENVELOPE = 0.1  # the least chance that a residue at an end of the envelope is matched


class Gathering(NamedTuple):
    """A profile HMM, with the bits that its makers demand of a protein and of each domain."""

    protein_bits: float
    domain_bits: float
    nodes: NDArray[np.uint8]
    """[columns + 1, NODE], as `to_nodes` gives them. The first has only transitions."""


def to_nodes(nats: Numbers) -> NDArray[np.uint8]:
    """From the negative logarithms of chances."""
    return np.asarray(np.rint(nats * _STEPS).clip(0, 255), np.uint8)


class Domain(NamedTuple):
    """An envelope. Its score is the bits less `correction(bias)`."""

    start: int
    end: int
    bits: float
    bias: float
    """In bits, the odds of its residues under the composition of the columns that they match."""


def correction(bias: float) -> float:
    return float(np.logaddexp2(0, bias + np.log2(_BIASED)))


class Forward:
    """Letters are as `records.to_letters` gives them."""

    def __init__(self, nodes: NDArray[np.uint8]) -> None:
        chances, null = np.exp(nodes.reshape(-1, NODE) / -_STEPS), _NULL / _NULL.sum()
        for state in _STATES:
            chances[:, state] /= chances[:, state].sum(axis=1, keepdims=True)
        odds, self.columns = chances[:, _STATES[0]] / null, len(chances) - 1
        self._odds = np.ascontiguousarray(np.vstack([odds.T, np.exp(np.log(odds) @ null)]))  # X scores the mean
        # A domain starts in a column as often as whole ones use it, times the columns in which it can then end.
        moves, used = chances[:, len(AMINO_ACIDS) :], [0.0]
        for stays, returns in zip((1 - moves[:-1, 2]).tolist(), moves[:-1, 5].tolist(), strict=True):
            used.append(used[-1] * stays + (1 - used[-1]) * returns if used[1:] else stays)
        self._moves = np.column_stack([moves, np.array(used) / np.dot(used, np.arange(self.columns + 1, 0, -1))])

    def _run(self, kernel: str, letters: NDArray[np.uint8], stay: float, matches: NDArray[np.float32] | None) -> float:
        if letters.max() > len(AMINO_ACIDS):
            raise ValueError("a kernel needs letters of the alphabet")
        width, scales = self.columns + 1, np.empty(len(letters) + 1)
        model = array(self._odds, np.float64, 21 * width), array(self._moves, np.float64, 8 * width), self.columns
        work = [array(each, np.float64) for each in (np.array([stay]), np.empty(3 * width), scales)]
        work += [] if matches is None else [array(matches, np.float32, len(letters) * width)]
        call(kernel, *model, array(letters, np.uint8), len(letters), *work)
        return float(np.log2(scales).sum())

    def whole(self, letters: NDArray[np.uint8]) -> float:
        """The bits of a protein, with any number of domains, before the correction for their composition."""
        return self._run("score_whole", letters, len(letters) / (len(letters) + 3), None) - _null_bits(len(letters))

    def domain(self, letters: NDArray[np.uint8], start: int, end: int) -> Domain:
        """The one domain that lies between these two places of a protein."""
        length, inside = len(letters), letters[start:end]
        matches = np.empty((len(inside), self.columns + 1), np.float32)
        bits = self._run("score_domain", inside, length / (length + 2), matches)
        matched = matches.sum(axis=1)
        first, last = np.flatnonzero(matched >= _IN_ENVELOPE * matched.max())[[0, -1]].tolist()
        count, used = last + 1 - first, matches[first : last + 1].sum(axis=0, dtype=np.float64)
        composition = (self._odds @ used + max(0, count - used.sum())) / count
        outside = (length - count) * np.log2(length / (length + 3)) - (len(inside) - count) * np.log2(
            length / (length + 2)
        )
        bias = float(np.log2(composition[inside[first : last + 1]]).sum())
        return Domain(start + first, start + last + 1, float(bits + outside) - _null_bits(length), bias)


def _null_bits(length: int) -> float:
    return float(length * np.log2(length / (length + 1)) - np.log2(length + 1))
