"""The paper's method: windows embedded alone, mean-pooled, and multiplied by one CAV a motif."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import tee
from typing import NamedTuple

import numpy as np

from cavscan.alignment import HIT, Hits
from cavscan.dictionary import Dictionary, merge
from cavscan.embed import Encoder
from cavscan.errors import DictionaryError
from cavscan.native import Floats
from cavscan.system.parallel import Workers, batched


def window_starts(length: int, window: int) -> list[int]:
    """Every half window, and one more that ends at the C-terminus if those fall short of it."""
    last = max(0, length - window)
    return [*range(0, last, max(1, window // 2)), last] if length else []


def pooled(encoder: Encoder, windows: Iterable[str], workers: Workers) -> Iterator[Floats]:
    """Each window's mean embedding."""

    def run(batch: list[str]) -> list[Floats]:
        return [hidden.mean(axis=0) for hidden in encoder.embed(batch)]

    for means in workers.map(run, batched(windows, len, max(encoder.batch_residues, 1000))):
        yield from means


class _Scores(NamedTuple):
    length: int
    by_motif: dict[int, Floats]  # one score a window


class WindowSearch:
    def __init__(self, dictionaries: Sequence[Dictionary], encoder: Encoder) -> None:
        if any(each.vectors.shape[1] != encoder.width + 1 for each in dictionaries):
            raise DictionaryError("the dictionary's vectors do not have the model's width")
        dictionary = merge(dictionaries, "")
        self._encoder, self._vectors, self._windows = encoder, dictionary.vectors, dictionary.facts["length"].tolist()

    def embed(self, sequences: Iterable[str], workers: Workers) -> Iterator[_Scores]:
        sizes = sorted(set(self._windows))  # motifs of one length share their windows
        ahead, behind = tee(sequences)
        windows = (s[at : at + size] for s in ahead for size in sizes for at in window_starts(len(s), size))
        means = pooled(self._encoder, windows, workers)
        for sequence in behind:
            by_size = {size: np.array([next(means) for _ in window_starts(len(sequence), size)]) for size in sizes}
            by_motif = {
                motif: by_size[size] @ vector[:-1] + vector[-1]
                for motif, (size, vector) in enumerate(zip(self._windows, self._vectors, strict=True))
                if sequence
            }
            yield _Scores(len(sequence), by_motif)

    def hits(self, embedded: Sequence[_Scores]) -> list[Hits]:
        return [np.concatenate([self._peaks(scores, motif) for motif in scores.by_motif]) for scores in embedded]

    def _peaks(self, scores: _Scores, motif: int) -> Hits:
        """The windows that score above 0 and above both neighbours."""
        size, values = self._windows[motif], scores.by_motif[motif]
        around = np.pad(values, 1)
        peaks = (values > around[:-2].clip(0)) & (values >= around[2:])
        hits = np.zeros(peaks.sum(), HIT)
        hits["start"] = np.array(window_starts(scores.length, size))[peaks]
        hits["end"] = np.minimum(hits["start"] + size, scores.length)
        hits["motif"], hits["end_column"], hits["score"] = motif, size, values[peaks]
        return hits

    def track(self, embedded: _Scores, motif: int) -> Floats:
        """The mean over the windows that cover each residue."""
        size = self._windows[motif]
        sums, counts = np.zeros((2, embedded.length), np.float32)
        for start, score in zip(window_starts(embedded.length, size), embedded.by_motif[motif], strict=True):
            sums[start : start + size] += score
            counts[start : start + size] += 1
        return np.asarray(sums / counts)
