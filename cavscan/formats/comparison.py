"""The table that `cavscan compare` writes: a header, then a row for each pair, with 1-based inclusive positions."""

from collections.abc import Iterable, Iterator, Mapping

from cavscan.analysis.comparison import VERDICTS, Pair
from cavscan.core import Motif, Region
from cavscan.formats.headed import Layout, cell, uncell
from cavscan.formats.tables import Row
from cavscan.system.files import PathLike

_SIDE = ("start", "end", "motif", "name", "clan", "score")
_TOOL = "other_tool"  # a table that 0.3 wrote lacks it
COLUMNS = ("protein", "verdict", *(f"{side}_{column}" for side in ("our", "their") for column in _SIDE), _TOOL)
_LAYOUT = Layout("the table that `cavscan compare --tsv` writes", COLUMNS, "verdict", VERDICTS, COLUMNS[2:], [_TOOL])


def _cells(region: Region | None) -> list[str]:
    if region is None:
        return [""] * len(_SIDE)
    motif = region.motif
    return [str(region.start + 1), str(region.end), *map(cell, (motif.id, motif.name, motif.clan)), f"{region.score:g}"]


def comparison_lines(pairs: Iterable[Pair]) -> Iterator[str]:
    yield "\t".join(COLUMNS) + "\n"
    for pair in pairs:
        sides = *_cells(pair.ours), *_cells(pair.theirs)
        yield "\t".join([cell(pair.protein), pair.verdict, *sides, cell(pair.other_tool)]) + "\n"


def _region(row: Row, at: Mapping[str, int], side: str) -> Region | None:
    places = [at[f"{side}_{column}"] for column in _SIDE]
    if not any(row[place] for place in places):
        return None
    start, end, *texts, score = places
    protein, motif, name, clan = (uncell(row[place]) for place in (at["protein"], *texts))
    span = row.span(start, end, first=1)
    if not (protein and motif):
        raise row.error("the protein or the motif is missing")
    return Region(protein, *span, Motif(motif, name, clan=clan), row.number(score, "score"))


def _pair(row: Row, at: Mapping[str, int]) -> Pair:
    if (verdict := row[at["verdict"]]) not in VERDICTS:
        raise row.error(f"the verdict {verdict[:30]!r} is none of {', '.join(VERDICTS)}")
    ours, theirs = _region(row, at, "our"), _region(row, at, "their")
    if (ours is None, theirs is None) != (verdict == "theirs_only", verdict == "ours_only"):
        raise row.error(f"the filled columns do not fit the verdict {verdict}")
    return Pair(verdict, ours, theirs, uncell(row[at[_TOOL]]) if _TOOL in at else "")


def read_comparison(path: PathLike) -> list[Pair]:
    return _LAYOUT.read(path, _pair)
