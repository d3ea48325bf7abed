"""Stockholm alignments, one family after another, as rows without gaps."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from cavscan.core import Motif, Protein
from cavscan.errors import InputError
from cavscan.read.names import motif_named, motif_of_file
from cavscan.system.files import PathLike, numbered_lines

_FOREIGN = re.compile(r"[^A-Za-z*._~-]")
_NO_GAPS = str.maketrans("", "", "-._~")


@dataclass(slots=True)
class _Alignment:
    tags: dict[str, str] = field(default_factory=dict)
    rows: dict[str, list[str]] = field(default_factory=dict)
    accessions: dict[str, str] = field(default_factory=dict)

    def motif(self, unnamed: Motif) -> Motif:
        accession, name, description, clan = (self.tags.get(tag, "") for tag in ("AC", "ID", "DE", "CL"))
        if not accession and not name:
            return replace(unnamed, description=description, clan=clan)
        return motif_named(accession or name, name if accession else "", description, clan)

    def segments(self) -> list[Protein]:
        """A row's description is its accession, since Pfam names rows by entry."""
        rows = {name: "".join(parts).translate(_NO_GAPS).upper().rstrip("*") for name, parts in self.rows.items()}
        return [Protein(name, row, self.accessions.get(name, "")) for name, row in rows.items()]


def read_families(path: PathLike) -> Iterator[tuple[Motif, list[Protein]]]:
    """Each alignment's motif and segments. Only one alignment is in memory at a time."""
    alignment = None
    block: dict[str, int] = {}  # the line of each row since the last blank line
    count = 0
    # Pfam-A.seed has authors' names in Latin-1.
    for number, line in numbered_lines(path, "replace"):
        words = line.split(None, 2)
        if not words:
            block = {}
        elif words[:2] == ["#", "STOCKHOLM"]:
            if alignment:
                raise InputError("the alignment before this one is cut short: it has no closing //", path, number)
            alignment, block = _Alignment(), {}
        elif alignment is None:
            if not words[0].startswith("#"):
                raise InputError(f"expected '# STOCKHOLM 1.0', not {line[:30]!r}", path, number)
        elif words[0] == "//":
            count += 1
            unnamed = motif_of_file(path)
            unnamed = unnamed if count == 1 else motif_named(f"{unnamed.id}_{count}")
            yield alignment.motif(unnamed), alignment.segments()
            alignment = None
        elif words[0] == "#=GF" and len(words) == 3:
            alignment.tags.setdefault(words[1], words[2].strip())
        elif words[0] == "#=GS" and len(tagged := line.split()) == 4 and tagged[2] == "AC":
            alignment.accessions[tagged[1]] = tagged[3]
        elif not words[0].startswith("#"):
            if len(words) != 2:
                raise InputError(f"expected a name and its aligned residues, not {line[:30]!r}", path, number)
            if foreign := _FOREIGN.search(words[1]):
                raise InputError(f"row {words[0]} holds {foreign[0]!r}, which is no residue or gap", path, number)
            if block.setdefault(words[0], number) != number:
                raise InputError(f"duplicate id {words[0]}, on lines {block[words[0]]} and {number}", path, number)
            alignment.rows.setdefault(words[0], []).append(words[1])
    if alignment:
        raise InputError("the file is cut short: the last alignment has no closing //", path)
