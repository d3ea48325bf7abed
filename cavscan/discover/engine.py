"""Comparing regions by their features, with the search's kernels and E-values."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from cavscan.core import Motif, Protein
from cavscan.discover.alignment import FOLDS, Alignment, Links, Match
from cavscan.index import Index
from cavscan.index.restoring import Restorer
from cavscan.methods.profile.fitting import Crop, _letter_bits, _likeness, example_weights
from cavscan.methods.profile.lineup import Lineup
from cavscan.native.search import Spans
from cavscan.records import FEATURE_LENGTH, USUAL_SHARES, Embedded, Floats, Numbers, consensus
from cavscan.search.probe import Probe
from cavscan.search.query import Query, from_protein, unit
from cavscan.search.reference import Reference
from cavscan.system.parallel import Workers


class Profile:
    """The mean of an alignment's rows, in which near duplicates share one weight."""

    def __init__(self, alignment: Alignment, engine: "FeatureEngine") -> None:
        regions = [engine.embedded(row.start, row.end) for row in alignment.rows]
        self._crops = [Crop(each.protein.sequence, 0, len(each.features)) for each in regions]
        paths = [row.path.astype(np.int32) for row in alignment.rows]
        self._lineup = Lineup([each.features for each in regions], paths, alignment.width)
        self.weights = example_weights(self._crops)

    def query(self, weights: Floats) -> Query:
        bits, vectors = _letter_bits(self._lineup, self._crops, weights), unit(self._lineup.sums(weights))
        return Query(Motif(""), consensus(bits), vectors, bits, len(weights), float(weights.sum()))

    def motif(self) -> Query:
        """As a dictionary keeps it, and with the likeliest letters as its consensus."""
        query, sums = self.query(self.weights), self._lineup.sums(self.weights)
        letters = consensus(query.letter_bits + np.log2(USUAL_SHARES, dtype=np.float32))
        return replace(query, consensus=letters, likeness=_likeness(self._lineup, sums, self.weights))

    @property
    def conservation(self) -> Numbers:
        """The mean cosine of two rows, of which a gap has none."""
        sums, own = self._lineup.sums(self.weights), np.zeros(self._lineup.width)
        for features, path, weight in zip(self._lineup.examples, self._lineup.paths, self.weights, strict=True):
            own[path[path >= 0]] += ((features[path >= 0] * (weight / FEATURE_LENGTH)) ** 2).sum(axis=1)
        return np.asarray(((sums**2).sum(axis=1) - own) / (self.weights.sum() ** 2 - (self.weights**2).sum()))


class FeatureEngine:
    def __init__(self, index: Index, reference: Reference, workers: Workers) -> None:
        self._residues, self._reference, self._workers = index.residues, reference, workers
        self._restore, self._significance = Restorer(index.space, workers.threads), reference.significance
        self._ends = index.spans(range(len(index)))[:, 1]

    def embedded(self, start: int, end: int) -> Embedded:
        letters = self._residues.letters[start:end].tobytes().decode("ascii", "replace")
        return Embedded(Protein("", letters), self._restore(self._residues.signs[start:end]))

    def links(self, queries: Spans, targets: Spans, least: float) -> Links:
        def probe(span: list[int]) -> Probe:
            return Probe(from_protein(self.embedded(*span)), self._reference)

        def run(job: tuple[Probe, np.int64]) -> Links:
            (probe, first), found = job, []
            judged = probe.judged(self._residues, targets, laid[probe.sieve.mesh], self._significance)
            for (pairs, _, _), surprise in judged:
                links, starts = Links.zeros(len(pairs), surprise=surprise), targets[pairs.span, 0]
                links.start, links.end = first + pairs.first_column, first + pairs.end_column
                links.other_start, links.other_end = starts + pairs.start, starts + pairs.end
                found.append(links[surprise >= least])
            return Links.join(found)

        probes = list(self._workers.map(probe, queries.tolist()))
        laid = {mesh: mesh.lay(self._residues, targets) for mesh in {each.sieve.mesh for each in probes}}
        return Links.join(self._workers.map(run, zip(probes, queries[:, 0], strict=True)))

    def search(self, alignment: Alignment, targets: Spans) -> list[Match]:
        profile, owners = Profile(alignment, self), np.searchsorted(self._ends, targets[:, 0], "right")
        members = [row.protein for row in alignment.rows]
        folds = np.full(len(self._ends), -1)
        if len(distinct := [*dict.fromkeys(members)]) > 1:
            folds[distinct] = np.arange(len(distinct)) % FOLDS

        def run(fold: int) -> list[Match]:
            weights, own = profile.weights * (folds[members] != fold if fold >= 0 else 1), folds[owners] == fold
            return [*self._matches(profile.query(weights), targets[own], owners[own])]

        return [match for found in self._workers.map(run, np.unique(folds[owners]).tolist()) for match in found]

    def _matches(self, query: Query, targets: Spans, owners: NDArray[np.int64]) -> Iterator[Match]:
        probe = Probe(query, self._reference)
        strips = probe.sieve.mesh.lay(self._residues, targets)
        for (pairs, paths, _), surprise in probe.judged(self._residues, targets, strips, self._significance):
            rows = pairs.rows[["span", "start", "end", "path"]][surprise > 0].tolist()
            for bits, (span, start, end, path) in zip(surprise[surprise > 0].tolist(), rows, strict=True):
                yield Match(bits, owners.item(span), targets.item(span, 0) + start, paths[path : path + end - start])

    def conservation(self, alignment: Alignment) -> Numbers:
        return Profile(alignment, self).conservation
