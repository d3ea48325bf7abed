"""Finding the profiles of a scan's dictionaries."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from cavscan.align.aligner import Aligner
from cavscan.align.paths import aligned_call
from cavscan.align.tracks import profile_track
from cavscan.bundle import bundle_for
from cavscan.core import HMMER_BITS, Call, Hit, Protein
from cavscan.dictionary import Dictionary
from cavscan.embed.embedder import Embedder
from cavscan.judge.calling import Judge
from cavscan.judge.evidence import ProfileJudge
from cavscan.records import FEATURES, Columns, Embedded, Features, Floats, Hits
from cavscan.system.files import PathLike
from cavscan.system.parallel import Workers

# A motif with this share of its training's examples skips the prefilter, as all of a small dictionary do.
COMMON = 1 / 150


class ProfileFinder:
    def __init__(
        self, dictionaries: Sequence[Dictionary], model: PathLike | None, device: str, exhaustive: bool
    ) -> None:
        first, projections = dictionaries[0], [each.projection for each in dictionaries if each.projection]
        distinct = {projection.checksum: projection for projection in projections}
        bundle = bundle_for(first.weights, first.layer)
        self.embedder = Embedder(replace(first.space, projections=tuple(distinct.values())), model, device)
        self.judge: Judge = ProfileJudge(bundle.null_curve, bundle.regressions)
        self._offsets = [FEATURES * list(distinct).index(projection.checksum) for projection in projections]
        self._aligners = [
            Aligner(each.vectors, each.bounds, self.embedder.device, exhaustive | (each.stats.share >= COMMON))
            for each in dictionaries
        ]
        self._firsts = np.cumsum([0, *(len(dictionary.motifs) for dictionary in dictionaries)])

    def embed(self, proteins: Iterable[Protein], workers: Workers) -> Iterator[Embedded]:
        return self.embedder.embed(proteins, workers)

    def _features(self, embedded: Embedded, dictionary: int) -> Features:
        return np.ascontiguousarray(embedded.features[:, self._offsets[dictionary] :][:, :FEATURES])

    def hits(self, batch: Sequence[Embedded]) -> list[Hits]:
        found = []
        for number, aligner in enumerate(self._aligners):
            found.append(aligner.hits([e.protein.sequence for e in batch], [self._features(e, number) for e in batch]))
            for hits in found[-1]:
                hits.motif += self._firsts[number]
        return [Hits.join(parts) for parts in zip(*found, strict=True)]

    def _columns(self, motif: int) -> tuple[int, Columns]:
        """The number of its dictionary, and its columns."""
        number = int(np.searchsorted(self._firsts, motif, "right")) - 1
        aligner, motif = self._aligners[number], motif - self._firsts[number]
        return number, aligner.columns[slice(*aligner.bounds[motif : motif + 2])]

    def alignment(self, embedded: Embedded, motif: int, call: Call) -> Hit:
        number, columns = self._columns(motif)
        # The call's E-value counts the chance hits of all the motifs.
        bits = math.log2(self._firsts[-1]) - math.log2(max(call.evalue, 1e-300)) - HMMER_BITS
        return aligned_call(call, embedded.protein, self._features(embedded, number), columns, bits)

    def track(self, embedded: Embedded, motif: int) -> Floats:
        number, columns = self._columns(motif)
        return profile_track(columns, self._features(embedded, number))
