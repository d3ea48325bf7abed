"""A protein's name and organism, as UniProt and NCBI write them in a FASTA header."""

import re
from typing import NamedTuple

_UNIPROT_KEY = re.compile(r"(?:^| )(?:OS|OX|GN|PE|SV)=")
_UNIPROT_ORGANISM = re.compile(r"(?:^| )OS=(.*?)(?= (?:OX|GN|PE|SV)=|$)")
_UNIREF_SIZE = re.compile(r"(?:^| )n=\d+ Tax=")
_TAG = re.compile(r"\[([A-Za-z_]{1,30})=((?:[^][]|\[[^][]*\])*)\]")  # of NCBI Datasets, and of translated CDS
_ACCESSION = r"(?:[A-Z]{2}_\d{6,9}|[A-Z]{3}\d{5,7}|[A-Z]\d[A-Z0-9]{3}\d)\.\d+"
_NCBI_ID = re.compile(rf"{_ACCESSION}|(?:gi|ref|gb|emb|dbj|pdb)\|.*")
_NEXT_OF_NR = re.compile(rf"\] >?{_ACCESSION} ")  # nr lists every record that has the sequence.
_LAST_BRACKET = re.compile(r"(?:^| )\[((?:[^][]|\[[^][]*\])+)\]\.?$")  # as in [[Clostridium] scindens]
_SPECIES = re.compile(r"(?:\[?[A-Z][a-z]+\]?|uncultured) [A-Za-z][a-z.]")
_FULL_NAME = re.compile(r"RecName: Full=([^;]*)")


class Named(NamedTuple):
    name: str
    organism: str = ""


def named(identifier: str, description: str) -> Named:
    """With a header of any other kind, the name is the whole description."""
    text = " ".join(description.split())
    if key := _UNIPROT_KEY.search(text):
        organism = _UNIPROT_ORGANISM.search(text)
        return Named(text[: key.start()], organism[1] if organism else "")
    if size := _UNIREF_SIZE.search(text):
        return Named(text[: size.start()], re.split(" (?:TaxID|RepID)=", text[size.end() :])[0])
    if (tags := dict(_TAG.findall(text))).keys() & {"protein", "organism"}:
        return Named(tags.get("protein") or _TAG.sub("", text).strip(), tags.get("organism", ""))
    text = text[: other.start() + 1] if (other := _NEXT_OF_NR.search(text)) else text
    organism, last = None, _LAST_BRACKET.search(text)
    # A name can end in a bracket of its own, as "Superoxide dismutase [Cu-Zn]" does.
    if last and (_SPECIES.match(last[1]) or (_NCBI_ID.fullmatch(identifier) and "RecName:" not in text)):
        text, organism = text[: last.start()], last
    name = full[1] if (full := _FULL_NAME.match(text)) else text.removeprefix("MULTISPECIES: ")
    return Named(name, organism[1] if organism else "")
