"""Finding one dictionary's profiles, by the filter and the aligner."""

from collections.abc import Iterator, Sequence

import numpy as np

from cavscan.align.aligner import Aligner
from cavscan.align.tracks import profile_track
from cavscan.bundle import bundle_for
from cavscan.core import Call
from cavscan.dictionary import Dictionary
from cavscan.records import ColumnPath, Features, Floats, Hits, Numbers


class ProfileMatcher:
    def __init__(self, dictionary: Dictionary, motifs: Sequence[int], exhaustive: bool) -> None:
        pipeline = bundle_for(dictionary.weights, dictionary.layer).scan
        self._dictionary, self._aligner = (
            dictionary,
            Aligner(dictionary.vectors, dictionary.stats, pipeline, exhaustive),
        )
        self._own = np.isin(np.arange(len(dictionary.motifs)), motifs)

    def hits(self, sequences: Sequence[str], features: Sequence[Features]) -> list[Hits]:
        return [hits[self._own[hits.motif]] for hits in self._aligner.hits(sequences, features)]

    def path(self, motif: int, sequence: str, hits: Hits, call: Call) -> ColumnPath:
        own = int(((hits.start <= call.start) & (call.end <= hits.end)).argmax())
        return hits.path_of(own)[call.start - hits.start[own] : call.end - hits.start[own]]

    def track(self, motif: int, sequence: str, features: Features) -> Floats:
        return profile_track(self._dictionary.columns_of(motif), features)

    def expected(self, sequence: str, features: Features, p_values: Numbers) -> Iterator[tuple[int, float]]:
        return iter(())
