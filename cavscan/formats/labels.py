"""All of a protein but its residues, as one line: its id and description, and after a NUL its coding sequence."""

from contextlib import suppress

from cavscan.cds import Cds, Piece
from cavscan.core import Protein
from cavscan.system.text import plain

_HAS_STOP = {"None": None, "True": True, "False": False}


def label(protein: Protein) -> str:
    name = f"{protein.id} {protein.description}"
    if not (cds := protein.cds):
        return name
    pieces = (value for piece in cds.pieces for value in piece)
    return "\0".join(map(str, (name, protein.max_evalue, cds.phase, cds.has_stop, cds.partial, cds.fault, *pieces)))


def _protein(name: str, sequence: str, fields: list[str]) -> Protein:
    identifier, *words = plain(name).split(None, 1) or ["?"]
    if not fields:
        return Protein(identifier, sequence, "".join(words))
    max_evalue, phase, has_stop, partial, fault, *rest = map(plain, fields)
    places = zip(rest[::4], rest[1::4], rest[2::4], rest[3::4], strict=True)
    pieces = tuple(Piece(contig, int(start), int(end), strand) for contig, start, end, strand in places)
    cds = Cds(identifier, pieces, int(phase), _HAS_STOP[has_stop], fault=fault, partial=partial)
    return Protein(identifier, sequence, "".join(words), cds, float(max_evalue))


def labelled(text: str, sequence: str) -> Protein:
    """The inverse of `label`. What cannot be read as a coding sequence stays in the description."""
    name, *fields = text.split("\0")
    with suppress(ValueError, KeyError):
        return _protein(name, sequence, fields)
    return _protein(text, sequence, [])
