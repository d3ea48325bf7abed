"""From a protein's hits to its calls: significance, probability, competition and marks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavscan.core import Call, Motif, Protein
from cavscan.judge.competition import WON, compete, host
from cavscan.judge.probability import DEFAULT_PROBABILITY, SHORTEST, Regressions, hit_odds
from cavscan.judge.significance import STANDARD_PROTEINS, NullCurve, default_rate, surplus_letters, total_scores
from cavscan.records import Hits, MotifStats, Numbers

MISSING_END = 0.2  # a call is partial if it lacks more than this share of the motif's columns at one end


@dataclass(frozen=True)
class Judge:
    """Weighs the hits of profiles. The window method overrides what differs."""

    null_curve: NullCurve
    regressions: Regressions

    def fitted(self, stats: MotifStats) -> NDArray[np.bool_]:
        """Whether the regressions apply to each of these motifs."""
        return stats.length >= SHORTEST

    def scores(self, hits: Hits) -> Numbers:
        return total_scores(hits)

    def merits(self, scores: Numbers, odds: Numbers) -> Numbers:
        """What hits compete by."""
        return odds

    def is_plain(self, region: str) -> bool:
        """Whether this is a run of a few letters, or of one short word. Any likeness there is one of composition."""
        words = [region[i : i + 3] for i in range(len(region) - 2)]
        return len(set(words)) < 0.35 * min(len(words), 120)


class _Judgement(NamedTuple):
    """A value for each of a protein's hits, and last the places of the significant ones, best first."""

    scores: Numbers
    evalues: Numbers
    chances: Numbers
    likely: NDArray[np.bool_]
    doubtful: NDArray[np.bool_]
    ranked: NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Caller:
    """A hit's motif is its place in `motifs` and `stats`."""

    motifs: Sequence[Motif]
    stats: MotifStats
    judge: Judge
    evalue: float | None = None
    """None leaves it to significance.default_rate."""
    probability: float = DEFAULT_PROBABILITY
    keep_losers: bool = False

    def __call__(self, protein: Protein, hits: Hits) -> list[Call]:
        if not len(hits):
            return []
        judged = self._judge(hits)
        entered = judged.ranked if self.keep_losers else judged.ranked[judged.likely[judged.ranked]]
        margins = (24 - (hits.end - hits.start)).clip(0) // 2
        regions = {
            n: protein.sequence[max(0, hits.start[n] - margins[n]) : hits.end[n] + margins[n]] for n in entered.tolist()
        }
        outcome = compete(hits, [n for n, region in regions.items() if not self.judge.is_plain(region)])
        winners = [index for index, winner in outcome.items() if winner == WON and judged.likely[index]]
        calls = []
        for index, winner in outcome.items():
            if index in winners:
                outer = host(hits, index, winners)
                nested_in = "" if outer is None else self.motifs[hits.motif[outer]].id
                calls.append(self._call(protein, hits, judged, index, nested_in=nested_in))
            elif self.keep_losers and winner in winners and hits.motif[winner] != hits.motif[index]:
                calls.append(self._call(protein, hits, judged, index, lost_to=self.motifs[hits.motif[winner]].id))
        return sorted(calls, key=lambda call: (call.start, call.lost, call.end, call.motif.id))

    def _judge(self, hits: Hits) -> _Judgement:
        stats, count, scores = self.stats[hits.motif], len(self.motifs), self.judge.scores(hits)
        # Every two surplus bits halve the rate: half as fast as theory has it for random letters.
        rates = self.judge.null_curve.rates(scores, stats) * 2 ** -(surplus_letters(hits) / 2).clip(max=800)
        evalues = rates * STANDARD_PROTEINS * count
        # Where the regressions do not apply, significance decides alone, and the odds are even at its default.
        fitted = self.judge.fitted(stats)
        odds = np.log(default_rate(count, alone=True) / rates)
        if fitted.any():
            odds[fitted] = hit_odds(hits[fitted], stats[fitted], count, self.judge.regressions)
        chances = 1 / (1 + np.exp(-odds.clip(-50, 50)))
        limits = np.where(fitted, default_rate(count, alone=False), default_rate(count, alone=True))
        significant = rates <= limits if self.evalue is None else evalues <= self.evalue
        ranked = np.lexsort((hits.motif, hits.start, -self.judge.merits(scores, odds)))
        likely = ~fitted | (chances >= self.probability)
        return _Judgement(scores, evalues, chances, likely, fitted & (chances < 0.5), ranked[significant[ranked]])

    def _call(
        self, protein: Protein, hits: Hits, judged: _Judgement, index: int, nested_in: str = "", lost_to: str = ""
    ) -> Call:
        motif, start, end = self.motifs[hits.motif[index]], int(hits.start[index]), int(hits.end[index])
        return Call(
            protein.id,
            start,
            end,
            motif,
            round(float(judged.scores[index]), 2),
            evalue=float(f"{judged.evalues[index]:.2g}"),
            probability=round(float(judged.chances[index]), 3),
            partial=_partial(hits.first_column[index], hits.end_column[index], self.stats.length[hits.motif[index]]),
            level="clan" if motif.clan and judged.doubtful[index] else "family",
            nested_in=nested_in,
            lost_to=lost_to,
            spans_stop="*" in protein.sequence[start:end],
        )


def _partial(first_column: int, end_column: int, length: int) -> Literal["", "N", "C", "NC"]:
    allowed = max(3, MISSING_END * length)
    lacks_start, lacks_end = first_column > allowed, length - end_column > allowed
    return "NC" if lacks_start and lacks_end else "N" if lacks_start else "C" if lacks_end else ""
