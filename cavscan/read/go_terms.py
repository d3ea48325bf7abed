"""The Gene Ontology's external2go files, of which pfam2go is one: `Pfam:PF00001 7tm_1 > GO:membrane ; GO:0016020`."""

import re
from collections.abc import Collection

from cavscan.errors import InputError
from cavscan.system.files import PathLike, numbered_lines

_ENTRY = re.compile(r"[^\s:]+:(\S+)\s")
_TERM = re.compile(r"GO:[0-9]{7}")


def read_go_terms(path: PathLike, motifs: Collection[str]) -> dict[str, tuple[str, ...]]:
    """The sorted terms of those `motifs` that the file lists, by id."""
    terms: dict[str, set[str]] = {}
    for number, line in numbered_lines(path, "replace"):
        if not (line := line.strip()) or line.startswith("!"):
            continue
        if _ENTRY.match(line) and re.search(r">\s*GO:\.(\s*;\s*GO:\.)?$", line):  # It says that there is no term.
            continue
        entry, term = _ENTRY.match(line), line.rpartition(";")[2].strip()
        if not (entry and ">" in line and _TERM.fullmatch(term)):
            raise InputError("expected a line of pfam2go: Pfam:PF00001 7tm_1 > GO:membrane ; GO:0016020", path, number)
        # A dictionary drops the version of a profile's accession, but a user's own id may end like one.
        terms.setdefault(entry[1] if entry[1] in motifs else re.sub(r"\.[0-9]+$", "", entry[1]), set()).add(term)
    if not terms:
        raise InputError("lists no GO term", path)
    if terms.keys().isdisjoint(motifs):
        raise InputError(f"lists none of the dictionary's motifs; it starts with {next(iter(terms))[:40]}", path)
    return {motif: tuple(sorted(own)) for motif, own in terms.items() if motif in motifs}
