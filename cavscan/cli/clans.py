"""The `--clans` option, which `evaluate` and `compare` share."""

import argparse
import logging
from collections.abc import Iterable

from cavscan.core import Motif, Region

log = logging.getLogger(__name__)


def add_clans(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--clans",
        metavar="FILE",
        help="Pfam-A.clans.tsv (default: the clans that the calls name, then those of the shipped dictionary)",
    )


def known_motifs(path: str | None, regions: Iterable[Region]) -> dict[str, Motif]:
    """Motifs by id, for their clans and names: those of the clans file, or else of the regions and the dictionary."""
    if path:
        from cavscan.read.clans import read_clans

        listed = read_clans(path)
        known, met = {*listed, *(motif.name for motif in listed.values())}, {region.motif.id for region in regions}
        if met and known.isdisjoint(met):
            log.warning("%s lists none of the motifs, such as %s, so each is a clan of its own", path, min(met))
        return listed
    from cavscan.dictionary import Dictionary

    shipped = {motif.id: motif for motif in Dictionary.load().motifs}
    return shipped | {region.motif.id: region.motif for region in regions if region.motif.clan}
