"""Nucleotide FASTA as people have it. One contig is held at a time, at a byte a base."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import TypeVar

from cavscan.errors import InputError
from cavscan.read import sniff
from cavscan.read.fasta import looks_like_dna, parse_header
from cavscan.read.seen import SeenIds
from cavscan.system.files import MAX_LINE, PathLike, numbered_pieces

log = logging.getLogger(__name__)

WAYS = "prokaryote", "meta", "transcripts", "frames", "annotated"  # of getting proteins from DNA
BASES = b"ACGTRYSWKMBDHVN"
_JUNK = 0
# X is a repeat masker's N.
_CLEAN = bytes(
    letter if letter in BASES else _JUNK for letter in bytes(range(256)).upper().replace(b"U", b"T").replace(b"X", b"N")
)
_SKIPPED, _GAPS = b"0123456789 \t\r\f\v", b"-.~"


@dataclass(slots=True)
class Contig:
    """Its bases are those of `BASES`."""

    id: str
    line: int
    bases: bytearray = field(default_factory=bytearray)
    fault: InputError | None = None

    def add(self, text: str, path: PathLike, line: int, ungap: bool = False) -> None:
        """A line of its sequence. Junk becomes its fault."""
        skipped, raw = _SKIPPED + _GAPS * ungap, text.encode("ascii", "replace")
        bases = raw.translate(_CLEAN, skipped)
        if _JUNK not in bases:
            self.bases += bases
        elif not self.fault:
            found = next(text[at] for at, byte in enumerate(raw) if _CLEAN[byte] == _JUNK and byte not in skipped)
            cause = f"holds {found!r}, which is not a nucleotide"
            if found == ">":
                raise InputError(f"record {self.id} holds '>'; a header must start a new line", path, line)
            if found in _GAPS.decode():
                cause = "has gaps, so this looks like an alignment; --ungap removes them"
            elif found in "EFILPQefilpq" and not looks_like_dna(text.upper()):
                cause += "; it looks like a protein, and proteins are read without --genes, from a file of their own"
            self.fault = InputError(f"record {self.id} {cause}", path, line)


_Contig = TypeVar("_Contig", bound=Contig)


def fasta_contigs(path: PathLike, ungap: bool) -> Iterator[Contig]:
    contig = None
    for number, text in numbered_pieces(path):
        if not (bare := text.lstrip()) or bare[0] in ";#" or bare.startswith("//"):
            continue
        if bare[0] == ">":
            if len(text) >= MAX_LINE:
                raise InputError(f"the header is over the limit of {MAX_LINE:,} characters", path, number)
            if contig:
                yield contig
            contig = Contig(parse_header(text, path, number)[0], number)
        elif contig:
            contig.add(text, path, number, ungap)
        elif found := sniff.format_of_line(bare):
            raise InputError(f"this looks like {found}, not nucleotide FASTA", path, number)
        else:
            raise InputError(f"FASTA starts with a '>id' line, but this is {bare[:30]!r}", path, number)
    if contig:
        yield contig


def checked(contigs: Iterable[_Contig], path: PathLike, skip_invalid: bool, quiet: bool = False) -> Iterator[_Contig]:
    """Those without a fault. `quiet` is for a file that is going to be read again."""
    read = skipped = empty = 0
    with closing(SeenIds()) as seen:
        for contig in contigs:
            if (first := seen.first_place(contig.id, contig.line)) != contig.line:
                cause = f"duplicate id {contig.id}, on lines {first} and {contig.line}; give each record its own"
                raise InputError(cause, path, contig.line)
            if contig.fault and not skip_invalid:
                raise contig.fault
            if contig.fault:
                skipped += 1
                if not quiet:
                    log.warning("%s; skipped", contig.fault)
                continue
            read, empty = read + 1, empty + (not contig.bases)
            yield contig
    if skipped and not read:
        raise InputError("every record was skipped", path)
    if not quiet and (empty or not read):
        cause = f"{empty:,} record{'s' * (empty > 1)} without bases" if read else "the file is empty: it holds no DNA"
        log.warning("%s: %s", path, cause)
