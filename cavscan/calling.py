"""From a protein's hits to its calls: significance, probability, competition and marks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from cavscan.alignment import Hits
from cavscan.competition import WON, compete, host
from cavscan.core import Call, Motif, Protein
from cavscan.probability import DEFAULT_PROBABILITY, SHORTEST, hit_odds
from cavscan.significance import STANDARD_PROTEINS, default_rate, false_rates, hit_rates, total_scores

MISSING_END = 0.2  # a call is partial if it lacks more than this share of the motif's columns at one end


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
        facts = self.facts[hits["motif"]]
        scores = total_scores(hits) if self.profiles else hits["score"].astype(np.float64)
        rates, count = hit_rates(hits, facts) if self.profiles else false_rates(scores, facts), len(self.motifs)
        evalues = rates * STANDARD_PROTEINS * count
        # Where the regressions do not apply, significance decides alone, and the odds are even at its default.
        judged = self.profiles & (facts["length"] >= SHORTEST)
        odds = np.log(default_rate(count, alone=True) / rates)
        if judged.any():
            odds[judged] = hit_odds(hits[judged], facts[judged], count)
        chances = 1 / (1 + np.exp(-odds.clip(-50, 50)))
        limits = np.where(judged, default_rate(count, alone=False), default_rate(count, alone=True))
        significant = rates <= limits if self.evalue is None else evalues <= self.evalue
        ranked = np.lexsort((hits["motif"], hits["start"], -odds if self.profiles else -scores))
        ranked = ranked[significant[ranked]]
        likely = ~judged | (chances >= self.probability)
        entered = ranked if self.keep_losers else ranked[likely[ranked]]
        outcome = compete(hits, [n for n in entered.tolist() if not _is_plain(protein.sequence, hits[n])])
        winners = [index for index, winner in outcome.items() if winner == WON and likely[index]]

        calls = []
        for index, winner in outcome.items():
            hit, motif = hits[index], self.motifs[hits["motif"][index]]
            beaten = self.keep_losers and winner in winners and hits["motif"][winner] != hit["motif"]
            if not (beaten or (winner == WON and likely[index])):
                continue
            outer = None if beaten else host(hits, index, winners)
            start, end = int(hit["start"]), int(hit["end"])
            calls.append(
                Call(
                    protein.id,
                    start,
                    end,
                    motif,
                    round(float(scores[index]), 2),
                    evalue=float(f"{evalues[index]:.2g}"),
                    probability=round(float(chances[index]), 3),
                    partial=_partial(hit, int(facts["length"][index])),
                    level="clan" if motif.clan and judged[index] and chances[index] < 0.5 else "family",
                    nested_in="" if outer is None else self.motifs[hits["motif"][outer]].id,
                    lost_to=self.motifs[hits["motif"][winner]].id if beaten else "",
                    spans_stop="*" in protein.sequence[start:end],
                )
            )
        return sorted(calls, key=lambda call: (call.start, bool(call.lost_to), call.end, call.motif.id))


def _is_plain(sequence: str, hit: np.void) -> bool:
    """Whether a hit lies in a run of a few letters, or of one short word. Any likeness there is one of composition."""
    margin = max(0, 24 - (hit["end"] - hit["start"])) // 2
    region = sequence[max(0, hit["start"] - margin) : hit["end"] + margin]
    words = [region[i : i + 3] for i in range(len(region) - 2)]
    return len(set(words)) < 0.35 * min(len(words), 120)


def _partial(hit: np.void, length: int) -> Literal["", "N", "C", "NC"]:
    allowed = max(3, MISSING_END * length)
    lacks_start, lacks_end = hit["first_column"] > allowed, length - hit["end_column"] > allowed
    return "NC" if lacks_start and lacks_end else "N" if lacks_start else "C" if lacks_end else ""
