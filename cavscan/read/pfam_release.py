"""The small files of a release of Pfam, which lie beside Pfam-A.hmm.gz."""

import re
from dataclasses import replace
from typing import NamedTuple

from cavscan.core import Motif
from cavscan.errors import InputError
from cavscan.read.entries import entries
from cavscan.read.names import motif_of_profile
from cavscan.system.files import PathLike, numbered_lines

HMMS, FAMILIES, VERSION, CHECKSUMS = "Pfam-A.hmm.gz", "Pfam-A.hmm.dat.gz", "Pfam.version.gz", "md5_checksums"


class Release(NamedTuple):
    number: str
    families: int


def parse_checksums(text: str) -> dict[str, str]:
    """MD5 by the file's name, from what md5sum wrote."""
    lines = re.findall(r"^([0-9a-fA-F]{32}) +\*?(?:\./)?(\S+)\s*$", text, re.MULTILINE)
    return {name: md5.lower() for md5, name in lines}


def read_release(path: PathLike) -> Release:
    text = "\n".join(line for _, line in numbered_lines(path))
    number, count = re.search(r"Pfam release\s*:\s*([\w.]+)", text), re.search(r"Pfam-A families\s*:\s*([0-9]+)", text)
    if not (number and count):
        raise InputError("expected the lines `Pfam release : 38.0` and `Pfam-A families : 25545`", path)
    return Release(number[1], int(count[1]))


def read_families(path: PathLike) -> dict[str, Motif]:
    """Each family's name, description, clan and type, by accession, from Pfam-A.hmm.dat."""
    motifs = {}
    for lines in entries(path, "#", "STOCKHOLM"):
        tagged = (line.split(None, 2) for line in lines.values() if line.startswith("#=GF"))
        tags = {words[1]: words[2].strip() for words in tagged if len(words) == 3}
        if not {"ID", "AC"} <= tags.keys():
            raise InputError("a family lacks its ID or its AC", path, min(lines))
        motif = motif_of_profile(tags["ID"], tags["AC"], tags.get("DE", ""))
        motifs[motif.id] = replace(motif, clan=tags.get("CL", ""), type=tags.get("TP", ""))
    return motifs
