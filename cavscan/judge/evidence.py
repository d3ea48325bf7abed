"""Weighing each hit by itself. What comes out is the same in the company of any other motifs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cavscan.judge.regression import SHORTEST, Flags, Indexes, Regressions, Rules, chances, context_terms, hit_terms
from cavscan.judge.significance import NullCurve, call_scores, default_rates, surplus_letters
from cavscan.records import Field, Hits, MotifStats, Numbers, Table

DEFAULT_PRESENCE = 0.5


class Evidence(Table):
    """A row for each hit."""

    bits = Field(np.float64)  # as in significance.py
    presence = Field(np.float64)
    merit = Field(np.float64)  # as in Regressions, and so is `identity`
    identity = Field(np.float64)


def by_significance(bits: Numbers, stats: MotifStats) -> Evidence:
    """Where no regression applies. The presence only restates the rate, and is one half at the default rate."""
    odds = np.log(default_rates(stats)) + np.log(2) * bits
    return Evidence.zeros(len(bits), bits=bits, presence=chances(odds), merit=odds, identity=np.inf)


def is_one_word(region: str, rules: Rules) -> bool:
    """Whether this is a run of a few letters, or of one short word. The first words clear most regions."""
    least = rules.plain_words * min(len(region) - 2, 120)
    return all(len({*zip(r, r[1:], r[2:], strict=False)}) < least for r in (region[: int(least) + 8], region))


@dataclass(frozen=True)
class ProfileJudge:
    null_curve: NullCurve
    regressions: Regressions

    @property
    def rules(self) -> Rules:
        return self.regressions.rules

    def fitted(self, stats: MotifStats) -> Flags:
        return stats.length >= SHORTEST

    def weigh(self, hits: Hits, stats: MotifStats) -> Evidence:
        fit, terms, surplus = self.regressions, hit_terms(hits, stats), surplus_letters(hits) / 2
        bits = fit.tail(fit.strength(terms)[0]) + surplus
        odds, merit, identity = fit.standing(terms | context_terms(hits, stats, bits, fit.rules.decisive))
        evidence = Evidence.zeros(len(hits), bits=bits, presence=chances(odds), merit=merit, identity=identity)
        if (short := ~self.fitted(stats)).any():
            bits = self.null_curve(hits.total[short], stats[short]) + surplus[short]
            evidence.rows[short] = by_significance(bits, stats[short]).rows
        return evidence

    def scores(self, hits: Hits, bits: Numbers) -> Numbers:
        return call_scores(bits)

    def is_plain(self, region: str) -> bool:
        return is_one_word(region, self.rules)


class Bench:
    """For a scan whose dictionaries were fitted apart: judge n weighs the motifs from firsts[n] to firsts[n + 1]."""

    def __init__(self, judges: Sequence[ProfileJudge], firsts: Indexes) -> None:
        self._judges, self._firsts, self._alike = judges, firsts, all(judge == judges[0] for judge in judges)
        first = judges[0]
        self.rules, self.fitted, self.scores, self.is_plain = first.rules, first.fitted, first.scores, first.is_plain

    def weigh(self, hits: Hits, stats: MotifStats) -> Evidence:
        if self._alike:
            return self._judges[0].weigh(hits, stats)
        evidence, owners = Evidence.zeros(len(hits)), np.searchsorted(self._firsts, hits.motif, "right") - 1
        for number, judge in enumerate(self._judges):
            own = owners == number
            evidence.rows[own] = judge.weigh(hits[own], stats[own]).rows
        return evidence
