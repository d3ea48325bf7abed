"""The tensors of a dictionary's linear motifs. Those of motif number N are named linear.N.PART."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cavscan.align.pattern import OUTSIDE, UNKNOWN, parse_pattern
from cavscan.align.sites import FLANK, LinearMotif, Scoring
from cavscan.core import Motif
from cavscan.dictionary import Dictionary
from cavscan.errors import UsageError
from cavscan.records import FEATURES, MotifStats


def pack(dictionary: Dictionary) -> dict[str, NDArray[Any]]:
    tensors: dict[str, NDArray[Any]] = {}
    for number, motif in enumerate(dictionary.motifs):
        if linear := dictionary.linear.get(motif.id):
            parts = vars(linear.scoring) | {"pattern": np.frombuffer(linear.scoring.pattern.encode(), np.uint8)}
            parts |= {"frequencies": linear.frequencies, "null": linear.null, "threshold": np.array([linear.threshold])}
            parts |= {"bounds": linear.bounds, "leanings": linear.leanings} if linear.leanings.size else {}
            tensors |= {f"linear.{number}.{name}": part for name, part in parts.items()}
    return tensors


def unpack(tensors: Mapping[str, NDArray[Any]], motifs: Sequence[Motif], stats: MotifStats) -> dict[str, LinearMotif]:
    """Raises ValueError, TypeError or LookupError for what `pack` would not have written."""
    numbers = (number for number in range(len(motifs)) if f"linear.{number}.letters" in tensors)
    return {motifs[number].id: _motif(tensors, number, int(stats.length[number])) for number in numbers}


def _motif(tensors: Mapping[str, NDArray[Any]], number: int, width: int) -> LinearMotif:
    def part(name: str, kind: type[np.generic], *shape: int) -> NDArray[Any]:
        found = tensors[f"linear.{number}.{name}"].astype(kind, casting="safe").reshape(shape)
        if np.abs(found).max(initial=0) > 1e6:
            raise ValueError("a linear motif's numbers are out of range")
        return found

    pattern, columns = part("pattern", np.uint8, -1).tobytes().decode(), width + 2 * FLANK
    try:
        _ = pattern and parse_pattern(pattern)
    except UsageError as error:
        raise ValueError(error) from None
    scoring = Scoring(
        part("letters", np.float32, columns, OUTSIDE + 1),
        part("cavs", np.int8, columns + 1, FEATURES),
        part("weights", np.float32, 2),
        part("termini", np.float32, 2, 2),
        pattern,
    )
    frequencies, null = part("frequencies", np.float32, width, UNKNOWN), part("null", np.float64, 2, -1)
    threshold, (rises, falls) = part("threshold", np.float64, 1).item(), np.diff(null)
    sound = len(rises) and rises.min() > 1e-9 and falls.max() <= 0 and -99 < null[1, 0] < 0 and 1e-99 < threshold <= 1
    if not (sound and frequencies.min() >= 0 and np.allclose(frequencies.sum(axis=1), 1, atol=1e-3)):
        raise ValueError("a linear motif's chances do not add up")
    if f"linear.{number}.leanings" not in tensors:
        return LinearMotif(scoring, frequencies, null, threshold)
    bounds = part("bounds", np.float64, -1)
    leanings = part("leanings", np.float64, len(bounds) + 2, null.shape[1])
    if leanings.min() < 0 or np.diff(bounds).min(initial=0) < 0:
        raise ValueError("a linear motif's kinds of region do not add up")
    return LinearMotif(scoring, frequencies, null, threshold, bounds, leanings)
