"""cavscan split"""

import argparse
import logging
from pathlib import Path

from cavscan.cli.reading import add_reading, reading
from cavscan.errors import UsageError
from cavscan.read.fasta import check_proteins, read_proteins
from cavscan.system.files import check_outputs, rereadable

log = logging.getLogger(__name__)

MAX_PARTS = 9999  # Four digits keep the names in order.


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("proteins", metavar="PROTEINS", help="FASTA, plain or compressed; - is standard input")
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder for part-0001.faa, part-0002.faa, ...")
    size = parser.add_mutually_exclusive_group(required=True)
    size.add_argument("--parts", type=int, metavar="N", help="make exactly this many parts")
    size.add_argument("--residues", type=int, metavar="N", help="make parts of about this many residues")
    add_reading(parser)


def run(args: argparse.Namespace) -> None:
    from cavscan.write.parts import part_paths, split

    if not (0 < args.parts <= MAX_PARTS if args.residues is None else args.residues > 0):
        raise UsageError(f"--parts takes 1 to {MAX_PARTS:,}, and --residues 1 or more")
    check_outputs([], [args.proteins], folders=[args.out])
    with rereadable(args.proteins) as source:
        census = check_proteins(source, **reading(args))
        parts = args.parts or max(1, min(-(-census.residues // args.residues), census.proteins))
        if parts > MAX_PARTS:
            raise UsageError(f"--residues {args.residues} makes {parts:,} parts, over the limit of {MAX_PARTS:,}")
        paths = part_paths(args.out, parts)
        Path(args.out).mkdir(exist_ok=True)
        check_outputs(paths, [args.proteins])
        split(read_proteins(source, **reading(args), checked=True), census.residues, paths)
    log.info("proteins: %s, residues: %s, parts: %s", f"{census.proteins:,}", f"{census.residues:,}", f"{parts:,}")
