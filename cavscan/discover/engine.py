"""Comparing regions by their features, with the search's kernels and E-values."""

from dataclasses import replace

import numpy as np

from cavscan.builder.fitting import Mean, segment_weights
from cavscan.builder.lineup import Lineup
from cavscan.core import Motif, Protein
from cavscan.discover.alignment import FOLDS, Alignment, Links, Match
from cavscan.index import Index
from cavscan.records import USUAL_SHARES, Embedded, Numbers, Spans, consensus
from cavscan.search.probe import USUAL_TARGETS, WEAKEST, Probe, layouts
from cavscan.search.query import Query, from_protein, unit
from cavscan.search.reference import Reference
from cavscan.system.parallel import Workers


def _query(mean: Mean) -> Query:
    return Query(Motif(""), consensus(bits := mean.bits), unit(mean.sums), bits, len(mean.weights), mean.diversity)


class FeatureEngine:
    def __init__(self, index: Index, reference: Reference, workers: Workers) -> None:
        self._residues, self._reference, self._workers = index.residues, reference, workers
        self._restore, self._ends = reference.restorer, index.spans(range(len(index)))[:, 1]
        self._targets = min(int(WEAKEST * len(index)), USUAL_TARGETS)  # a link with an E-value over 1 has no vote

    def _embedded(self, start: int, end: int) -> Embedded:
        letters = self._residues.letters[start:end].tobytes().decode("ascii", "replace")
        return Embedded(Protein("", letters), self._restore(self._residues.signs[start:end]))

    def _mean(self, alignment: Alignment) -> Mean:
        regions = [self._embedded(row.start, row.end) for row in alignment.rows]
        lineup = Lineup([each.features for each in regions], [row.path for row in alignment.rows], alignment.width)
        return Mean(lineup, segments := [each.protein.sequence for each in regions], segment_weights(segments))

    def motif(self, alignment: Alignment) -> Query:
        """As a dictionary keeps it, and with the likeliest letters as its consensus."""
        query = _query(mean := self._mean(alignment))
        letters = consensus(query.letter_bits + np.log2(USUAL_SHARES, dtype=np.float32))
        return replace(query, consensus=letters, likeness=mean.likeness)

    def links(self, queries: Spans, targets: Spans, least: float) -> Links:
        def probe(span: list[int]) -> Probe:
            return Probe(from_protein(self._embedded(*span)), self._reference, self._targets)

        def run(probe: Probe, first: np.int64) -> Links:
            hits = probe.hits(self._residues, targets, laid[probe.mesh])
            links, starts = Links.zeros(len(hits), surprise=hits.surprise), targets[hits.protein, 0]
            links.start, links.end = first + hits.first_column, first + hits.end_column
            links.other_start, links.other_end = starts + hits.start, starts + hits.end
            return links[hits.surprise >= least]

        probes = list(self._workers.map(probe, queries.tolist()))
        laid = layouts(probes, self._residues, targets)
        return Links.join(self._workers.map(lambda job: run(*job), zip(probes, queries[:, 0], strict=True)))

    def search(self, alignment: Alignment, targets: Spans) -> list[Match]:
        mean, owners = self._mean(alignment), np.searchsorted(self._ends, targets[:, 0], "right")
        members = [row.protein for row in alignment.rows]
        folds = np.full(len(self._ends), -1)
        if len(distinct := [*dict.fromkeys(members)]) > 1:
            folds[distinct] = np.arange(len(distinct)) % FOLDS

        def run(fold: int) -> list[Match]:
            own = np.flatnonzero(folds[owners] == fold)
            probe = Probe(
                _query(mean.of(folds[members] != fold) if fold >= 0 else mean), self._reference, self._targets
            )
            hits = probe.hits(self._residues, targets[own])
            rows = (hits := hits[hits.surprise > 0]).rows[["surprise", "protein", "start"]].tolist()
            return [
                Match(bits, owners.item(own[place]), targets.item(own[place], 0) + start, hits.path_of(n))
                for n, (bits, place, start) in enumerate(rows)
            ]

        return [match for found in self._workers.map(run, np.unique(folds[owners]).tolist()) for match in found]

    def conservation(self, alignment: Alignment) -> Numbers:
        return self._mean(alignment).conservation
