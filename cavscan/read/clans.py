"""Pfam-A.clans.tsv: accession, clan, clan name, family name, description."""

import re

from cavscan.core import Motif
from cavscan.errors import InputError
from cavscan.formats.tables import rows
from cavscan.read.names import motif_named
from cavscan.system.files import PathLike


def read_clans(path: PathLike) -> dict[str, Motif]:
    """Each family's name, description and clan, by accession."""
    motifs: dict[str, Motif] = {}
    for index, row in enumerate(rows(path)):
        accession, clan = row[0], "" if row[1] in ("\\N", "NA") else row[1]
        if not re.fullmatch(r"[^\s|]+", accession) or not re.fullmatch(r"(CL\d+)?", clan) or len(row) < 4:
            if index == 0 and not re.search(r"\d", accession):
                continue
            raise row.error("expected the columns of Pfam-A.clans.tsv: accession, clan, clan name, name, description")
        motif = motif_named(accession, row[3], row[4], clan)
        if motifs.setdefault(motif.id, motif) != motif:
            raise row.error(f"{accession} is listed twice, and differently")
    if not motifs:
        raise InputError("lists no family", path)
    return motifs
