"""cavscan's own table of calls: a header, 1-based inclusive positions, and every field of a call."""

from collections.abc import Mapping
from typing import Literal, TypeVar

from cavscan.core import Call, Motif, Result
from cavscan.formats.headed import Layout, cell, uncell
from cavscan.formats.tables import Row
from cavscan.system.files import PathLike

COLUMNS = (
    *("protein", "start", "end", "motif", "name", "score", "evalue", "clan"),
    *("level", "partial", "nested_in", "lost_to", "spans_stop", "probability", "description"),
)
HEADER = "\t".join(COLUMNS) + "\n"

_PARTIAL: dict[str, Literal["", "N", "C", "NC"]] = {"": "", "N": "N", "C": "C", "NC": "NC"}
_LEVEL: dict[str, Literal["family", "clan"]] = {"family": "family", "clan": "clan"}
_SPANS_STOP = {"no": False, "yes": True}
_OPTIONAL = "name", "clan", "partial", "nested_in", "lost_to", "description"
_LAYOUT = Layout("a table of calls", COLUMNS, "level", _LEVEL, _OPTIONAL)
_Choice = TypeVar("_Choice")


def text(result: Result) -> str:
    return "".join(
        f"{cell(call.protein)}\t{call.start + 1}\t{call.end}\t{cell(call.motif.id)}\t{cell(call.motif.name)}\t"
        f"{call.score:.2f}\t{call.evalue:.2g}\t{cell(call.motif.clan)}\t{call.level}\t{call.partial}\t"
        f"{cell(call.nested_in)}\t{cell(call.lost_to)}\t{'yes' if call.spans_stop else 'no'}\t"
        f"{call.probability:.3f}\t{cell(call.motif.description)}\n"
        for call in result.calls
    )


def _call(row: Row, at: Mapping[str, int]) -> Call:
    def value(name: str) -> str:
        return uncell(row[at[name]])

    def choice(name: str, choices: Mapping[str, _Choice]) -> _Choice:
        if value(name) not in choices:
            raise row.error(f"{name} is {value(name)[:30]!r}, not one of {', '.join(map(repr, choices))}")
        return choices[value(name)]

    start, end = row.span(at["start"], at["end"], first=1)
    if not (value("protein") and value("motif")):
        raise row.error("the protein or the motif is missing")
    return Call(
        value("protein"),
        start,
        end,
        Motif(value("motif"), value("name"), value("description"), value("clan")),
        row.number(at["score"], "score"),
        evalue=row.number(at["evalue"], "evalue"),
        partial=choice("partial", _PARTIAL),
        level=choice("level", _LEVEL),
        nested_in=value("nested_in"),
        lost_to=value("lost_to"),
        spans_stop=choice("spans_stop", _SPANS_STOP),
        probability=row.number(at["probability"], "probability"),
    )


def read_calls(path: PathLike) -> list[Call]:
    """The calls of a table that a scan wrote, also after a spreadsheet has moved its columns or added some."""
    return _LAYOUT.read(path, _call)
