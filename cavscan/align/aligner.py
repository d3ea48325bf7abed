"""Finding the hits of many motifs in a protein: the prefilter chooses candidates, which are then aligned."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cavscan.align.prefilter import LENIENT, Passes, Prefilter
from cavscan.native.alignment import Costs, Target, Tasks, align
from cavscan.native.prefilter import MotifLetters
from cavscan.records import Columns, Features, Floats, Hits
from cavscan.system.parallel import batched
from cavscan.system.sharing import shared
from cavscan.system.tiles import tiles

SURE_LETTERS = 35.0  # bits without a gap that some hit must account for
_WINDOW, _MARGIN = 1600, 200  # residues; a longer protein is searched in windows, which bounds the alignment's tables
_TOGETHER = 500  # residues of short proteins that share one reading of the motifs' letters


class _Window(NamedTuple):
    """It answers for the hits whose middle lies from `start` to `end`. The prefilter reads a margin around them."""

    protein: int
    start: int
    end: int
    letters: str
    features: Features


def by_letters(costs: Costs) -> Costs:
    """For a close relative whose features are off, as beside a copy."""
    return replace(costs, letter_weight=3.0)


def make_tasks(motifs: NDArray[Any], bounds: NDArray[np.int64], start: int, end: int, length: int) -> Tasks:
    """Search residues `start` to `end`, and as far around them as an instance with its middle there could reach."""
    tasks = Tasks.zeros(len(motifs), motif=motifs, first=bounds[motifs], count=bounds[motifs + 1] - bounds[motifs])
    reach = np.minimum(tasks.count * 5 // 4, tasks.count * 5 // 8 + _MARGIN)
    tasks.start, tasks.end = np.maximum(0, start - reach), np.minimum(length, end + reach)
    tasks.most, tasks.least = (tasks.end - tasks.start) // np.minimum(tasks.count, 8) + 1, (tasks.count / 2).clip(8, 40)
    return tasks


def _best(hits: Hits, values: Floats, motifs: int) -> Floats:
    best = np.zeros(motifs, np.float32)
    np.maximum.at(best, hits.motif, values)
    return best


class Aligner:
    """Motif m has the columns from bounds[m] to bounds[m + 1].

    The prefilter lets through the motifs that `unfiltered` marks, or all if that is True.
    """

    def __init__(
        self,
        columns: Columns,
        bounds: NDArray[np.int64],
        costs: Costs,
        unfiltered: ArrayLike = False,
        passes: Passes = LENIENT,
    ) -> None:
        self.columns, self.bounds, self.costs = columns, bounds, costs
        self._by_letters = by_letters(costs)
        spans = np.column_stack([bounds[:-1], bounds[1:]])
        self._letters, self._prefilter = MotifLetters(columns, spans), Prefilter(columns, spans, unfiltered, passes)

    def hits(self, sequences: Sequence[str], features: Sequence[Features]) -> list[Hits]:
        windows = []
        for number, (sequence, rows) in enumerate(zip(sequences, features, strict=True)):
            for tile in tiles(len(sequence), _WINDOW):
                start, end = tile.start + tile.kept.start, tile.start + tile.kept.stop
                part = slice(max(0, start - _MARGIN), end + _MARGIN)
                windows.append(_Window(number, start, end, sequence[part], rows[part]))

        def in_batch(batch: list[_Window]) -> list[Hits]:
            pairs = zip(batch, self._letters.stretches([window.letters for window in batch]), strict=True)
            return [self._in_window(sequences[w.protein], features[w.protein], w, stretches) for w, stretches in pairs]

        found: list[list[Hits]] = [[] for _ in sequences]
        batches = batched(windows, lambda window: max(len(window.letters), 10), _TOGETHER)
        for window, hits in zip(windows, chain.from_iterable(shared(in_batch, batches)), strict=True):
            found[window.protein].append(hits)
        return [Hits.join(parts) for parts in found]

    def _in_window(self, sequence: str, features: Features, window: _Window, stretches: Floats) -> Hits:
        candidates = self._prefilter.candidates(window.features, stretches)
        tasks = make_tasks(candidates, self.bounds, window.start, window.end, len(sequence))
        part = slice(offset := tasks.start.min(initial=window.start), tasks.end.max(initial=0))
        target = Target(features[part], sequence[part])
        tasks.start, tasks.end = tasks.start - offset, tasks.end - offset
        hits = align(self.columns, target, tasks, self.costs)
        unexplained = stretches > np.maximum(SURE_LETTERS, _best(hits, hits.letter_score, len(stretches)) / 0.75)
        if len(again := tasks[unexplained[tasks.motif]]):
            others = align(self.columns, target, again, self._by_letters)
            better = _best(others, others.letter_score - others.bias, len(stretches)) > SURE_LETTERS
            hits = Hits.join([hits[~better[hits.motif]], others[better[others.motif]]])
        hits.start, hits.end = hits.start + offset, hits.end + offset
        hits.insertions = hits.insertions + offset * (hits.insertions > 0)
        middles = (hits.start + hits.end) // 2
        return hits[(window.start <= middles) & (middles < window.end)]
