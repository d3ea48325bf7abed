"""Alignments of all of a motif's hits, as A3M or Stockholm."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple
from itertools import groupby

from cavscan.core import Motif
from cavscan.formats.aligned import FORMS, Member
from cavscan.formats.bedgraph import file_name
from cavscan.system.files import PathLike, is_stream
from cavscan.system.outputs import Filling, filling, text_output
from cavscan.write.spool import Spool


def is_folder(kind: str, path: PathLike) -> bool:
    """HH-suite reads one alignment a file, so A3M can go to a folder."""
    return kind == "a3m" and (os.path.isdir(path) or os.fspath(path).endswith(os.sep))


@contextmanager
def family_writer(kind: str, path: PathLike) -> Iterator[Callable[[Motif, str, Sequence[Member]], None]]:
    """Gives a function that writes a motif's consensus and members."""
    with filling(path) if is_folder(kind, path) else text_output(path) as output:

        def write(motif: Motif, consensus: str, members: Sequence[Member]) -> None:
            lines = FORMS[kind](motif, consensus, members)
            if isinstance(output, Filling):
                with output.file(file_name(motif.id, ".a3m")).open("w", encoding="utf-8", newline="") as handle:
                    handle.writelines(lines)
            else:
                output.writelines(lines)
                if is_stream(path):
                    output.flush()

        yield write


def member_row(motif: Motif, consensus: str, row: Member) -> tuple[str, str, int, str]:
    """For `Spool.add_sorted`, since a scan meets a motif's hits one protein at a time."""
    return "members", motif.id, 0, json.dumps([astuple(motif), consensus, row])


def spooled_families(spool: Spool) -> Iterator[tuple[Motif, str, list[Member]]]:
    for (motif, consensus), rows in groupby(map(json.loads, spool.sorted_texts("members")), lambda row: row[:2]):
        yield Motif(*motif), consensus, [Member(*row[2]) for row in rows]
