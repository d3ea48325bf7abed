"""Finding the hits of many motifs in a protein: the prefilter chooses candidates, which are then aligned.

Whether a motif is a candidate depends on that motif and the protein alone, so no other motif can crowd it out.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cavscan.align.prefilter import CpuPrefilter, Prefilter
from cavscan.native.alignment import BLOCK, GRID, Costs, Target, Tasks, align, letter_stretches
from cavscan.records import Columns, Features, Floats, Hits
from cavscan.system.tiles import tiles

BY_FEATURES = Costs(letter_weight=0.5)
BY_LETTERS = replace(BY_FEATURES, letter_weight=3.0)  # for a close relative whose features are off, as beside a copy

ALWAYS = 3 * BLOCK  # a motif of fewer columns has too few blocks to be told from chance, and costs little
USUAL_LETTERS, LEAST_LETTERS = 20.0, 27.0  # bits without a gap; between them, the chain that is needed falls to none
SURE_LETTERS = 35.0  # bits without a gap that some hit must account for
_WINDOW, _MARGIN = 1600, 200  # residues; a longer protein is searched in windows, which bounds the alignment's tables


def least_chains(lengths: NDArray[np.int64]) -> Floats:
    """The chain of blocks that makes a motif of each length a candidate. About 2% of motifs reach it by chance."""
    return np.where(lengths < ALWAYS, 0, 15 * np.minimum(lengths, 150) ** 0.9).astype(np.float32)


def make_tasks(motifs: NDArray[Any], bounds: NDArray[np.int64], start: int, end: int, length: int) -> Tasks:
    """Search residues `start` to `end`, and as far around them as an instance that touches them could reach."""
    tasks = Tasks.zeros(len(motifs), motif=motifs, first=bounds[motifs], count=bounds[motifs + 1] - bounds[motifs])
    reach = tasks.count * 5 // 4
    tasks.start, tasks.end = np.maximum(0, start - reach) // GRID * GRID, np.minimum(length, end + reach)
    tasks.most, tasks.least = (tasks.end - tasks.start) // np.minimum(tasks.count, 8) + 1, (tasks.count / 2).clip(8, 40)
    return tasks


def _best(hits: Hits, values: Floats, motifs: int) -> Floats:
    best = np.zeros(motifs, np.float32)
    np.maximum.at(best, hits.motif, values)
    return best


class Aligner:
    """Motif m has the columns from bounds[m] to bounds[m + 1].

    The prefilter runs on `device`. It lets through the motifs that `unfiltered` marks, or all if that is True.
    """

    def __init__(
        self, columns: Columns, bounds: NDArray[np.int64], device: str = "cpu", unfiltered: ArrayLike = False
    ) -> None:
        self.columns, self.bounds = columns, bounds
        self._least = np.where(unfiltered, 0, least_chains(np.diff(bounds)))
        self._filtered = np.flatnonzero(self._least)
        spans = columns, bounds[self._filtered], bounds[self._filtered + 1]
        if device == "cpu":
            self._prefilter: Prefilter = CpuPrefilter(*spans)
        else:
            from cavscan.align.torch_prefilter import TorchPrefilter
            from cavscan.native.torch_device import Device

            self._prefilter = TorchPrefilter(*spans, Device(device))

    def hits(self, sequences: Sequence[str], features: Sequence[Features]) -> list[Hits]:
        plans = [[(t.start + t.kept.start, t.start + t.kept.stop) for t in tiles(len(s), _WINDOW)] for s in sequences]
        around = [[slice(max(0, start - _MARGIN), end + _MARGIN) for start, end in plan] for plan in plans]
        chains = iter(
            self._prefilter.chains([f[part] for f, parts in zip(features, around, strict=True) for part in parts])
        )
        found = []
        for sequence, rows, plan, parts in zip(sequences, features, plans, around, strict=True):
            target = Target(rows, sequence)
            windows = zip(plan, parts, strict=True)
            found.append(
                Hits.join(self._in_window(target, *span, next(chains), sequence[part]) for span, part in windows)
            )
        return found

    def _in_window(self, target: Target, start: int, end: int, chains: Floats, letters: str) -> Hits:
        """The hits whose middle lies from `start` to `end`."""
        stretches = letter_stretches(self.columns, self.bounds[:-1], self.bounds[1:], letters)
        chosen = np.ones(len(stretches), bool)
        needed = self._least * np.interp(stretches, (USUAL_LETTERS, LEAST_LETTERS), (1, 0))
        chosen[self._filtered] = chains >= needed[self._filtered]
        tasks = make_tasks(np.flatnonzero(chosen), self.bounds, start, end, target.length)
        hits = align(self.columns, target, tasks, BY_FEATURES)
        unexplained = stretches > np.maximum(SURE_LETTERS, _best(hits, hits.letter_score, len(chosen)) / 0.75)
        others = align(self.columns, target, tasks[unexplained[tasks.motif]], BY_LETTERS)
        better = _best(others, others.letter_score - others.bias, len(chosen)) > SURE_LETTERS
        hits = Hits.join([hits[~better[hits.motif]], others[better[others.motif]]])
        middles = (hits.start + hits.end) // 2
        return hits[(start <= middles) & (middles < end)]
