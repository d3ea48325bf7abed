"""One call wins each region. A hit does not claim its long insertions, so another domain can nest in them."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from cavscan.records import Hits

OVERLAP = 0.3  # the share of the smaller of two calls that both may claim
WON = -1


def _claim(hits: Hits, index: int) -> NDArray[np.bool_]:
    claimed = np.ones(hits.end[index] - hits.start[index], bool)
    for start, end in hits.insertions[index] - hits.start[index]:
        claimed[max(0, start) : max(0, end)] = False
    return claimed


def compete(hits: Hits, order: Iterable[int]) -> dict[int, int]:
    """For each hit in `order`, best first: WON, or the winner that it lost to."""
    owners = np.full(hits.end.max(initial=0), WON, np.int32)
    sizes: dict[int, int] = {}
    outcome = {}
    for index in order:
        claimed, region = _claim(hits, index), owners[hits.start[index] : hits.end[index]]
        size, taken = int(claimed.sum()), region[claimed & (region != WON)]
        winners, shared = (each.tolist() for each in np.unique(taken, return_counts=True))
        if len(taken) > OVERLAP * size or any(n > OVERLAP * sizes[w] for w, n in zip(winners, shared, strict=True)):
            outcome[index] = max(zip(shared, winners, strict=True))[1]
        else:
            outcome[index], sizes[index] = WON, size
            region[claimed & (region == WON)] = index
    return outcome


def host(hits: Hits, index: int, winners: Iterable[int]) -> int | None:
    """The innermost winner that this hit interrupts."""
    start, end = hits.start, hits.end
    around = [other for other in winners if start[other] < start[index] and end[index] < end[other]]
    return max(around, key=lambda other: start[other], default=None)
