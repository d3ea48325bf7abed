"""Calls in the columns of InterProScan's TSV. Its readers count every row, so losers are left out."""

import hashlib

from cavscan.core import Result
from cavscan.formats.headed import cell
from cavscan.formats.summary import marks


def text(result: Result) -> str:
    protein = result.protein
    md5 = hashlib.md5(protein.sequence.encode(), usedforsecurity=False).hexdigest()
    lines = []
    for call in result.winners:
        description = cell(f"{call.motif.description or call.motif.name or call.motif.id} {marks(call)}")
        known = call.motif.interpro, call.motif.interpro_name, "|".join(result.terms_of(call)), ""  # pathways are last
        annotations = "\t".join(cell(each) if each else "-" for each in known)
        # The date stays empty, so that a resumed or gathered scan gives the same bytes.
        lines.append(
            f"{cell(protein.id)}\t{md5}\t{len(protein.sequence)}\tcavscan\t{cell(call.motif.id)}\t{description}\t"
            f"{call.start + 1}\t{call.end}\t{call.evalue:.1E}\tT\t-\t{annotations}\n"
        )
    return "".join(lines)
