"""UniProt flat files, with feature tables from before and after release 2019_11."""

import io
from collections.abc import Iterator

from Bio import SwissProt
from Bio.SeqFeature import AfterPosition, BeforePosition, ExactPosition

from cavscan.core import Protein
from cavscan.errors import InputError
from cavscan.read.features import Feature, uniprot_feature
from cavscan.system.files import PathLike, numbered_lines

# References and comments are most of an entry, and none of our business.
_NEEDED = ("ID   ", "AC   ", "FT   ", "SQ   ", "     ")
_KNOWN = (ExactPosition, BeforePosition, AfterPosition)


def _entry(lines: list[str], path: PathLike, line: int) -> tuple[Protein, list[Feature]]:
    if lines[0].rstrip().endswith("BP."):
        raise InputError("this is an EMBL entry of DNA, not a UniProt entry", path, line)
    try:
        record = SwissProt.read(io.StringIO("\n".join([*lines, "//\n"])))
        protein = Protein(f"sp|{record.accessions[0]}|{record.entry_name}", record.sequence.upper())
    except Exception as error:  # Biopython meets bad text with anything from AssertionError to UnboundLocalError.
        raise InputError(f"cannot read this UniProt entry ({str(error)[:100] or 'bad layout'})", path, line) from None
    if len(protein.sequence) != record.sequence_length or not (record.sequence.isascii() and record.sequence.isalpha()):
        raise InputError(f"the sequence is not the {record.sequence_length} letters that ID states", path, line)
    accession = record.accessions[0]
    features = []
    for feature in record.features:
        place = feature.location
        # `ref` names another isoform, whose sequence is not here.
        if not place.ref and type(place.start) in _KNOWN and type(place.end) in _KNOWN:
            note = feature.qualifiers.get("note") or feature.qualifiers.get("description", "")
            features.append(uniprot_feature(accession, int(place.start), int(place.end), feature.type, note, line))
    database = "tr" if record.data_class in ("Unreviewed", "PRELIMINARY") else "sp"
    return Protein(database + protein.id[2:], protein.sequence), features


def read_entries(path: PathLike) -> Iterator[tuple[Protein, list[Feature]]]:
    """Each entry's protein, with the id that UniProt's FASTA gives it, and its features of known position."""
    lines: list[str] = []
    first = 0
    for number, line in numbered_lines(path, "replace"):
        if line.startswith("ID   "):
            if lines:
                raise InputError("the entry before this one is cut short: it has no closing //", path, number)
            first = number
        elif line.strip() and not lines:
            raise InputError(f"expected an entry's ID line, not {line[:30]!r}", path, number)
        if line.startswith("//"):
            yield _entry(lines, path, first)
            lines = []
        elif line.startswith(_NEEDED) and line.strip():
            lines.append(line)
    if lines:
        raise InputError("the file is cut short: the last entry has no closing //", path)
