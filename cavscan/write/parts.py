"""Cutting proteins into parts, and joining the parts' scans into what one scan gives."""

import os
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import groupby
from pathlib import Path

from cavscan.core import Protein
from cavscan.errors import InputError, OutputError, UsageError
from cavscan.formats import bigwig
from cavscan.formats.bedgraph import LENGTHS, SUFFIX, file_name, track_files
from cavscan.read.fasta import write_proteins
from cavscan.read.seen import SeenIds
from cavscan.system.files import PathLike, numbered_lines, rereadable, text_output
from cavscan.write.folder import replacing_tracks
from cavscan.write.kinds import TEXTS, first_column
from cavscan.write.publish import publish
from cavscan.write.spool import open_spool


def part_paths(folder: PathLike, parts: int) -> list[Path]:
    """The names sort in the proteins' order. Parts of an earlier split that these would not replace are refused."""
    paths = [Path(folder) / f"part-{number:04}.faa" for number in range(1, parts + 1)]
    if stale := sorted(set(Path(folder).glob("part-[0-9][0-9][0-9][0-9].faa")) - set(paths)):
        raise OutputError(
            f"{stale[0]} is from a split into more parts; remove those and their scans, or choose another folder"
        )
    return paths


def split(proteins: Iterable[Protein], residues: int, paths: Sequence[Path]) -> None:
    """Each protein goes to the part in whose share of all `residues` its middle lies. A part can be empty."""
    done = 0

    def part(protein: Protein) -> int:
        nonlocal done
        done += len(protein.sequence)
        return min((2 * done - len(protein.sequence)) * len(paths) // max(2 * residues, 1), len(paths) - 1)

    groups = groupby(proteins, part)
    waiting = next(groups, None)
    with ExitStack() as stack:
        for index, path in enumerate(paths):
            with stack.enter_context(text_output(path)) as handle:
                if waiting and waiting[0] == index:
                    write_proteins(waiting[1], handle)
                    waiting = next(groups, None)
        # A kill during the renames must not leave old and new parts that look like one split. The first comes last.
        for path in paths[:-1]:
            path.resolve().unlink(missing_ok=True)


class _Overlap(SeenIds):
    """Refuses a protein that lies in two parts, as when a glob picks up the scans of an earlier split."""

    def __init__(self, parts: Sequence[PathLike]) -> None:
        super().__init__()
        self._parts = parts

    def check(self, protein: str, place: int) -> None:
        if protein and (first := self.first_place(protein, place)) != place:
            cause = f"{protein} is in {self._parts[first]} too; is one of them left from another split?"
            raise InputError(cause, self._parts[place])


def _lines(kind: str, part: PathLike, *, preamble: bool) -> Iterator[str]:
    """A part's lines after its header: those of the preamble, or the others."""
    form, lines = TEXTS[kind], numbered_lines(part, ended=True)
    if form.header and next(lines, (1, ""))[1] + "\n" != form.header:
        raise InputError(f"not the --{kind} output of a scan: it lacks the header", part, 1)
    for number, line in lines:
        if form.preamble and line.startswith("##"):
            if preamble:
                yield line + "\n"
        elif preamble:
            break
        elif line.count("\t") in form.tabs and (kind != "domains" or number > 1 or line.startswith(">")):
            yield line + "\n"
        else:
            raise InputError(f"not a line of a scan's --{kind} output", part, number)


def _gather_text(kind: str, parts: Sequence[PathLike], out: PathLike) -> None:
    form = TEXTS[kind]
    with ExitStack() as stack, closing(_Overlap(parts)) as overlap, text_output(out) as handle:
        handle.write(form.header)
        if form.preamble:
            parts = [stack.enter_context(rereadable(part)) for part in parts]
            handle.writelines(line for part in parts for line in _lines(kind, part, preamble=True))
        for place, part in enumerate(parts):
            for protein, lines in groupby(_lines(kind, part, preamble=False), form.protein):
                overlap.check(protein, place)
                handle.writelines(lines)


def _check_folders(parts: Sequence[PathLike]) -> None:
    with closing(_Overlap(parts)) as overlap:
        for place, part in enumerate(parts):
            for _, line in numbered_lines(Path(part, LENGTHS), ended=True):
                overlap.check(first_column(line), place)


def _concatenate(paths: Iterable[Path], out: Path) -> None:
    with out.open("wb") as handle:
        for path in paths:
            with path.open("rb") as part:
                shutil.copyfileobj(part, handle)
                if part.tell() and os.pread(part.fileno(), 1, part.tell() - 1) != b"\n":
                    raise InputError("the file is cut short: its last line has no end", path)


def _gather_bedgraphs(parts: Sequence[PathLike], out: PathLike) -> None:
    holders: dict[str, list[PathLike]] = {}
    for part in parts:
        for motif in track_files(part):
            holders.setdefault(motif, []).append(part)
    _check_folders(parts)
    with replacing_tracks(out, SUFFIX, holders) as stage:
        _concatenate((Path(part, LENGTHS) for part in parts), stage.lengths)
        for motif, held in holders.items():
            _concatenate((Path(part, file_name(motif)) for part in held), stage.track(motif))


def _gather_bigwigs(parts: Sequence[PathLike], out: PathLike) -> None:
    with open_spool(None) as spool:
        for part in parts:
            for motif, path in track_files(part, bigwig.SUFFIX).items():
                for protein, track in bigwig.read_bigwig(path):
                    spool.add_track(motif, protein, track)
            for _, line in numbered_lines(Path(part, LENGTHS)):
                spool.add_text("lengths", line + "\n")
        _check_folders(parts)
        publish(spool, {"bigwig": out})


def gather(kind: str, parts: Sequence[PathLike], out: PathLike) -> None:
    """Join one kind of output of the parts' scans, given in the parts' order."""
    for part, times in Counter(Path(part).resolve() for part in parts).items():
        if times > 1:
            raise UsageError(f"{part} is given {times} times")
    if kind == "tracks":
        _gather_bedgraphs(parts, out)
    elif kind == "bigwig":
        _gather_bigwigs(parts, out)
    else:
        _gather_text(kind, parts, out)
