"""Keeping the hits whose letters pass the gathering thresholds of their families' HMMs."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from cavscan.core import Motif
from cavscan.errors import UsageError
from cavscan.native.forward import Domain, Forward, Gathering, correction
from cavscan.records import Hits, MotifStats, to_letters

log = logging.getLogger(__name__)

MARGIN = 8  # residues by which an envelope may pass the place where a whole instance would end
# Only a hit whose own alignment of letters earns this share of the threshold is scored with the HMM.
PROMISING = 0.4


class Gate:
    """A hit's motif is its place in `motifs` and `stats`. One without a threshold does not pass."""

    def __init__(self, motifs: Sequence[Motif], stats: MotifStats, profiles: Mapping[str, Gathering]) -> None:
        self._ids, self._lengths, self._profiles = [motif.id for motif in motifs], stats.length, profiles
        if not profiles:
            raise UsageError(
                "--cut-ga needs gathering thresholds, and the dictionary has none; `cavscan download pfam` "
                "and `cavscan train --hmm` keep those of the HMMs, and `--thresholds` adds those of KOfam"
            )
        if without := [name for name in dict.fromkeys(self._ids) if name not in profiles]:
            log.warning("motifs without a gathering threshold get no call: %s, such as %s", len(without), without[0])
        self._bits = np.array([profiles[name].domain_bits if name in profiles else np.inf for name in self._ids])
        self._model = lru_cache(256)(lambda name: Forward(profiles[name].nodes))

    def __call__(self, sequence: str, hits: Hits) -> Hits:
        letters, passed, families = to_letters(sequence), np.zeros(len(hits), bool), defaultdict(list)
        for index in np.flatnonzero(hits.letter_score >= PROMISING * self._bits[hits.motif]).tolist():
            families[self._ids[hits.motif[index]]].append(index)
        for name, places in families.items():
            passed[places] = self._passing(letters, hits[places], name)
        return hits[passed]

    def _passing(self, letters: NDArray[np.uint8], hits: Hits, name: str) -> list[bool]:
        model, profile = self._model(name), self._profiles[name]
        # The letters may go on where the features stopped, as far as the motif has columns left.
        starts = (hits.start - hits.first_column - MARGIN).clip(0)
        ends = hits.end + (self._lengths[hits.motif] - hits.end_column) + MARGIN
        domains = [model.domain(letters, *span) for span in zip(starts.tolist(), ends.tolist(), strict=True)]
        scores = [each.bits - correction(each.bias) for each in domains]
        passed = [
            score >= profile.domain_bits and _is_of(domain, start, end)
            for score, domain, start, end in zip(scores, domains, hits.start.tolist(), hits.end.tolist(), strict=True)
        ]
        if any(passed) and max(scores) < profile.protein_bits:
            bias = sum({each.start: each.bias for each in domains}.values())
            if model.whole(letters) - correction(bias) < profile.protein_bits:
                return [False] * len(hits)
        return passed


def _is_of(domain: Domain, start: int, end: int) -> bool:
    """Whether the envelope is that of the hit, and not of a copy beside it."""
    return 2 * (min(domain.end, end) - max(domain.start, start)) >= min(domain.end - domain.start, end - start)
