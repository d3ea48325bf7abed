"""Pfam's families on human-dev and life-dev, beside HMMER built from the same data.

Neither saw a dev protein, nor any near one.
"""

import argparse
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain, pairwise

import common
import hmmer
import numpy as np

from cavscan import Call, Protein
from cavscan.analysis.evaluation import by_iou, iou, match, overlap, ranked
from cavscan.core import Region

SURE = 0.9
STRONG = 50  # bits


def hmmer_domains(args: argparse.Namespace, name: str, proteins: Sequence[Protein]) -> hmmer.Found:
    def search() -> hmmer.Found:
        return hmmer.search(hmmer.held_out_hmms(args), proteins, args.threads)

    return hmmer.Found(
        *(common.comparable(name, calls) for calls in hmmer.kept_search(args.work / f"{name}.hmmer", search))
    )


def recall_rows(truth: Sequence[Region], each: Sequence[Sequence[Call]], kind: Callable[[Region], str]) -> list[list]:
    """Ours, and the better of HMMER's two."""
    kinds = {region: kind(region) for region in truth}
    ours, *theirs = (Counter(kinds[region] for region in match(calls, truth, by_iou(0.5)).found) for calls in each)
    return [[k, n, ours[k] / n, max(t[k] for t in theirs) / n] for k, n in sorted(Counter(kinds.values()).items())]


def known(calls: Sequence[Call], truth: Sequence[Region], clans: dict[str, str]) -> list[Call]:
    """Without the calls that touch no label in a protein that holds their clan."""
    labels = ranked(truth)

    def is_copy(call: Call) -> bool:
        own, clan = labels.get(call.protein, ()), clans.get(call.motif.id, call.motif.id)
        return any(clans.get(r.motif.id, r.motif.id) == clan for r in own) and all(iou(call, r) < 0.1 for r in own)

    return [call for call in calls if not is_copy(call)]


def without_copies(calls: Sequence[Call], truth: Sequence[Region], clans: dict[str, str]) -> float:
    return match(known(calls, truth, clans), truth, by_iou(0.5)).tally.f1


def calibration_rows(calls: Sequence[Call], truth: Sequence[Region], clans: dict[str, str]) -> list[list]:
    rows = []
    for chance, by in (("presence", clans), ("probability", None)):
        for low, high in pairwise((0, 0.5, 0.7, SURE, 1.001)):
            if some := [call for call in calls if low <= getattr(call, chance) < high]:
                stated = float(np.mean([getattr(call, chance) for call in some]))
                seen = (match(own, truth, by_iou(0.5, by)).tally.precision for own in (some, known(some, truth, clans)))
                rows.append([chance, f"{low} to {min(1, high)}", len(some), stated, *seen])
    return rows


def strong_domains(ours: Sequence[Call], theirs: hmmer.Found, truth: Sequence[Region], clans: dict[str, str]) -> None:
    """Of the true domains that HMMER scores well, those on which a call of the right clan lies with half of either."""
    strong, calls = ranked(call for found in theirs for call in found if call.score >= STRONG), ranked(ours)
    wanted = [r for r in truth if any(c.motif.id == r.motif.id and iou(c, r) >= 0.5 for c in strong.get(r.protein, ()))]
    evalues = {
        region: min(
            (
                call.evalue
                for call in calls.get(region.protein, ())
                if not common.is_unrelated(call, [region], clans)
                and 2 * overlap(call, region) >= min(call.end - call.start, region.end - region.start)
            ),
            default=np.inf,
        )
        for region in wanted
    }
    shares = [sum(evalue < limit for evalue in evalues.values()) / max(1, len(wanted)) for limit in (np.inf, 1e-5)]
    common.table(
        [f"true domains of {STRONG} bits or more", "called in their clan", "with E < 1e-5"],
        [[len(wanted), *(f"{s:.4f}" for s in shares)]],
    )
    print("\nThe others:", *(f"{r.protein} {r.motif.id} (E {e:g});" for r, e in evalues.items() if e >= 1e-5))


def by_organism(
    ours: Sequence[Call], theirs: Sequence[Sequence[Call]], truth: Sequence[Region], clans: dict[str, str]
) -> Iterator[list]:
    """HMMER keeps the threshold that was best for the whole set."""
    for organism in sorted({region.protein.partition("_")[0] for region in truth}):
        true, own, *others = (
            [r for r in each if r.protein.startswith(f"{organism}_")] for each in (truth, ours, *theirs)
        )
        pairs = zip(common.figures(own, true, clans)[2:], common.best_figures(others, true, clans)[2:], strict=True)
        yield [organism, len(true), *chain.from_iterable(pairs)]


def report(args: argparse.Namespace, name: str, examples: dict) -> None:
    (proteins, truth), clans = common.dev_set(args.data, name), common.clans_of(args.data)
    ours = common.scan(common.held_out(args), proteins, args)
    common.write_bed(ours, args.work / f"{name}.bed")
    ours, found = common.comparable(name, ours), hmmer_domains(args, name, proteins)
    theirs = hmmer.at_its_best(found, truth)
    copies = [without_copies(calls, truth, clans) for calls in (ours, *theirs)]
    rows = [
        ["cavscan", *common.figures(ours, truth, clans), copies[0]],
        ["HMMER", *common.best_figures(theirs, truth, clans), max(copies[1:])],
    ]
    common.table([name, *common.FIGURES, "F1 without unlabelled copies"], rows)
    if name == "life-dev":
        common.table(
            ["organism", "regions", *(f"{who}, {f}" for f in common.FIGURES[2:] for who in ("cavscan", "HMMER"))],
            by_organism(ours, theirs, truth, clans),
        )
    print(f"\n{sum(call.presence >= SURE for call in ours)} of {len(ours)} calls are sure")
    common.table(
        ["chance", "from", "calls", "stated", "observed", "without copies"], calibration_rows(ours, truth, clans)
    )
    strong_domains(ours, found, truth, clans)

    sequences, copies = {p.id: p.sequence for p in proteins}, Counter((r.protein, r.motif.id) for r in truth)

    labels = map(str.split, (args.data / common.DEV_SETS[name][1]).read_text().splitlines())
    extents = {(row[0], int(row[1]), row[3]): row[7] for row in labels}  # whole or partial

    @cache
    def identity(region: Region) -> str:
        segments = [example.segment for example in examples.get(region.motif.id, ())]
        segment = sequences[region.protein][region.start : region.end]
        return f"identity {common.identity_bin(segment, segments)}" if segments else "no example of the family"

    def extent(region: Region) -> str:
        return f"{identity(region)}, {extents[region.protein, region.start, region.motif.id]}"

    def kind(region: Region) -> str:
        if copies[region.protein, region.motif.id] >= 3:
            return "repeats (3 or more copies)"
        return "short domains (under 100)" if region.end - region.start < 100 else "long domains"

    rows = [row for by in (identity, extent, kind) for row in recall_rows(truth, (ours, *theirs), by)]
    common.table(["recall at IoU 0.5", "regions", "cavscan", "HMMER"], rows)


def main() -> None:
    args = common.parser(__doc__).parse_args()
    # The bins of identity rest on Pfam's own labels, so that they stay as they are when a search finds more examples.
    examples = {motif: choice.chosen for motif, choice in common.tuning_of(args).unseen.items()}
    for name in common.DEV_SETS:
        report(args, name, examples)


if __name__ == "__main__":
    main()
