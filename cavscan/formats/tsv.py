"""cavscan's own table of calls: a header, 1-based inclusive positions, and every field of a call."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypeVar

from cavscan.core import Call, Motif, Result
from cavscan.formats.headed import Layout, cell, uncell
from cavscan.formats.tables import Row
from cavscan.system.files import PathLike

COLUMNS = (
    *("protein", "start", "end", "motif", "name", "score", "evalue", "clan"),
    *("level", "partial", "nested_in", "lost_to", "spans_stop", "probability", "description"),
    *(ADDED := ("presence", "motif_start", "motif_end")),  # a table that 0.2 wrote lacks these
    "protein_length",  # and one that 0.4 wrote lacks this
    "scanned_with",  # and one that 0.5 wrote lacks this
)
HEADER = "\t".join(COLUMNS) + "\n"

_PARTIAL: dict[str, Literal["", "N", "C", "NC"]] = {"": "", "N": "N", "C": "C", "NC": "NC"}
_LEVEL: dict[str, Literal["family", "clan"]] = {"family": "family", "clan": "clan"}
_DIGITS = {"score": ".2f", "evalue": ".2g", "probability": ".3f", "presence": ".3f"}
_SPANS_STOP = {"no": False, "yes": True}
_OPTIONAL = "name", "clan", "partial", "nested_in", "lost_to", "description"
_LAYOUT = Layout("a table of calls", COLUMNS, "level", _LEVEL, _OPTIONAL, (*ADDED, "protein_length", "scanned_with"))
_Choice = TypeVar("_Choice")


def text(result: Result, columns: Sequence[str] = COLUMNS) -> str:
    return "".join("\t".join(spelled(name, row.get(name)) for name in columns) + "\n" for row in result.records())


def spelled(column: str, value: object) -> str:
    if isinstance(value, str):
        return value if column == "strand" else cell(value)  # A lone sign is no formula.
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else format(value, _DIGITS.get(column, ""))


def chance(row: Row, column: int, name: str, default: float | None = None) -> float:
    if not 0 <= (value := row.number(column, name, default)) <= 1:
        raise row.error(f"the {name} is {value:g}, but a probability lies between 0 and 1")
    return value


def motif_span(row: Row, start: int, end: int) -> tuple[int, int]:
    """An empty end says that the columns are not known."""
    return (0, 0) if row[end] in ("", "NA") else row.span(start, end, first=1)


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
    columns = (
        motif_span(row, at["motif_start"], at["motif_end"]) if {"motif_start", "motif_end"} <= at.keys() else (0, 0)
    )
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
        probability=(probability := chance(row, at["probability"], "probability")),
        presence=chance(row, at["presence"], "presence") if "presence" in at else probability,
        motif_start=columns[0],
        motif_end=columns[1],
    )


def read_calls(path: PathLike) -> list[Call]:
    """The calls of a table that a scan wrote, also after a spreadsheet has moved its columns or added some."""
    return _LAYOUT.read(path, _call)


def read_with_lengths(path: PathLike) -> list[tuple[Call, int, int | None]]:
    """Each call with its line, and the length of its protein if the table gives that."""

    def parse(row: Row, at: Mapping[str, int]) -> tuple[Call, int, int | None]:
        given = "protein_length" in at and row[at["protein_length"]] not in ("", "NA")
        return _call(row, at), row.line, row.integer(at["protein_length"], "protein_length") if given else None

    return _LAYOUT.read(path, parse)
