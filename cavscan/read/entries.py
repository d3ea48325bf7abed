"""Files whose entries end with `//`, and Biopython's reading of one entry."""

from collections.abc import Iterator
from contextlib import contextmanager

from cavscan.errors import InputError
from cavscan.system.files import PathLike, numbered_lines


def entries(path: PathLike, *opening: str) -> Iterator[dict[int, str]]:
    """Each entry's lines by number, from the one that starts with the words `opening`. One is in memory at a time."""
    lines: dict[int, str] = {}
    for number, line in numbered_lines(path, "replace"):  # Pfam-A.seed has authors' names in Latin-1.
        opens = line.lstrip().startswith(opening[0]) and tuple(line.split()[: len(opening)]) == opening
        if opens and lines:
            raise InputError("the entry before this one is cut short: it has no closing //", path, number)
        if lines and line.lstrip().startswith("//"):
            yield lines
            lines = {}
        elif opens or lines:
            lines[number] = line
        elif line.strip() and not line.lstrip().startswith("#"):
            raise InputError(f"expected an entry's {' '.join(opening)} line, not {line[:30]!r}", path, number)
    if lines:
        raise InputError("the file is cut short: the last entry has no closing //", path)


@contextmanager
def parsing(what: str, path: PathLike, line: int | None = None) -> Iterator[None]:
    """Biopython meets bad text with anything from AssertionError to UnboundLocalError."""
    try:
        yield
    except Exception as error:
        cause = " ".join(str(error).split())[:100] or "bad layout"
        raise InputError(f"cannot read this {what} ({cause})", path, line) from None
