"""The options for reading proteins."""

import argparse


def add_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading proteins")
    group.add_argument("--ungap", action="store_true", help="remove an alignment's gaps; positions count residues")
    group.add_argument("--allow-dna", action="store_true", help="read sequences that look like DNA as proteins")
    group.add_argument("--skip-invalid", action="store_true", help="skip, by name, records that hold junk")


def reading(args: argparse.Namespace) -> dict[str, bool]:
    """Keyword arguments for `read_proteins` and `check_proteins`."""
    return {"ungap": args.ungap, "allow_dna": args.allow_dna, "skip_invalid": args.skip_invalid}
