"""The sites of linear motifs: every place in a protein is scored without gaps, and the best are kept."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cavscan.align.pattern import OUTSIDE, Places, parse_pattern
from cavscan.records import FEATURES, Features, Floats, Numbers, to_letters

FLANK = 4  # columns on each side of a motif
REACH = 20  # residues on each side that are its surroundings
_TEMPER = 8.0  # the log-odds past which the context counts for less
_TRACK_FLOOR = -3.0


class Stretch:
    """Proteins end to end, so far apart that none is in the surroundings of a motif of `width` that touches another."""

    def __init__(self, sequences: Sequence[str], features: Sequence[Features] = (), width: int = 0) -> None:
        lengths, gap = np.array([len(sequence) for sequence in sequences], np.int64), REACH + width
        self.ends = np.cumsum(lengths + gap)
        self.starts = self.ends - lengths
        self.letters = np.full(lengths.sum() + gap * (len(lengths) + 1), OUTSIDE, np.uint8)
        self.features = np.zeros((len(self.letters) * bool(features), FEATURES), np.float32)
        for start, end, sequence in zip(self.starts, self.ends, sequences, strict=True):
            self.letters[start:end] = to_letters(sequence)
        for start, end, rows in zip(self.starts, self.ends, features, strict=False):
            self.features[start:end] = rows

    def owners(self, places: Places) -> Places:
        return np.asarray(self.ends.searchsorted(places, "right"))

    def windows(self, width: int) -> Places:
        """The starts of all runs of so many residues."""
        inside = np.flatnonzero(self.letters != OUTSIDE)
        count = max(0, len(inside) - width + 1)
        return np.asarray(inside[:count][inside[width - 1 :] - inside[:count] == width - 1])

    def letter_sums(self, table: Floats) -> Floats:
        """At each place, the score of the letters in the columns of a motif that starts there, and in its flanks."""
        padded, count = np.pad(self.letters, (FLANK, len(table)), constant_values=OUTSIDE), len(self.letters)
        sums = np.zeros(count, np.float32)
        for step, row in enumerate(table):
            sums += row.take(padded[step : step + count])
        return sums

    def context_sums(self, cavs: NDArray[np.int8]) -> Numbers:
        """[2, place]: the same for the features, and for those of the surroundings, whose CAV is the last.

        The products are of small whole numbers, and so are exact however a library adds them up.
        """
        count, width = len(self.letters), len(cavs) - 1 - 2 * FLANK
        products, sums = cavs.astype(np.float32) @ self.features.T, np.zeros((2, FLANK + len(cavs) + count))
        for step, row in enumerate(products[:-1]):
            sums[0, len(cavs) + FLANK - step :][:count] += row
        running = np.cumsum(np.pad(products[-1], (REACH + 1, REACH + width)), dtype=np.float64)
        sums[1, len(cavs) :][:count] = running[2 * REACH + width :][:count] - running[:count]
        return sums[:, len(cavs) :][:, :count]

    def local_means(self, values: Floats) -> Numbers:
        """At each place, the mean of the values of the residues within REACH."""
        inside, span = self.letters != OUTSIDE, 2 * REACH + 1
        running = np.zeros((2, len(inside) + span))
        running[:, REACH + 1 : -REACH] = values * inside, inside
        sums, counts = (running := running.cumsum(axis=1))[:, span:] - running[:, :-span]
        return np.asarray(sums / counts.clip(1))


def tempered(context: Numbers) -> Numbers:
    """Far out, the context only says that this is the same kind of domain, and it is for the letters to decide."""
    return np.asarray(_TEMPER * np.arcsinh(context / _TEMPER))


@dataclass(frozen=True, eq=False)
class Scoring:
    """A site's score is a sum of natural log-odds: of its letters, its features, its surroundings and its place."""

    letters: Floats
    """[column and flanks, place in AMINO_ACIDS or UNKNOWN or OUTSIDE]"""
    cavs: NDArray[np.int8]
    """One for each of those columns, and then one for the surroundings."""
    weights: Floats
    """Of the columns' CAVs and of that of the surroundings. They are 0 if the examples were bare segments."""
    termini: Floats
    """For the N- and the C-terminus: how near a site must lie, in residues, and what it then gains."""
    pattern: str

    @property
    def width(self) -> int:
        return len(self.letters) - 2 * FLANK

    def sums(self, stretch: Stretch) -> Numbers:
        """At each place, the score of a site that starts there, without the termini's part."""
        sums = stretch.letter_sums(self.letters).astype(np.float64)
        if self.weights.any():
            sums += tempered((self.weights[:, None] * stretch.context_sums(self.cavs)).sum(axis=0))
        return sums

    def regions(self, stretch: Stretch) -> Numbers:
        """At each place, about the mean score of the sites around it. Chance gives most candidates where it is high."""
        values = self.letters.sum(axis=0)[stretch.letters]
        if self.weights.any():
            columns, around = self.cavs[:-1].sum(axis=0), self.cavs[-1] * float(2 * REACH + self.width)
            values += stretch.features @ (self.weights @ [columns, around]).astype(np.float32)
        return stretch.local_means(values)

    @cached_property
    def reaches(self) -> Places:
        """Within how many residues of the N- and of the C-terminus a site is another matter than elsewhere."""
        anchored = np.any([form[1:] for form in parse_pattern(self.pattern).forms], axis=0) if self.pattern else 0
        return np.asarray(np.maximum(self.termini[:, 0], anchored), np.int64)

    def kinds(self, stretch: Stretch, regions: Places, bounds: Numbers, starts: Places, ends: Places) -> Places:
        """The kinds of these sites. `regions` says between which of the `bounds` each place lies."""
        if not self.reaches.any():
            return regions[starts]
        owners, (before, after) = stretch.owners(starts), self.reaches
        terminal = (starts - stretch.starts[owners] < before) | (stretch.ends[owners] - ends < after)
        return np.where(terminal, len(bounds) + 1, regions[starts])

    def census(self, stretch: Stretch, regions: Places, bounds: Numbers) -> Places:
        """The number of residues of each kind."""
        places = np.flatnonzero(stretch.letters != OUTSIDE)
        return np.bincount(self.kinds(stretch, regions, bounds, places, places + 1), minlength=len(bounds) + 2)

    def gains(self, before: Places, after: Places) -> Numbers:
        """For sites with so many residues before and after them."""
        return np.asarray(
            (before < self.termini[0, 0]) * self.termini[0, 1] + (after < self.termini[1, 0]) * self.termini[1, 1]
        )

    def places(self, stretch: Stretch) -> tuple[Places, Places]:
        """The starts and ends of all sites."""
        if self.pattern:
            return parse_pattern(self.pattern).matches(stretch.letters, self.width)
        return (starts := stretch.windows(self.width)), starts + self.width

    def scores(self, stretch: Stretch, starts: Places, ends: Places, sums: Numbers | None = None) -> Numbers:
        """A site of another length than the motif's scores as the best placing of one in the other."""
        if not len(starts):
            return np.zeros(0)
        sums, owners = self.sums(stretch) if sums is None else sums, stretch.owners(starts)
        best, slack = sums[starts], ends - starts - self.width
        for step in range(slack.min(), slack.max() + 1):
            placed = np.flatnonzero(slack * step >= step * step) if step else starts[:0]
            best[placed] = np.maximum(best[placed], sums[starts[placed] + step])
        return best + self.gains(starts - stretch.starts[owners], stretch.ends[owners] - ends)


def peaks(starts: Places, ends: Places, scores: Numbers) -> NDArray[np.bool_]:
    """Which sites, by rising start, have no better one that shares half of the shorter of the two."""
    kept, lengths = np.ones(len(starts), bool), ends - starts
    for step in range(1, len(starts)):
        if not len(these := np.flatnonzero(starts[step:] < ends[:-step])):
            break
        those = these + step
        rivals = 2 * (np.minimum(ends[these], ends[those]) - starts[those]) >= np.minimum(
            lengths[these], lengths[those]
        )
        kept[np.where(scores[these] < scores[those], these, those)[rivals]] = False
    return kept


@dataclass(frozen=True, eq=False)
class LinearMotif:
    """A site's P-value is the number of candidates as good that chance gives, for each residue scanned."""

    scoring: Scoring
    frequencies: Floats
    """[column, amino acid] in the examples."""
    null: Numbers
    """[2, point] of rising scores and their log10 P-values. The last step goes on without end."""
    threshold: float
    """The highest P-value of a candidate by default."""
    bounds: Numbers = field(default_factory=lambda: np.zeros(0))
    """The rising `regions` scores that divide residues into kinds. One more kind is that of the terminal residues."""
    leanings: Numbers = field(default_factory=lambda: np.zeros((0, 0)))
    """[kind, point of `null`]: how many times the P-value chance gives to a residue of each kind. If empty, once."""

    @cached_property
    def highest(self) -> float:
        """The highest P-value of any. With a pattern, it is how often that matches."""
        return float(10 ** self.null[1, 0])

    def p_values(self, scores: Numbers) -> Numbers:
        values, decades = self.null
        slope = (decades[-1] - decades[-2]) / (values[-1] - values[-2])
        return np.asarray(10 ** (np.interp(scores, values, decades) + slope * (scores - values[-1]).clip(0)).clip(-99))

    def expected(self, stretch: Stretch, p_values: Numbers) -> Numbers:
        """For each P-value, the candidates as good that chance gives to proteins with such regions as these."""
        p_values = p_values.clip(1e-99, self.highest)
        if not self.leanings.size:
            return np.asarray(p_values * (stretch.ends - stretch.starts).sum())
        regions = self.bounds.searchsorted(self.scoring.regions(stretch))
        totals = self.scoring.census(stretch, regions, self.bounds) @ self.leanings
        return np.asarray(p_values * np.interp(-np.log10(p_values), -self.null[1], totals))

    def sites(self, stretch: Stretch) -> tuple[Places, Places, Numbers]:
        """The starts, ends and P-values of all candidates."""
        starts, ends = self.scoring.places(stretch)
        scores = self.scoring.scores(stretch, starts, ends)
        kept = np.flatnonzero((scores >= self.null[0, 0]) | bool(self.scoring.pattern))
        kept = kept[peaks(starts[kept], ends[kept], scores[kept])]
        return starts[kept], ends[kept], self.p_values(scores[kept])

    def track(self, sequence: str, features: Features) -> Floats:
        """At each residue of a site, how many times ten its P-value lies under the threshold."""
        track = np.full(len(sequence), _TRACK_FLOOR, np.float32)
        stretch = Stretch([sequence], [features], self.scoring.width)
        for start, end, p_value in zip(*self.sites(stretch), strict=True):
            part = track[start - stretch.starts[0] : end - stretch.starts[0]]
            np.maximum(part, np.log10(self.threshold / p_value), out=part)
        return track
