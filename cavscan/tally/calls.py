"""One genome's calls, cut down to what is counted."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from xopen import xopen

from cavscan.core import Call, Motif, Region, Result
from cavscan.formats.headed import uncell
from cavscan.read.answers import read_answer
from cavscan.system.files import PathLike, rereadable
from cavscan.system.text import CONTROL

_LABELS = "name", "description", "clan"
# What a scan writes in the columns that counts depend on. `spans_stop` shows that no row is shifted or cut short.
_AS_WRITTEN = {
    name: re.compile(rf"(?:{pattern}\t)*+")
    for name, pattern in {
        **dict.fromkeys(("protein", "motif"), r"""(?!["'#])[!-~]++"""),
        "level": "(?:family|clan)",
        "lost_to": r'(?!"|NA\t)[!-~]*+',
        "spans_stop": "(?:no|yes)",
    }.items()
}
_TYPES = {**dict.fromkeys(_AS_WRITTEN, object), "start": np.int64, "end": np.int64}
_PLAINLY = {"sep": "\t", "quoting": csv.QUOTE_NONE, "na_filter": False, "skip_blank_lines": False, "low_memory": False}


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
    try:
        with xopen(path, "rb", threads=0) as file:
            header = file.readline(10_000)
            titles = header.decode().rstrip().split("\t")
            if not {*_TYPES, *_LABELS} <= set(titles):
                return None
            content = file.read()
        table = pd.read_csv(io.BytesIO(content), names=titles, usecols=[*_TYPES], dtype=_TYPES, **_PLAINLY)
        lines, columns = content.splitlines(), {name: table[name].to_numpy() for name in _TYPES}
        shaped = content.endswith(b"\n") and content.count(b"\t") == len(lines) * (len(titles) - 1)
        if not (shaped and len(lines) == len(table) and b"\0" not in content):
            return None
        if not all(each.fullmatch("\t".join({*columns[name].tolist()}) + "\t") for name, each in _AS_WRITTEN.items()):
            return None
        if not ((columns["start"] > 0) & (columns["start"] <= columns["end"])).all():
            return None
        won = np.flatnonzero(columns["lost_to"] == "")
        winners = Winners(*(columns[name][won].tolist() for name in ("protein", "start", "motif", "level")))
        rows, places = dict(zip(winners.motifs, won.tolist(), strict=True)), [*map(titles.index, _LABELS)]
        new = {motif: lines[row].decode().split("\t") for motif, row in rows.items() if motif not in met}
        if not all(_is_as_written(cells[place]) for cells in new.values() for place in places):
            return None
    except MemoryError:
        raise
    except Exception:  # Each decompressor has error classes of its own. The other reader names the cause.
        return None
    for motif, cells in new.items():
        name, description, clan = (uncell(cells[place]) for place in places)
        met[motif] = Motif(motif, name, description, clan)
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
