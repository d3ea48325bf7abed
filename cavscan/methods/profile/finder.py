"""Finding the motifs of a scan's dictionaries, each by the matcher of its kind."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import tee
from typing import NamedTuple

import numpy as np

from cavscan.align.paths import reported
from cavscan.bundle import bundle_for
from cavscan.core import Call, Hit, Protein
from cavscan.dictionary import Dictionary
from cavscan.embed.embedder import FeatureSpace, embedders_for
from cavscan.judge.calling import Judge
from cavscan.judge.evidence import Bench, ProfileJudge
from cavscan.methods.interface import Matcher
from cavscan.methods.linear.matcher import LinearMatcher
from cavscan.methods.profile.matcher import ProfileMatcher
from cavscan.records import FEATURES, Embedded, Features, Floats, Hits, Numbers, consensus, letter_bits
from cavscan.system.files import PathLike
from cavscan.system.parallel import Workers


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


class _Part(NamedTuple):
    """A matcher with its dictionary, the number of that one's first motif, and where its features start."""

    matcher: Matcher
    dictionary: Dictionary
    first: int
    offset: int

    def features(self, embedded: Embedded) -> Features:
        return np.ascontiguousarray(embedded.features[:, self.offset : self.offset + FEATURES])


class ProfileFinder:
    def __init__(
        self, dictionaries: Sequence[Dictionary], model: PathLike | None, device: str, exhaustive: bool
    ) -> None:
        spaces, offsets = _spaces(dictionaries)
        self.embedders = embedders_for(spaces, model, device)
        self._firsts = np.cumsum([0, *(len(dictionary.motifs) for dictionary in dictionaries)])
        bundles = [bundle_for(each.weights, each.layer) for each in dictionaries]
        self.judge: Judge = Bench([ProfileJudge(each.null_curve, each.regressions) for each in bundles], self._firsts)
        self._parts: list[_Part] = []
        self._owners = np.zeros(self._firsts[-1], np.int64)  # each motif's place among the parts
        for each, first, offset in zip(dictionaries, self._firsts[:-1].tolist(), offsets, strict=True):
            linear = np.array([motif.id in each.linear for motif in each.motifs], bool)
            for matcher, own in ((LinearMatcher, np.flatnonzero(linear)), (ProfileMatcher, np.flatnonzero(~linear))):
                if len(own):
                    self._owners[first + own] = len(self._parts)
                    self._parts.append(_Part(matcher(each, own.tolist(), exhaustive), each, first, offset))

    def embed(self, proteins: Iterable[Protein], workers: Workers) -> Iterator[Embedded]:
        """With the features of every space side by side."""
        streams = zip(self.embedders, tee(proteins, len(self.embedders)), strict=True)
        for parts in zip(*(embedder.embed(stream, workers) for embedder, stream in streams), strict=True):
            yield Embedded(parts[0].protein, np.hstack([each.features for each in parts]))

    def hits(self, batch: Sequence[Embedded]) -> list[Hits]:
        found: list[list[Hits]] = [[] for _ in batch]
        for part in self._parts:
            matched = part.matcher.hits([each.protein.sequence for each in batch], [*map(part.features, batch)])
            for own, hits in zip(found, matched, strict=True):
                hits.motif += part.first
                own.append(hits)
        return [*map(Hits.join, found)]

    def expected(self, embedded: Embedded, p_values: Numbers) -> Iterator[tuple[int, float]]:
        """Each linear motif, and the candidates up to its P-value that chance gives to this protein."""
        for part in self._parts:
            counts = part.matcher.expected(embedded.protein.sequence, part.features(embedded), p_values[part.first :])
            yield from ((part.first + motif, count) for motif, count in counts)

    def alignment(self, protein: Protein, hits: Hits, motif: int, call: Call) -> Hit:
        """`hits` are the protein's."""
        part = self._parts[int(self._owners[motif])]
        path = part.matcher.path(motif - part.first, protein.sequence, hits[hits.motif == motif], call)
        letters = consensus(letter_bits(part.dictionary.columns_of(motif - part.first)))
        return reported(call.motif, letters, protein, call.start, path, call.score, call.evalue)

    def track(self, embedded: Embedded, motif: int) -> Floats:
        part = self._parts[int(self._owners[motif])]
        return part.matcher.track(motif - part.first, embedded.protein.sequence, part.features(embedded))
