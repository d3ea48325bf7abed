"""The profile method: each protein is embedded once, and likely motifs are aligned to it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import tee
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavscan.align.prefilter import BLOCK
from cavscan.alignment import FEATURES, GRID, TASK, Columns, Features, Hits, Query, align, column_scores
from cavscan.dictionary import Dictionary
from cavscan.embed import Encoder
from cavscan.embed.projection import sharpen
from cavscan.embed.tiles import embed_stream, tiles
from cavscan.errors import DictionaryError
from cavscan.native import Floats
from cavscan.system.parallel import Workers

CANDIDATES = 32  # motifs of one dictionary that the prefilter lets through in a tile
LEAST = 8.0  # the lowest score of a hit
_TILES_AT_ONCE = 4  # bounds the alignment's tables
_TRACK_REACH = 4  # residues on each side that a track's value is averaged over


class Embedded(NamedTuple):
    sequence: str
    features: Sequence[Features]  # by dictionary


def make_tasks(motifs: NDArray[Any], bounds: NDArray[np.int64], start: int, end: int, length: int) -> NDArray[Any]:
    """Search residues `start` to `end`, and as far around them as an instance that touches them could reach."""
    tasks = np.empty(len(motifs), TASK)
    tasks["motif"], tasks["first"], tasks["count"] = motifs, bounds[motifs], bounds[motifs + 1] - bounds[motifs]
    reach = tasks["count"] * 5 // 4
    tasks["start"], tasks["end"] = np.maximum(0, start - reach) // GRID * GRID, np.minimum(length, end + reach)
    tasks["most"], tasks["least"] = (tasks["end"] - tasks["start"]) // np.minimum(tasks["count"], 8) + 1, LEAST
    return tasks


class Shelf:
    """One dictionary, ready to search."""

    def __init__(self, dictionary: Dictionary, encoder: Encoder) -> None:
        self.columns, self.bounds = dictionary.vectors, dictionary.bounds
        lengths = dictionary.facts["length"]
        filtered = lengths >= 2 * BLOCK
        filtered &= filtered.sum() > CANDIDATES
        self._filtered, self._always = np.flatnonzero(filtered), np.flatnonzero(~filtered)
        # A long motif gathers a long chain from a vague likeness, and would crowd out the short ones.
        self._handicap = (lengths[filtered] // BLOCK) ** 0.6
        if filtered.any():
            self._prefilter = encoder.prefilter(self.columns, self.bounds[:-1][filtered], self.bounds[1:][filtered])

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
            hits = align(self.columns, Query(rows, sequence), np.concatenate([np.empty(0, TASK), *tasks]))
            # Neighbouring groups of tiles find some hits twice.
            found.append(hits[np.unique(hits[["motif", "start", "end"]], return_index=True)[1]])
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


def profile_track(columns: Columns, features: Features) -> Floats:
    """At each residue, the best mean score of nine neighbouring residues in nine neighbouring columns."""
    reach = min(_TRACK_REACH, (len(columns) - 1) // 2)
    width, track = 2 * reach + 1, np.empty(len(features), np.float32)
    padded = np.pad(features, ((reach, reach), (0, 0)))
    for start in range(0, len(features), 1024):
        scores = column_scores(columns, Query(padded[start : start + 1024 + 2 * reach]))
        rows, count = len(columns) - 2 * reach, scores.shape[1] - 2 * reach
        sums = sum(scores[step : step + rows, step : step + count] for step in range(width))
        track[start : start + count] = np.max(sums, axis=0) / width
    return track


class ProfileSearch:
    def __init__(self, dictionaries: Sequence[Dictionary], encoder: Encoder) -> None:
        projections = [each.projection for each in dictionaries if each.projection]
        if any(len(projection.mean) != encoder.width for projection in projections):
            raise DictionaryError("the dictionary's projection does not have the model's width")
        distinct = {projection.checksum: projection for projection in projections}
        self._encoder, self._projections = encoder, list(distinct.values())
        self._spaces = [list(distinct).index(projection.checksum) for projection in projections]
        self._shelves = [Shelf(dictionary, encoder) for dictionary in dictionaries]
        self._firsts = np.cumsum([0, *(len(dictionary.motifs) for dictionary in dictionaries)])

    def embed(self, sequences: Iterable[str], workers: Workers) -> Iterator[Embedded]:
        def features(batch: Sequence[str]) -> list[Features]:
            # A tile keeps only residues whose neighbours it holds, so sharpening it sharpens the protein.
            return [
                np.hstack([sharpen(part) for part in np.hsplit(rows, len(self._projections))])
                for rows in self._encoder.features(batch, self._projections)
            ]

        ahead, behind = tee(sequences)
        for rows in embed_stream(features, ahead, workers, self._encoder.batch_residues):
            yield Embedded(next(behind), [rows[:, FEATURES * n : FEATURES * (n + 1)] for n in self._spaces])

    def hits(self, embedded: Sequence[Embedded]) -> list[Hits]:
        by_shelf = []
        for number, shelf in enumerate(self._shelves):
            by_shelf.append(shelf.hits([e.sequence for e in embedded], [e.features[number] for e in embedded]))
            for hits in by_shelf[-1]:
                hits["motif"] += self._firsts[number]
        return [np.concatenate(parts) for parts in zip(*by_shelf, strict=True)]

    def track(self, embedded: Embedded, motif: int) -> Floats:
        number = int(np.searchsorted(self._firsts, motif, "right")) - 1
        shelf, motif = self._shelves[number], motif - self._firsts[number]
        return profile_track(shelf.columns[shelf.bounds[motif] : shelf.bounds[motif + 1]], embedded.features[number])
