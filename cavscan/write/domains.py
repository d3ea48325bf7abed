"""The called residues as FASTA. Losers are left out: they would repeat their winner's residues."""

import io

from cavscan.core import Protein, Result
from cavscan.formats.bed import bed_name
from cavscan.formats.summary import marks
from cavscan.read.fasta import write_proteins


def text(result: Result) -> str:
    handle = io.StringIO()
    for call in result.winners:
        name = f"{call.protein}/{call.start + 1}-{call.end}"
        description = f"{bed_name(call.motif)} score={call.score:.2f} evalue={call.evalue:.2g} {marks(call)}"
        write_proteins([Protein(name, result.protein.sequence[call.start : call.end], description)], handle)
    return handle.getvalue()
