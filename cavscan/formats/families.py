"""Reading back the A3M and Stockholm that `aligned` writes, so that the scans of parts can be joined."""

import re
from collections.abc import Iterator
from itertools import chain, zip_longest

from cavscan.core import Motif
from cavscan.errors import InputError
from cavscan.formats.aligned import QUERY_MARK, Member
from cavscan.system.files import PathLike, numbered_lines

Family = tuple[Motif, str, list[Member]]
"""A motif, its consensus and its calls."""

_CALL = re.compile(r"\S+/\d+-\d+ bits=\S+ evalue=")
_ROW = re.compile(r"[A-Za-z-]+")


def _is_call(row: Member, consensus: str) -> bool:
    columns = sum(not letter.islower() for letter in row.row)
    return bool(_CALL.match(f"{row.name} {row.description}") and _ROW.fullmatch(row.row)) and columns == len(consensus)


def _family(name: str, rows: list[Member], path: PathLike, line: int) -> Family:
    """The first row is the motif's own."""
    if not (rows[1:] and re.fullmatch("[A-Z]+", rows[0].row) and all(_is_call(row, rows[0].row) for row in rows[1:])):
        raise InputError(f"not a scan's alignment: {name[:50]} is no consensus with calls under it", path, line)
    return Motif(name, description=rows[0].description), rows[0].row, rows[1:]


def _a3m_rows(path: PathLike) -> Iterator[tuple[int, Member]]:
    lines = numbered_lines(path, ended=True)
    for (number, header), (_, row) in zip_longest(lines, lines, fillvalue=(0, "")):
        if not (header.startswith(">") and _ROW.fullmatch(row)):
            raise InputError("not a record of a scan's --a3m output", path, number)
        name, _, description = header[1:].partition(" ")
        yield (
            number,
            Member(name, description[mark.end() :] if (mark := QUERY_MARK.match(description)) else description, row),
        )


def read_a3m(path: PathLike) -> Iterator[Family]:
    rows: list[Member] = []
    first = 1
    for number, row in chain(_a3m_rows(path), [(0, Member("", "", ""))]):
        if rows and not _is_call(row, rows[0].row):
            name = rows[0].name  # It has a suffix if a call bears the motif's name.
            name = next((each.name for each in rows if name == f"{each.name}/query"), name)
            yield _family(name, rows, path, first)
            rows, first = [], number
        rows.append(row)


def _with_insertions(row: str, marks: str) -> str:
    """As A3M has them."""
    return "".join(
        letter.lower().strip("-.") if mark == "." else letter for letter, mark in zip(row, marks, strict=True)
    )


def read_stockholm(path: PathLike) -> Iterator[Family]:
    name, first, descriptions, rows = "", 0, {}, list[Member]()
    for number, line in numbered_lines(path, ended=True):
        match bool(first), line.split():
            case False, ["#", "STOCKHOLM", "1.0"]:
                first = number
            case True, ["#=GF", "ID", word]:
                name = word
            case True, ["#=GS", word, "DE", *_]:
                descriptions[word] = line.removeprefix(f"#=GS {word} DE ")
            case True, ["#=GC", "RF", marks] if all(len(each.row) == len(marks) for each in rows):
                rows = [each._replace(row=_with_insertions(each.row, marks)) for each in rows]
            case True, [word, row]:
                rows.append(Member(word, descriptions.get(word, ""), row))
            case True, ["//"] if name:
                yield _family(name, rows, path, first)
                name, first, descriptions, rows = "", 0, {}, []
            case _:
                raise InputError("not a line of a scan's --stockholm output", path, number)
    if first:
        raise InputError("the file is cut short: its last alignment has no //", path)


READERS = {"a3m": read_a3m, "stockholm": read_stockholm}
