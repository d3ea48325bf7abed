"""`cavscan compare`: our calls against HMMER's or InterProScan's, and the annotation that joins them."""

import argparse
import logging
from dataclasses import replace
from pathlib import Path

from cavscan.analysis.comparison import compare, count, identify
from cavscan.cli.clans import add_clans, shipped_motifs
from cavscan.cli.lines import write_lines
from cavscan.core import Call
from cavscan.errors import UsageError
from cavscan.formats.comparison import comparison_lines
from cavscan.formats.merged import merged_lines
from cavscan.read.annotations import read_annotation
from cavscan.read.clans import known_motifs
from cavscan.read.features import their_answer
from cavscan.read.names import with_ids_of
from cavscan.system.files import is_stream
from cavscan.system.outputs import check_outputs

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ours", metavar="OURS", help="a scan's TSV, GFF3 or BED")
    parser.add_argument("theirs", metavar="THEIRS", help="--domtblout, another program's table, GFF3 or BED")
    parser.add_argument("--tsv", metavar="FILE", help="each region with its verdict (default: standard output)")
    parser.add_argument("--merged", metavar="BED", help="their regions, and the calls that only we made")
    parser.add_argument(
        "--other-tool", metavar="NAME", help="what the report calls their side (default: the program that wrote THEIRS)"
    )
    add_clans(parser)
    kept = "HMMER's weak and overlapping hits, and InterProScan's other analyses"
    parser.add_argument("--all-hits", action="store_true", help=f"keep {kept}")


def run(args: argparse.Namespace) -> None:
    table = args.tsv or (None if args.merged else "-")
    check_outputs([table, args.merged], [args.ours, args.theirs, args.clans])
    own, features = read_annotation(args.ours), read_annotation(args.theirs)
    ours, hits = ([feature.region for feature in each] for each in (own, features))
    if own and own[0].program and not own[0].program.startswith("cavscan") and hits and isinstance(hits[0], Call):
        raise UsageError(f"{args.ours} is from {own[0].program}, and {args.theirs} from a scan; give the scan's first")
    called = {call.motif.id: call.motif for call in ours}
    known = called | known_motifs(args.clans, [*hits, *ours], shipped_motifs())
    theirs = identify(hits, known) if args.all_hits else their_answer(features, known, called)
    pairs = compare(identify(ours, known), with_ids_of(ours, theirs))
    programs = ", ".join(sorted({feature.program for feature in features} - {""}))
    tool = args.other_tool or programs or ("" if is_stream(args.theirs) else Path(args.theirs).name)
    pairs = [replace(pair, other_tool=tool) for pair in pairs]
    merged = merged_lines(pairs, any(feature.raw for feature in features))
    write_lines([(table, comparison_lines(pairs)), (args.merged, merged)])
    log.info(", ".join(f"{number:,} {verdict.replace('_', ' ')}" for verdict, number in count(pairs).items()))
