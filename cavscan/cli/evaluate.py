"""`cavscan evaluate`: precision, recall and F1 of calls against known annotations."""

import argparse
import json
import logging
from collections.abc import Iterator, Mapping

from cavscan.analysis.comparison import identify, share_motifs
from cavscan.analysis.evaluation import Evaluation, Tally, evaluate
from cavscan.cli.clans import add_clans, shipped_motifs
from cavscan.errors import InputError
from cavscan.read.annotations import read_regions
from cavscan.read.clans import known_motifs
from cavscan.read.names import with_ids_of

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("calls", metavar="CALLS", help="BED, GFF3 or TSV of a scan, or another program's table")
    parser.add_argument("truth", metavar="TRUTH", help="the known regions of the same proteins, in any such format")
    add_clans(parser)
    parser.add_argument("--by", choices=("family", "clan"), help="add a table with a row for each family or clan")
    parser.add_argument("--json", action="store_true", help="print every table as one JSON object")


def run(args: argparse.Namespace) -> None:
    calls, truth = read_regions(args.calls), read_regions(args.truth)
    if not truth:
        raise InputError("holds no regions, so there is nothing to score against", args.truth)
    truth = with_ids_of(calls, truth)
    motifs = known_motifs(args.clans, [*truth, *calls], shipped_motifs())
    if not share_motifs(calls, truth):  # one file may have Pfam's names, and the other its accessions
        calls, truth = identify(calls, motifs), identify(truth, motifs)
    if calls and not share_motifs(calls, truth):
        log.warning("the files share no motif id: %s against %s, for example", calls[0].motif.id, truth[0].motif.id)
    result = evaluate(calls, truth, {family: motif.clan for family, motif in motifs.items()})
    print(json.dumps(_as_json(result)) if args.json else "\n".join(_as_text(result, args.by)))


def _measures(tally: Tally) -> dict[str, float]:
    counts = {"calls": tally.calls, "truth": tally.truth, "matched": tally.matched}
    return counts | {name: round(getattr(tally, name), 3) for name in ("precision", "recall", "f1")}


def _as_json(result: Evaluation) -> dict[str, object]:
    return {
        **{name: _measures(getattr(result, name).tally) for name in ("iou50", "iou80", "clan50", "clan80")},
        "topk": {percent: round(tally.f1, 3) for percent, tally in result.top_k.items()},
        "families": {family: _measures(tally) for family, tally in result.families.items()},
        "clans": {clan: _measures(tally) for clan, tally in result.clans.items()},
    }


def _table(title: str, tallies: Mapping[str, Tally]) -> Iterator[str]:
    width = max(map(len, [title, *tallies]))
    yield f"{title:{width}}    calls    truth  matched  precision  recall     F1"
    for name, tally in tallies.items():
        counts = f"{tally.calls:9}{tally.truth:9}{tally.matched:9}"
        yield f"{name:{width}}{counts}{tally.precision:11.3f}{tally.recall:8.3f}{tally.f1:7.3f}"


def _as_text(result: Evaluation, by: str | None) -> Iterator[str]:
    overall = {
        "family, IoU 0.5": result.iou50.tally,
        "family, IoU 0.8": result.iou80.tally,
        "clan, IoU 0.5": result.clan50.tally,
        "clan, IoU 0.8": result.clan80.tally,
    }
    yield from _table("match", overall)
    yield ""
    yield "truth covered  " + "".join(f"{percent:6}%" for percent in result.top_k)
    yield "top-k F1       " + "".join(f"{tally.f1:7.3f}" for tally in result.top_k.values())
    if by:
        yield ""
        yield from _table(f"{by}, IoU 0.5", result.families if by == "family" else result.clans)
