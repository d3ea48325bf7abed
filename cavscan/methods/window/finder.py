"""Finding the window motifs of a scan's dictionaries."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import tee

import numpy as np

from cavscan.core import Protein
from cavscan.dictionary import Dictionary, check_one_encoder, merge
from cavscan.embed.embedder import embedders_for
from cavscan.errors import DictionaryError
from cavscan.judge.calling import Judge
from cavscan.methods.window.fitting import scores
from cavscan.methods.window.judge import JUDGE
from cavscan.records import Embedded, Floats, Hits
from cavscan.system.files import PathLike
from cavscan.system.parallel import Workers


def window_starts(length: int, window: int) -> list[int]:
    """Every half window, and one more that ends at the C-terminus if those fall short of it."""
    last = max(0, length - window)
    return [*range(0, last, max(1, window // 2)), last] if length else []


class WindowFinder:
    """A protein's features are, for each motif, its windows' scores under the CAV and under the check."""

    judge: Judge = JUDGE

    def __init__(
        self, dictionaries: Sequence[Dictionary], model: PathLike | None, device: str, exhaustive: bool
    ) -> None:
        check_one_encoder(dictionaries, "scan for the windows of each by themselves")
        self.embedders = embedders_for([dictionaries[0].space], model, device)
        self._dictionaries, self._windows = dictionaries, [n for d in dictionaries for n in d.stats.length.tolist()]

    def embed(self, proteins: Iterable[Protein], workers: Workers) -> Iterator[Embedded]:
        if any(each.vectors.shape[2] != self.embedders[0].encoder.width + 1 for each in self._dictionaries):
            raise DictionaryError("the dictionary's vectors do not have the model's width")
        vectors, sizes = merge(self._dictionaries, "").vectors, sorted(set(self._windows))  # one size, one embedding
        ahead, behind = tee(proteins)
        texts = (protein.sequence for protein in ahead)
        means = self.embedders[0].means(
            (s[at : at + n] for s in texts for n in sizes for at in window_starts(len(s), n)), workers
        )
        for protein in behind:
            by_size = {
                size: np.array([next(means) for _ in window_starts(len(protein.sequence), size)]) for size in sizes
            }
            scored = np.empty(len(vectors) if protein.sequence else 0, object)
            for motif in range(len(scored)):
                scored[motif] = scores(by_size[self._windows[motif]], vectors[motif])
            yield Embedded(protein, scored)

    def hits(self, batch: Sequence[Embedded]) -> list[Hits]:
        return [Hits.join(self._peaks(each, motif) for motif in range(len(self._windows))) for each in batch]

    def _peaks(self, embedded: Embedded, motif: int) -> Hits:
        """The windows that score above 0 and above both neighbours."""
        size, (values, checks), length = self._windows[motif], embedded.features[motif], len(embedded.protein.sequence)
        around = np.pad(values, 1)
        peaks = (values > around[:-2].clip(0)) & (values >= around[2:])
        starts = np.array(window_starts(length, size))[peaks]
        ends = np.minimum(starts + size, length)
        hits = Hits.zeros(len(starts), motif=motif, start=starts, end=ends, end_column=size, score=values[peaks])
        hits.letter_score = checks[peaks]  # A window has no letters, so this field is free for its second opinion.
        return hits

    def track(self, embedded: Embedded, motif: int) -> Floats:
        """The mean over the windows that cover each residue."""
        size, length = self._windows[motif], len(embedded.protein.sequence)
        sums, counts = np.zeros((2, length), np.float32)
        for start, score in zip(window_starts(length, size), embedded.features[motif][0], strict=True):
            sums[start : start + size] += score
            counts[start : start + size] += 1
        return np.asarray(sums / counts)
