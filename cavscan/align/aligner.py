"""Finding the hits of many motifs in a protein: the prefilter chooses candidates, which are then aligned."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cavscan.align.prefilter import CpuPrefilter, Prefilter
from cavscan.native.alignment import BLOCK, GRID, Target, Tasks, align
from cavscan.records import Columns, Features, Hits
from cavscan.system.tiles import tiles

CANDIDATES = 32  # motifs of one dictionary that the prefilter lets through in a tile
LEAST = 8.0  # the lowest score of a hit
_TILES_AT_ONCE = 4  # bounds the alignment's tables


def make_tasks(motifs: NDArray[Any], bounds: NDArray[np.int64], start: int, end: int, length: int) -> Tasks:
    """Search residues `start` to `end`, and as far around them as an instance that touches them could reach."""
    tasks = Tasks.zeros(len(motifs), motif=motifs, first=bounds[motifs], count=bounds[motifs + 1] - bounds[motifs])
    reach = tasks.count * 5 // 4
    tasks.start, tasks.end = np.maximum(0, start - reach) // GRID * GRID, np.minimum(length, end + reach)
    tasks.most, tasks.least = (tasks.end - tasks.start) // np.minimum(tasks.count, 8) + 1, LEAST
    return tasks


class Aligner:
    """Motif m has the columns from bounds[m] to bounds[m + 1]. The prefilter runs on `device`."""

    def __init__(self, columns: Columns, bounds: NDArray[np.int64], device: str = "cpu") -> None:
        self.columns, self.bounds, lengths = columns, bounds, np.diff(bounds)
        filtered = lengths >= 2 * BLOCK
        filtered &= filtered.sum() > CANDIDATES
        self._filtered, self._always = np.flatnonzero(filtered), np.flatnonzero(~filtered)
        # A long motif gathers a long chain from a vague likeness, and would crowd out the short ones.
        self._handicap = (lengths[filtered] // BLOCK) ** 0.6
        spans = columns, bounds[:-1][filtered], bounds[1:][filtered]
        if device == "cpu":
            self._prefilter: Prefilter = CpuPrefilter(*spans)
        else:
            from cavscan.align.torch_prefilter import TorchPrefilter
            from cavscan.native.torch_device import Device

            self._prefilter = TorchPrefilter(*spans, Device(device))

    def hits(self, sequences: Sequence[str], features: Sequence[Features]) -> list[Hits]:
        stretches = [rows[tile.start : tile.end] for rows in features for tile in tiles(len(rows))]
        chosen = iter(self._candidates(stretches))
        found = []
        for sequence, rows in zip(sequences, features, strict=True):
            plan, tasks = tiles(len(rows)), []
            for first in range(0, len(plan), _TILES_AT_ONCE):
                group = plan[first : first + _TILES_AT_ONCE]
                spans: dict[int, tuple[int, int]] = {}
                for tile in group:
                    for motif in next(chosen).tolist():
                        spans[motif] = spans.get(motif, tile)[0], tile.end
                for span in set(spans.values()):
                    motifs = np.array([motif for motif in spans if spans[motif] == span])
                    tasks.append(make_tasks(motifs, self.bounds, *span, len(rows)))
            hits = align(self.columns, Target(rows, sequence), Tasks.join(tasks))
            # Neighbouring groups of tiles find some hits twice.
            found.append(hits[np.unique(hits.rows[["motif", "start", "end"]], return_index=True)[1]])
        return found

    def _candidates(self, stretches: Sequence[Features]) -> list[NDArray[np.int64]]:
        if not len(self._filtered):
            return [self._always] * len(stretches)
        chosen = []
        for chains in self._prefilter.chains(stretches) / self._handicap:
            passed = chains > np.partition(chains, -CANDIDATES - 1)[-CANDIDATES - 1]
            passed |= (chains == chains.max()) & (chains > 0)  # more than CANDIDATES copies of one motif tie
            chosen.append(np.concatenate([self._always, self._filtered[passed]]))
        return chosen
