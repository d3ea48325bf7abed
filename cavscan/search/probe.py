"""One query against some targets: filter, align, and tell how unlikely each hit is."""

import math
from collections.abc import Iterable

import numpy as np

from cavscan.align.filter import CLASS_LENGTHS, Boxes, length_classes
from cavscan.align.sites import peaks
from cavscan.native.alignment import Costs, SignedTarget, Tasks, Vectors, align
from cavscan.native.chains import Chains, Mesh, Strips, ballots
from cavscan.native.seeds import Words
from cavscan.records import Hits, Residues, Spans, Terms, ranks, to_columns
from cavscan.search.query import Query
from cavscan.search.reference import Reference
from cavscan.search.significance import exact_bits, hit_terms, pair_terms, query_terms, surplus_bits
from cavscan.system.stages import stage

WEAKEST = 50.0
USUAL_TARGETS = 12_000  # up to which the stages pass their P-values
STRIDE = 2048  # residues; a longer box is aligned in windows that overlap, which bounds the memory
SPACING = 8  # residues of a window for each hit that it can give


class Probe:
    """A query, made ready for the kernels and measured against the background.

    The filter suits the number of `targets`. Among few, a stage is skipped if it would hide hits with an E-value of
    WEAKEST: with 0, all are. Among many, a hit must be better to be reported, and so must its chains.
    `mesh` is that of its first stage, under which queries can share the targets' layout.
    """

    def __init__(self, query: Query, reference: Reference, targets: int = USUAL_TARGETS) -> None:
        self.query, self._reference = query, reference
        vectors, stages = reference.weighted(query), reference.pipeline.stages
        self._columns, self._vectors = to_columns(vectors, query.letter_bits), Vectors(vectors)
        self._words = Words(self._columns, np.array([0, len(vectors)]), reference.pipeline.word)
        self.terms = query_terms(len(vectors), stages[0].best(ballots(vectors, stages[0].mesh), reference.strips))
        own = [each for each in stages if each.reads(len(vectors)) and each.p_value * targets >= WEAKEST]
        terms = {**pair_terms(self.terms, CLASS_LENGTHS), "targets": math.log2(max(targets / USUAL_TARGETS, 1))}
        self.mesh = own[0].mesh if own else None
        self._stages = [(each, ballots(vectors, each.mesh), each.needed(terms)) for each in own]

    def lay(self, residues: Residues, spans: Spans) -> Strips | None:
        """For the first stage of all probes with this `mesh`."""
        return self.mesh and Strips(residues.signs, spans, self.mesh, self._reference.pipeline.band)

    def hits(self, residues: Residues, spans: Spans, laid: Strips | None = None) -> Hits:
        """The spans are proteins, and a hit's `protein` is its place among them. `laid` has them under `mesh`."""
        seeded = self._seeded(residues, spans)
        hits, terms = self.by_features(residues, spans, laid, seeded)
        hits.surprise = self._reference.significance(terms, self.query.diversity)
        return Hits.join([hits, self._by_letters(residues, spans, seeded)])

    def _seeded(self, residues: Residues, spans: Spans) -> Boxes:
        with stage("seeds", len(spans)) as entry:
            seeds = self._words.seeds(residues.letters, spans, 2, self._reference.pipeline.seed)
            boxes = Boxes.around(seeds.protein, seeds.column - seeds.residue, spans, len(self._columns)).merged()
            entry.passed = len(boxes)
        return boxes

    def chains(self, residues: Residues, spans: Spans, laid: Strips | None = None) -> list[Chains]:
        """Of each of its stages."""
        found, left, classes = [], None, length_classes(spans[:, 1] - spans[:, 0])
        for each, blocks, needed in self._stages:
            with stage(each.name, len(spans if left is None else left)) as entry:
                strips = laid or Strips(residues.signs, spans, each.mesh, self._reference.pipeline.band, left)
                found.append(each.chains(blocks, strips, needed[classes]))
                left, laid, entry.passed = found[-1].passed, None, len(found[-1].passed)
        return found

    def by_features(
        self, residues: Residues, spans: Spans, laid: Strips | None = None, seeded: Boxes | None = None
    ) -> tuple[Hits, Terms]:
        lengths, columns = spans[:, 1] - spans[:, 0], len(self._columns)
        if chains := self.chains(residues, spans, laid):
            left = chains[-1].passed
            boxes = Boxes.join([Boxes.around(left.owner, left.diagonal, spans, columns), seeded or Boxes()]).merged()
        else:
            boxes = Boxes.whole(np.arange(len(spans)), spans, columns)
        hits = self._aligned("alignment", residues, spans, boxes, self._reference.pipeline.costs)
        return hits, hit_terms(
            hits, self.terms, len(self._columns), lengths[hits.protein], self._reference.weighting.distinct
        )

    def _by_letters(self, residues: Residues, spans: Spans, boxes: Boxes) -> Hits:
        hits = self._aligned("letters alone", residues, spans, boxes, self._reference.pipeline.letter_costs)
        lengths = spans[hits.protein, 1] - spans[hits.protein, 0]
        hits.surprise = surplus_bits(hits, lengths, len(self._columns))
        for n in np.flatnonzero(hits.matched == np.minimum(lengths, len(self._columns))).tolist():
            word = residues.letters[spans[hits.protein[n], 0] :][hits.start[n] : hits.end[n]].tobytes()
            if word == self.query.consensus[hits.first_column[n] : hits.end_column[n]].encode():
                hits.surprise[n] = max(hits.surprise[n], exact_bits(word, abs(lengths[n] - len(self._columns)) + 1))
        return hits[hits.surprise > 0]

    def _aligned(self, name: str, residues: Residues, spans: Spans, boxes: Boxes, costs: Costs) -> Hits:
        if not len(boxes):
            return Hits()
        with stage(name, len(boxes)) as entry:
            reach = len(self._columns) * 5 // 4 + 32
            counts = np.maximum(-(-(boxes.end - boxes.start - reach) // (STRIDE + reach)), 1)
            which = np.repeat(np.arange(len(boxes)), counts)
            tasks = Tasks.zeros(len(which), protein=boxes.owner[which], count=len(self._columns), least=costs.least)
            tasks.origin = spans[tasks.protein, 0]
            tasks.start = boxes.start[which] + ranks(counts) * (STRIDE + reach)
            tasks.end = np.minimum(tasks.start + STRIDE + 2 * reach, boxes.end[which])
            tasks.most = (tasks.end - tasks.start) // SPACING + 1
            hits = align(self._columns, SignedTarget(residues, self._vectors), tasks, costs)
            entry.passed = len(hits)
        return hits


def layouts(probes: Iterable[Probe], residues: Residues, spans: Spans) -> dict[Mesh | None, Strips | None]:
    return {mesh: probe.lay(residues, spans) for mesh, probe in {each.mesh: each for each in probes}.items()}


def best_proteins(hits: Hits, most: int, sure: float = np.inf) -> Hits:
    """The hits of the best `most` proteins, and of all whose best reaches `sure`. Each protein's lie together, best
    first. Of two in one place, which two windows or both kinds of alignment found, the better stays."""
    hits = hits[np.lexsort((hits.start, hits.protein))]
    offsets = hits.protein.astype(np.int64) << 32
    hits = hits[peaks(offsets + hits.start, offsets + hits.end, hits.surprise.astype(np.float64))]
    hits = hits[np.argsort(-hits.surprise, kind="stable")]
    _, firsts, which = np.unique(hits.protein, return_index=True, return_inverse=True)
    order = np.argsort(firsts[which], kind="stable")
    kept = (np.argsort(np.argsort(firsts)) < most) | (hits.surprise[firsts] >= sure)
    return hits[order[kept[which[order]]]].compact()
