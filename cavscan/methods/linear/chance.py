"""How often unlabelled proteins give a linear motif a candidate of each score.

Letters are cheap and features are dear. So the sites' letters are counted in many proteins, and each is paired with
the contexts of many sites in a few embedded pieces of human proteins, or of the user's negatives.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavscan.align.pattern import OUTSIDE, UNKNOWN, Places, parse_pattern
from cavscan.align.sites import Scoring, Stretch, peaks, tempered
from cavscan.background import REAL, SHUFFLED
from cavscan.bundle import background_proteins, human_pieces
from cavscan.judge.significance import STANDARD_LENGTH
from cavscan.records import FEATURES, PIECE, USUAL_SHARES, Features, Floats, Numbers

HIGHEST = 0.01  # about the P-value of the last candidate of a motif without a pattern
_STRATA = 0.3, 0.55, 0.75, 0.88, 0.96  # quantiles of the regions' letters, in each of which sites are paired
_KINDS = 0.2, 0.4, 0.6, 0.75, 0.87, 0.95, 0.985  # quantiles of the regions' scores
_FEWEST = 5  # sites that a P-value is counted from; smaller ones are extrapolated
_ENOUGH = 20  # matches of a pattern, to tell how they score
_LENDERS = 150  # sites of a stratum that lend their context
_ANYWHERE = 0.02  # the share of candidates that is expected in any region, since a kind may have had none by luck
_NEGATIVES, _USUAL_NEGATIVES = 250_000, 5_000  # residues: the most that are used, and as many as the human count for


class Null(NamedTuple):
    """As in a LinearMotif."""

    null: Numbers
    bounds: Numbers
    leanings: Numbers


class _Division(NamedTuple):
    """The reference's regions in kinds, of which the last is that of the terminal residues."""

    bounds: Numbers
    kinds: Places
    """At each place, the termini aside."""
    shares: Numbers
    """Of each kind in a proteome."""


class _Sample(NamedTuple):
    """Candidates: their scores, how many each stands for in one residue of a proteome, and their kinds of region."""

    scores: Numbers
    rates: Numbers
    kinds: Places


class Chance:
    """`features` are those of `sequence`, which is the pieces of the background and then those of the negatives.

    `human` gives the features of `human_pieces`. It is not called for bare segments.
    """

    def __init__(
        self,
        features: Sequence[Features],
        sequence: str,
        negatives: Sequence[str],
        human: Callable[[], Sequence[Features]],
    ) -> None:
        rows, shuffled = np.concatenate(features), range(REAL, REAL + SHUFFLED)
        starts = [start for start in range(0, len(sequence), PIECE) if start // PIECE not in shuffled]
        # The model took the ends of each piece for a protein's, and a real protein begins with M.
        pieces = ["M" + sequence[start + 1 : start + PIECE] for start in starts]
        features = [rows[start : start + PIECE] for start in starts]
        self.pieces = Stretch(pieces, features)
        """What a motif is fitted against."""
        drawn = random.Random(0).sample(negatives, len(negatives))
        drawn = drawn[: np.cumsum([len(each) for each in drawn]).searchsorted(_NEGATIVES) + 1]
        self._proteins = Stretch([*background_proteins(), *drawn])

        # The reference, which P-values are for.
        self._texts, self._human, self._negatives = [*human_pieces(), *pieces[REAL:]], human, features[REAL:]
        self._letters = Stretch(self._texts)
        inside, first = self._letters.letters != OUTSIDE, self._letters.ends[-1 - len(self._negatives)]
        shares = inside.astype(np.float64)
        shares[:first] *= _USUAL_NEGATIVES / inside[:first].sum()
        shares[first:] *= sum(map(len, drawn)) / max(1, inside[first:].sum())
        self._shares = shares / shares.sum()
        """For each place of the reference, the share of a proteome that it stands for."""

    @cached_property
    def _embedded(self) -> Stretch:
        return Stretch(self._texts, [*self._human(), *self._negatives])

    @cached_property
    def whitening(self) -> tuple[Floats, Floats]:
        """The mean of the features, and a map under which they vary about equally in all directions."""
        features = self.pieces.features[self.pieces.letters != OUTSIDE]
        mean = features.mean(axis=0, dtype=np.float64).astype(np.float32)
        variances, directions = np.linalg.eigh((features - mean).T @ (features - mean) / len(features))
        return mean, np.asarray(directions / np.sqrt(variances + 0.2 * variances.sum() / FEATURES), np.float32)

    def null(self, scoring: Scoring, held_out: Numbers) -> Null:
        """`held_out` is what the examples score by their letters."""
        plain = replace(scoring, weights=np.zeros(2, np.float32))
        division = strata = self._divided(plain, self._letters, _STRATA)
        sample = self._sites(plain, strata)
        lowest = _FEWEST / max(len(sample.scores), _ENOUGH)  # as a share of the candidates
        if scoring.weights.any():
            division, lowest = self._divided(scoring, self._embedded, _KINDS), lowest / 2
        if scoring.pattern:
            sample = self._spread(plain, sample, sample.kinds > len(strata.bounds), held_out, strata := division)
        if scoring.weights.any():
            sample = self._paired(sample, scoring, strata, division)
        return _curve(sample, division, lowest * sample.rates.sum(), 1 if scoring.pattern else HIGHEST)

    def _divided(self, scoring: Scoring, stretch: Stretch, quantiles: Sequence[float]) -> _Division:
        order = np.argsort(regions := scoring.regions(stretch))
        bounds = np.unique(regions[order][np.cumsum(self._shares[order]).searchsorted(quantiles)].round(4))
        kinds, terminal = bounds.searchsorted(regions), min(scoring.reaches.sum() / STANDARD_LENGTH, 0.5)
        shares = np.bincount(kinds, self._shares, len(bounds) + 1) * (1 - terminal)
        return _Division(bounds, kinds, np.append(shares, terminal))

    def _sites(self, plain: Scoring, strata: _Division) -> _Sample:
        """The candidates by letters alone, weighted so that each stratum has its share."""
        stretch = self._proteins
        starts, ends = plain.places(stretch)
        scores, kept = plain.scores(stretch, starts, ends), np.arange(len(starts))
        if not plain.pattern:
            kept = np.flatnonzero(scores >= np.quantile(scores, 1 - 4 * HIGHEST))
        kept = kept[peaks(starts[kept], ends[kept], scores[kept])]
        regions = strata.bounds.searchsorted(plain.regions(stretch))
        kinds = plain.kinds(stretch, regions, strata.bounds, starts[kept], ends[kept])
        rates = strata.shares / (plain.census(stretch, regions, strata.bounds) + 1)
        return _Sample(scores[kept], rates[kinds], kinds)

    def _spread(
        self, plain: Scoring, matches: _Sample, terminal: NDArray[np.bool_], held_out: Numbers, division: _Division
    ) -> _Sample:
        """A pattern's matches may be few, so they are spread over the kinds of region by each kind's composition."""
        pattern, kinds = parse_pattern(plain.pattern), np.arange(len(division.shares))
        letters = np.zeros((len(kinds), OUTSIDE + 1))
        np.add.at(letters, (division.kinds, self._letters.letters), self._shares)
        letters = letters[:, :UNKNOWN] + 0.01 * USUAL_SHARES
        foretold = np.array([max(pattern.chance(STANDARD_LENGTH, each / each.sum()), 1e-50) for each in letters])
        foretold *= division.shares
        if all(at_start or at_end for _, at_start, at_end in pattern.forms):
            foretold = foretold.sum() * (kinds == kinds[-1])
        parts, residues = [], (self._proteins.ends - self._proteins.starts).sum()
        for at_ends in False, True:
            if not len(own := kinds[((kinds == kinds[-1]) == at_ends) & (foretold > 0)]):
                continue
            scores, rates = matches.scores[terminal == at_ends], matches.rates[terminal == at_ends]
            doubt = _FEWEST / (_FEWEST + len(scores) + foretold[own].sum() * residues)
            total = (1 - doubt) * rates.sum() + doubt * foretold[own].sum()
            if len(scores) < _ENOUGH:  # The examples stand in for more, which errs on the safe side.
                scores = np.concatenate([scores, held_out + at_ends * plain.termini[:, 1].max()])
                rates = np.ones(len(scores))
            rates = np.outer(foretold[own] / foretold[own].sum(), rates / rates.sum() * total)
            parts.append((np.tile(scores, len(own)), rates.ravel(), own.repeat(len(scores))))
        return _Sample(*map(np.concatenate, zip(*parts, strict=True)))

    def _paired(self, sample: _Sample, scoring: Scoring, *divisions: _Division) -> _Sample:
        """Each candidate in the contexts of those sites of its stratum whose letters are most like the motif's.

        The divisions are the strata, which the sample's kinds are of, and that which the pairs' are to be of.
        """
        stretch = self._embedded
        sites = (starts := stretch.windows(scoring.width)), starts + scoring.width
        strata, kinds = (scoring.kinds(stretch, each.kinds, each.bounds, *sites) for each in divisions)
        letters = scoring.scores(stretch, *sites, stretch.letter_sums(scoring.letters).astype(np.float64))
        context = (scoring.weights @ stretch.context_sums(scoring.cavs))[starts]
        # The model reads the letters too, so the context rises with them, also beyond those of the lenders.
        centred = letters - (np.bincount(strata, letters) / np.bincount(strata).clip(1))[strata]
        slope, parts = centred @ context / (centred @ centred + 1e-9), []
        for stratum in np.unique(sample.kinds):
            own = np.flatnonzero(strata == stratum) if stratum in strata else np.arange(len(starts))
            lenders = own[np.argsort(-letters[own])[:_LENDERS]]
            scores, places = np.unique(sample.scores[sample.kinds == stratum].round(1), return_inverse=True)
            rates, shares = np.bincount(places, sample.rates[sample.kinds == stratum]), self._shares[starts[lenders]]
            sums = scores[:, None] + tempered(context[lenders] + slope * (scores[:, None] - letters[lenders]))
            paired = sums.round(2), np.outer(rates, shares / shares.sum()), np.tile(kinds[lenders], len(rates))
            parts.append([each.ravel() for each in paired])
        return _Sample(*map(np.concatenate, zip(*parts, strict=True)))


def _curve(sample: _Sample, division: _Division, lowest: float, highest: float) -> Null:
    """Past the `lowest` P-value, it falls as it did over the tenfold before."""
    bounds, _, shares = division
    values, places = np.unique(-sample.scores.round(4), return_inverse=True)
    rates = np.bincount(places * len(shares) + sample.kinds, sample.rates, len(values) * len(shares))
    totals = (by_kind := rates.reshape(len(values), -1).cumsum(axis=0)).sum(axis=1)
    wanted = np.geomspace(min(highest, totals[-1]), min(lowest, totals[-1] / 4), 24)
    points = np.unique(totals.searchsorted(wanted).clip(max=len(totals) - 1))[::-1]
    values, decades = -values[points], np.log10(totals[points].clip(max=0.99))
    tenfold = values[-1] - np.interp(-decades[-1] - 1, -decades, values)
    null = np.array([[*values, values[-1] + max(tenfold, 1.0)], [*decades, decades[-1] - 1]])
    # It takes more sites to tell where they lie than how many they are.
    steady = np.maximum([*points, 0], totals.searchsorted(min(10 * lowest, totals[-1])))
    leanings = by_kind[steady] / totals[steady, None] / shares.clip(1e-5)
    return Null(null, bounds, np.ascontiguousarray(leanings.T * (1 - _ANYWHERE) + _ANYWHERE))
