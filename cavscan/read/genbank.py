"""GenBank and EMBL files. Biopython parses their features, but would hold a long sequence several times over."""

import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from cavscan.errors import InputError
from cavscan.read import sniff
from cavscan.read.contigs import Contig
from cavscan.system.files import PathLike, numbered_lines

if TYPE_CHECKING:
    from Bio.SeqFeature import SeqFeature
    from Bio.SeqRecord import SeqRecord

_NAMES = {sniff.GENBANK: "genbank", sniff.EMBL: "embl"}
_SEQUENCE_LINES = {sniff.GENBANK: "ORIGIN", sniff.EMBL: "SQ   Sequence"}


@dataclass(slots=True)
class AnnotatedContig(Contig):
    """It may lack its bases."""

    organism: str = ""
    features: list["SeqFeature"] = field(default_factory=list)
    """Those of type CDS."""


def _parsed(lines: list[str], kind: str, path: PathLike, line: int) -> "SeqRecord":
    from Bio import SeqIO

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They are about the widths of columns.
        try:
            text = "\n".join([*lines, _SEQUENCE_LINES[kind], "//\n"])
            record: SeqRecord = SeqIO.read(io.StringIO(text), _NAMES[kind])
        except Exception as error:  # Biopython also fails with AssertionError, IndexError and others.
            cause = " ".join(str(error).split())[:200] or "a line is malformed"
            raise InputError(f"this record cannot be read as that of {kind}: {cause}", path, line) from None
    if record.annotations.get("molecule_type") == "protein":
        raise InputError(f"{record.id} is a protein's record, not one of DNA; give proteins as FASTA", path, line)
    return record


def _name(opening: str) -> str:
    return opening.split()[1].rstrip(";")


def annotated_contigs(path: PathLike) -> Iterator[AnnotatedContig]:
    lines = numbered_lines(path)
    for first, opening in lines:
        if not opening.strip():
            continue
        if (kind := sniff.format_of_line(opening)) not in sniff.ANNOTATED:
            cause = f"a GenBank or EMBL record starts with LOCUS or ID, but this is {opening[:30]!r}"
            raise InputError(cause, path, first)
        head, contig, in_sequence = [opening], AnnotatedContig(_name(opening), first), False
        for number, text in lines:
            if text.startswith("//"):
                break
            if in_sequence:
                contig.add(text, path, number)
            elif not (in_sequence := text.startswith(("ORIGIN", "SQ "))):
                head.append(text)
        else:
            raise InputError(f"the file is cut short: record {contig.id} does not end with //", path, first)
        # Prokka runs a long name, such as SPAdes gives, into the length.
        head[0] = re.sub(rf"^(LOCUS +\S+?)({len(contig.bases)} bp )", r"\1 \2", opening)
        record, contig.id = _parsed(head, kind, path, first), _name(head[0])
        # Annotators write a placeholder, or nothing, for the accession of a contig that has none yet.
        if record.id and any(map(str.isdigit, record.id.partition(".")[0])):
            contig.id = record.id
        elif kind == sniff.EMBL and (named := next((x[5:] for x in head if x.startswith("AC * _")), "")):
            contig.id = named.strip().removeprefix("_")
        if contig.bases and not contig.fault and len(contig.bases) != len(record):
            cause = f"record {contig.id} has {len(contig.bases):,} bases, but its first line says {len(record):,}"
            contig.fault = InputError(cause, path, first)
        contig.organism = str(record.annotations.get("organism", "")).strip(" .")
        contig.features = [feature for feature in record.features if feature.type == "CDS"]
        yield contig
