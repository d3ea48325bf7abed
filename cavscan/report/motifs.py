"""The page of a discovery."""

import re
from collections.abc import Sequence

from cavscan.discovered import SharedMotif
from cavscan.formats.motifs import known_text
from cavscan.report.aligned import Group, write_aligned_report
from cavscan.report.hits import SEARCH, row_of
from cavscan.report.static import Notes
from cavscan.system.files import PathLike

_WORDS = {"call": "instance", "calls": "instances", "motif": "motif", "motifs": "motifs", "only": "Hide near copies"}
_KEY = """Support counts the proteins that hold a motif. A pale instance is in a near copy of another protein, and does
not count. Called is the share of the instances' residues that known families cover, and the number after a family
counts instances. A row's picture also shows the motif's other copies in that protein."""
_DISCOVER = SEARCH._replace(command="discover", words=_WORDS, along="protein", key=_KEY)


def _group(shared: SharedMotif, checked: bool) -> Group:
    marks = {name: [f"near copy of {original}"] for name, original in shared.copies.items()}
    rows = [row_of(hit, marks.get(hit.protein.id, [])) for hit in shared.hits]
    known = known_text(shared) or ("none" if checked else "not checked")
    facts = {"Support": str(shared.support), "E-value": f"{shared.evalue:.2g}"}
    facts |= {"Called": f"{shared.called:.0%}" if checked else "", "Known families": known}
    held = f"In {shared.support:,} of {shared.database_size:,} distinct proteins"
    held += f" and in {len(marks):,} near-identical to those" * bool(marks) + f", with an E-value of {facts['E-value']}"
    counted = [re.sub("[a-z]", "", row.member.row) for row in rows if not row.pale]
    return Group(shared.motif, shared.consensus, rows, facts, [held, f"Known families: {known}"], counted)


def write_motifs_report(motifs: Sequence[SharedMotif], path: PathLike, title: str, notes: Notes, checked: bool) -> None:
    """`notes` say how the run was made, and `checked` whether known families were looked for."""
    totals = {"motifs": len(motifs), "instances": sum(len(each.hits) for each in motifs)}
    write_aligned_report(path, _DISCOVER, title, [_group(each, checked) for each in motifs], totals, notes)
