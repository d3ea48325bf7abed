"""Protein FASTA as people have it. Cleaning never moves a residue and never changes an id."""

import hashlib
import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain
from typing import TextIO

from cavscan.core import Protein
from cavscan.errors import InputError
from cavscan.read import sniff
from cavscan.read.seen import SeenIds
from cavscan.system.files import MAX_LINE, PathLike, numbered_pieces
from cavscan.system.text import CONTROL

log = logging.getLogger(__name__)

MAX_RESIDUES = 100_000
MAX_ID = 1_000
ALPHABET_SAMPLE = 100_000
"""Residues that are read before the file is judged to be protein or DNA."""

_POSITION = re.compile(r"(?:^|(?<=\s))[0-9]+(?=\s|$)")
_FOREIGN = re.compile(r"[^A-Za-z*.~-]")
_GAP = re.compile(r"[-~]|\.{4}")  # A lone dot is gffread's stop; four stops in a row are far rarer than a gap.
_COMMENTED_RESIDUES = re.compile(r"[#;][*#]*+[A-Z][A-Z*#]*")  # Some programs write # for a frameshift.
_NO_GAPS = str.maketrans("", "", "-.~")
# HH-suite keeps secondary structure in an A3M as though it were sequences.
_NOT_SEQUENCES = ("ss_pred", "ss_conf", "ss_dssp", "sa_dssp", "aa_dssp")
_TRANSLATING = "scan, search and index translate it with --genes prokaryote, meta, transcripts or frames"
_READING_FEATURES = "scan, search and index read its genes from a file, or from a pipe with --genes annotated"
_ENTRY_END = "\x1e"
_STOPS = "with internal stops, which keep their positions and are read as X"
_NOTICES: dict[str, Callable[[Protein, "_Record"], bool]] = {
    _STOPS: lambda protein, _: "*" in protein.sequence,
    "without residues": lambda protein, _: not protein.sequence,
    "with ORIGIN on a line before no position number, which is read as residues": lambda _, record: (
        "ORIGIN" in record.parts
    ),
    "with what may be residues on a line that starts with # or ;, which is left out": lambda _, record: (
        record.commented
    ),
    "of nothing but nucleotide letters; DNA needs --genes, and a file of its own": lambda protein, _: (
        len(protein.sequence) >= 100 and not protein.sequence.strip("ACGTUN") and looks_like_dna(protein.sequence)
    ),
    "with an id that starts with track, browser or #; bedtools silently drops such lines": lambda protein, _: (
        protein.id.lower().startswith(("track", "browser", "#"))
    ),
}


@dataclass(frozen=True, slots=True)
class Census:
    """What a FASTA file yields. The digest is the same however the same proteins are wrapped or compressed."""

    proteins: int
    residues: int
    digest: str


@dataclass(slots=True)
class _Record:
    id: str
    description: str
    line: int
    parts: list[str] = field(default_factory=list)
    length: int = 0
    fault: InputError | None = None
    commented: bool = False
    """Whether one of its comment lines looks like residues."""


def parse_header(header: str, path: PathLike | None, line: int) -> tuple[str, str]:
    """The id and the description."""
    words = header.lstrip()[1:].split(None, 1)
    if not words:
        raise InputError("the header has no id after '>'", path, line)
    if len(words[0]) > MAX_ID:
        raise InputError(f"the id {words[0][:30]!r}... is over the limit of {MAX_ID:,} characters", path, line)
    if CONTROL.search(words[0]):
        raise InputError(f"the id {words[0]!r} holds a control character", path, line)
    return words[0], " ".join(CONTROL.sub(" ", "".join(words[1:])).split())


def _residues(text: str, record: _Record, ungap: bool, path: PathLike | None, line: int) -> str:
    """The residues of a line that holds more than letters. Junk becomes the record's fault."""
    text = "".join(_POSITION.sub("", text).split())
    if foreign := _FOREIGN.search(text):
        cause = f"record {record.id} holds {foreign[0]!r}, which is not a residue"
        if ">" in text:
            raise InputError(f"record {record.id} holds '>'; a header must start a new line", path, line)
        around = text[max(0, foreign.start() - 10) : foreign.end() + 15]
        record.fault = record.fault or InputError(f"{cause}, in {around!r}", path, line)
    elif not ungap and _GAP.search(text):
        remedy = "--ungap removes them" if path else "remove them"
        raise InputError(f"record {record.id} has gaps, so this looks like an alignment; {remedy}", path, line)
    return text.translate(_NO_GAPS) if ungap else text.replace(".", "*")


def _without_origin(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """GenPept's keyword stands before numbered lines. Anywhere else, its six letters are residues."""
    held: list[tuple[int, str]] = []
    for line in lines:
        if held and (bare := line[1].strip()):
            yield from () if _POSITION.match(bare) else held
            held = []
        if "ORIGIN" in line[1] and line[1].strip() == "ORIGIN":
            held = [line]
        else:
            yield line
    yield from held


def _records(lines: Iterable[tuple[int, str]], path: PathLike | None, ungap: bool) -> Iterator[_Record]:
    record = None
    for number, text in _without_origin(lines):
        if not (record and text.isascii() and text.isalpha()):
            bare = text.strip()
            if record is None and bare:
                found = sniff.format_of_line(bare)
                if found not in ("", sniff.FASTA):
                    remedy = f"; {_READING_FEATURES}" * (found in sniff.ANNOTATED)
                    raise InputError(f"this looks like {found}, not protein FASTA{remedy}", path, number)
            if len(text) >= MAX_LINE and bare.startswith((">", ";", "#")):
                raise InputError(f"the header or comment is over the limit of {MAX_LINE:,} characters", path, number)
            if bare in ("", "//") or bare[0] in ";#":  # // comes along with a sequence pasted from GenPept.
                if record and _COMMENTED_RESIDUES.fullmatch(bare):
                    record.commented = True
                continue
            if bare[0] == ">":
                if record:
                    yield record
                record = _Record(*parse_header(text, path, number), number)
                continue
            if record is None:
                raise InputError(f"FASTA starts with a '>id' line, but this is {bare[:30]!r}", path, number)
            text = _residues(text, record, ungap, path, number)
        if text and record.length <= MAX_RESIDUES:
            record.parts.append(text)
        record.length += len(text)
    if record:
        yield record


def _unique(records: Iterable[_Record], path: PathLike | None) -> Iterator[_Record]:
    with closing(SeenIds()) as seen:
        for record in records:
            if (first := seen.first_place(record.id, record.line)) != record.line:
                places = f", on lines {first} and {record.line}" if path else ""
                raise InputError(f"duplicate id {record.id}{places}; give each record its own", path, record.line)
            yield record


def looks_like_dna(letters: str) -> bool:
    """Nine tenths are nucleotides, and of several kinds: poly-A and poly-GA are proteins."""
    bases = [letters.count("A"), letters.count("C"), letters.count("G"), letters.count("T") + letters.count("U")]
    varied = sum(count > 0.02 * sum(bases) for count in bases) >= 3
    return len(letters) >= 20 and varied and sum(bases) + letters.count("N") >= 0.9 * len(letters)


def _not_dna(records: Iterator[_Record], path: PathLike | None) -> Iterator[_Record]:
    sample, size = [], 0
    for record in records:
        sample.append(record)
        size += record.length + 1 + len(record.description) // 100
        if size >= ALPHABET_SAMPLE:
            break
    if looks_like_dna("".join(part for record in sample for part in record.parts).upper()):
        remedy = _TRANSLATING if path else "`read_genes` translates a file of it"
        raise InputError(f"this looks like DNA, not protein; {remedy}", path, sample[0].line)
    return chain(sample, records)


def read_proteins(
    path: PathLike, *, ungap: bool = False, allow_dna: bool = False, skip_invalid: bool = False, checked: bool = False
) -> Iterator[Protein]:
    """Stream a FASTA file's proteins, checking them as they come. A record without residues is yielded too.

    `checked` says that `check_proteins` has passed this file, so that its warnings are not repeated.
    """
    records = _records(numbered_pieces(path), path, ungap)
    return _proteins(records if checked else _unique(records, path), path, allow_dna or checked, skip_invalid, checked)


def _of_one_query(path: PathLike) -> Iterator[tuple[int, str]]:
    """MMseqs2 writes the alignments of all its queries to one file, each with its query first."""
    query, opening = "", True
    for number, text in numbered_pieces(path, entry_end=_ENTRY_END):
        opening, text = opening or text.startswith(_ENTRY_END), text.removeprefix(_ENTRY_END)
        if opening and text.startswith(">") and (name := parse_header(text, path, number)[0]) not in _NOT_SEQUENCES:
            if name != (query := query or name):
                cause = f"the alignments of {query} and {name} are in one file; `mmseqs unpackdb` gives each its own"
                raise InputError(cause, path, number)
            opening = False
        yield number, text


def read_segments(path: PathLike, allow_dna: bool, skip_invalid: bool) -> Iterator[Protein]:
    """Segments, aligned or not, without gaps. Ids may repeat, as a search finds two domains in one protein."""
    records = _records(_of_one_query(path), path, ungap=True)
    return _proteins((record for record in records if record.id not in _NOT_SEQUENCES), path, allow_dna, skip_invalid)


def parse_proteins(lines: Iterable[str], *, ungap: bool = False, allow_dna: bool = False) -> Iterator[Protein]:
    """As `read_proteins`, for lines of FASTA that come from no file."""
    return _proteins(_unique(_records(enumerate(lines), None, ungap), None), None, allow_dna, skip_invalid=False)


def _proteins(
    records: Iterator[_Record], path: PathLike | None, allow_dna: bool, skip_invalid: bool, checked: bool = False
) -> Iterator[Protein]:
    records = records if allow_dna else _not_dna(records, path)
    counts: Counter[str] = Counter()
    named: dict[str, list[str]] = {notice: [] for notice in _NOTICES}
    for record in records:
        sequence = "".join(record.parts)
        whole = len(sequence) == record.length
        sequence = sequence.upper().rstrip("*")
        if record.fault and not skip_invalid:
            raise record.fault
        if not record.fault and (not whole or len(sequence) > MAX_RESIDUES):
            cause = f"record {record.id} has {record.length:,} residues, over the limit of {MAX_RESIDUES:,}"
            dna = "; it looks like DNA, which needs --genes, and a file of its own" * looks_like_dna(sequence)
            record.fault = InputError(cause + dna, path, record.line)
        if record.fault:
            counts["skipped"] += 1
            if not checked:
                log.warning("%s; skipped", record.fault)
            continue
        protein = Protein(record.id, sequence, record.description)
        counts["read"] += 1
        counts["stops"] += sequence.count("*")
        for notice, applies in _NOTICES.items():
            if applies(protein, record):
                counts[notice] += 1
                named[notice] = [*named[notice], protein.id][:5]
        yield protein
    if counts["skipped"] and not counts["read"]:
        raise InputError("every record was skipped", path)
    if not counts["read"] and not checked:
        log.warning("%s: the file is empty: it holds no proteins", path)
    for notice, ids in named.items():
        if (count := counts[notice]) and not checked:
            stops = f" ({counts['stops']:,} in all)" if notice == _STOPS else ""
            listed = ", ".join(ids) + ", ..." * (count > len(ids))
            log.warning("%s: %s record%s %s%s: %s", path or "input", count, "s" * (count > 1), notice, stops, listed)


def check_proteins(path: PathLike, **options: bool) -> Census:
    """Read a whole file for its errors and warnings. This uses up a pipe: ask `files.is_stream` first."""
    digest = hashlib.sha256()
    proteins = residues = 0
    for protein in read_proteins(path, **options):
        digest.update(f">{protein.id} {protein.description}\n{protein.sequence}\n".encode())
        proteins += 1
        residues += len(protein.sequence)
    return Census(proteins, residues, digest.hexdigest())


def write_proteins(proteins: Iterable[Protein], handle: TextIO) -> None:
    """Write FASTA with 60 residues a line."""
    for protein in proteins:
        sequence = protein.sequence
        handle.write(f">{protein.id} {protein.description}".rstrip() + "\n")
        handle.writelines(f"{sequence[start : start + 60]}\n" for start in range(0, len(sequence), 60))
