"""cavscan split"""

import argparse

from cavscan.cli.reading import add_reading, reading


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("proteins", metavar="PROTEINS", help="FASTA, plain or compressed; - is standard input")
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder for part-0001.faa, part-0002.faa, ...")
    size = parser.add_mutually_exclusive_group(required=True)
    size.add_argument("--parts", type=int, metavar="N", help="make exactly this many parts")
    size.add_argument("--residues", type=int, metavar="N", help="make parts of about this many residues")
    add_reading(parser)


def run(args: argparse.Namespace) -> None:
    from cavscan.write.parts import split_file

    split_file(args.proteins, args.out, args.parts, args.residues, **reading(args))
