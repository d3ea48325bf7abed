"""Cutting an alignment down to what its rows share, to a part that also occurs apart, and to one unit of a repeat."""

from collections.abc import Sequence

import numpy as np

from cavscan.discover.alignment import SHORTEST, Alignment, Engine, Match
from cavscan.records import Spans

OCCUPANCY = 0.4  # of the rows, that a column must have
CORE = 0.4  # of the upper quartile of the columns' conservation, under which the ends are cut
LEEWAY = 0.03  # under that, which spares remote relatives, whose columns are all weakly conserved
REPEAT_BITS = 16.0
PART, PART_PROTEINS = 35, 2  # the fewest columns on each side of a split, and proteins that hold one side alone
PART_SHARE = 0.1  # and their least share of all holders, since a few hits of a large family stop short by chance
HELD, STRAY = 0.8, 10  # the share of its side that such a hit covers, and its columns on the other at most


def part_apart(hits: Sequence[Match], width: int, spans: Spans) -> range:
    """The columns on one side of a cut, if several proteins hold that side whole and have room for the other but lack
    it; or else all. `spans` has the piece of each hit."""
    cuts, owners = (
        np.arange(PART, width - PART + 1)[:, None],
        np.unique([each.protein for each in hits], return_inverse=True)[1],
    )
    starts, ends, firsts, lasts = np.reshape([(h.start, h.end, h.path[0], h.path[-1] + 1) for h in hits], (-1, 4)).T
    left = (lasts <= cuts + STRAY) & (lasts - firsts >= HELD * cuts) & (spans[:, 1] - ends >= PART)
    right = (firsts >= cuts - STRAY) & (lasts - firsts >= HELD * (width - cuts)) & (starts - spans[:, 0] >= PART)
    # The pieces of a domain with a long insertion lie in one protein.
    latest, earliest = np.zeros(len(hits)), np.full(len(hits), width)
    np.maximum.at(latest, owners, firsts)
    np.minimum.at(earliest, owners, lasts)
    alone = left & (latest[owners] < lasts - STRAY), right & (earliest[owners] > firsts + STRAY)
    counts = np.array([[len(set(owners[own].tolist())) for own in side] for side in alone])
    if counts.max(initial=0) < max(PART_PROTEINS, PART_SHARE * (owners.max(initial=0) + 1)):
        return range(width)
    side, place = np.unravel_index(counts.argmax(), counts.shape)
    own = alone[side][place]
    return range(int(np.median(firsts[own])), width) if side else range(int(np.median(lasts[own])))


def trimmed(alignment: Alignment, engine: Engine) -> Alignment:
    alignment = alignment.keeping(np.flatnonzero(alignment.occupancy >= OCCUPANCY))
    if alignment.width < SHORTEST:
        return alignment
    conservation = engine.conservation(alignment)
    sums = np.cumsum([0, *(conservation - CORE * np.quantile(conservation, 0.75) + LEEWAY)])
    end = int((sums - np.minimum.accumulate(sums)).argmax())
    alignment = alignment.keeping(np.arange(sums[: end + 1].argmin(), end))
    while repeat := _repeat(alignment, alignment.width // 2, engine):
        # The repeat may have begun before the part that was found, and a unit should start where it does.
        split = alignment.width // 2
        while split > (split := max(repeat.start, len(repeat))) and (earlier := _repeat(alignment, split, engine)):
            repeat = earlier
        alignment = alignment.keeping(np.array(repeat))
    return alignment


def _repeat(alignment: Alignment, split: int, engine: Engine) -> range | None:
    """If some columns before `split` come again after it, those from the first of them up to its copy."""
    if split < SHORTEST:
        return None
    row = max(alignment.rows, key=lambda each: each.matched)
    if not len(later := np.flatnonzero(row.path >= split)):
        return None
    hits = engine.search(alignment.keeping(np.arange(split)), np.array([[row.start + later[0], row.end]]))
    if not hits or (hit := max(hits, key=lambda each: each.surprise)).surprise < REPEAT_BITS:
        return None
    columns = row.path[hit.start - row.start : hit.end - row.start]
    shifts, first = (columns - hit.path)[(columns >= 0) & (hit.path >= 0)], hit.path.item(0)
    repeat = range(first, min(first + int(np.median(shifts)), alignment.width)) if len(shifts) else range(0)
    return repeat if SHORTEST <= len(repeat) < alignment.width else None
