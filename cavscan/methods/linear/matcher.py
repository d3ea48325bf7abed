"""Finding the sites of one dictionary's linear motifs."""

from collections.abc import Iterator, Sequence

import numpy as np

from cavscan.align.paths import site_path
from cavscan.align.sites import Stretch
from cavscan.core import Call
from cavscan.dictionary import Dictionary
from cavscan.records import ColumnPath, Features, Floats, Hits, Numbers, letter_bits


class LinearMatcher:
    """A hit's score is -10 log10 of its P-value. There is no filter to skip."""

    def __init__(self, dictionary: Dictionary, motifs: Sequence[int], exhaustive: bool) -> None:
        self._dictionary, self._motifs = dictionary, {n: dictionary.linear[dictionary.motifs[n].id] for n in motifs}

    def hits(self, sequences: Sequence[str], features: Sequence[Features]) -> list[Hits]:
        stretch, found = Stretch(sequences, features, max(each.scoring.width for each in self._motifs.values())), []
        for number, motif in self._motifs.items():
            starts, ends, p_values = motif.sites(stretch)
            scores, width = -10 * np.log10(p_values), motif.scoring.width
            found.append(Hits.zeros(len(starts), motif=number, start=starts, end=ends, end_column=width, score=scores))
        hits = Hits.join(found)
        hits = hits[np.argsort(hits.start, kind="stable")]
        owners = stretch.owners(hits.start.astype(np.int64))
        hits.start, hits.end = hits.start - stretch.starts[owners], hits.end - stretch.starts[owners]
        return [*map(Hits, np.split(hits.rows, owners.searchsorted(range(1, len(sequences) + 1)))[:-1])]

    def path(self, motif: int, sequence: str, hits: Hits, call: Call) -> ColumnPath:
        return site_path(letter_bits(self._dictionary.columns_of(motif)), sequence[call.start : call.end])

    def track(self, motif: int, sequence: str, features: Features) -> Floats:
        return self._motifs[motif].track(sequence, features)

    def expected(self, sequence: str, features: Features, p_values: Numbers) -> Iterator[tuple[int, float]]:
        stretch = Stretch([sequence], [features])
        return ((number, motif.expected(stretch, p_values[[number]]).item()) for number, motif in self._motifs.items())
