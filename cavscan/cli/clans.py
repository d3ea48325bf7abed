"""The `--clans` option, which `evaluate` and `compare` share."""

import argparse
from collections.abc import Iterator

from cavscan.core import Motif


def add_clans(parser: argparse.ArgumentParser) -> None:
    default = "the clans that the calls name, then those of Pfam 38"
    parser.add_argument("--clans", metavar="FILE", help=f"Pfam-A.clans.tsv (default: {default})")


def shipped_motifs() -> Iterator[Motif]:
    """The dictionary is loaded only if they are asked for."""
    from cavscan.dictionary import Dictionary

    yield from Dictionary.load().motifs
