"""From a protein's hits to its calls: which regions are called, which motif names each, and the marks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Protocol

import numpy as np

from cavscan.core import Call, Motif, Protein
from cavscan.judge.competition import Contest, Entrants
from cavscan.judge.evidence import DEFAULT_PRESENCE, Evidence
from cavscan.judge.gathering import Gate
from cavscan.judge.regression import Flags, Indexes, Rules
from cavscan.judge.significance import DEFAULT_BITS, DEFAULT_RATE, STANDARD_LENGTH, call_scores
from cavscan.records import Hits, MotifStats, Numbers

MISSING_END = 0.2  # a call is partial if it lacks more than this share of the motif's columns at one end
SIGNIFICANT_SITE = DEFAULT_RATE / STANDARD_LENGTH  # the P-value at which a candidate has a presence of 0.5
FEWEST_JUDGED = 24  # residues, for a region to be called plain


class Judge(Protocol):
    """A method's way to weigh hits."""

    @property
    def rules(self) -> Rules: ...

    def fitted(self, stats: MotifStats) -> Flags:
        """Whether regressions weigh the hits of each of these motifs. Significance alone decides for the others."""

    def weigh(self, hits: Hits, stats: MotifStats) -> Evidence:
        """For all the hits of some proteins. `stats` has a row a hit."""

    def scores(self, hits: Hits, bits: Numbers) -> Numbers:
        """What calls report, given -log2 of the chance hits as good that each one's motif has in its protein."""

    def is_plain(self, region: str) -> bool:
        """Whether any likeness here may be one of composition alone."""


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
    gate: Gate | None = None

    @cached_property
    def _families(self) -> Indexes:
        """Motifs of one id are one family. Ties go by these numbers, so the order of the motifs changes nothing."""
        return np.unique([motif.id for motif in self.motifs], return_inverse=True)[1]

    @cached_property
    def _clans(self) -> Indexes:
        return np.unique(["", *(motif.clan for motif in self.motifs)], return_inverse=True)[1][1:]

    @cached_property
    def _fitted(self) -> Flags:
        return self.judge.fitted(self.stats)

    def __call__(self, protein: Protein, hits: Hits) -> list[Call]:
        return self.batch([protein], [hits])[0]

    def batch(self, proteins: Sequence[Protein], found: Sequence[Hits]) -> list[list[Call]]:
        """Each protein's calls, from its hits. They are the same as if it were alone."""
        calls: list[list[Call]] = [[] for _ in proteins]
        if self.linear:
            linear = [self._thresholds[hits.motif] > 0 for hits in found]
            calls = [[*self._candidates(p, hits[own])] for p, hits, own in zip(proteins, found, linear, strict=True)]
            found = [hits[~own] for hits, own in zip(found, linear, strict=True)]
        if any(counts := [len(hits) for hits in found]):
            hits = type(found[0]).join(found)
            hits.protein = np.repeat(np.arange(len(found)), counts)
            for number, call in self._calls(proteins, hits):
                calls[number].append(call)
        return [sorted(own, key=lambda call: (call.start, call.lost, call.end, call.motif.id)) for own in calls]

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
        scores = call_scores(-np.log2((len(protein.sequence) * p_values[kept]).clip(1e-300)))
        parts = hits.motif, hits.start, hits.end, hits.end_column, scores, p_values[kept]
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

    def _calls(self, proteins: Sequence[Protein], hits: Hits) -> Iterator[tuple[int, Call]]:
        limits, rules, stats, owners = self.limits, self.judge.rules, self.stats[hits.motif], hits.protein.astype(int)
        evidence, fitted = self.judge.weigh(hits, stats), self._fitted[hits.motif]
        bits = evidence.bits - np.log2(np.array([len(p.sequence) for p in proteins])[owners] / STANDARD_LENGTH)
        evalues, rare = len(self.motifs) * np.exp2(-bits.clip(max=1000)), evidence.bits >= DEFAULT_BITS
        allowed = self.gate(proteins, hits, evidence) if self.gate else True
        claims = (evidence.presence >= DEFAULT_PRESENCE) & rare
        significant = rare if limits.evalue is None else evalues <= limits.evalue
        # A lowered probability brings in remote relatives. Where significance decides, a raised E-value does.
        lowered = np.where(fitted, limits.probability is not None, limits.evalue is not None)
        present = claims | lowered if limits.presence is None else evidence.presence >= limits.presence
        kept = allowed & (claims | significant & (present | self.keep_losers))
        doubted = np.flatnonzero(kept & (hits.letter_score - hits.bias < rules.own_repeat * (hits.end - hits.start)))
        kept[doubted] = [not self.judge.is_plain(region) for region in _regions(proteins, hits[doubted])]

        # A short motif may lie in a domain, so each of the two kinds competes in a lane of its own.
        lanes, rows = 2 * owners + fitted, np.flatnonzero(kept)
        rows = rows[np.lexsort((self._families[hits.motif[rows]], hits.start[rows], lanes[rows]))]
        hits, evidence, claims, owners = hits[rows], evidence[rows], claims[rows], owners[rows]
        families = self._families[hits.motif]
        entrants = Entrants(hits, lanes[rows], families, self._clans[hits.motif], evidence.bits, claims)
        contest = Contest(entrants, rules, trim=fitted[rows])
        shares = contest.shares(evidence.merit, evidence.identity)
        probability, scores = evidence.presence * shares, self.judge.scores(hits, bits[rows])
        passed = (present & significant)[rows] & (probability >= (limits.probability or 0) * fitted[rows])

        outcome = contest.outcome(passed, (probability + 1e-6) * scores.clip(0))
        won = np.zeros(len(hits), bool)
        won[[*outcome.values()]] = True
        contest.trim(hits, won)
        host, guest, _ = contest.around
        inside = won[host] & won[guest] & (hits.start[host] < hits.start[guest]) & (hits.end[guest] < hits.end[host])
        nested = dict(sorted(zip(guest[inside].tolist(), host[inside].tolist(), strict=True)))  # the innermost is last

        places = np.column_stack([hits.motif, hits.start, hits.end, hits.first_column, hits.end_column])
        shown = significant[rows] & self.keep_losers
        for index, winner in outcome.items():
            if winner != index and (not shown[index] or families[winner] == families[index]):
                continue
            (motif, start, end, first, last), protein = places[index].tolist(), proteins[owners[index]]
            chance = round(float(probability[index]), 3)
            call = Call(
                protein.id,
                start,
                end,
                self.motifs[motif],
                round(float(scores[index]), 2),
                evalue=float(f"{evalues[rows[index]]:.2g}"),
                partial=_partial(first, last, self.stats.length[motif]),
                level="family" if chance >= 0.5 else "clan",
                nested_in=self.motifs[hits.motif.item(nested[index])].id if index in nested else "",
                lost_to="" if winner == index else self.motifs[hits.motif[winner]].id,
                spans_stop="*" in protein.sequence[start:end],
                probability=chance,
                presence=round(float(evidence.presence[index]), 3),
                motif_start=first,
                motif_end=last,
            )
            yield owners[index], call


def _regions(proteins: Sequence[Protein], hits: Hits) -> Iterator[str]:
    margins = (FEWEST_JUDGED - (hits.end - hits.start)).clip(0) // 2
    places = hits.protein.tolist(), (hits.start - margins).clip(0).tolist(), (hits.end + margins).tolist()
    return (proteins[owner].sequence[start:end] for owner, start, end in zip(*places, strict=True))


def _partial(first_column: int, end_column: int, length: int) -> Literal["", "N", "C", "NC"]:
    allowed = max(3, MISSING_END * length)
    lacks_start, lacks_end = first_column > allowed, length - end_column > allowed
    return "NC" if lacks_start and lacks_end else "N" if lacks_start else "C" if lacks_end else ""
