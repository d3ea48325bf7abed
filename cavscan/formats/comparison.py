"""The table that `cavscan compare` writes: a header, then a row for each pair, with 1-based inclusive positions."""

import math
from collections.abc import Iterable, Iterator

from cavscan.comparison import VERDICTS, Pair
from cavscan.core import Motif, Region
from cavscan.errors import InputError
from cavscan.files import PathLike, numbered_lines
from cavscan.formats.tsv import cell, uncell

_SIDE = ("start", "end", "motif", "name", "clan", "score")
COLUMNS = ("protein", "verdict", *(f"{side}_{column}" for side in ("our", "their") for column in _SIDE))


def _cells(region: Region | None) -> list[str]:
    if region is None:
        return [""] * len(_SIDE)
    motif = region.motif
    return [str(region.start + 1), str(region.end), *map(cell, (motif.id, motif.name, motif.clan)), f"{region.score:g}"]


def comparison_lines(pairs: Iterable[Pair]) -> Iterator[str]:
    yield "\t".join(COLUMNS) + "\n"
    for pair in pairs:
        yield "\t".join([cell(pair.protein), pair.verdict, *_cells(pair.ours), *_cells(pair.theirs)]) + "\n"


def _region(protein: str, cells: list[str]) -> Region | None:
    if not any(cells):
        return None
    start, end, motif, name, clan, score = cells
    if not 1 <= int(start) <= int(end) or not motif or not math.isfinite(float(score)):
        raise ValueError(f"{start}-{end}, motif {motif!r} and score {score} do not make a region")
    return Region(protein, int(start) - 1, int(end), Motif(motif, name, clan=clan), float(score))


def _pair(cells: list[str]) -> Pair:
    protein, verdict, *sides = cells + [""] * (len(COLUMNS) - len(cells))
    if verdict not in VERDICTS:
        raise ValueError(f"the verdict {verdict!r} is none of {', '.join(VERDICTS)}")
    ours, theirs = _region(protein, sides[: len(_SIDE)]), _region(protein, sides[len(_SIDE) : 2 * len(_SIDE)])
    if (ours is None, theirs is None) != (verdict == "theirs_only", verdict == "ours_only"):
        raise ValueError(f"the filled columns do not fit the verdict {verdict}")
    return Pair(verdict, ours, theirs)


def read_comparison(path: PathLike) -> list[Pair]:
    rows = ((number, line.split("\t")) for number, line in numbered_lines(path) if line.strip())
    number, header = next(rows, (None, []))
    if tuple(header[: len(COLUMNS)]) != COLUMNS:
        raise InputError("not the table that `cavscan compare --tsv` writes: its header is missing", path, number)
    pairs = []
    for number, cells in rows:
        try:
            pairs.append(_pair([uncell(value.strip()) for value in cells]))
        except ValueError as error:
            raise InputError(f"not a row of a comparison: {error}", path, number) from None
    return pairs
