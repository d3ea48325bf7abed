"""Calls in the 15 columns of pfam_scan.pl's table, which blanks separate. Like that program, it leaves out losers."""

from cavscan.core import Hit, Result
from cavscan.formats.gff3 import LONGEST_MOTIF

# Readers look for the line of titles, letter for letter.
HEADER = (
    "# Written by cavscan in the layout of pfam_scan.pl.\n#\n"
    "# <seq id> <alignment start> <alignment end> <envelope start> <envelope end> <hmm acc> <hmm name> <type>"
    " <hmm start> <hmm end> <hmm length> <bit score> <E-value> <significance> <clan>\n\n"
)


def _line(hit: Hit, significant: bool) -> str:
    motif, length = hit.motif, len(hit.consensus)
    name, clan = "_".join(motif.name.split()) or motif.id, "_".join(motif.clan.split()) or "No_clan"
    kind = "_".join(motif.type.split()) or ("Motif" if length <= LONGEST_MOTIF else "Domain")
    places = f"{hit.start + 1:6} {hit.end:6}"
    return (
        f"{hit.protein.id:<20} {places} {places} {motif.id:<11} {name:<16} "
        f"{kind:>7} {hit.motif_start + 1:5} {hit.motif_end:5} {length:5} "
        f"{hit.score:8.1f} {hit.evalue:9.2g} {significant:3d} {clan}\n"
    )


def text(result: Result) -> str:
    """Pipelines keep the significant rows. A remote relative or a weak candidate of a linear motif is not one."""
    weak = {hit for call, hit in zip(result.winners, result.alignments, strict=False) if call.presence < 0.5}
    return "".join(_line(hit, hit not in weak) for hit in sorted(result.alignments, key=lambda hit: hit.start))
