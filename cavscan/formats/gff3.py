"""Calls as GFF3 features on proteins."""

import re
from urllib.parse import quote

from cavscan.core import Call, Result

HEADER = "##gff-version 3\n"
LONGEST_MOTIF = 20  # residues; the Sequence Ontology's limit for polypeptide_motif

_RESERVED = re.compile(r"[;=&,%\x00-\x1f\x7f-\x9f\u2028\u2029]")
_PFAM = re.compile(r"PF\d{5}")


def escape(value: str) -> str:
    """A value for column 9."""
    return _RESERVED.sub(lambda match: quote(match[0]), value)


def escape_seqid(name: str) -> str:
    """A name for column 1, where the specification lists the characters that may stay."""
    return quote(name, safe=":^*$@!+?|").replace("~", "%7E")


def attributes(call: Call) -> dict[str, str]:
    """All that column 9 says of a call but its ID, unescaped. Empty values are not written."""
    motif = call.motif
    references = {"Pfam": motif.id if _PFAM.fullmatch(motif.id) else "", "InterPro": motif.interpro}
    return {
        "Name": motif.name or motif.id,
        "motif": motif.id,
        "Note": motif.description,
        "Dbxref": ",".join(f"{database}:{name}" for database, name in references.items() if name),
        "clan": motif.clan,
        "family_type": motif.type,
        "interpro_name": motif.interpro_name,
        "evalue": f"{call.evalue:.2g}",
        "probability": f"{call.probability:.3f}",
        "level": call.level,
        "partial": call.partial,
        "nested_in": call.nested_in,
        "lost_to": call.lost_to,
        "spans_stop": "true" if call.spans_stop else "",
        "presence": f"{call.presence:.3f}",
        "motif_start": str(call.motif_start + 1) if call.motif_end else "",
        "motif_end": str(call.motif_end or ""),
    }


def column9(values: dict[str, str]) -> str:
    """Commas separate the values of Dbxref. In any other attribute they are text."""
    lists = {key: value.split(",") if key == "Dbxref" else [value] for key, value in values.items() if value}
    return ";".join(f"{key}={','.join(map(escape, parts))}" for key, parts in lists.items())


def sequence_region(result: Result) -> str:
    """These lines go before all features: gt warns without them, and tabix queries fail on one between features."""
    protein = result.protein
    return f"##sequence-region {escape_seqid(protein.id)} 1 {len(protein.sequence)}\n" if result.calls else ""


def text(result: Result) -> str:
    seqid = escape_seqid(result.protein.id)
    lines = []
    for number, call in enumerate(result.calls, 1):
        kind = "polypeptide_motif" if call.end - call.start <= LONGEST_MOTIF else "polypeptide_domain"
        # Numbering within the protein keeps IDs unique when the scans of parts are joined.
        values = column9({"ID": f"{call.protein}.{number}", **attributes(call)})
        if terms := result.terms_of(call):
            values += ";Ontology_term=" + ",".join(map(escape, terms))
        lines.append(f"{seqid}\tcavscan\t{kind}\t{call.start + 1}\t{call.end}\t{call.score:.2f}\t.\t.\t{values}\n")
    return "".join(lines)
