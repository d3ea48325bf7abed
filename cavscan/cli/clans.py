"""The `--clans` option, which `evaluate` and `compare` share."""

import argparse
from collections.abc import Iterable

from cavscan.core import Motif, Region


def add_clans(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--clans",
        metavar="FILE",
        help="Pfam-A.clans.tsv (default: the clans that the calls name, then those of the shipped dictionary)",
    )


def known_motifs(path: str | None, regions: Iterable[Region]) -> dict[str, Motif]:
    """Motifs by id, for their clans and names: those of the clans file, or else of the regions and the dictionary."""
    if path:
        from cavscan.formats.clans import read_clans

        return read_clans(path)
    from cavscan.dictionary import Dictionary

    shipped = {motif.id: motif for motif in Dictionary.load().motifs}
    return shipped | {region.motif.id: region.motif for region in regions if region.motif.clan}
