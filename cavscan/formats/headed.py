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
    dispensable: Collection[str] = ()
    """Those that a table may lack."""

    def read(self, path: PathLike, parse: Callable[[Row, Mapping[str, int]], T]) -> list[T]:
        """What `parse` makes of each row and the places of its columns. One error lists all bad lines."""
        table, headers = list(rows(path, comments=False)), {}
        for row in table:
            names = [field.lstrip("# ").lower() for field in row]
            if set(self.columns[:4]) <= set(names):
                if missing := [name for name in self.columns if name not in (*names, *self.dispensable)]:
                    raise row.error(f"the header lacks {', '.join(missing)}")
                headers[row.line] = {name: names.index(name) for name in self.columns if name in names}
        if not headers:
            raise InputError(f"not {self.name}: no header names the columns {', '.join(self.columns[:4])}, ...", path)
        at = headers[first := min(headers)]  # Sorting can leave rows above their header.
        found, faults = [], Faults()
        for row in table:
            key = (at := headers.get(row.line, at))[self.key]
            if row[key] not in self.words and row[key + 1] in self.words and row.is_integer(0):
                found.append((row, {name: place + 1 for name, place in at.items()}))  # R has no title for row numbers
            elif row[key] in self.words or (row.line > first and row.line not in headers and row[0][:1] != "#"):
                found.append((row, at))
        # R writes NA for every empty cell of a column, or for none. Beside an empty one, NA is somebody's name.
        for name in self.optional:
            cells = [(row, at[name]) for row, at in found if name in at]
            if all(row[place] for row, place in cells):
                for row, place in cells:
                    row.fields[place] = "" if row[place] == "NA" else row[place]
        places = {row.line: at for row, at in found}
        parsed = list(faults.parse((row for row, _ in found), lambda row: parse(row, places[row.line])))
        faults.check()
        return parsed
