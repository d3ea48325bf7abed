"""Finding the window motifs of a scan's dictionaries."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import tee

import numpy as np

from cavscan.core import Protein
from cavscan.dictionary import Dictionary, Window, check_one_encoder
from cavscan.embed.embedder import Embedder, FeatureSpace, embedders_for
from cavscan.errors import DictionaryError
from cavscan.judge.calling import Judge
from cavscan.judge.evidence import Evidence
from cavscan.methods.profile.finder import ProfileFinder
from cavscan.methods.window.fitting import scores
from cavscan.methods.window.judge import JUDGE, Peaks
from cavscan.methods.window.peaks import Scored, by_check, by_profile, window_starts
from cavscan.records import Embedded, Floats, Hits, MotifStats
from cavscan.system.files import PathLike
from cavscan.system.parallel import Workers


def last_means(embedder: Embedder, windows: Iterable[str], workers: Workers) -> Iterator[Floats]:
    """The profile's encoder serves the windows too, which read the last of its layers."""
    return (mean.reshape(len(embedder.space.layers), -1)[-1] for mean in embedder.means(windows, workers))


def _windows(dictionary: Dictionary) -> list[Window]:
    if dictionary.projection:
        return [dictionary.windows[motif.id] for motif in dictionary.motifs]
    return [*map(Window, dictionary.stats.length.tolist(), dictionary.vectors[:, 0])]


class WindowFinder:
    """A protein's features are a pair: its windows' means by their size, and what the profiles need."""

    judge: Judge = JUDGE

    def __init__(
        self, dictionaries: Sequence[Dictionary], model: PathLike | None, device: str, exhaustive: bool
    ) -> None:
        check_one_encoder(dictionaries, "scan for the windows of each by themselves")
        profiles = [each for each in dictionaries if each.projection]
        self._profiles = ProfileFinder(profiles, model, device, exhaustive) if profiles else None
        space = FeatureSpace(dictionaries[0].weights, (dictionaries[0].layer,))
        (first,) = self._profiles.embedders if self._profiles else embedders_for([space], model, device)
        self.embedders = [first, replace(first, space=space)]  # The second only tells that no index will do.
        self._windows = [window for each in dictionaries for window in _windows(each)]
        self._stats = MotifStats.join(each.stats for each in dictionaries)
        checks = [
            None if each.projection else each.vectors[n, 1] for each in dictionaries for n in range(len(each.motifs))
        ]
        self._checks, self._profiled = checks, np.flatnonzero([check is None for check in checks])

    def embed(self, proteins: Iterable[Protein], workers: Workers) -> Iterator[Embedded]:
        embedder, sizes = self.embedders[0], sorted({each.length for each in self._windows})  # one size, one embedding
        if any(len(each.cav) != embedder.encoder.width // len(embedder.space.layers) + 1 for each in self._windows):
            raise DictionaryError("the dictionary's vectors do not have the model's width")
        ahead, behind = tee(proteins)
        texts = (protein.sequence for protein in ahead)
        windows = (s[at : at + n] for s in texts for n in sizes for at in window_starts(len(s), n))
        means = last_means(embedder, windows, workers)
        whole = self._profiles.embed(behind, workers) if self._profiles else (Embedded(p, np.empty(0)) for p in behind)
        for each in whole:
            pair, length = np.empty(2, object), len(each.protein.sequence)
            pair[0], pair[1] = {n: np.array([next(means) for _ in window_starts(length, n)]) for n in sizes}, each
            yield Embedded(each.protein, pair)

    def hits(self, batch: Sequence[Embedded]) -> list[Hits]:
        aligned = self._profiles.hits([each.features[1] for each in batch]) if self._profiles else [Hits()] * len(batch)
        return [Peaks.join(self._peaks(*pair)) for pair in zip(batch, aligned, strict=True)]

    def _peaks(self, embedded: Embedded, hits: Hits) -> Iterator[Peaks]:
        owners = self._profiled[hits.motif]
        evidence = self._profiles.judge.weigh(hits, self._stats[owners]) if self._profiles else Evidence()
        for motif, check in enumerate(self._checks):
            scored = self._scored(embedded, motif)
            if check is None:
                peaks = by_profile(scored, hits[owners == motif], evidence[owners == motif])
            else:
                peaks = by_check(scored, scores(embedded.features[0][scored.size], check), self._stats[[motif]])
            peaks.motif, peaks.end_column = motif, self._stats.length[motif]
            yield peaks

    def _scored(self, embedded: Embedded, motif: int) -> Scored:
        size, cav = self._windows[motif]
        return Scored(scores(embedded.features[0][size], cav), size, len(embedded.protein.sequence))

    def track(self, embedded: Embedded, motif: int) -> Floats:
        return self._scored(embedded, motif).track()
