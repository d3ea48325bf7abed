"""The record of the dictionaries and settings that an output was scanned with.

A format that has a place for it holds it. Every output also has it as an extended attribute, where the system allows,
which serves a table without rows, and formats such as BED, whose readers expect nothing but calls.
"""

import os
import zlib
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

from cavscan.formats.headed import uncell
from cavscan.system.files import PathLike, file_checksum, is_stream, numbered_lines
from cavscan.system.text import plain

COLUMN = "scanned_with"
_WORDS = " Scanned with "
_ATTRIBUTE = "user.cavscan.scanned_with"


def short_list(words: Iterable[str]) -> str:
    """Sorted, or if that is long, a checksum of it."""
    listed = ",".join(sorted(words))
    return listed if len(listed) <= 40 else f"#{zlib.crc32(listed.encode()):08x}"


def record_of(dictionaries: str, settings: Mapping[str, str | float | None]) -> str:
    """One line of words. A setting that is None or False was not given."""
    words = [dictionaries]
    for name, value in settings.items():
        if value is not None and value is not False:
            words.append(name if value is True else f"{name}={value if isinstance(value, str) else float(value)}")
    return " ".join("_".join(plain(word).split()) for word in words)


def with_record(header: str, line: int | None, record: str) -> str:
    """It ends the comment on this line of the header, counted from 0, or is a comment of its own after the last."""
    if line is None or not record:
        return header
    lines = header.splitlines()
    lines[line : line + 1] = [[*lines, "#"][line] + _WORDS + record]
    return "\n".join(lines) + "\n"


def without_record(line: str) -> str | None:
    """A header's line as it was before, or None if it holds nothing else."""
    return None if line.startswith(f"#{_WORDS}") else line.partition(_WORDS)[0] if line.startswith("#") else line


def _content(path: PathLike) -> str:
    """An attribute outlives what its file held, if that is overwritten in place."""
    return "" if os.path.isdir(path) else file_checksum(Path(path))


def attach(path: PathLike, record: str) -> None:
    if record and not is_stream(path):
        with suppress(OSError, AttributeError):  # Python sets attributes on Linux alone.
            os.setxattr(path, _ATTRIBUTE, f"{_content(path)} {record}".encode())


def scanned_with(path: PathLike) -> str:
    """The record of an output's file or folder, or nothing if that is not known."""
    if is_stream(path):
        return ""
    if not os.path.isdir(path):
        with closing(numbered_lines(path)) as lines:
            head = [line for _, line in islice(lines, 4)]
        for line in head:
            if line.startswith("#") and _WORDS in line:
                return line.partition(_WORDS)[2]
        if len(head) > 1 and (cell := dict(zip(*(line.split("\t") for line in head[:2]), strict=False)).get(COLUMN)):
            return uncell(cell)
    with suppress(OSError, AttributeError):
        content, _, record = os.getxattr(path, _ATTRIBUTE).decode(errors="replace").partition(" ")
        if content == _content(path):
            return record
    return ""
