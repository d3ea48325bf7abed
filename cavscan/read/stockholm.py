"""Stockholm alignments, one family after another, as rows without gaps."""

import re
from collections.abc import Iterator
from dataclasses import replace

from cavscan.core import Motif, Protein
from cavscan.errors import InputError
from cavscan.read.entries import entries
from cavscan.read.names import motif_named, motif_of_file
from cavscan.system.files import PathLike


def read_families(path: PathLike) -> Iterator[tuple[Motif, list[Protein]]]:
    """Each alignment's motif and segments. A segment's description is its accession, since Pfam names rows by entry.

    Biopython's two readers do not serve: AlignIO drops the family's tags, and Align does not join a row's blocks.
    """
    unnamed = motif_of_file(path)
    for count, lines in enumerate(entries(path, "#", "STOCKHOLM"), 1):
        tags: dict[str, str] = {}
        accessions: dict[str, str] = {}
        rows: dict[str, str] = {}
        block: dict[str, int] = {}  # the line of each row since the last blank line
        for number, line in lines.items():
            match line.split():
                case []:
                    block = {}
                case ["#=GF", tag, _, *_]:
                    tags.setdefault(tag, line.split(None, 2)[2].strip())
                case ["#=GS", name, "AC", accession]:
                    accessions[name] = accession
                case [name, row] if name[0] != "#":
                    if foreign := re.search(r"[^A-Za-z*._~-]", row):
                        raise InputError(f"row {name} holds {foreign[0]!r}, which is no residue or gap", path, number)
                    if block.setdefault(name, number) != number:
                        raise InputError(f"duplicate id {name}, on lines {block[name]} and {number}", path, number)
                    rows[name] = rows.get(name, "") + re.sub(r"[._~-]+", "", row).upper()
                case [name, *_] if name[0] != "#":
                    raise InputError(f"expected a name and its aligned residues, not {line[:30]!r}", path, number)
        accession, name, description, clan = (tags.get(tag, "") for tag in ("AC", "ID", "DE", "CL"))
        motif = unnamed if count == 1 else motif_named(f"{unnamed.id}_{count}")
        motif = motif_named(accession or name, name if accession else "") if accession or name else motif
        segments = [Protein(key, row.rstrip("*"), accessions.get(key, "")) for key, row in rows.items()]
        yield replace(motif, description=description, clan=clan), segments
