"""Finding the hits of many motifs in a protein: the filter chooses candidates, which are then aligned."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavscan.align.filter import CLASS_LENGTHS, Boxes, Pipeline, length_classes
from cavscan.native.alignment import Target, Tasks, align
from cavscan.native.chains import Candidates, Chains, Strips, ballots
from cavscan.native.seeds import Seeds, Words
from cavscan.records import Columns, Features, Floats, Hits, MotifStats, Terms, column_signs
from cavscan.system.sharing import shared
from cavscan.system.stages import stage
from cavscan.system.tiles import tiles

# Shares of a training's examples. A common motif skips the chains, as all of few do.
COMMON, FREQUENT, RAREST = 1 / 150, 1e-4, 1e-6
COPIES = 15  # a hit may have copies if it lies a spread past its motif's location for each so many columns
ACCOUNTED, SURE_LETTERS = 0.75, 35.0  # of a seed's bits, that some hit must have; bits with which letters then lead
LONG = 400  # columns, past which no better chain is asked for: a long motif has more gaps, and is often found in part
_WINDOW, _MARGIN = 1600, 200  # residues; a longer protein is searched in windows, which bounds the alignment's tables


class _Window(NamedTuple):
    """It answers for the hits whose middle lies from `start` to `end`. The filter reads a margin around them."""

    sequence: str
    features: Features
    start: int
    end: int


def make_tasks(
    motifs: NDArray[Any], bounds: NDArray[np.int64], start: int, end: int, length: int, least: float
) -> Tasks:
    """Search residues `start` to `end`, and as far around them as an instance with its middle there could reach."""
    tasks = Tasks.zeros(len(motifs), motif=motifs, first=bounds[motifs], count=bounds[motifs + 1] - bounds[motifs])
    reach = np.minimum(tasks.count * 5 // 4, tasks.count * 5 // 8 + _MARGIN)
    tasks.start, tasks.end = np.maximum(0, start - reach), np.minimum(length, end + reach)
    tasks.most, tasks.least = (
        (tasks.end - tasks.start) // np.minimum(tasks.count, 8) + 1,
        (tasks.count / 2).clip(8, least),
    )
    return tasks


def pair_terms(stats: MotifStats, length: int | NDArray[np.int64]) -> Terms:
    """What tells how good a motif's chain is in a protein of this length, by chance and where it is called."""
    columns = stats.length.clip(max=LONG)
    return {
        "constant": 1.0,
        "motif_length": np.log(np.minimum(columns, 3 * length)),  # a fragment says little of the rest
        "protein_length": np.log(length),
        "peptide": 30 / (length + 10),
        "shorter": np.log(np.minimum(columns, length)),
        "location": np.log(stats.location.clip(0) + 5.0),
        "spread": np.log(stats.spread.clip(1)),
        "likeness": stats.likeness.astype(np.float64),
        "share": np.log(stats.share.clip(RAREST, 1).astype(np.float64)),
    }


def _best(motifs: NDArray[np.int32], values: Floats, count: int) -> Floats:
    best = np.zeros(count, np.float32)
    np.maximum.at(best, motifs, values)
    return best


class Aligner:
    """For the motifs of one dictionary, whose columns lie end to end. With `exhaustive`, all pass the filter."""

    def __init__(
        self,
        columns: Columns,
        stats: MotifStats,
        pipeline: Pipeline,
        exhaustive: bool = False,
    ) -> None:
        self.columns, self.bounds = columns, np.cumsum([0, *stats.length.tolist()], dtype=np.int64)
        self._pipeline, self._stats = pipeline, stats
        self._signs = column_signs(columns)
        self.spans, self._words = (
            np.column_stack([self.bounds[:-1], self.bounds[1:]]),
            Words(columns, self.bounds, pipeline.word),
        )
        self._needed = lru_cache(64)(self._chains_needed)
        long_enough = np.array([each.reads(stats.length) for each in pipeline.stages])
        filtered = long_enough.any(axis=0) & (stats.share < COMMON) & (not exhaustive)
        self._free, first = np.flatnonzero(~filtered), np.where(filtered, long_enough.argmax(axis=0), -1)
        # The model misses some members that letters find, and the frequent motifs are few enough for shorter words.
        self._frequent = np.flatnonzero(own := (stats.share >= FREQUENT) & (stats.share < COMMON))
        bounds = np.cumsum([0, *stats.length[own].tolist()])
        self._short_words = Words(columns[np.repeat(own, stats.length)], bounds, pipeline.word - 1)
        self._laid = [
            Strips(self._signs, self.spans, each.mesh, pipeline.band, np.flatnonzero(first == number))
            for number, each in enumerate(pipeline.stages if filtered.any() else ())
        ]

    def hits(self, sequences: Sequence[str], features: Sequence[Features]) -> list[Hits]:
        windows = [
            [
                _Window(sequence, rows, tile.start + tile.kept.start, tile.start + tile.kept.stop)
                for tile in tiles(len(sequence), _WINDOW)
            ]
            for sequence, rows in zip(sequences, features, strict=True)
        ]
        found = iter(shared(self._in_window, chain.from_iterable(windows)))
        return [Hits.join(next(found) for _ in own) for own in windows]

    def _chains_needed(self, length: int) -> list[NDArray[np.uint8]]:
        terms = pair_terms(self._stats, length)
        return [each.needed(terms) for each in self._pipeline.stages]

    def chains(self, sequence: str, features: Features) -> list[Chains]:
        """Of each stage, with all that is left after it. It reads a motif whole, or near the diagonals that it has."""
        found, left, needs = [], Candidates(), self._needed(CLASS_LENGTHS.item(length_classes(len(features))))
        for each, laid, needed in zip(self._pipeline.stages, self._laid, needs, strict=False):
            read = each.reads(self._stats.length[left.owner])
            with stage(each.name, int(read.sum()) + laid.count) as entry:
                blocks, strips = ballots(features, each.mesh, sequence), [laid]
                if read.any():
                    strips.append(Strips(self._signs, self.spans, each.mesh, self._pipeline.band, left[read]))
                best, passed = zip(*(each.chains(blocks, own, needed) for own in strips), strict=True)
                left, entry.passed = Candidates.join([left[~read], *passed]), sum(map(len, passed))
                found.append(Chains(np.max(best, axis=0), left))
        return found

    def candidates(self, sequence: str, features: Features) -> Boxes:
        """Where the motifs pass every stage."""
        left = chains[-1].passed if (chains := self.chains(sequence, features)) else Candidates()
        free = Boxes.whole(self._free if len(features) else self._free[:0], self.spans, len(features))
        return Boxes.join([free, Boxes.around(left.owner, left.diagonal, self.spans, len(features))])

    def seeds(self, sequence: str) -> Seeds:
        letters = np.frombuffer(sequence.encode(), np.uint8)
        given = letters, np.array([[0, len(letters)]]), 1, self._pipeline.seed
        more = self._short_words.seeds(*given)
        more.motif = self._frequent[more.motif]
        return Seeds.join([self._words.seeds(*given), more])

    def _in_window(self, window: _Window) -> Hits:
        (sequence, features, start, end), pipeline, motifs = window, self._pipeline, len(self.spans)
        part = slice(max(0, start - _MARGIN), min(end + _MARGIN, len(sequence)))
        with stage("seeds", motifs) as entry:
            seeds = self.seeds(sequence[part])
            entry.passed = len(seeded := np.unique(seeds.motif).astype(np.int64))
        boxes = Boxes.join(
            [Boxes.whole(seeded, self.spans, part.stop - part.start), self.candidates(sequence[part], features[part])]
        )
        boxes.start, boxes.end = 0, 1  # so that all of a motif's are merged
        boxes = boxes.merged()
        with stage("alignment", len(boxes)) as entry:
            tasks = make_tasks(boxes.owner, self.bounds, start, end, len(sequence), pipeline.costs.least)
            reached = slice(first := tasks.start.min(initial=start), tasks.end.max(initial=0))
            target, tasks.origin = Target(features[reached], sequence[reached]), -first
            lows = np.where(boxes.low > 0, boxes.low + part.start, 0)
            highs = np.where(boxes.high + part.start < part.stop, boxes.high + part.start, len(sequence))
            boxed = Tasks(tasks.rows.copy())
            boxed.start, boxed.end = (np.clip(each, tasks.start, tasks.end) for each in (lows, highs))
            hits = align(self.columns, target, boxed, pipeline.costs)
            # A good hit may run on past its box, or have copies that are too weak to pass the filter by themselves.
            stats = self._stats[hits.motif]
            good = np.isin(tasks.motif, hits.motif[hits.total >= stats.location + stats.spread * stats.length / COPIES])
            whole = tasks[good & (boxed.end - boxed.start < tasks.end - tasks.start)]
            hits = Hits.join(
                [hits[~np.isin(hits.motif, whole.motif)], align(self.columns, target, whole, pipeline.costs)]
            )
            explained = _best(hits.motif, hits.letter_score, motifs)
            if len(again := tasks[(ACCOUNTED * _best(seeds.motif, seeds.bits, motifs) > explained)[tasks.motif]]):
                others = align(self.columns, target, again, pipeline.letter_costs)
                better = _best(others.motif, others.letter_score - others.bias, motifs) > SURE_LETTERS
                hits = Hits.join([hits[~better[hits.motif]], others[better[others.motif]]])
            middles = (hits.start + hits.end) // 2
            entry.passed = len(hits := hits[(start <= middles) & (middles < end)])
        return hits
