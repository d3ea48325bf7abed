"""Averaging a round's hits into the query, for the next round."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from cavscan.builder.fitting import Mean
from cavscan.builder.lineup import Lineup
from cavscan.records import FEATURES, Hits, Numbers, Signs, to_features
from cavscan.search.query import Query, sign_vectors, unit

HALF_WEIGHT = 0.01  # of the inclusion threshold, the E-value at which a hit counts half
FADING = 0.6  # the power of its E-value by which a weaker hit's weight falls
OWN_SHARE = 0.05  # of the weights, the least that is the query's
MOST_MEMBERS = 200
FOLDS = 4
_COMPARED = 128  # columns in which members are compared with one another

Item = TypeVar("Item")


def spread(hits: Sequence[Item], most: int) -> list[Item]:
    """From the best to the worst. The best hits of a large family would all be near copies, which teach nothing."""
    return [hits[n * len(hits) // min(len(hits), most)] for n in range(min(len(hits), most))]


class Family:
    """A query and the hits that join it. Each counts less the higher its E-value, and the more others are like it.

    `segments` and `signs` are those of the members' residues, and `evalues` are in units of the inclusion threshold.
    """

    def __init__(
        self, query: Query, members: Hits, segments: Sequence[str], signs: Sequence[Signs], evalues: Numbers
    ) -> None:
        self._query, self.members, count = query, members, len(query.consensus)
        examples = [to_features(query.vectors), *(to_features(sign_vectors(each)) for each in signs)]
        lineup = Lineup(examples, [np.arange(count), *map(members.path_of, range(len(members)))], count)
        step = -(-count // _COMPARED)
        sample = np.zeros((len(examples), -(-count // step), FEATURES), np.float32)
        for row, features, path in zip(sample, examples, lineup.paths, strict=True):
            compared = (path >= 0) & (path % step == 0)
            row[path[compared] // step] = features[compared]
        flat = unit(sample.reshape(len(sample), -1))
        weights = np.append(query.diversity, 1 / (1 + (evalues / HALF_WEIGHT) ** FADING)).astype(np.float32)
        self._examples = query.examples + int((weights[1:] >= 0.5).sum())
        weights /= ((flat @ flat.T).clip(0) ** 2).sum(axis=1).clip(1)
        self.diversity, weights[0] = float(weights.sum()), max(weights[0], OWN_SHARE * weights.sum())
        self._mean = Mean(lineup, [query.consensus, *segments], weights)

        _, firsts, proteins = np.unique(members.protein, return_index=True, return_inverse=True)
        self._folds = np.append(-1, np.argsort(np.argsort(firsts))[proteins] % FOLDS)
        self.folds = [np.unique(members.protein[self._folds[1:] == fold]) for fold in range(self._folds.max() + 1)]

    def query(self, without: int | None = None) -> Query:
        """The mean of all, or of all but one fold. The letters stay the query's own, so identity is always with it."""
        vectors = unit((self._mean if without is None else self._mean.of(self._folds != without)).sums)
        return replace(self._query, vectors=vectors, examples=self._examples, diversity=max(self.diversity, 1))

    def motif(self) -> Query:
        """The mean of all, with the members' letters and their likeness too, as a dictionary keeps it."""
        own = self._mean.weights[0] / self._mean.diversity
        odds = own * np.exp2(self._query.letter_bits) + (1 - own) * np.exp2(self._mean.bits)
        return replace(self.query(), letter_bits=np.log2(odds), likeness=self._mean.likeness)
