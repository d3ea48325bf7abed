"""Cutting an alignment down to what its rows share, and to one unit of a repeat."""

import numpy as np

from cavscan.discover.alignment import SHORTEST, Alignment, Engine

OCCUPANCY = 0.4  # of the rows, that a column must have
CORE = 0.4  # of the upper quartile of the columns' conservation, under which the ends are cut
REPEAT_BITS = 16.0


def trimmed(alignment: Alignment, engine: Engine) -> Alignment:
    alignment = alignment.keeping(np.flatnonzero(alignment.occupancy >= OCCUPANCY))
    if alignment.width < SHORTEST:
        return alignment
    conservation = engine.conservation(alignment)
    sums = np.cumsum([0, *(conservation - CORE * np.quantile(conservation, 0.75))])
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
