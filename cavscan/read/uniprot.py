"""UniProt flat files, with feature tables from before and after release 2019_11."""

import io
from collections.abc import Iterator

from Bio import SwissProt
from Bio.SeqFeature import AfterPosition, BeforePosition, ExactPosition

from cavscan.core import Protein
from cavscan.errors import InputError
from cavscan.read.entries import entries, parsing
from cavscan.read.features import Feature
from cavscan.read.notes import uniprot_feature
from cavscan.system.files import PathLike

# References and comments are most of an entry, and none of our business.
_NEEDED = ("ID   ", "AC   ", "FT   ", "SQ   ", "     ")
_KNOWN = (ExactPosition, BeforePosition, AfterPosition)


def read_entries(path: PathLike) -> Iterator[tuple[Protein, list[Feature]]]:
    """Each entry's protein, with the id that UniProt's FASTA gives it, and its features of known position."""
    for lines in entries(path, "ID"):
        if lines[line := min(lines)].rstrip().endswith("BP."):
            raise InputError("this is an EMBL entry of DNA, not a UniProt entry", path, line)
        with parsing("UniProt entry", path, line):
            needed = [text for text in lines.values() if text.startswith(_NEEDED) and text.strip()]
            record = SwissProt.read(io.StringIO("\n".join([*needed, "//\n"])))
            accession, sequence = record.accessions[0], record.sequence
        if len(sequence) != record.sequence_length or not (sequence.isascii() and sequence.isalpha()):
            raise InputError(f"the sequence is not the {record.sequence_length} letters that ID states", path, line)
        features = []
        for each in record.features:
            place, note = each.location, each.qualifiers.get("note") or each.qualifiers.get("description", "")
            # `ref` names another isoform, whose sequence is not here.
            if not place.ref and type(place.start) in _KNOWN and type(place.end) in _KNOWN:
                features.append(uniprot_feature(accession, int(place.start), int(place.end), each.type, note, line))
        database = "tr" if record.data_class in ("Unreviewed", "PRELIMINARY") else "sp"
        yield Protein(f"{database}|{accession}|{record.entry_name}", sequence.upper()), features
