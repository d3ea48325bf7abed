"""Finding the profiles of a scan's dictionaries."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import tee

import numpy as np

from cavscan.align.aligner import Aligner
from cavscan.align.paths import aligned_call, ungapped_call
from cavscan.align.sites import SiteFinder, Stretch
from cavscan.align.tracks import profile_track
from cavscan.bundle import bundle_for
from cavscan.core import HMMER_BITS, Call, Hit, Protein
from cavscan.dictionary import Dictionary
from cavscan.embed.embedder import FeatureSpace, embedders_for
from cavscan.judge.calling import Judge
from cavscan.judge.evidence import Bench, ProfileJudge
from cavscan.records import FEATURES, Columns, Embedded, Features, Floats, Hits, Numbers
from cavscan.system.files import PathLike
from cavscan.system.parallel import Workers

# A motif with this share of its training's examples skips the prefilter, as all of a small dictionary do.
COMMON = 1 / 150


def _spaces(dictionaries: Sequence[Dictionary]) -> tuple[list[FeatureSpace], list[int]]:
    """One space for each pass of a model, and where each dictionary's features start among those of all."""
    passes: dict[tuple[str, int], list[FeatureSpace]] = {}
    for each in dictionaries:
        passes.setdefault((each.weights.checksum, each.layer), []).append(each.space)
    spaces = [
        replace(group[0], projections=tuple({p.checksum: p for each in group for p in each.projections}.values()))
        for group in passes.values()
    ]
    order = [(space.weights.checksum, each.checksum) for space in spaces for each in space.projections]
    keys = [(each.weights.checksum, each.space.projections[0].checksum) for each in dictionaries]
    return spaces, [FEATURES * order.index(key) for key in keys]


class ProfileFinder:
    def __init__(
        self, dictionaries: Sequence[Dictionary], model: PathLike | None, device: str, exhaustive: bool
    ) -> None:
        spaces, self._offsets = _spaces(dictionaries)
        self.embedders = embedders_for(spaces, model, device)
        self._firsts = np.cumsum([0, *(len(dictionary.motifs) for dictionary in dictionaries)])
        bundles = [bundle_for(each.weights, each.layer) for each in dictionaries]
        self.judge: Judge = Bench([ProfileJudge(each.null_curve, each.regressions) for each in bundles], self._firsts)
        self._aligners = [
            Aligner(each.vectors, each.bounds, bundle.costs, exhaustive | (each.stats.share >= COMMON), bundle.passes)
            for each, bundle in zip(dictionaries, bundles, strict=True)
        ]
        self._sites = [
            SiteFinder({n: each.linear[motif.id] for n, motif in enumerate(each.motifs) if motif.id in each.linear})
            for each in dictionaries
        ]

    def embed(self, proteins: Iterable[Protein], workers: Workers) -> Iterator[Embedded]:
        """With the features of every space side by side."""
        streams = zip(self.embedders, tee(proteins, len(self.embedders)), strict=True)
        for parts in zip(*(embedder.embed(stream, workers) for embedder, stream in streams), strict=True):
            yield Embedded(parts[0].protein, np.hstack([each.features for each in parts]))

    def _features(self, embedded: Embedded, dictionary: int) -> Features:
        return np.ascontiguousarray(embedded.features[:, self._offsets[dictionary] :][:, :FEATURES])

    def hits(self, batch: Sequence[Embedded]) -> list[Hits]:
        found = []
        for number, (aligner, sites) in enumerate(zip(self._aligners, self._sites, strict=True)):
            proteins = [e.protein.sequence for e in batch], [self._features(e, number) for e in batch]
            found.append(sites.hits(*proteins) if sites.motifs else aligner.hits(*proteins))
            if 0 < len(sites.motifs) < len(aligner.bounds) - 1:
                aligned = (hits[~np.isin(hits.motif, [*sites.motifs])] for hits in aligner.hits(*proteins))
                found[-1] = [*map(Hits.join, zip(found[-1], aligned, strict=True))]
            for hits in found[-1]:
                hits.motif += self._firsts[number]
        return [Hits.join(parts) for parts in zip(*found, strict=True)]

    def expected(self, embedded: Embedded, p_values: Numbers) -> Iterator[tuple[int, float]]:
        """Each linear motif, and the candidates up to its P-value that chance gives to this protein."""
        for number, (first, sites) in enumerate(zip(self._firsts.tolist(), self._sites, strict=False)):
            stretch = Stretch([embedded.protein.sequence], [self._features(embedded, number)])
            for place, motif in sites.motifs.items():
                yield first + place, motif.expected(stretch, p_values[[first + place]]).item()

    def _columns(self, motif: int) -> tuple[int, Columns]:
        """The number of its dictionary, and its columns."""
        number = int(np.searchsorted(self._firsts, motif, "right")) - 1
        aligner, motif = self._aligners[number], motif - self._firsts[number]
        return number, aligner.columns[slice(*aligner.bounds[motif : motif + 2])]

    def alignment(self, embedded: Embedded, motif: int, call: Call) -> Hit:
        number, columns = self._columns(motif)
        # The call's E-value counts the chance hits of all the motifs.
        bits = math.log2(self._firsts[-1]) - math.log2(max(call.evalue, 1e-300)) - HMMER_BITS
        if motif - self._firsts[number] in self._sites[number].motifs:
            return ungapped_call(call, embedded.protein, columns, bits)
        return aligned_call(
            call, embedded.protein, self._features(embedded, number), columns, self._aligners[number].costs, bits
        )

    def track(self, embedded: Embedded, motif: int) -> Floats:
        number, columns = self._columns(motif)
        if linear := self._sites[number].motifs.get(motif - self._firsts[number]):
            return linear.track(embedded.protein.sequence, self._features(embedded, number))
        return profile_track(columns, self._features(embedded, number))
