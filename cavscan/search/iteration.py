"""Averaging a round's hits into the query, for the next round."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from cavscan.core import AMINO_ACIDS
from cavscan.methods.profile.fitting import PSEUDOCOUNTS, _blosum
from cavscan.records import FEATURES, to_letters
from cavscan.search.probe import Candidate
from cavscan.search.query import Query, sign_vectors, unit

HALF_WEIGHT = 0.01  # of the inclusion threshold, the E-value at which a hit counts half
FADING = 0.6  # the power of its E-value by which a weaker hit's weight falls
OWN_SHARE = 0.05  # of a column, the least that comes from the query
MOST_MEMBERS = 200
FOLDS = 4
_COMPARED = 128  # columns in which members are compared with one another


def spread_over(hits: Sequence[Candidate]) -> list[Candidate]:
    """The best hits of a large family would all be the query's near copies, which teach nothing."""
    return [hits[n * len(hits) // min(len(hits), MOST_MEMBERS)] for n in range(min(len(hits), MOST_MEMBERS))]


class Family:
    """A query and the hits that join it. Each counts less the higher its E-value, and the more others are like it.

    `signs` are those of the members' residues, and `evalues` are in units of the inclusion threshold.
    """

    def __init__(
        self, query: Query, members: Sequence[Candidate], signs: Sequence[NDArray[np.uint8]], evalues: Sequence[float]
    ) -> None:
        self._query, self.members, count = query, members, len(query.consensus)
        self._rows = [
            (each.path[each.path >= 0], own[each.path >= 0]) for each, own in zip(members, signs, strict=True)
        ]
        step = -(-count // _COMPARED)
        sample = np.zeros((len(members) + 1, *query.vectors[::step].shape), np.float32)
        sample[0] = query.vectors[::step]
        for row, (columns, own) in zip(sample[1:], self._rows, strict=True):
            row[columns[columns % step == 0] // step] = sign_vectors(own[columns % step == 0])
        flat = unit(sample.reshape(len(sample), -1))
        alike = ((flat @ flat.T).clip(0) ** 2).sum(axis=1).clip(1)
        weights = np.append(query.diversity, 1 / (1 + (np.array(evalues) / HALF_WEIGHT) ** FADING))
        self._examples = query.examples + int((weights[1:] >= 0.5).sum())
        weights /= alike
        self._own, self._weights, self.diversity = weights[0], weights[1:], float(weights.sum())

        targets = list(dict.fromkeys(each.target for each in members))
        self.folds = [targets[fold::FOLDS] for fold in range(min(FOLDS, len(targets)))]
        self._sums = np.zeros((FOLDS, count, FEATURES), np.float32)
        self._held = np.zeros((FOLDS, count), np.float32)
        for member, (columns, own), weight in zip(members, self._rows, self._weights.tolist(), strict=True):
            fold = targets.index(member.target) % FOLDS
            self._sums[fold, columns] += weight * sign_vectors(own)
            self._held[fold, columns] += weight

    def _own_weights(self, held: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.asarray(np.maximum(self._own, held * OWN_SHARE / (1 - OWN_SHARE))[:, None], np.float32)

    def query(self, without: int | None = None) -> Query:
        """The mean of all, or of all but one fold: a member would score well against a mean that holds itself.

        The letters stay the query's own, so that identity is always with the query.
        """
        kept = [fold for fold in range(FOLDS) if fold != without]
        own = self._own_weights(self._held[kept].sum(axis=0))
        vectors = unit(self._sums[kept].sum(axis=0) + own * self._query.vectors)
        return replace(self._query, vectors=vectors, examples=self._examples, diversity=max(self.diversity, 1))

    def motif(self, segments: Sequence[str]) -> Query:
        """The mean of all, with the members' letters and their likeness too, as a dictionary keeps it."""
        (usual, substitutes), own = _blosum(), self._own_weights(self._held.sum(axis=0))
        sums = self._sums.sum(axis=0) + own * self._query.vectors
        counts, likeness = np.zeros((len(own), len(AMINO_ACIDS) + 1)), self._own * self._query.likeness
        for member, segment, (columns, signs), weight in zip(
            self.members, segments, self._rows, self._weights, strict=True
        ):
            counts[columns, to_letters(segment)[member.path >= 0]] += weight
            vectors = sign_vectors(signs)
            likeness += (
                weight * (np.sign(sums[columns] - weight * vectors) * vectors).sum(axis=1).mean() / FEATURES**0.5
            )
        counts = counts[:, :-1]
        seen = counts.sum(axis=1, keepdims=True)
        chances = (seen * counts + PSEUDOCOUNTS * counts @ substitutes) / (seen + PSEUDOCOUNTS)
        chances += own * usual * np.exp2(self._query.letter_bits)
        bits = np.log2(chances / chances.sum(axis=1, keepdims=True) / usual).astype(np.float32)
        return replace(self.query(), letter_bits=bits, likeness=float(likeness / self.diversity))
