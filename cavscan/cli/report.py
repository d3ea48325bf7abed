"""`cavscan report`."""

import argparse
import logging
from pathlib import Path

from cavscan.cli.reading import add_reading, reading

log = logging.getLogger(__name__)


def add_scan_files(parser: argparse.ArgumentParser) -> None:
    """The files of a finished scan, which `report` and `plot` both show."""
    parser.add_argument("calls", metavar="CALLS", help="a scan's TSV or GFF3; its BED will do, but says less")
    parser.add_argument("--proteins", required=True, metavar="FASTA", help="the proteins that were scanned")
    parser.add_argument("--tracks", metavar="DIR", help="the folder from `scan --tracks`")
    add_reading(parser)


def configure(parser: argparse.ArgumentParser) -> None:
    add_scan_files(parser)
    parser.add_argument("--comparison", metavar="TSV", help="the table from `cavscan compare`, to show both sides")
    parser.add_argument("--title", metavar="TEXT", help="shown under the heading (default: the FASTA file's name)")
    parser.add_argument("--out", required=True, metavar="HTML", help="the file to write")


def run(args: argparse.Namespace) -> None:
    from cavscan.files import check_outputs
    from cavscan.formats.annotations import read_regions
    from cavscan.formats.comparison import read_comparison
    from cavscan.formats.fasta import read_proteins
    from cavscan.report.inputs import assemble, check_pairs, check_regions, track_paths
    from cavscan.report.page import write_report

    check_outputs([args.out], [args.calls, args.proteins, args.comparison, *track_paths(args.tracks)])
    proteins = list(read_proteins(args.proteins, **reading(args)))
    calls = read_regions(args.calls)
    check_regions(calls, proteins, args.calls)
    pairs = read_comparison(args.comparison) if args.comparison else []
    check_pairs(pairs, calls, args.comparison)
    check_regions((pair.theirs for pair in pairs if pair.theirs), proteins, args.comparison)
    title = args.title or Path(args.proteins).name
    write_report(assemble(proteins, calls, args.tracks), args.out, pairs=pairs, title=title)
    log.info("wrote %s", args.out)
