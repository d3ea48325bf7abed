"""Weighing each hit by itself. What comes out is the same in the company of any other motifs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cavscan.judge.regression import SHORTEST, Regressions, chances, context_terms, hit_terms, log_odds
from cavscan.judge.significance import DEFAULT_RATE, NullCurve, default_rates, surplus_letters, total_scores
from cavscan.records import Field, Hits, MotifStats, Numbers, Table

DEFAULT_PRESENCE = 0.5
CERTAIN_RATE = 1e-9
OWN_REPEAT = 0.75  # bits a residue, beyond composition, that show a run of one word to be the motif's own


class Evidence(Table):
    """A row for each hit."""

    score = Field(np.float64)
    rate = Field(np.float64)  # chance hits of its motif that are as good, in STANDARD_LENGTH residues
    presence = Field(np.float64)
    merit = Field(np.float64)  # as in Regressions, and so is `identity`
    identity = Field(np.float64)


def by_significance(scores: Numbers, rates: Numbers, stats: MotifStats) -> Evidence:
    """Where no regression applies. The presence only restates the rate, and reaches its default at the default rate."""
    odds = np.log(default_rates(stats) / rates * DEFAULT_PRESENCE / (1 - DEFAULT_PRESENCE))
    return Evidence.zeros(len(rates), score=scores, rate=rates, presence=chances(odds), merit=odds, identity=np.inf)


def is_one_word(region: str) -> bool:
    """Whether this is a run of a few letters, or of one short word."""
    words = [region[i : i + 3] for i in range(len(region) - 2)]
    return len(set(words)) < 0.35 * min(len(words), 120)


@dataclass(frozen=True)
class ProfileJudge:
    null_curve: NullCurve
    regressions: Regressions

    def fitted(self, stats: MotifStats) -> NDArray[np.bool_]:
        return stats.length >= SHORTEST

    def weigh(self, hits: Hits, stats: MotifStats) -> Evidence:
        scores, fitted, fit = total_scores(hits), self.fitted(stats), self.regressions
        # Every two surplus bits halve the rate: half as fast as theory has it for random letters.
        rates = self.null_curve.rates(scores, stats) * 2 ** -(surplus_letters(hits) / 2).clip(max=800)
        evidence = by_significance(scores, rates, stats)
        hits, stats = hits[fitted], stats[fitted]
        terms = hit_terms(hits, stats)
        terms |= context_terms(hits, stats, terms, relatedness := log_odds(terms, fit.relatedness))
        by_letters = fit.letters_tail.rates((hits.letter_score - hits.bias).astype(np.float64))
        rates = np.minimum(fit.relatedness_tail.rates(relatedness), by_letters)
        # Whatever the regression makes of an odd hit, one that chance gives often is not called, and a certain one is.
        odds = np.minimum(log_odds(terms, fit.presence), np.log(DEFAULT_RATE / rates))
        lent = np.where(rates <= CERTAIN_RATE, 0.1 - odds, 0).clip(0)
        evidence.rate[fitted], evidence.presence[fitted] = rates, chances(odds + lent)
        # Merit was fitted on hits that claim unaided, so one that was lent odds gives those back against its rivals.
        evidence.merit[fitted] = log_odds(terms, fit.merit) - lent
        evidence.identity[fitted] = log_odds(terms, fit.identity)
        return evidence

    def is_plain(self, region: str, letters_a_residue: float) -> bool:
        return letters_a_residue < OWN_REPEAT and is_one_word(region)


class Bench:
    """For a scan whose dictionaries were fitted apart: judge n weighs the motifs from firsts[n] to firsts[n + 1]."""

    def __init__(self, judges: Sequence[ProfileJudge], firsts: NDArray[np.int64]) -> None:
        self._judges, self._firsts = judges, firsts
        self.null_curve, self.fitted, self.is_plain = judges[0].null_curve, judges[0].fitted, judges[0].is_plain

    def weigh(self, hits: Hits, stats: MotifStats) -> Evidence:
        evidence, owners = Evidence.zeros(len(hits)), np.searchsorted(self._firsts, hits.motif, "right") - 1
        for number, judge in enumerate(self._judges):
            own = owners == number
            evidence.rows[own] = judge.weigh(hits[own], stats[own]).rows
        return evidence
