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
    parser.add_argument("--other-tool", default="", metavar="NAME", help="the name of the other side, such as HMMER")
    parser.add_argument("--title", metavar="TEXT", help="shown under the heading (default: the FASTA file's name)")
    parser.add_argument("--out", required=True, metavar="HTML", help="the file to write")


def run(args: argparse.Namespace) -> None:
    from cavscan.formats.bedgraph import track_paths
    from cavscan.read.fasta import read_proteins
    from cavscan.report.inputs import assemble, check_all_scanned, read_pairs, regions_on
    from cavscan.report.page import write_report
    from cavscan.system.files import check_outputs

    check_outputs([args.out], [args.calls, args.proteins, args.comparison, *track_paths(args.tracks)])
    proteins = list(read_proteins(args.proteins, **reading(args)))
    results = assemble(proteins, regions_on(proteins, args.proteins, args.calls), args.tracks)
    if args.tracks:
        check_all_scanned(proteins, args.proteins, args.tracks)
    pairs = read_pairs(args.comparison, results) if args.comparison else []
    title = args.title or Path(args.proteins).name
    write_report(results, args.out, pairs=pairs, other_tool=args.other_tool, title=title)
    log.info("wrote %s", args.out)
