"""`cavscan report`."""

import argparse
import logging
from dataclasses import replace
from pathlib import Path

from cavscan.cli.reading import add_reading, reading
from cavscan.core import Protein
from cavscan.errors import UsageError
from cavscan.system.files import PathLike, rereadable
from cavscan.system.outputs import check_outputs

log = logging.getLogger(__name__)


def add_scan_files(parser: argparse.ArgumentParser, calls: str) -> None:
    """The files of a finished scan, which `report` and `plot` both show."""
    parser.add_argument("calls", metavar="CALLS", help=calls)
    parser.add_argument("--proteins", metavar="FASTA", help="the proteins that were scanned, or their index")
    parser.add_argument("--tracks", metavar="DIR", help="the folder from `scan --tracks`")
    add_reading(parser)


def scanned_proteins(args: argparse.Namespace) -> list[Protein]:
    from cavscan.index import Index
    from cavscan.index.file import is_index
    from cavscan.read.fasta import read_proteins

    return list(Index(args.proteins) if is_index(args.proteins) else read_proteins(args.proteins, **reading(args)))


def configure(parser: argparse.ArgumentParser) -> None:
    add_scan_files(parser, "a scan's TSV or GFF3; its BED will do, but says less. Or a search's TSV")
    parser.add_argument("--summary", metavar="TSV", help="the scan's summary, which tells all that was scanned")
    parser.add_argument("--queries", metavar="FASTA", help="a search's queries, to list those without a hit too")
    parser.add_argument("--comparison", metavar="TSV", help="the table from `cavscan compare`, to show both sides")
    parser.add_argument(
        "--other-tool", default="", metavar="NAME", help="another name for the other side than the table's"
    )
    parser.add_argument("--title", metavar="TEXT", help="shown under the heading (default: the FASTA file's name)")
    parser.add_argument("--out", required=True, metavar="HTML", help="the file to write")


def _of_scan(calls: PathLike, args: argparse.Namespace) -> None:
    from cavscan.report.inputs import assemble, check_all_scanned, read_pairs, regions_on
    from cavscan.report.page import write_report
    from cavscan.write.record import scanned_with

    if args.queries:
        raise UsageError(f"--queries goes with the table of a search, which {calls} is not")
    if not args.proteins:
        raise UsageError("the report of a scan needs --proteins, the FASTA file that was scanned")
    proteins = scanned_proteins(args)
    results = assemble(proteins, regions_on(proteins, args.proteins, calls), args.tracks)
    record = scanned_with(calls)
    results = [replace(result, scanned_with=record) for result in results]
    all_scanned = check_all_scanned(results, args.proteins, args.tracks, args.summary)
    pairs = read_pairs(args.comparison, results) if args.comparison else []
    title = args.title or Path(args.proteins).name
    write_report(results, args.out, pairs=pairs, other_tool=args.other_tool, title=title, all_scanned=all_scanned)


def run(args: argparse.Namespace) -> None:
    from cavscan.formats.bedgraph import track_paths
    from cavscan.formats.hits import is_table_of_hits
    from cavscan.formats.rankings import read_rankings
    from cavscan.read.fasta import read_proteins
    from cavscan.report.hits import write_hits_report

    inputs = args.calls, args.proteins, args.queries, args.summary, args.comparison
    check_outputs([args.out], [*inputs, *track_paths(args.tracks)])
    with rereadable(args.calls) as calls:
        if not is_table_of_hits(calls):
            _of_scan(calls, args)
        elif args.tracks or args.summary or args.comparison:
            raise UsageError(f"{calls} is from a search, which has no tracks, summary or comparison")
        else:
            queries = read_proteins(args.queries, **reading(args)) if args.queries else None
            title = args.title or Path(args.calls).name
            write_hits_report(read_rankings(calls, queries), args.out, title, all_queries=bool(args.queries))
    log.info("wrote %s", args.out)
