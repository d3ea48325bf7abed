"""Tables as people save them: the rows that every BED, GFF, GTF and TSV reader builds on."""

import csv
import logging
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import unquote

from cavscan.errors import InputError
from cavscan.system.files import PathLike, numbered_lines
from cavscan.system.text import plain

log = logging.getLogger(__name__)

T = TypeVar("T")

MAX_HEADER_ROWS = 10
MAX_LISTED_FAULTS = 100
POSITION_NAME = re.compile(r"(?:.*[_. ]|ali|aln|env|seq|chrom)?(?:start|begin|from|end|stop|to)", re.IGNORECASE)

_INTEGER = re.compile(r"([+-]?[0-9]{1,15})(?:\.0+)?")
_NUMBER_LIKE = re.compile(r"[<>~+-]?\d[\d.,'\s]*+(-\d+)?\w{0,3}")  # also 1,234, <1, 10-50 and 12aa; no date
_START = re.compile("start|from|begin", re.IGNORECASE)
_START_AND_END = re.compile(r"(start|from|begin)\t[^\t]*(end|to|stop)\b", re.IGNORECASE)
_HASHED_ROW = re.compile(r"#\S+\t\d+\t\d+\t")
_BROWSER_LINE = re.compile(r'"?(track\s+\w+=|track\s*$|browser\s+[a-z])')
_GTF_START = re.compile(r'[^\s=;"]+\s+[^\s=]')
_GTF_PAIR = re.compile(r'([^\s;"]+)\s*(?:"([^"]*)"|([^;"]*))')


@dataclass(slots=True)
class Row:
    """One line of a table. Columns count from 0, and `row[column]` is empty past the last."""

    fields: list[str]
    path: PathLike
    line: int

    def __len__(self) -> int:
        return len(self.fields)

    def __iter__(self) -> Iterator[str]:
        return iter(self.fields)

    def __getitem__(self, column: int) -> str:
        return self.fields[column] if column < len(self.fields) else ""

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.path, self.line)

    def is_integer(self, *columns: int) -> bool:
        return all(_INTEGER.fullmatch(self[column]) for column in columns)

    def integer(self, column: int, name: str) -> int:
        if match := _INTEGER.fullmatch(self[column]):
            return int(match[1])
        raise self._not_a("whole number", column, name)

    def number(self, column: int, name: str, default: float | None = None) -> float:
        """A finite number, with a decimal point or comma. `default`, if given, stands for an empty field, . or -."""
        if default is not None and self[column] in ("", ".", "-", "NA"):
            return default
        # 1,234 is a thousand in one country and one in the next.
        if not re.fullmatch(r"[1-9]\d{0,2},\d{3}", self[column]):
            with suppress(ValueError):
                if math.isfinite(value := float(self[column].replace(",", "."))):
                    return value
        raise self._not_a("number", column, name)

    def span(self, start_column: int, end_column: int, *, first: int) -> tuple[int, int]:
        """A 0-based half-open span. `first` is the format's first position: 0 for BED, 1 for inclusive formats."""
        start, end = self.integer(start_column, "start"), self.integer(end_column, "end")
        if start < first:
            raise self.error(f"the start is {start}, but this format counts from {first}")
        if start > end:
            raise self.error(f"the start, {start}, is after the end, {end}")
        if start - first == end:
            raise self.error(f"the start and the end are both {start}, which in BED is no residue at all")
        return start - first, end

    def _not_a(self, kind: str, column: int, name: str) -> InputError:
        found = f"{self[column][:30]!r}, not a {kind}" if self[column] else "missing"
        return self.error(f"the {name} (column {column + 1}) is {found}")


class Faults:
    """Gathers a file's bad lines, so that one error lists them all."""

    def __init__(self) -> None:
        self._errors: list[tuple[int, InputError]] = []
        self._count = 0

    @contextmanager
    def at(self, line: int | None) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._count += 1
            if len(self._errors) < MAX_LISTED_FAULTS:
                self._errors.append((line or 0, error))

    def parse(self, table: Iterable[Row], parse: Callable[[Row], T]) -> Iterator[T]:
        """What `parse` makes of each row that it does not refuse."""
        for row in table:
            with self.at(row.line):
                yield parse(row)

    def check(self) -> None:
        errors = [error for _, error in sorted(self._errors, key=lambda entry: entry[0])]
        if self._count == 1:
            raise errors[0]
        if errors:
            more = [f"and {self._count - len(errors):,} more"] * (self._count > len(errors))
            raise InputError("\n  ".join([f"{self._count:,} bad lines:", *map(str, errors), *more]))


def cut(line: str, delimiter: str) -> list[str]:
    if line.startswith('"') or delimiter + '"' in line:
        with suppress(csv.Error):
            escape = "\\" if '\\"' in line else None  # R's way with a quote inside quotes
            fields = csv.reader([line], delimiter=delimiter, escapechar=escape, skipinitialspace=True, strict=True)
            return [field.strip() for field in next(fields)]
    return [field.strip() for field in line.split(delimiter)]


def split_line(line: str, columns: int | None = None) -> list[str]:
    if "\t" in line:
        return cut(line, "\t")
    bare = line.strip()
    if bare.startswith('"'):
        words = cut(bare, " ")
    else:
        words = [word[1:-1] if word[0] == word[-1] == '"' else word for word in bare.split(None, (columns or 0) - 1)]
    return max((words, cut(line, ","), cut(line, ";")), key=_plausibility)


def _plausibility(fields: list[str]) -> tuple[bool, int, int]:
    """Ids and free text hold blanks, commas and semicolons too, but only the true delimiter sets positions free."""
    clean = len(fields) >= 3 and not re.search(r"[\s,;]", "".join(fields[:3]))
    return clean, sum(bool(_INTEGER.fullmatch(field)) for field in fields), len(fields)


def _is_data(row: Row, numeric: Sequence[int]) -> bool:
    """Whether a leading row is no title or header. A header's names differ, where marks such as NA are alike."""
    cells = [row[column] for column in numeric]
    unknown = len(set(cells)) == 1 < len(cells) or set(cells) <= {"", "NA"}
    return any(map(_NUMBER_LIKE.fullmatch, cells)) or bool(unknown and row[0] and len(row) > min(numeric))


def _check_header(header: Row, first: Row, start: int) -> None:
    """A row as wide as the data that opens with something like an id may be data with words for positions."""
    if len(header) == len(first) and re.search(r"\d\d", header[0]) and not _START.search(header[start]):
        log.warning("%s, line %d: taken for a header, as its start is %r", header.path, header.line, header[start][:30])


def rows(
    path: PathLike, *, numeric: Sequence[int] = (), columns: int | None = None, comments: bool = True
) -> Iterator[Row]:
    """The rows of a table split by tabs, or else by blanks, commas or semicolons, with fields trimmed and unquoted.

    Empty rows, track lines and a row that only numbers the columns are dropped. A `##FASTA` line ends the table.

    numeric: columns that hold numbers in every data row. Leading rows without a number in any of them are titles or
        headers, and are dropped, as are their repeats. Without it, a header is yielded as a row.
    columns: where blanks are the delimiter, the last of this many columns keeps its blanks. This is for GFF and GTF,
        which have 9, and whose rows also end at a FASTA header.
    comments: whether `#` starts a comment.
    """
    headers: list[Row] = []
    hashed: list[int] = []
    in_data = not numeric
    for number, line in numbered_lines(path):
        bare = line.strip()
        if bare.startswith("##FASTA") or (columns and in_data and bare.lstrip('"').startswith(">")):
            break
        if comments and numeric and _HASHED_ROW.match(bare):
            hashed.append(number)
        if not bare.strip(',;" \t') or (comments and bare.lstrip('"').startswith("#")) or _BROWSER_LINE.match(bare):
            continue
        row = Row(split_line(line, columns), path, number)
        while row.fields and not row.fields[-1]:
            row.fields.pop()
        if len(row) > 2 and all(field == str(column) for column, field in enumerate(row)):  # pandas' own header
            continue
        if not in_data and not _is_data(row, numeric):
            headers.append(row)
            if len(headers) > MAX_HEADER_ROWS:
                break
        elif row.fields and not any(row.fields == header.fields for header in headers):
            if not in_data and headers:
                _check_header(headers[-1], row, numeric[0])
            in_data = True
            yield row
    if hashed:
        log.warning("%s, line %d: rows that start with # are comments; %d left out", path, hashed[0], len(hashed))
    if not in_data and headers:
        headed = _START.search(headers[-1][numeric[0]]) or _START_AND_END.search("\t".join(headers[-1]))
        if len(headers) > MAX_HEADER_ROWS or not headed:
            wanted = " and ".join(str(column + 1) for column in numeric)
            raise headers[0].error(f"not the expected table: its first rows have no numbers in columns {wanted}")


def decoded(text: str) -> str:
    """Without GFF3's percent-encoding, which can hide a tab or a line end."""
    return plain(unquote(text)) if "%" in text else text


def attributes(text: str) -> dict[str, list[str]]:
    """Column 9 of GFF3 (`key=a,b`, percent-decoded) or of GTF (`key "a";`): each key's values, in order.

    A bare word, such as AUGUSTUS's `g1.t1`, is a key without values.
    """
    found: dict[str, list[str]] = {}
    text = text.strip()
    if _GTF_START.match(text):
        for key, quoted, bare in _GTF_PAIR.findall(text):
            found.setdefault(key, []).append(quoted or bare.strip())
        return found
    for pair in text.split(";"):
        key, equals, values = pair.partition("=")
        if key.strip() not in ("", "."):
            items = [decoded(value.strip()) for value in values.split(",")] if equals else []
            found.setdefault(decoded(key.strip()), []).extend(items)
    return found
