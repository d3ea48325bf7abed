"""cavscan's own table of calls: a header, 1-based inclusive positions, and every field of a call."""

import math
import re
from collections.abc import Mapping
from typing import Literal

from cavscan.core import Call, Motif, Result
from cavscan.errors import InputError
from cavscan.files import PathLike, numbered_lines

COLUMNS = (
    *("protein", "start", "end", "motif", "name", "score", "evalue", "clan"),
    *("level", "partial", "nested_in", "lost_to", "spans_stop", "description"),
)
HEADER = "\t".join(COLUMNS) + "\n"

# A spreadsheet runs a cell that starts with = + - or @, also inside double quotes. An apostrophe makes it text.
_FORMULA = re.compile(r"""'*[=+\-@"]""")
_PARTIAL: dict[str, Literal["", "N", "C", "NC"]] = {"": "", "N": "N", "C": "C", "NC": "NC"}
_LEVEL: dict[str, Literal["family", "clan"]] = {"family": "family", "clan": "clan"}
_SPANS_STOP = {"no": False, "yes": True}


def cell(value: str) -> str:
    """Text that stays in its cell and is never a formula."""
    value = " ".join(value.split())
    return f"'{value}" if _FORMULA.match(value) else value


def uncell(value: str) -> str:
    return value[1:] if value.startswith("'") and _FORMULA.match(value) else value


def text(result: Result) -> str:
    return "".join(
        f"{cell(call.protein)}\t{call.start + 1}\t{call.end}\t{cell(call.motif.id)}\t{cell(call.motif.name)}\t"
        f"{call.score:.2f}\t{call.evalue:.2g}\t{cell(call.motif.clan)}\t{call.level}\t{call.partial}\t"
        f"{cell(call.nested_in)}\t{cell(call.lost_to)}\t{'yes' if call.spans_stop else 'no'}\t"
        f"{cell(call.motif.description)}\n"
        for call in result.calls
    )


def _call(row: Mapping[str, str]) -> Call:
    start, end, score, evalue = int(row["start"]), int(row["end"]), float(row["score"]), float(row["evalue"])
    if not 1 <= start <= end or not math.isfinite(score + evalue):
        raise ValueError(f"{start}-{end}")
    motif = Motif(row["motif"], row["name"], row["description"], row["clan"])
    return Call(
        *(row["protein"], start - 1, end, motif, score, evalue, _PARTIAL[row["partial"]], _LEVEL[row["level"]]),
        *(row["nested_in"], row["lost_to"], _SPANS_STOP[row["spans_stop"]]),
    )


def read_calls(path: PathLike) -> list[Call]:
    calls = []
    for number, line in numbered_lines(path):
        if number > 1:
            try:
                calls.append(_call(dict(zip(COLUMNS, map(uncell, line.split("\t")), strict=True))))
            except (ValueError, KeyError) as error:
                raise InputError(f"not a row of calls: {error}", path, number) from None
    return calls
