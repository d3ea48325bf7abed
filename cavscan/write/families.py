"""Alignments of all of a motif's hits, as A3M or Stockholm."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple
from itertools import groupby

from cavscan.core import Hit, Motif
from cavscan.formats.aligned import FORMS, Member, member
from cavscan.formats.bedgraph import file_name
from cavscan.system.files import Filling, PathLike, filling, is_stream, text_output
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


def spool_member(spool: Spool, motif: Motif, consensus: str, row: Member) -> None:
    spool.add_sorted("members", motif.id, 0, json.dumps([astuple(motif), consensus, row]))


def spool_members(spool: Spool, hits: Iterable[Hit]) -> None:
    """A scan meets a motif's hits one protein at a time."""
    for hit in hits:
        spool_member(spool, hit.motif, hit.consensus, member(hit))


def spooled_families(spool: Spool) -> Iterator[tuple[Motif, str, list[Member]]]:
    for (motif, consensus), rows in groupby(map(json.loads, spool.sorted_texts("members")), lambda row: row[:2]):
        yield Motif(*motif), consensus, [Member(*row[2]) for row in rows]
