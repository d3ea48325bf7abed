"""Pfam-A.clans.tsv: accession, clan, clan name, family name, description."""

import logging
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

from cavscan.core import Motif, Region
from cavscan.errors import InputError
from cavscan.formats.tables import rows
from cavscan.read.names import motif_named
from cavscan.system.files import PathLike

log = logging.getLogger(__name__)


@cache
def packaged_clans() -> dict[str, str]:
    """The clan of each Pfam family that has one. recipes/pack_clans.py makes the table."""
    lines = (Path(__file__).parent.parent / "data" / "clans.txt").read_text().splitlines()
    return {family: clan for clan, *families in map(str.split, lines) for family in families}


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


def known_motifs(path: PathLike | None, regions: Iterable[Region], shipped: Iterable[Motif]) -> dict[str, Motif]:
    """Motifs by id, for their clans and names: those of the clans file, or else of the regions and the package."""
    if not path:
        motifs, clans = dict.fromkeys(region.motif for region in regions), packaged_clans()
        # Of the motifs with one id, the last counts.
        named = [motif for motif in sorted(motifs, key=lambda it: bool(it.name)) if motif.name or motif.id in clans]
        unshipped = (replace(motif, clan=clans.get(motif.id, "")) for motif in named)
        return {motif.id: motif for motif in (*unshipped, *shipped, *(motif for motif in motifs if motif.clan))}
    listed, met = read_clans(path), {region.motif.id for region in regions}
    if met and met.isdisjoint({*listed, *(motif.name for motif in listed.values())}):
        log.warning("%s lists none of the motifs, such as %s, so each is a clan of its own", path, min(met))
    return listed
