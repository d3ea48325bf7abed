"""Pfam-A.clans.tsv: accession, clan, clan name, family name, description."""

import re

from cavscan.core import Motif
from cavscan.files import PathLike
from cavscan.formats.tables import rows


def read_clans(path: PathLike) -> dict[str, Motif]:
    """Each family's name, description and clan, by accession."""
    motifs: dict[str, Motif] = {}
    for index, row in enumerate(rows(path)):
        accession, clan = row[0], row[1].replace("\\N", "")
        if not re.fullmatch(r"[^\s|]+", accession) or not re.fullmatch(r"(CL\d+)?", clan) or len(row) < 4:
            if index == 0 and not re.search(r"\d", accession):
                continue
            raise row.error("expected the columns of Pfam-A.clans.tsv: accession, clan, clan name, name, description")
        motif = Motif(accession, row[3], row[4], clan)
        if motifs.setdefault(accession, motif) != motif:
            raise row.error(f"{accession} is listed twice, and differently")
    return motifs
