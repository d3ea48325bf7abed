"""One genome's calls, cut down to what is counted."""

import re
from collections.abc import Callable, Iterable, Mapping
from itertools import compress, dropwhile, islice
from operator import gt, itemgetter
from typing import NamedTuple

from cavscan.core import Call, Motif, Region, Result
from cavscan.formats.headed import uncell
from cavscan.read.answers import read_answer
from cavscan.system.files import PathLike, numbered_pieces, rereadable
from cavscan.system.text import CONTROL

_BATCH = 20_000  # lines
_LABELS = "name", "description", "clan"
# What a scan writes in the columns that counts depend on. `spans_stop` shows that no row has lost or gained a cell.
_AS_WRITTEN = {
    name: re.compile(rf"(?:{pattern}\t)*+")
    for name, pattern in {
        **dict.fromkeys(("protein", "motif"), r"""(?!["'#])[!-~]++"""),
        **dict.fromkeys(("start", "end"), r"[1-9][0-9]{0,14}+"),
        "level": "(?:family|clan)",
        "lost_to": r'(?!"|NA\t)[!-~]*+',
        "spans_stop": "(?:no|yes)",
    }.items()
}


class Winners(NamedTuple):
    """Each list has an item for each call."""

    proteins: list[str]
    starts: list[int]
    motifs: list[str]
    levels: list[str]


def _is_as_written(label: str) -> bool:
    return label == label.strip() != "NA" and label[:1] != '"' and not CONTROL.search(label)


def _as_written(path: PathLike, met: dict[str, Motif]) -> Winners | None:
    """Of a TSV that is as a scan wrote it, and else None. The reader of all tables takes many times as long."""
    lines = dropwhile(lambda line: line.startswith("#"), map(itemgetter(1), numbered_pieces(path)))
    if not {*_AS_WRITTEN, *_LABELS} <= set(titles := next(lines, "").split("\t")):
        return None
    winners, new = Winners([], [], [], []), {}
    while batch := [*islice(lines, _BATCH)]:
        if len(cells := "\t".join(batch).split("\t")) != len(batch) * len(titles):
            return None
        table = {name: cells[titles.index(name) :: len(titles)] for name in (*_AS_WRITTEN, *_LABELS)}
        if not all(pattern.fullmatch("\t".join(table[name]) + "\t") for name, pattern in _AS_WRITTEN.items()):
            return None
        if any(map(gt, starts := [*map(int, table["start"])], map(int, table["end"]))):
            return None
        won = [not rival for rival in table["lost_to"]]
        for motif, row in dict(compress(zip(table["motif"], range(len(batch)), strict=True), won)).items():
            if motif not in met and motif not in new:
                if not all(map(_is_as_written, labels := [table[name][row] for name in _LABELS])):
                    return None
                new[motif] = Motif(motif, *map(uncell, labels))
        for own, column in zip(winners, (table["protein"], starts, table["motif"], table["level"]), strict=True):
            own.extend(compress(column, won))  # type: ignore[attr-defined]
    met |= new
    return winners


def winners_of(given: Iterable[Result | Region], met: dict[str, Motif]) -> Winners:
    """Motifs that are not among those `met` are added, by their ids."""
    regions = (region for each in given for region in (each.calls if isinstance(each, Result) else [each]))
    winners = Winners([], [], [], [])
    for region in (region for region in regions if not region.lost):
        winners.proteins.append(region.protein)
        winners.starts.append(region.start)
        winners.motifs.append(met.setdefault(region.motif.id, region.motif).id)
        winners.levels.append(region.level if isinstance(region, Call) else "family")
    return winners


def read_winners(
    path: PathLike, met: dict[str, Motif], known: Callable[[], Mapping[str, Motif]], all_hits: bool
) -> Winners:
    with rereadable(path) as source:
        return _as_written(source, met) or winners_of((it.region for it in read_answer(source, known, all_hits)), met)
