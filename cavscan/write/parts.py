"""Cutting proteins into parts, and joining the parts' scans into what one scan gives."""

import logging
import os
import re
import shutil
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import chain, groupby, islice, pairwise
from pathlib import Path

from cavscan.core import Motif, Protein
from cavscan.errors import InputError, OutputError, UsageError
from cavscan.formats import bigwig
from cavscan.formats.bedgraph import LENGTHS, track_files
from cavscan.formats.families import READERS
from cavscan.read.fasta import check_proteins, read_proteins, write_proteins
from cavscan.read.seen import SeenIds
from cavscan.system.files import PathLike, numbered_lines, rereadable
from cavscan.system.outputs import check_outputs, filling, sync, text_output
from cavscan.system.publication import publishing
from cavscan.write.contigs import TEXTS_ON_CONTIGS
from cavscan.write.families import member_row
from cavscan.write.folder import replacing_tracks
from cavscan.write.kinds import FAMILIES, TEXTS, TextKind, first_column
from cavscan.write.publish import SUFFIXES, check_publishable, publish
from cavscan.write.record import attach, scanned_with, with_record, without_record
from cavscan.write.spool import open_spool

log = logging.getLogger(__name__)

MAX_PARTS = 9999  # Four digits keep the names in order.
_PART = re.compile(r"(.*)\bpart-([0-9]{4})(?![0-9])")  # the last such name in a path


def parts_in(folder: PathLike) -> set[Path]:
    return set(Path(folder).glob("part-[0-9][0-9][0-9][0-9].faa"))


def part_paths(folder: PathLike, parts: int) -> list[Path]:
    """The names sort in the proteins' order. Parts of an earlier split that these would not replace are refused."""
    paths = [Path(folder) / f"part-{number:04}.faa" for number in range(1, parts + 1)]
    if stale := sorted(parts_in(folder) - set(paths)):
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
    with filling(paths[0].parent) as files:
        for index, path in enumerate(paths):
            with (staged := files.file(path.name)).open("w", encoding="utf-8", newline="") as handle:
                if waiting and waiting[0] == index:
                    write_proteins(waiting[1], handle)
                    waiting = next(groups, None)
            sync(staged)
        # A kill during the renames must not leave old and new parts that look like one split. The first comes last.
        files.steps = [*((None, path.name) for path in paths[:-1]), *reversed(files.steps)]


def split_file(fasta: PathLike, folder: PathLike, parts: int | None, residues: int | None, **reading: bool) -> None:
    """Check a whole file, and cut it into so many `parts`, or into parts of about so many `residues`."""
    if (parts or residues or 0) < 1 or (parts or 0) > MAX_PARTS:
        raise UsageError(f"--parts takes 1 to {MAX_PARTS:,}, and --residues 1 or more")
    check_outputs([], [fasta], folders=[folder])
    with rereadable(fasta) as source:
        census = check_proteins(source, **reading)
        parts = parts or max(1, min(-(-census.residues // (residues or 1)), census.proteins))
        if parts > MAX_PARTS:
            raise UsageError(f"--residues {residues} makes {parts:,} parts, over the limit of {MAX_PARTS:,}")
        paths = part_paths(folder, parts)
        check_outputs([path for path in paths if path.exists()], [fasta])
        split(read_proteins(source, **reading, checked=True), census.residues, paths)
    log.info("proteins: %s, residues: %s, parts: %s", f"{census.proteins:,}", f"{census.residues:,}", f"{parts:,}")


def _check_new(seen: SeenIds, protein: str, parts: Sequence[PathLike], place: int) -> None:
    """A protein in two parts is refused, as when a glob picks up the scans of an earlier split."""
    if (first := seen.first_place(protein, place)) != place:
        raise InputError(f"{protein} is in {parts[first]} too; is one of them left from another split?", parts[place])


def _joined(
    parts: Sequence[PathLike], texts: Iterable[Iterable[str]], owner: Callable[[str, str], str]
) -> Iterator[str]:
    """The parts' lines."""
    with closing(SeenIds()) as seen:
        for place, text in enumerate(texts):
            for protein, pairs in groupby(pairwise(chain([""], text)), lambda pair: owner(*pair)):
                if protein:
                    _check_new(seen, protein, parts, place)
                yield from (line for _, line in pairs)


def _before_footer(lines: Iterator[tuple[int, str]], footer: str, part: PathLike) -> Iterator[tuple[int, str]]:
    last = deque(islice(lines, footer.count("\n")))
    for line in lines:
        last.append(line)
        yield last.popleft()
    if "".join(f"{line}\n" for _, line in last) != footer:
        raise InputError("the file is cut short: it lacks its closing lines", part)


def _lines(kind: str, form: TextKind, part: PathLike, *, preamble: bool) -> Iterator[str]:
    """A part's lines after its header: those of the preamble, or the others."""
    read = numbered_lines(part, ended=True)
    lines = ((number, bare) for number, line in read if (bare := without_record(line)) is not None)
    if "".join(f"{line}\n" for _, line in islice(lines, form.header.count("\n"))) != form.header:
        raise InputError(f"not the --{kind} output of a scan: it lacks the header", part, 1)
    for number, line in _before_footer(lines, form.footer, part):
        if form.preamble and line.startswith("##"):
            if preamble:
                yield line + "\n"
        elif preamble:
            break
        elif line.count("\t") in form.tabs and (kind not in ("domains", "pairs") or number > 1 or line.startswith(">")):
            yield line + "\n"
        else:
            raise InputError(f"not a line of a scan's --{kind} output", part, number)


def _gather_text(kind: str, parts: Sequence[PathLike], out: PathLike, record: str) -> None:
    of_dna = kind == "tsv" and any(line.endswith("\tstrand") for _, line in islice(numbered_lines(parts[0]), 1))
    form = (TEXTS_ON_CONTIGS if of_dna else TEXTS)[kind]
    with text_output(out) as handle:
        handle.write(with_record(form.header, form.record_line, record))
        if form.preamble:
            handle.writelines(line for part in parts for line in _lines(kind, form, part, preamble=True))
        handle.writelines(_joined(parts, (_lines(kind, form, part, preamble=False) for part in parts), form.protein))
        handle.write(form.footer)


def _concatenate(paths: Iterable[Path], out: Path) -> None:
    with out.open("wb") as handle:
        for path in paths:
            with path.open("rb") as part:
                shutil.copyfileobj(part, handle)
                if part.tell() and os.pread(part.fileno(), 1, part.tell() - 1) != b"\n":
                    raise InputError("the file is cut short: its last line has no end", path)


def _merge_bigwigs(paths: Iterable[Path], out: Path) -> None:
    with open_spool(None) as spool:
        for protein, track in chain.from_iterable(map(bigwig.read_bigwig, paths)):
            spool.add_track("", protein, track)
        bigwig.write_bigwig(out, spool.lengths(""), spool.tracks("", by_id=True))


def _gather_tracks(kind: str, parts: Sequence[PathLike], out: PathLike) -> None:
    files = [track_files(part, SUFFIXES[kind]) for part in parts]
    join = _concatenate if kind == "tracks" else _merge_bigwigs
    motifs = dict.fromkeys(chain(*files))
    lengths = ((f"{line}\n" for _, line in numbered_lines(Path(part, LENGTHS), ended=True)) for part in parts)
    with replacing_tracks(out, SUFFIXES[kind], motifs) as stage:
        with stage.lengths.open("w", encoding="utf-8") as handle:
            handle.writelines(_joined(parts, lengths, first_column))
        for motif in motifs:
            join((own[motif] for own in files if motif in own), stage.track(motif))


def _gather_families(kind: str, parts: Sequence[PathLike], out: PathLike) -> None:
    """A part's A3M can be a folder, with a file for each motif."""
    queries: dict[str, tuple[Motif, str]] = {}
    with open_spool(None) as spool, closing(SeenIds()) as seen:
        for place, part in enumerate(parts):
            files = sorted(Path(part).glob("*.a3m")) if kind == "a3m" and os.path.isdir(part) else [part]
            for motif, consensus, members in chain.from_iterable(map(READERS[kind], files)):
                if queries.setdefault(motif.id, (motif, consensus)) != (motif, consensus):
                    raise InputError(f"{motif.id} differs from an earlier part's; scan all with one dictionary", part)
                for each in members:
                    _check_new(seen, each.name.rpartition("/")[0], parts, place)
                    spool.add_sorted(*member_row(motif, consensus, each))
        publish(spool, {kind: out})


def _check_numbers(parts: Sequence[PathLike]) -> None:
    """Scans that bear the names which `split` gives must be those of all its parts, in order.

    The split's own files tell which part is the last, if they lie where those names do.
    """
    names = [name for part in parts if (name := _PART.match(os.fspath(part)))]
    numbers = [int(name[2]) for name in names]
    if len(names) < len(parts):
        return
    beside = (file for folder in {os.path.dirname(name[1]) for name in names} for file in parts_in(folder))
    last = max(*numbers, *(int(file.stem[-4:]) for file in beside), 0)
    if missing := sorted(set(range(1, last + 1)) - set(numbers)):
        others = f" and {len(missing) - 1:,} more" * (len(missing) > 1)
        raise InputError(f"the scan of part-{missing[0]:04}{others} is missing; the parts run to part-{last:04}")
    if len(set(numbers)) == len(numbers) and numbers != sorted(numbers):
        raise UsageError("give the parts in the order of their numbers")


def _common_record(parts: Sequence[PathLike]) -> str:
    first: dict[str, PathLike] = {}
    for part in parts:
        if record := scanned_with(part):
            first.setdefault(record, part)
    if len(first) > 1:
        told = ", but ".join(f"{part} was scanned with `{record}`" for record, part in islice(first.items(), 2))
        raise InputError(f"{told}; scan all parts with the same dictionaries and settings")
    return next(iter(first), "")


def gather(kind: str, parts: Sequence[PathLike], out: PathLike) -> None:
    """Join one kind of output of the parts' scans, given in the parts' order."""
    check_publishable({kind: out}, parts)
    for part, times in Counter(Path(part).resolve() for part in parts).items():
        if times > 1:
            raise UsageError(f"{part} is given {times} times")
    _check_numbers(parts)
    with ExitStack() as stack, publishing(alone=True):
        parts = [stack.enter_context(rereadable(part)) for part in parts]
        record = _common_record(parts)
        if kind in TEXTS:
            _gather_text(kind, parts, out, record)
        else:
            (_gather_families if kind in FAMILIES else _gather_tracks)(kind, parts, out)
    attach(out, record)
