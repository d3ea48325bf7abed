"""The options for reading proteins and DNA."""

import argparse
from typing import TYPE_CHECKING

from cavscan.cli.options import count
from cavscan.read.contigs import WAYS

if TYPE_CHECKING:
    from cavscan.dna.source import Translation


def add_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading proteins")
    group.add_argument("--ungap", action="store_true", help="remove an alignment's gaps; positions count residues")
    group.add_argument("--allow-dna", action="store_true", help="read sequences that look like DNA as proteins")
    group.add_argument("--skip-invalid", action="store_true", help="skip, by name, records that hold junk")


def reading(args: argparse.Namespace) -> dict[str, bool]:
    """Keyword arguments for `read_proteins` and `check_proteins`."""
    return {"ungap": args.ungap, "allow_dna": args.allow_dna, "skip_invalid": args.skip_invalid}


def add_dna(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading DNA", "BED and GFF3 are then on the contigs.").add_argument
    add(
        "--genes",
        choices=WAYS,
        metavar="WAY",
        help="how to find the proteins: prokaryote (one genome), meta (a metagenome, plasmids or phages), transcripts, "
        "frames (all six, for eukaryotes and pseudogenes), or annotated (the default for a GenBank or EMBL file)",
    )
    add(
        "--genetic-code",
        type=count,
        metavar="N",
        help="NCBI's number; default: 11 for prokaryote, 11 or 4 by contig for meta, and else 1",
    )
    add("--save-proteins", metavar="FILE", help="the proteins, as FASTA")
    add("--save-genes", metavar="FILE", help="their coding sequences, as GFF3")


def translation(args: argparse.Namespace) -> "Translation":
    from cavscan.dna.source import Translation

    return Translation(args.genes, args.genetic_code, args.save_proteins, args.save_genes, args.threads)


def saved(args: argparse.Namespace) -> dict[str, str]:
    """The outputs among the options for DNA, by kind."""
    paths = {"save-proteins": args.save_proteins, "save-genes": args.save_genes}
    return {kind: path for kind, path in paths.items() if path is not None}
