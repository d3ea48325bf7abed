"""Which hits exclude one another, how they share a region, and the best set of those that do not."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavscan.judge.regression import Flags, Indexes, Rules, towards
from cavscan.records import Hits, Numbers, ranks


class Pairs(NamedTuple):
    """Hits that overlap. At first each pair stands twice, and the second half mirrors the first."""

    own: Indexes
    other: Indexes
    shared: Indexes  # residues, without those in a long insertion of either

    def where(self, kept: Flags) -> "Pairs":
        return Pairs(self.own[kept], self.other[kept], self.shared[kept])

    def lists(self) -> Mapping[int, list[int]]:
        others = defaultdict(list)
        for own, other in zip(self.own.tolist(), self.other.tolist(), strict=True):
            others[own].append(other)
        return others


def overlapping(hits: Hits, lanes: Indexes) -> Pairs:
    start, end, place = hits.start, hits.end, lanes << 32
    counts = np.searchsorted(place + start, place + end) - np.arange(1, len(hits) + 1)
    first = np.repeat(np.arange(len(hits)), counts)
    second = first + 1 + ranks(counts)
    own, other = np.concatenate([first, second]), np.concatenate([second, first])
    low, high = np.maximum(start[own], start[other]), np.minimum(end[own], end[other])
    gaps = hits.insertions[own]
    free = (np.minimum(gaps[..., 1], high[:, None]) - np.maximum(gaps[..., 0], low[:, None])).clip(0).sum(axis=1)
    return Pairs(own, other, high - low - np.maximum(free, mirrored(free)))


def mirrored(values: NDArray[Any]) -> NDArray[Any]:
    """For each pair, the value of its mirror."""
    return np.concatenate([values[len(values) // 2 :], values[: len(values) // 2]])


class Entrants(NamedTuple):
    """Hits in the order of their lanes and then of their starts. Only those of one lane meet, as in one protein."""

    hits: Hits
    lanes: Indexes
    families: Indexes
    clans: Indexes  # 0 for none
    bits: Numbers
    claims: Flags


class Contest:
    """What hits are to one another.

    Two that overlap are rivals, unless both claim their regions, are of different clans, and either
    - one lies well inside the other. Where most of a family has an inserted domain, its motif has columns for it.
    - or the smaller fits better, in bits a residue, and takes under half of the larger, which gives way at that end.
    """

    def __init__(self, entrants: Entrants, rules: Rules, trim: Flags | bool = True) -> None:
        hits, lanes, families, clans, bits, claims = entrants
        pairs, size = overlapping(hits, lanes), hits.end - hits.start
        (own, other, shared), self._bits = pairs, bits
        before, after = hits.start[other] - hits.start[own], hits.end[own] - hits.end[other]
        clash, holds = shared > rules.overlap * np.minimum(size[own], size[other]), np.minimum(before, after)
        both = clash & claims[own] & claims[other] & (families[own] != families[other])
        side = _groups(own, families[other])
        copies, cover = (np.bincount(side, both * each)[side] for each in (1, shared))
        both &= (copies < 2) | (2 * cover <= size[own])  # an array that fills a hit is another reading of it
        nests = both & (holds >= rules.inside) & (clans[own] != clans[other])
        yields = both & ((clans[own] != clans[other]) | (clans[own] == 0)) & (size[own] > size[other])
        yields &= (2 * np.maximum(before, after) > size[own]) & ((bits / size)[other] > (bits / size)[own])
        yields &= np.broadcast_to(trim, len(hits))[own]
        self.rivals = pairs.where(clash & ~(nests | yields | mirrored(nests | yields)))
        self.yielding, self.around = pairs.where(yields & (holds < rules.inside)), pairs.where(holds > 0)

        # A hit divides its region with the claims of other families. A family has one vote, however many hits.
        own, other, shared = self.rivals
        counted, side = claims[other] & (families[own] != families[other]), _groups(own, families[other])
        copies, cover, total = (np.bincount(side, counted * each)[side] for each in (1, shared, bits[other]))
        # Copies that together cover most of a hit stand against it with the bits of all.
        theirs = np.where(counted & (2 * cover > size[own]), total, bits[other])
        behind = theirs - mirrored(theirs)
        self._behind = rules.lead * towards(behind[counted], rules.decisive)
        self._outranked = self.rivals.where(claims[other] & (~claims[own] | (behind >= rules.decisive)))
        self.own, self.other, self._votes = own[counted], other[counted], 1 / copies[counted]
        self._array = _groups(_groups(2 * lanes + claims, families)[self.own], families[self.other])
        self._places = np.bincount(self._array)[self._array]
        self._pooling = (self._places - 1) / (self._places - 1 + rules.array)

    def pooled(self, values: Numbers) -> Numbers:
        """Where two families meet again and again, as in an array, each pair's value is drawn to the mean of all."""
        means = np.bincount(self._array, values)[self._array] / self._places
        return np.asarray(values + self._pooling * (means - values))

    def against(self, merit: Numbers) -> Numbers:
        """For each of `own`, the odds of the `other` against it."""
        behind = self._behind + self.pooled(merit[self.other] - merit[self.own])
        return np.asarray(self._votes * np.exp(behind.clip(max=50)))

    def shares(self, merit: Numbers, identity: Numbers) -> Numbers:
        """Each hit's share of its region, which it divides with its rivals and with a sister that the scan lacks."""
        against = np.bincount(self.own, self.against(merit), len(merit))
        return np.asarray(1 / (1 + np.exp(-identity.clip(-50)) + against))

    def outcome(self, candidates: Flags, weights: Numbers) -> dict[int, int]:
        """The winner that took each hit's region, which for a winner is itself.

        A hit waits while a rival that outranks it is still open: a claim where it has none, or one with a decisive
        lead. So lower limits take no call away.
        """
        rivals, betters, whole = self.rivals.lists(), self._outranked.lists(), [int(2**30 * w) + 1 for w in weights]
        taken: dict[int, int] = {}
        left = np.flatnonzero(candidates).tolist()
        while still := set(left := [hit for hit in left if hit not in taken]):
            ready = [hit for hit in left if still.isdisjoint(betters[hit])] or left
            for winner in sorted(best_set(ready, whole, rivals), key=lambda hit: -self._bits[hit]):
                taken |= {hit: winner for hit in (winner, *rivals[winner]) if hit not in taken}
        return taken

    def trim(self, hits: Hits, winners: Flags) -> None:
        """Cut the winners that give way to others, by as many columns as residues."""
        own, other, _ = self.yielding
        for long, short in np.column_stack([own, other])[winners[own] & winners[other]].tolist():
            spare = hits.end_column[long] - hits.first_column[long] - 1
            left, right = hits.end[short] - hits.start[long], hits.end[long] - hits.start[short]
            if 0 < left < right:
                hits.start[long] += left
                hits.first_column[long] += min(left, spare)
            elif 0 < right <= left:
                hits.end[long] -= right
                hits.end_column[long] -= min(right, spare)


def _groups(first: Indexes, second: Indexes) -> Indexes:
    """A number for each distinct pair of values."""
    keys = first << 32 | second
    return np.searchsorted(np.sort(keys), keys)


def best_set(candidates: Sequence[int], weights: Sequence[int], rivals: Mapping[int, Sequence[int]]) -> list[int]:
    """The candidates, which are in rising order, with the most weight in all and no two of them rivals.

    This is weighted interval scheduling that allows for nesting. Going along the protein, all that matters of the
    choices so far is which of the later hits they exclude, so only the best choice for each such set is kept.
    """
    places = {hit: place for place, hit in enumerate(candidates)}
    # By a mask of the hits to come that are excluded: the weight so far, and minus a mask of the hits taken, so
    # that a tie goes to the earlier hit.
    states: dict[int, tuple[int, int]] = {0: (0, 0)}
    for place, hit in enumerate(candidates):
        excludes = sum(1 << (step - 1) for other in rivals[hit] if (step := places.get(other, 0) - place) > 0)
        after: dict[int, tuple[int, int]] = defaultdict(lambda: (-1, 0))
        for barred, choice in states.items():
            after[barred >> 1] = max(after[barred >> 1], choice)
            if not barred & 1:
                key = barred >> 1 | excludes
                after[key] = max(after[key], (choice[0] + weights[hit], choice[1] - (1 << place)))
        states = after
    return [hit for place, hit in enumerate(candidates) if -states[0][1] >> place & 1]
