"""From a protein's hits to its calls: which regions are called, which motif names each, and the marks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from cavscan.core import Call, Motif, Protein
from cavscan.judge.competition import NO_NESTING, WON, Clans, compete, host, shares
from cavscan.judge.evidence import DEFAULT_PRESENCE, Evidence
from cavscan.judge.significance import DEFAULT_RATE, STANDARD_LENGTH, NullCurve
from cavscan.records import Hits, MotifStats, Numbers

MISSING_END = 0.2  # a call is partial if it lacks more than this share of the motif's columns at one end
SIGNIFICANT_SITE = DEFAULT_RATE / STANDARD_LENGTH  # the P-value at which a candidate has a presence of 0.5
_CONTEXT = 24  # the fewest residues whose complexity is judged


class Judge(Protocol):
    """A method's way to weigh hits."""

    @property
    def null_curve(self) -> NullCurve: ...

    def fitted(self, stats: MotifStats) -> NDArray[np.bool_]:
        """Whether regressions weigh the hits of each of these motifs. Significance alone decides for the others."""

    def weigh(self, hits: Hits, stats: MotifStats) -> Evidence:
        """For all of one protein's hits. `stats` has a row a hit."""

    def is_plain(self, region: str, letters_a_residue: float) -> bool:
        """Whether any likeness here is one of composition, given the bits of the hit's letters beyond that."""


@dataclass(frozen=True)
class Limits:
    """A call must pass each limit that is given. With none but `evalue`, the presence has its default."""

    presence: float | None = None
    probability: float | None = None
    evalue: float | None = None


@dataclass(frozen=True, eq=False)
class Caller:
    """A hit's motif is its place in `motifs` and `stats`."""

    motifs: Sequence[Motif]
    stats: MotifStats
    judge: Judge
    limits: Limits = Limits()
    keep_losers: bool = False
    linear: Mapping[int, tuple[float, float]] = field(default_factory=dict)
    """For each linear motif, the highest P-value of a candidate by default, and the highest of any."""

    @cached_property
    def _ranks(self) -> NDArray[np.int64]:
        """Ties go by id, so that the order of the motifs changes nothing."""
        return np.argsort(np.argsort([motif.id for motif in self.motifs]))

    @cached_property
    def _clans(self) -> Clans:
        return np.unique(["", *(motif.clan for motif in self.motifs)], return_inverse=True)[1][1:]

    def __call__(self, protein: Protein, hits: Hits) -> list[Call]:
        candidates: list[Call] = []
        if self.linear:
            linear = self._thresholds[hits.motif] > 0
            candidates, hits = list(self._candidates(protein, hits[linear])), hits[~linear]
        hits = hits[np.lexsort((hits.start, self._ranks[hits.motif]))]
        stats = self.stats[hits.motif]
        evidence, fitted = self.judge.weigh(hits, stats), self.judge.fitted(stats)
        # A short motif may lie in a domain, so each of the two kinds competes by itself.
        kinds = ((hits[fitted == kind], evidence[fitted == kind], kind) for kind in set(fitted.tolist()))
        calls = [call for kind in kinds for call in self._calls(protein, *kind)]
        return sorted(calls + candidates, key=lambda call: (call.start, call.lost, call.end, call.motif.id))

    @cached_property
    def _thresholds(self) -> Numbers:
        """For each motif the highest P-value that the limits allow, the E-value aside, or 0 if it is not linear."""
        thresholds, least = np.zeros(len(self.motifs)), max(self.limits.presence or 0, self.limits.probability or 0)
        for motif, (by_default, highest) in self.linear.items():
            thresholds[motif] = by_default if self.limits.evalue is None else highest
        return np.minimum(thresholds, SIGNIFICANT_SITE * (1 / least - 1) + 1e-300) if least else thresholds

    def highest(self, length: int) -> Numbers:
        """For each motif, the highest P-value of a candidate in a protein of this length."""
        evalue = np.inf if self.limits.evalue is None else self.limits.evalue
        return np.minimum(self._thresholds, evalue / len(self.motifs) / length)

    def expected(self, motif: int, proteins: int, residues: int) -> float:
        """A linear motif's candidates by chance in so many proteins."""
        by_evalue = np.inf if self.limits.evalue is None else proteins * self.limits.evalue / len(self.motifs)
        return float(min(self._thresholds[motif] * residues, by_evalue))

    def _candidates(self, protein: Protein, hits: Hits) -> Iterator[Call]:
        """The sites of linear motifs compete with nothing: they lie in domains, and overlap one another."""
        p_values, scale = 10 ** (hits.score.astype(np.float64) / -10), len(self.motifs) * len(protein.sequence)
        kept = p_values <= self._thresholds[hits.motif] * 1.0001  # a score has seven digits
        if self.limits.evalue is not None:
            kept &= p_values * scale <= self.limits.evalue
        hits = hits[kept]
        parts = hits.motif, hits.start, hits.end, hits.end_column, hits.score, p_values[kept]
        for motif, start, end, columns, score, p_value in zip(*(part.tolist() for part in parts), strict=True):
            presence = round(1 / (1 + p_value / SIGNIFICANT_SITE), 3)
            yield Call(
                protein.id,
                start,
                end,
                self.motifs[motif],
                round(score, 2),
                evalue=float(f"{p_value * scale:.2g}"),
                spans_stop="*" in protein.sequence[start:end],
                probability=presence,
                presence=presence,
                motif_end=columns,
            )

    def _calls(self, protein: Protein, hits: Hits, evidence: Evidence, fitted: bool) -> Iterator[Call]:
        limits, scale = self.limits, len(self.motifs) * len(protein.sequence) / STANDARD_LENGTH
        claims = evidence.presence >= DEFAULT_PRESENCE
        # A lowered probability brings in remote relatives. Where significance decides, a raised E-value does.
        by_default = limits.presence is None and (limits.probability if fitted else limits.evalue) is None
        present = claims if by_default else evidence.presence >= (limits.presence or 0)
        significant = evidence.rate <= DEFAULT_RATE
        if limits.evalue is not None:
            significant = evidence.rate * scale <= limits.evalue
        kept = claims | significant & (present | self.keep_losers)
        kept[kept] = [not self._is_plain(protein, hits, index) for index in np.flatnonzero(kept).tolist()]
        hits, evidence = hits[kept], evidence[kept]
        claims, present, significant = claims[kept], present[kept], significant[kept]

        clans = np.where(claims, self._clans[hits.motif], NO_NESTING)
        probability = evidence.presence * shares(hits, evidence, claims, clans)
        passed = present & significant & (probability >= ((limits.probability or 0) if fitted else 0))
        order = np.lexsort((-evidence.merit, -probability, ~claims, ~passed))
        outcome = compete(hits, order[(significant if self.keep_losers else passed)[order]].tolist(), clans)
        winners = {index for index, winner in outcome.items() if winner == WON and passed[index]}
        for index, winner in outcome.items():
            lost = self.keep_losers and winner in winners and hits.motif[winner] != hits.motif[index]
            if index in winners or lost:
                call = self._call(protein, hits, evidence, index, scale, float(probability[index]))
                if (other := winner if lost else host(hits, index, winners)) is None:
                    yield call
                else:
                    name = self.motifs[hits.motif[other]].id
                    yield replace(call, lost_to=name) if lost else replace(call, nested_in=name)

    def _is_plain(self, protein: Protein, hits: Hits, index: int) -> bool:
        start, end = int(hits.start[index]), int(hits.end[index])
        margin, letters = max(0, _CONTEXT - (end - start)) // 2, hits.letter_score[index] - hits.bias[index]
        region = protein.sequence[max(0, start - margin) : end + margin]
        return self.judge.is_plain(region, letters / (end - start))

    def _call(
        self, protein: Protein, hits: Hits, evidence: Evidence, index: int, scale: float, probability: float
    ) -> Call:
        start, end, first, last = (int(x[index]) for x in (hits.start, hits.end, hits.first_column, hits.end_column))
        return Call(
            protein.id,
            start,
            end,
            self.motifs[hits.motif[index]],
            round(float(evidence.score[index]), 2),
            evalue=float(f"{evidence.rate[index] * scale:.2g}"),
            partial=_partial(first, last, self.stats.length[hits.motif[index]]),
            level="family" if round(probability, 3) >= 0.5 else "clan",
            spans_stop="*" in protein.sequence[start:end],
            probability=round(probability, 3),
            presence=round(float(evidence.presence[index]), 3),
            motif_start=first,
            motif_end=last,
        )


def _partial(first_column: int, end_column: int, length: int) -> Literal["", "N", "C", "NC"]:
    allowed = max(3, MISSING_END * length)
    lacks_start, lacks_end = first_column > allowed, length - end_column > allowed
    return "NC" if lacks_start and lacks_end else "N" if lacks_start else "C" if lacks_end else ""
