"""From a protein's hits to its calls: significance, probability, competition and marks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavscan.alignment import Hits
from cavscan.core import Call, Motif, Protein
from cavscan.judge.competition import WON, compete, host
from cavscan.judge.probability import DEFAULT_PROBABILITY, has_probability, hit_odds
from cavscan.judge.significance import STANDARD_PROTEINS, Numbers, default_rate, false_rates, hit_rates, total_scores

MISSING_END = 0.2  # a call is partial if it lacks more than this share of the motif's columns at one end
FEW_LETTERS = 6  # as many equally common letters as would give a region its entropy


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
    """A hit's motif is its place in `motifs` and `facts`."""

    motifs: Sequence[Motif]
    facts: NDArray[Any]
    profiles: bool
    evalue: float | None = None
    """None leaves it to significance.default_rate."""
    probability: float = DEFAULT_PROBABILITY
    keep_losers: bool = False

    def __call__(self, protein: Protein, hits: Hits) -> list[Call]:
        if not len(hits):
            return []
        judged = self._judge(hits)
        entered = judged.ranked if self.keep_losers else judged.ranked[judged.likely[judged.ranked]]
        outcome = compete(
            hits, [n for n in entered.tolist() if not _is_plain(protein.sequence, hits[n], self.profiles)]
        )
        winners = [index for index, winner in outcome.items() if winner == WON and judged.likely[index]]
        calls = []
        for index, winner in outcome.items():
            if index in winners:
                outer = host(hits, index, winners)
                nested_in = "" if outer is None else self.motifs[hits["motif"][outer]].id
                calls.append(self._call(protein, hits[index], judged, index, nested_in=nested_in))
            elif self.keep_losers and winner in winners and hits["motif"][winner] != hits["motif"][index]:
                lost_to = self.motifs[hits["motif"][winner]].id
                calls.append(self._call(protein, hits[index], judged, index, lost_to=lost_to))
        return sorted(calls, key=lambda call: (call.start, bool(call.lost_to), call.end, call.motif.id))

    def _judge(self, hits: Hits) -> _Judgement:
        facts, count = self.facts[hits["motif"]], len(self.motifs)
        scores = total_scores(hits) if self.profiles else hits["score"].astype(np.float64)
        rates = hit_rates(hits, facts) if self.profiles else false_rates(scores, facts)
        evalues = rates * STANDARD_PROTEINS * count
        # Where the regressions do not apply, significance decides alone, and the odds are even at its default.
        fitted = has_probability(facts, self.profiles)
        odds = np.log(default_rate(count, alone=True) / rates)
        if fitted.any():
            odds[fitted] = hit_odds(hits[fitted], facts[fitted], count)
        chances = 1 / (1 + np.exp(-odds.clip(-50, 50)))
        limits = np.where(fitted, default_rate(count, alone=False), default_rate(count, alone=True))
        significant = rates <= limits if self.evalue is None else evalues <= self.evalue
        ranked = np.lexsort((hits["motif"], hits["start"], -odds if self.profiles else -scores))
        likely = ~fitted | (chances >= self.probability)
        return _Judgement(scores, evalues, chances, likely, fitted & (chances < 0.5), ranked[significant[ranked]])

    def _call(
        self, protein: Protein, hit: np.void, judged: _Judgement, index: int, nested_in: str = "", lost_to: str = ""
    ) -> Call:
        motif, start, end = self.motifs[hit["motif"]], int(hit["start"]), int(hit["end"])
        return Call(
            protein.id,
            start,
            end,
            motif,
            round(float(judged.scores[index]), 2),
            evalue=float(f"{judged.evalues[index]:.2g}"),
            probability=round(float(judged.chances[index]), 3),
            partial=_partial(hit, int(self.facts["length"][hit["motif"]])),
            level="clan" if motif.clan and judged.doubtful[index] else "family",
            nested_in=nested_in,
            lost_to=lost_to,
            spans_stop="*" in protein.sequence[start:end],
        )


def _is_plain(sequence: str, hit: np.void, profiles: bool) -> bool:
    """Whether a hit lies in a run of a few letters, or of one short word. Any likeness there is one of composition."""
    margin = max(0, 24 - (hit["end"] - hit["start"])) // 2
    region = sequence[max(0, hit["start"] - margin) : hit["end"] + margin]
    if not profiles:  # A profile's score has lost what composition alone earns, and a window's has not.
        shares = np.array([*Counter(region).values()]) / len(region)
        if len(region) >= 24 and np.exp(-shares @ np.log(shares)) < FEW_LETTERS:
            return True
    words = [region[i : i + 3] for i in range(len(region) - 2)]
    return len(set(words)) < 0.35 * min(len(words), 120)


def _partial(hit: np.void, length: int) -> Literal["", "N", "C", "NC"]:
    allowed = max(3, MISSING_END * length)
    lacks_start, lacks_end = hit["first_column"] > allowed, length - hit["end_column"] > allowed
    return "NC" if lacks_start and lacks_end else "N" if lacks_start else "C" if lacks_end else ""
