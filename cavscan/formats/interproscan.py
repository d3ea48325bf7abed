"""Calls in the layouts of InterProScan's TSV and XML. Their readers count every match, so losers are left out."""

import hashlib
import re
from xml.etree.ElementTree import Element, SubElement, tostring

from cavscan import __version__
from cavscan.analysis.comparison import PFAM_ACCESSION
from cavscan.core import Call, Motif, Protein, Result
from cavscan.formats.headed import cell

XML_HEADER = (
    '<?xml version="1.0" encoding="UTF-8"?>\n'
    '<protein-matches xmlns="http://www.ebi.ac.uk/interpro/resources/schemas/interproscan5" '
    f'interproscan-version="cavscan {__version__}">\n'
)
XML_FOOTER = "</protein-matches>\n"

_NOT_XML = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_XREF = re.compile(r'<xref id="([^"]*)"')


def _md5(protein: Protein) -> str:
    return hashlib.md5(protein.sequence.encode(), usedforsecurity=False).hexdigest()


def _analysis(motif: Motif) -> str:
    """Pipelines take it for the database that the accession belongs to."""
    return "Pfam" if PFAM_ACCESSION.fullmatch(motif.id) else "cavscan"


def _description(motif: Motif) -> str:
    """Pipelines take it for the name of a function, so it is the same for every call of a motif."""
    return motif.description or motif.name or motif.id


def text(result: Result) -> str:
    protein, md5, lines = result.protein, _md5(result.protein), []
    for call in result.winners:
        motif = call.motif
        known = motif.interpro, motif.interpro_name, "|".join(result.terms_of(call)), ""  # pathways are last
        annotations = "\t".join(cell(each) if each else "-" for each in known)
        # The date stays empty, so that a resumed or gathered scan gives the same bytes.
        lines.append(
            f"{cell(protein.id)}\t{md5}\t{len(protein.sequence)}\t{_analysis(motif)}\t{cell(motif.id)}\t"
            f"{cell(_description(motif))}\t{call.start + 1}\t{call.end}\t{call.evalue:.1E}\tT\t-\t{annotations}\n"
        )
    return "".join(lines)


def _add_match(matches: Element, call: Call, go_terms: tuple[str, ...]) -> None:
    motif, judged = call.motif, {"evalue": f"{call.evalue:.1E}", "score": f"{call.score:.1f}"}
    entry = match = SubElement(matches, "hmmer3-match", judged)
    signature = SubElement(match, "signature", ac=motif.id, desc=_description(motif), name=motif.name or motif.id)
    if motif.interpro:
        entry = SubElement(signature, "entry", ac=motif.interpro, desc=motif.interpro_name)
    for term in go_terms:
        SubElement(entry, "go-xref", db="GO", id=term)
    SubElement(signature, "signature-library-release", library=_analysis(motif).upper())
    columns = {"hmm-start": str(call.motif_start + 1), "hmm-end": str(call.motif_end)} if call.motif_end else {}
    place = {"start": str(call.start + 1), "end": str(call.end)}
    SubElement(SubElement(match, "locations"), "hmmer3-location", place | columns | judged)


def xml(result: Result) -> str:
    """A protein with calls, on one line."""
    if not result.winners:
        return ""
    protein, element = result.protein, Element("protein")
    SubElement(element, "sequence", md5=_md5(protein)).text = protein.sequence
    SubElement(element, "xref", id=protein.id, name=f"{protein.id} {protein.description}".strip())
    matches = SubElement(element, "matches")
    for call in result.winners:
        _add_match(matches, call, result.terms_of(call))
    return _NOT_XML.sub("\ufffd", tostring(element, encoding="unicode")) + "\n"


def xml_owner(previous: str, line: str) -> str:
    return found[1] if (found := _XREF.search(line)) else ""
