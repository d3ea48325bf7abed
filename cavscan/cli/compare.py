"""`cavscan compare`: our calls against HMMER's or InterProScan's, and the annotation that joins them."""

from __future__ import annotations

import argparse
import logging
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from cavscan.cli.clans import add_clans, known_motifs
from cavscan.cli.ids import with_ids_of
from cavscan.cli.lines import write_lines
from cavscan.core import Motif, Region

if TYPE_CHECKING:
    from cavscan.read.features import Feature

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ours", metavar="OURS", help="a scan's TSV, GFF3 or BED")
    parser.add_argument("theirs", metavar="THEIRS", help="--domtblout, InterProScan TSV, pfam_scan output, GFF3 or BED")
    parser.add_argument("--tsv", metavar="FILE", help="each region with its verdict (default: standard output)")
    parser.add_argument("--merged", metavar="BED", help="their regions, and the calls that only we made")
    add_clans(parser)
    parser.add_argument(
        "--all-hits",
        action="store_true",
        help="keep HMMER's weak and overlapping hits, and InterProScan's analyses other than Pfam",
    )


def _is_hmmer(feature: Feature) -> bool:
    return feature.protein_length is not None and not feature.type


def _is_other_analysis(feature: Feature) -> bool:
    interproscan = feature.type == "protein_match" or (feature.type and feature.protein_length is not None)
    return bool(interproscan) and not re.fullmatch(r"PF\d{5}", feature.region.motif.id)


def _their_annotation(features: Sequence[Feature], known: Mapping[str, Motif]) -> list[Region]:
    """What a user of their tool would take as its answer."""
    from cavscan.analysis.comparison import best_hits, identify

    strong = [feature for feature in features if not feature.weak]
    pfam = identify((feature.region for feature in strong if not _is_other_analysis(feature)), known)
    best = best_hits(pfam) if any(map(_is_hmmer, features)) else pfam
    for before, after, what in (
        (features, strong, "with an E-value over 0.01"),
        (strong, pfam, "from analyses other than Pfam"),
        (pfam, best, "that overlap a better one"),
    ):
        if len(after) < len(before):
            log.info("hits %s, left out: %d (--all-hits keeps them)", what, len(before) - len(after))
    return best


def run(args: argparse.Namespace) -> None:
    from cavscan.analysis.comparison import compare, count, identify
    from cavscan.formats.comparison import comparison_lines
    from cavscan.formats.merged import merged_lines
    from cavscan.read.annotations import read_annotation, read_regions
    from cavscan.system.files import check_outputs

    table = args.tsv or (None if args.merged else "-")
    check_outputs([table, args.merged], [args.ours, args.theirs, args.clans])
    ours, features = read_regions(args.ours), read_annotation(args.theirs)
    hits = [feature.region for feature in features]
    known = {call.motif.id: call.motif for call in ours} | known_motifs(args.clans, [*hits, *ours])
    theirs = identify(hits, known) if args.all_hits else _their_annotation(features, known)
    pairs = compare(identify(ours, known), with_ids_of(ours, theirs))
    write_lines([(table, comparison_lines(pairs)), (args.merged, merged_lines(pairs, any(map(_is_hmmer, features))))])
    log.info(", ".join(f"{number:,} {verdict.replace('_', ' ')}" for verdict, number in count(pairs).items()))
