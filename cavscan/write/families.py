"""Alignments of all of a motif's hits, as A3M or Stockholm."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import astuple
from itertools import groupby
from pathlib import Path

from cavscan.core import Hit, Motif
from cavscan.formats.aligned import FORMS, Member, member
from cavscan.formats.bedgraph import file_name
from cavscan.system.files import PathLike, is_stream, text_output
from cavscan.write.spool import Spool


def is_folder(kind: str, path: PathLike) -> bool:
    """HH-suite reads one alignment a file, so A3M can go to a folder."""
    return kind == "a3m" and (os.path.isdir(path) or os.fspath(path).endswith(os.sep))


@contextmanager
def family_writer(kind: str, path: PathLike) -> Iterator[Callable[[Motif, str, Sequence[Member]], None]]:
    """Gives a function that writes a motif's consensus and members."""
    with ExitStack() as stack:
        if is_folder(kind, path):
            Path(path).mkdir(exist_ok=True)
        shared = None if is_folder(kind, path) else stack.enter_context(text_output(path))

        def write(motif: Motif, consensus: str, members: Sequence[Member]) -> None:
            with ExitStack() as own:
                handle = shared or own.enter_context(text_output(Path(path, file_name(motif.id, ".a3m"))))
                handle.writelines(FORMS[kind](motif, consensus, members))
                if shared and is_stream(path):
                    handle.flush()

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
