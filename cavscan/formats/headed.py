"""cavscan's own tables, whose header names the columns, after a spreadsheet, R, pandas or `sort` has had them."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from cavscan.errors import InputError
from cavscan.formats.tables import Faults, Row, rows
from cavscan.system.files import PathLike

T = TypeVar("T")

# A spreadsheet runs a cell that starts with = + - or @, also inside double quotes. An apostrophe makes it text.
_FORMULA = re.compile(r"""'*[=+\-@"]""")


def cell(value: str) -> str:
    """Text that stays in its cell and is never a formula."""
    value = " ".join(value.split())
    return f"'{value}" if _FORMULA.match(value) else value


def uncell(value: str) -> str:
    return value[1:] if value.startswith("'") and _FORMULA.match(value) else value


@dataclass(frozen=True)
class Layout:
    """`key` is a column that holds one of `words` in every row, which tells a row from a title or a comment."""

    name: str
    columns: Sequence[str]
    key: str
    words: Collection[str]
    optional: Collection[str]
    """The columns that can be empty."""

    def _places(self, row: Row) -> dict[str, int] | None:
        """Each column's place, if this is a header."""
        names = [field.lstrip("# ").lower() for field in row]
        if not set(self.columns[:4]) <= set(names):
            return None
        if missing := [name for name in self.columns if name not in names]:
            raise row.error(f"the header lacks {', '.join(missing)}")
        return {name: names.index(name) for name in self.columns}

    def _rows(self, path: PathLike) -> list[tuple[Row, dict[str, int]]]:
        """Each row with the places of its columns. Sorting can leave rows above their header."""
        table = list(rows(path, comments=False))
        headers = {row.line: places for row in table if (places := self._places(row))}
        if not headers:
            raise InputError(f"not {self.name}: no header names the columns {', '.join(self.columns[:4])}, ...", path)
        first, found = min(headers), []
        at = headers[first]
        for row in table:
            if row.line in headers:
                at = headers[row.line]
            elif row[at[self.key]] not in self.words and row[at[self.key] + 1] in self.words and row.is_integer(0):
                found.append((row, {name: place + 1 for name, place in at.items()}))  # R has no title for row numbers
            elif row[at[self.key]] in self.words or (row.line > first and not row[0].startswith("#")):
                found.append((row, at))
        return found

    def read(self, path: PathLike, parse: Callable[[Row, Mapping[str, int]], T]) -> list[T]:
        """What `parse` makes of each row and the places of its columns. One error lists all bad lines."""
        found, faults = self._rows(path), Faults()
        # R writes NA for every empty cell of a column, or for none. Beside an empty one, NA is somebody's name.
        for name in self.optional:
            if all(row[at[name]] for row, at in found):
                for row, at in found:
                    row.fields[at[name]] = "" if row[at[name]] == "NA" else row[at[name]]
        places = {row.line: at for row, at in found}
        parsed = list(faults.parse((row for row, _ in found), lambda row: parse(row, places[row.line])))
        faults.check()
        return parsed
