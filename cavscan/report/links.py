"""InterPro's pages for the ids that it knows. Only an id that fits a pattern ever becomes part of an address."""

import re

_INTERPRO = "https://www.ebi.ac.uk/interpro"
_ENTRIES = {r"PF[0-9]{5}": "entry/pfam", r"CL[0-9]{4}": "set/pfam", r"IPR[0-9]{6}": "entry/InterPro"}
_UNIPROT = re.compile(
    r"(?:(?:sp|tr)\|)?([OPQ][0-9][A-Z0-9]{3}[0-9]|[A-NR-Z][0-9](?:[A-Z][A-Z0-9]{2}[0-9]){1,2})(?:\|.*)?"
)


def entry_url(accession: str) -> str:
    """The page of a Pfam family, a clan or an InterPro entry; empty for any other id."""
    pages = (page for pattern, page in _ENTRIES.items() if re.fullmatch(pattern, accession))
    return next((f"{_INTERPRO}/{page}/{accession}/" for page in pages), "")


def protein_url(protein_id: str) -> str:
    match = _UNIPROT.fullmatch(protein_id)
    return f"{_INTERPRO}/protein/UniProt/{match[1]}/" if match else ""
