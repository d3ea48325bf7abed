"""One call wins each region, but one domain can nest in another.

A hit does not claim its long insertions. And where most members of a family hold an inserted domain, its motif has
columns for that too, so a hit that lies well inside a hit of another clan does not compete with it.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from cavscan.judge.evidence import Evidence
from cavscan.records import Hits, Numbers

OVERLAP = 0.3  # the share of the smaller of two calls that both may claim
# In the same place, by this IoU, a hit that scores so many times more than another leads it, however rare its motif is.
SAME_PLACE, OUTSCORED = 0.7, 1.5
WON = -1
INSIDE = 20  # residues of a host on each side of a domain that it holds

Indexes = NDArray[np.int64]
Clans = NDArray[np.int64]
"""A number for each hit's clan: 0 if it has none, and NO_NESTING if the hit is too weak to hold or be held."""
NO_NESTING = -1


def _claim(hits: Hits, index: int) -> NDArray[np.bool_]:
    claimed = np.ones(hits.end[index] - hits.start[index], bool)
    for start, end in hits.insertions[index] - hits.start[index]:
        claimed[max(0, start) : max(0, end)] = False
    return claimed


def _nested(hits: Hits, clans: Clans | None, own: int | Indexes, other: Indexes) -> NDArray[np.bool_]:
    if clans is None:
        return np.zeros(len(other), bool)
    before, after = hits.start[own] - hits.start[other], hits.end[other] - hits.end[own]
    inside = (np.minimum(before, after) >= INSIDE) | (np.maximum(before, after) <= -INSIDE)
    return np.asarray(inside & (clans[own] != clans[other]) & (np.minimum(clans[own], clans[other]) != NO_NESTING))


def compete(hits: Hits, order: Iterable[int], clans: Clans | None = None) -> dict[int, int]:
    """For each hit in `order`, best first: WON, or the winner that it lost to."""
    owners = np.full((2, hits.end.max(initial=0)), WON, np.int64)  # a residue has a second one where two nest
    sizes: dict[int, int] = {}
    outcome = {}
    for index in order:
        claimed, region = _claim(hits, index), owners[:, hits.start[index] : hits.end[index]]
        met, counts = np.unique(region[claimed & (region != WON)], return_counts=True)
        nested = _nested(hits, clans, index, met)
        size, winners, shared = int(claimed.sum()), met[~nested].tolist(), counts[~nested].tolist()
        if sum(shared) > OVERLAP * size or any(n > OVERLAP * sizes[w] for w, n in zip(winners, shared, strict=True)):
            outcome[index] = max(zip(shared, winners, strict=True))[1]
        else:
            outcome[index], sizes[index] = WON, size
            region[1, claimed & np.isin(region[0], met[nested]) & (region[1] == WON)] = index
            region[0, claimed & (region[0] == WON)] = index
    return outcome


def host(hits: Hits, index: int, winners: Iterable[int]) -> int | None:
    """The innermost winner that this hit interrupts."""
    start, end = hits.start, hits.end
    around = [other for other in winners if start[other] < start[index] and end[index] < end[other]]
    return max(around, key=lambda other: start[other], default=None)


def _shared(these: NDArray[np.int32], those: NDArray[np.int32]) -> NDArray[np.int32]:
    """The residues common to each of these spans and each of those."""
    return np.asarray(np.minimum.outer(these[:, 1], those[:, 1]) - np.maximum.outer(these[:, 0], those[:, 0])).clip(0)


def rivals(hits: Hits, claims: NDArray[np.bool_], clans: Clans | None = None) -> Indexes:
    """[2, pair]: each hit, with each hit of another motif that claims its region."""
    start, end, spans = hits.start, hits.end, np.column_stack([hits.start, hits.end])
    order, pairs = np.argsort(start), [np.empty((2, 0), np.int64)]
    for first in range(0, len(hits), 128):  # titin has thousands of hits
        these = order[first : first + 128]
        near = np.flatnonzero(claims & (start < end[these].max()) & (end > start[these].min()))
        shared = _shared(spans[these], spans[near])
        for insertions in hits.insertions.swapaxes(0, 1):  # a domain nested in another is not its rival
            shared -= np.maximum(_shared(insertions[these], spans[near]), _shared(spans[these], insertions[near]))
        shorter = np.minimum.outer(end[these] - start[these], end[near] - start[near])
        own, other = np.nonzero((shared > OVERLAP * shorter) & (hits.motif[these, None] != hits.motif[near]))
        pairs.append(np.array([these[own], near[other]]))
    found = np.hstack(pairs)
    return found[:, ~_nested(hits, clans, found[0], found[1])]


def shares(hits: Hits, evidence: Evidence, claims: NDArray[np.bool_], clans: Clans | None = None) -> Numbers:
    """Each hit's share of its region, which it divides with its `rivals` and with a sister that the scan lacks."""
    own, other = rivals(hits, claims, clans)
    behind, ratio = evidence.merit[other] - evidence.merit[own], evidence.score[other] / evidence.score[own]
    starts, ends = hits.start[[own, other]], hits.end[[own, other]]
    same = ends.min(axis=0) - starts.max(axis=0) >= SAME_PLACE * (ends.max(axis=0) - starts.min(axis=0))
    behind = behind.clip(np.where(same & (ratio > OUTSCORED), 2, -50), np.where(same & (ratio < 1 / OUTSCORED), -2, 50))
    against = np.bincount(own, np.exp(behind), len(hits))
    return np.asarray(1 / (1 + np.exp(-evidence.identity.clip(-50)) + against))
