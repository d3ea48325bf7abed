"""The motif that a UniProt feature's note names, in any of UniProt's formats."""

import re
from collections import defaultdict
from dataclasses import replace

from cavscan.core import Region
from cavscan.read.features import Feature, type_key
from cavscan.read.names import motif_named

DOMAIN_KEYS = ("domain", "repeat", "zn fing", "dna bind", "ca bind", "motif")
_QUALIFIER = re.compile(r"\{ECO:|;|\((?:By similarity|Potential|Probable)\)|/FTId=")
_NUMBERED = re.compile(r"(?:(.*) )?([0-9]{1,9})(?:-[0-9]+)?")
# After these words, a number tells which kind it is, even where one protein has kinds 1 and 2.
_KIND = re.compile(r"(?:family| type| class| group| subunit| domain)$", re.IGNORECASE)


def uniprot_feature(protein: str, start: int, end: int, feature_type: str, note: str, line: int) -> Feature:
    """A file's features then go through `with_copies_pooled`."""
    note, key, numbered = " ".join(note.split()), type_key(feature_type), None
    label = _QUALIFIER.split(note)[0].rstrip(". ")
    if match := _NUMBERED.fullmatch(label):
        if not match[1] or key in ("repeat", "zn fing"):
            label = match[1]
        elif not _KIND.search(match[1]):
            numbered = match[1], int(match[2])
    # Repeats that are only numbered have nothing in common with those of the next protein.
    region = Region(protein, start, end, motif_named(label or (f"{protein} repeat" if key == "repeat" else key)))
    note, incidental = note.rstrip("."), key not in DOMAIN_KEYS
    return Feature(region, line, feature_type, note, incidental=incidental, program="UniProt", numbered=numbered)


def with_copies_pooled(features: list[Feature]) -> list[Feature]:
    """`SH3 1` and `SH3 2` are both SH3, but `Glycoside hydrolase 5` and `Glycoside hydrolase 26` are two motifs.

    UniProt numbers the copies within a protein. So a name's numbers count copies as far as they go in a protein that
    has two in a row, or up to 2 if the file also has the name without a number.
    """
    numbers = defaultdict(set)
    for feature in features:
        if feature.numbered:
            numbers[feature.region.protein, feature.numbered[0]].add(feature.numbered[1])
    if not numbers:
        return features
    copies = defaultdict(int, {feature.region.motif.id: 2 for feature in features})
    for (_, name), found in numbers.items():
        if any(number + 1 in found for number in found):
            copies[motif_named(name).id] = max(copies[motif_named(name).id], *found)
    return [
        replace(feature, region=replace(feature.region, motif=motif))
        if feature.numbered and feature.numbered[1] <= copies[(motif := motif_named(feature.numbered[0])).id]
        else feature
        for feature in features
    ]
