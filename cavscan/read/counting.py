"""Whether a table of a protein, a start and an end counts from 0, as BED does, or from 1."""

import re
from itertools import islice
from pathlib import PurePath

from cavscan.errors import InputError
from cavscan.formats.tables import MAX_HEADER_ROWS, POSITION_NAME, Row, rows
from cavscan.read import prosite
from cavscan.system.files import PathLike, numbered_lines

HOW_TO_TELL = "add a first line `# counts from 0` if residues 1 to 10 are written 0 and 10, or else `# counts from 1`"

_STATEMENT = re.compile(r'"?#\s*(?:starts? )?counts? from ([01])\b', re.IGNORECASE)
_OF_BED = re.compile(r'"?(track\s+\w+=|browser\s+[a-z]|#?\s*"?chrom(start)?\b)', re.IGNORECASE)


def opening(path: PathLike) -> list[str]:
    """The first lines that are not blank."""
    lines = (line for _, line in numbered_lines(path) if line.strip())
    return list(islice(lines, 3 * MAX_HEADER_ROWS))


def stated(path: PathLike) -> int | None:
    """The first position, if a comment gives it."""
    return next((int(found[1]) for line in opening(path) if (found := _STATEMENT.match(line.strip()))), None)


def is_named_bed(path: PathLike) -> bool:
    return any(re.fullmatch(r"\.bed[0-9]*", suffix.lower()) for suffix in PurePath(str(path)).suffixes[-2:])


def check_bed(path: PathLike, header: Row | None, first: Row) -> None:
    """Refuse a table that does not look as BED does, unless something else shows that it counts from 0."""
    lines = opening(path)
    if is_named_bed(path) or any(map(_OF_BED.match, lines)) or first[5] in ("+", "-", "."):
        return
    text = next(line for number, line in numbered_lines(path) if number == first.line)
    titles = header.fields if header and header.line < next(rows(path, numeric=(1, 2))).line else []
    doubts = {
        "it has a header": len(titles) == len(first) or POSITION_NAME.fullmatch("".join(titles[1:2])),
        "its columns are not parted by tabs or blanks": not re.search(rf"\s\"?{re.escape(first[1])}\"?\s", text),
        "its sixth column is no strand": len(first) > 5,
        "it could be from ps_scan": prosite.ACCESSION.fullmatch(first[3]) and len(first) == 4,
    }
    doubt = next((doubt for doubt, applies in doubts.items() if applies), None)
    if doubt and not any(row.is_integer(1) and not row.integer(1, "start") for row in rows(path)):
        cause = f"this table could count from 0, as BED does, or from 1, since {doubt}; {HOW_TO_TELL}"
        raise InputError(cause, path, first.line)
