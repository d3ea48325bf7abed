"""Stockholm alignments, one family after another, as rows without gaps."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from cavscan.core import Motif, Protein
from cavscan.errors import InputError
from cavscan.read.entries import entries
from cavscan.read.names import motif_named, motif_of_file, motif_of_profile
from cavscan.system.files import PathLike


def _check_copies(rows: dict[tuple[str, int], str], path: PathLike, line: int) -> None:
    """Rows that share a name are two segments, unless they look like blocks that have lost their blank lines."""
    repeated, names = [name for name, copy in rows if copy == 1], {name for name, _ in rows}
    if repeated and (len(repeated) == len(names) > 1 or len(set(map(len, rows.values()))) > 1):
        cause = f"duplicate id {repeated[0]} in this alignment; do its blocks lack a blank line between them?"
        raise InputError(cause, path, line)


def read_families(path: PathLike) -> Iterator[tuple[Motif, list[Protein]]]:
    """Each alignment's motif and segments. A segment's description is its accession, since Pfam names rows by entry.

    Biopython's two readers do not serve: AlignIO drops the family's tags, and Align does not join a row's blocks.
    """
    unnamed = motif_of_file(path)
    for count, lines in enumerate(entries(path, "#", "STOCKHOLM"), 1):
        tags: dict[str, str] = {}
        accessions: dict[str, str] = {}
        rows: dict[tuple[str, int], str] = {}  # by name and copy: MMseqs2 lists a query, and then its hit on itself
        block: Counter[str] = Counter()  # the names since the last blank line
        for number, line in lines.items():
            match line.split():
                case []:
                    block.clear()
                case ["#=GF", tag, _, *_]:
                    tags.setdefault(tag, line.split(None, 2)[2].strip())
                case ["#=GS", name, "AC", accession]:
                    accessions[name] = accession
                case [name, row] if name[0] != "#":
                    if foreign := re.search(r"[^A-Za-z*._~-]", row):
                        raise InputError(f"row {name} holds {foreign[0]!r}, which is no residue or gap", path, number)
                    rows[name, block[name]] = rows.get((name, block[name]), "") + row
                    block[name] += 1
                case [name, *_] if name[0] != "#":
                    raise InputError(f"expected a name and its aligned residues, not {line[:30]!r}", path, number)
        _check_copies(rows, path, min(lines))
        accession, name, description, clan = (tags.get(tag, "") for tag in ("AC", "ID", "DE", "CL"))
        motif = unnamed if count == 1 else motif_named(f"{unnamed.id}_{count}")
        motif = motif_of_profile(name, accession) if accession or name else motif
        segments = [
            Protein(key, re.sub(r"[._~-]+", "", row).upper().rstrip("*"), accessions.get(key, ""))
            for (key, _), row in rows.items()
        ]
        yield replace(motif, description=description, clan=clan), segments
