"""What the gathering threshold of its family's HMM says of a hit."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from cavscan.core import Motif, Protein
from cavscan.judge.evidence import Evidence
from cavscan.judge.regression import Flags
from cavscan.judge.significance import DEFAULT_BITS
from cavscan.native.forward import Domain, Forward, Gathering, correction
from cavscan.records import Hits, MotifStats, to_letters

MARGIN = 8  # residues by which an envelope may pass the place where a whole instance would end
# A hit is scored with the HMM if its own letters earn the threshold. A motif of few examples has poorer letters than
# its family's HMM, so this share of the threshold does for a hit with this presence.
PROMISING, PLAUSIBLE = 0.4, 0.1
GATHERED = 0.8  # the least presence of a hit that passes: so many of the doubtful ones are labelled
REFUSED = 4.0  # the log-odds against one that fails being of this very family


class Gate:
    """A hit that passes is present. One that fails may still be a relative, but is hardly of that very family.

    If the gate is `strict`, only the hits that pass are called, and only within their envelopes. A hit's motif is its
    place in `motifs` and `stats`.
    """

    def __init__(
        self, motifs: Sequence[Motif], stats: MotifStats, profiles: Mapping[str, Gathering], strict: bool
    ) -> None:
        self._ids, self._lengths, self._profiles = [motif.id for motif in motifs], stats.length, profiles
        self._bits = np.array([profiles[name].domain_bits if name in profiles else np.inf for name in self._ids])
        self._model, self._strict = lru_cache(256)(lambda name: Forward(profiles[name].nodes)), strict

    def __call__(self, proteins: Sequence[Protein], hits: Hits, evidence: Evidence) -> Flags:
        """Which hits may be called. It changes their evidence, and if it is strict their bounds."""
        passed, families, bits = np.zeros(len(hits), bool), defaultdict(list), self._bits[hits.motif]
        asked = hits.letter_score >= np.where(evidence.presence >= PLAUSIBLE, PROMISING, 1) * bits
        for row in np.flatnonzero(asked & ((evidence.bits >= DEFAULT_BITS) | self._strict)).tolist():
            families[hits.protein[row], self._ids[hits.motif[row]]].append(row)
        for (protein, name), rows in families.items():
            for row, domain in zip(rows, self._domains(proteins[protein].sequence, hits[rows], name), strict=True):
                passed[row] = domain is not None and (not self._strict or _cut(hits, row, domain))
        refused = np.isfinite(bits) & ~passed
        evidence.presence = evidence.presence.clip(GATHERED * passed)
        evidence.merit[refused] -= REFUSED
        evidence.identity[refused] = evidence.identity[refused].clip(max=-REFUSED)
        return passed | (not self._strict)

    def _domains(self, sequence: str, hits: Hits, name: str) -> list[Domain | None]:
        model, profile, letters = self._model(name), self._profiles[name], to_letters(sequence)
        # The letters may go on where the features stopped, as far as the motif has columns left.
        starts = (hits.start - hits.first_column - MARGIN).clip(0)
        ends = hits.end + (self._lengths[hits.motif] - hits.end_column) + MARGIN
        domains = [model.domain(letters, *span) for span in zip(starts.tolist(), ends.tolist(), strict=True)]
        scores = [each.bits - correction(each.bias) for each in domains]
        passed = [
            domain if score >= profile.domain_bits and _is_of(domain, start, end) else None
            for score, domain, start, end in zip(scores, domains, hits.start.tolist(), hits.end.tolist(), strict=True)
        ]
        if any(passed) and max(scores) < profile.protein_bits:
            bias = sum({each.start: each.bias for each in domains}.values())
            if model.whole(letters) - correction(bias) < profile.protein_bits:
                return [None] * len(hits)
        return passed


def _is_of(domain: Domain, start: int, end: int) -> bool:
    """Whether the envelope is that of the hit, and not of a copy beside it."""
    return 2 * (min(domain.end, end) - max(domain.start, start)) >= min(domain.end - domain.start, end - start)


def _cut(hits: Hits, row: int, domain: Domain) -> bool:
    """To the residues that lie in a column and in the envelope, if there are any."""
    path, start = hits.path_of(row), hits.start.item(row)
    inside = [place for place in np.flatnonzero(path >= 0).tolist() if domain.start <= start + place < domain.end]
    if inside:
        hits.start[row], hits.end[row], hits.path[row] = (
            start + inside[0],
            start + inside[-1] + 1,
            hits.path[row] + inside[0],
        )
        hits.first_column[row], hits.end_column[row] = path[inside[0]], path[inside[-1]] + 1
    return bool(inside)
