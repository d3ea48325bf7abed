"""cavscan gather"""

import argparse

from cavscan.write.kinds import FAMILIES, FOLDERS, TEXTS


def configure(parser: argparse.ArgumentParser) -> None:
    kinds = [*TEXTS, *FAMILIES, *FOLDERS]
    parser.add_argument("kind", choices=kinds, metavar="KIND", help=f"the option that wrote them: {', '.join(kinds)}")
    parser.add_argument("parts", nargs="+", metavar="PART", help="that output of each part's scan, in the parts' order")
    parser.add_argument("--out", required=True, metavar="PATH", help="a file, or for tracks and bigwig a folder")


def run(args: argparse.Namespace) -> None:
    from cavscan.write.parts import gather

    gather(args.kind, args.parts, args.out)
