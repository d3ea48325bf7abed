"""How often unlabelled proteins give a linear motif a candidate of each score.

Most linear motifs lie in disordered regions, of which a human proteome has four times the background's share. So each
site of the background counts for as much as it takes to match a human proteome in that, or the user's negatives.
"""

import random
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cavscan.align.pattern import OUTSIDE, Places, parse_pattern
from cavscan.align.sites import Scoring, Stretch, peaks
from cavscan.judge.significance import PIECE, STANDARD_LENGTH
from cavscan.methods.profile.background import REAL, SHUFFLED
from cavscan.records import FEATURES, Features, Floats, Numbers, to_letters

HIGHEST = 0.01  # about the P-value of the last candidate of a motif without a pattern
HUMAN = 13, 14, 18, 18, 15, 10, 13  # percent of residues in each of `grades`; from recipes/measure_disorder.py
_GRADES = 0.25, 0.3, 0.35, 0.4, 0.45, 0.5
_FEWEST = 5  # sites that a P-value is counted from; smaller ones are extrapolated
_ENOUGH = 100  # sites that lend their context to the matches of a pattern
_NEGATIVES, _USUAL_NEGATIVES = 250_000, 5_000  # residues: the most that are used, and as many as HUMAN counts for


def grades(stretch: Stretch) -> Places:
    """At each place, from 0 to 6, how rich the 41 residues around it are in the letters of disordered regions."""
    kinds = np.isin(stretch.letters, to_letters("PESQKR")), stretch.letters != OUTSIDE
    rich, residues = (np.convolve(kind, np.ones(41), "same") for kind in kinds)
    return np.asarray(np.digitize(rich / residues.clip(1), _GRADES))


def graded(stretch: Stretch) -> Places:
    """The number of residues of each grade."""
    return np.bincount(grades(stretch)[stretch.letters != OUTSIDE], minlength=len(HUMAN))


class _Sample(NamedTuple):
    """Candidates, and how many each stands for in one residue of a proteome."""

    starts: Places
    scores: Numbers
    rates: Numbers


class Chance:
    """`features` are those of `sequence`, which is the pieces of the background and then those of the negatives."""

    def __init__(
        self, features: Sequence[Features], sequence: str, proteins: Sequence[str], negatives: Sequence[str]
    ) -> None:
        rows, shuffled = np.concatenate(features), range(REAL, REAL + SHUFFLED)
        starts = [start for start in range(0, len(sequence), PIECE) if start // PIECE not in shuffled]
        # The model took the ends of each piece for a protein's, and a real protein begins with M.
        pieces = ["M" + sequence[start + 1 : start + PIECE] for start in starts]
        self.pieces = Stretch(pieces, [rows[start : start + PIECE] for start in starts])
        drawn = random.Random(0).sample(negatives, len(negatives))
        drawn = drawn[: np.cumsum([len(each) for each in drawn]).searchsorted(_NEGATIVES) + 1]
        self._proteins = Stretch([*proteins, *drawn])  # many more residues, without features
        wanted = np.array(HUMAN) / sum(HUMAN) * _USUAL_NEGATIVES + (graded(Stretch(drawn)) if drawn else 0)
        self._rates = {
            each: (wanted / wanted.sum() / (graded(each) + 1))[grades(each)] for each in (self.pieces, self._proteins)
        }

    @cached_property
    def whitening(self) -> tuple[Floats, Floats]:
        """The mean of the features, and a map under which they vary about equally in all directions."""
        features = self.pieces.features[self.pieces.letters != OUTSIDE]
        mean = features.mean(axis=0, dtype=np.float64).astype(np.float32)
        variances, directions = np.linalg.eigh((features - mean).T @ (features - mean) / len(features))
        return mean, np.asarray(directions / np.sqrt(variances + 0.2 * variances.sum() / FEATURES), np.float32)

    def null(self, scoring: Scoring, letters: Numbers, context: Numbers, held_out: Numbers) -> Numbers:
        """The `null` of a LinearMotif.

        `letters` and `context` are the two parts of the scoring's sums on the pieces. `held_out` is what the examples
        score without their context.
        """
        plain = replace(scoring, weights=np.zeros(2, np.float32))
        if scoring.weights.any() and not scoring.pattern:
            return _curve(*self._sample(scoring, self.pieces, letters + context)[1:], _FEWEST)
        _, scores, rates = self._sample(plain, self._proteins)
        if scoring.pattern and len(scores) < 4 * _FEWEST:
            # The examples stand in for the matches of a rare pattern, which errs on the safe side.
            rate = max(rates.sum(), parse_pattern(scoring.pattern).chance(STANDARD_LENGTH), 1e-50)
            scores = np.concatenate([scores, held_out])
            rates = np.full(len(scores), min(rate, HIGHEST) / len(scores))
        if not scoring.weights.any():
            return _curve(scores, rates, _FEWEST)
        # The pieces hold few matches, so the sites whose letters are most like the motif's lend their context too.
        lenders = self._sample(plain, self.pieces, letters).starts
        if len(lenders) < _ENOUGH:
            like = self._sample(replace(plain, pattern=""), self.pieces, letters)
            lenders = np.concatenate([lenders, like.starts[np.argsort(-like.scores)[: _ENOUGH - len(lenders)]]])
        step = 1 + len(scores) * len(lenders) // 50_000
        lent = lenders[(np.arange(len(scores))[:, None] + np.arange(0, len(lenders), step)) % len(lenders)]
        shares = self._rates[self.pieces][lent]
        paired = scores[:, None] + context[lent], rates[:, None] * shares / shares.sum(axis=1, keepdims=True)
        return _curve(paired[0].ravel(), paired[1].ravel(), lent.size * 2 // len(lenders))

    def _sample(self, scoring: Scoring, stretch: Stretch, sums: Numbers | None = None) -> _Sample:
        starts, ends = scoring.places(stretch)
        scores, kept = scoring.scores(stretch, starts, ends, sums), np.arange(len(starts))
        if not scoring.pattern:
            kept = np.flatnonzero(scores >= np.quantile(scores, 1 - 2 * HIGHEST))
        kept = kept[peaks(starts[kept], ends[kept], scores[kept])]
        starts, ends, owners = starts[kept], ends[kept], stretch.owners(starts[kept])
        terminal = scoring.gains(starts - stretch.starts[owners], stretch.ends[owners] - ends) > 0
        rates = np.where(terminal, 1 / (len(stretch.starts) * STANDARD_LENGTH), self._rates[stretch][starts])
        return _Sample(starts, scores[kept], rates)


def _curve(scores: Numbers, rates: Numbers, fewest: int) -> Numbers:
    """Past the score that only the `fewest` best reach, the P-value falls as it did over the tenfold before."""
    order = np.argsort(scores.round(4), kind="stable")
    scores, totals = scores.round(4)[order], np.cumsum(rates[order][::-1])[::-1]
    ranks = np.geomspace(len(scores), max(1, min(fewest, len(scores) // 4)), 24).round().astype(int)
    values = np.unique(scores[-ranks])
    decades = np.log10(totals[scores.searchsorted(values)].clip(max=0.99))
    tenfold = values[-1] - np.interp(-decades[-1] - 1, -decades, values)
    return np.array([[*values, values[-1] + max(tenfold, 1.0)], [*decades, decades[-1] - 1]])
