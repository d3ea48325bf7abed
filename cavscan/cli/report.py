"""`cavscan report`."""

import argparse
import logging
from pathlib import Path

log = logging.getLogger(__name__)


def add_scan_files(parser: argparse.ArgumentParser) -> None:
    """The files of a finished scan, which `report` and `plot` both show."""
    parser.add_argument("calls", metavar="CALLS", help="a scan's TSV; its GFF3 or BED will do, but BED says less")
    parser.add_argument("--proteins", required=True, metavar="FASTA", help="the proteins that were scanned")
    parser.add_argument("--tracks", metavar="DIR", help="the folder from `scan --tracks`")
    parser.add_argument("--ungap", action="store_true", help="give this if the scan had it")
    parser.add_argument("--skip-invalid", action="store_true", help="give this if the scan had it")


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
    from cavscan.report.inputs import assemble, check_pairs, check_regions
    from cavscan.report.page import write_report

    check_outputs([args.out], [args.calls, args.proteins, args.comparison])
    proteins = list(read_proteins(args.proteins, ungap=args.ungap, allow_dna=True, skip_invalid=args.skip_invalid))
    calls = read_regions(args.calls)
    check_regions(calls, proteins, args.calls)
    pairs = read_comparison(args.comparison) if args.comparison else []
    check_pairs(pairs, calls, args.comparison)
    check_regions((pair.theirs for pair in pairs if pair.theirs), proteins, args.comparison)
    title = args.title or Path(args.proteins).name
    write_report(assemble(proteins, calls, args.tracks), args.out, pairs=pairs, title=title)
    log.info("wrote %s", args.out)
