"""Motifs made from Pfam's HMMs, beside `hmmsearch --cut_ga` and beside the same families trained on examples.

The proteins are a sample of life-train that nothing was tuned on, and none of them is an example. Few proteins hold
one of these families, so half of the sample is drawn from those that are labelled with one.
"""

import argparse
import gzip
import importlib
import json
import os
import random
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import common
import hmmer
import pyhmmer

from cavscan import Call, Dictionary, Motif, Protein, Scanner, read_proteins, read_regions
from cavscan.analysis.evaluation import by_iou, match, overlap
from cavscan.core import Region
from cavscan.embed.models import DEFAULT_MODEL, find_weights
from cavscan.read.families import packaged_facts
from cavscan.read.profiles import list_profiles

FILES = "known-families-sample", "new-families"
PFAM, MISSING = 25_545, 10_000  # families of Pfam 38, and about how many of them `download pfam` imports
WHOLE = 0.6  # of an HMM's columns


def imported(args: argparse.Namespace, texts: Sequence[str]) -> tuple[Dictionary, float, float]:
    """The dictionary of these profiles, and the core-seconds and peak megabytes that the command took."""
    stem = args.work / f"import-{len(texts)}-{find_weights(DEFAULT_MODEL).model.checksum[:8]}"
    hmms, out, cost = (stem.with_suffix(suffix) for suffix in (".hmm", ".cavs", ".json"))
    if not cost.exists():
        hmms.write_text("".join(texts))
        options = "--hmm", hmms, "--out", out, "--threads", args.threads, "--quiet"
        # A child of this process would count this one's memory as its own, so a small process starts the command.
        command = [sys.executable, "-c", MEASURED, sys.executable, "-m", "cavscan", "train", *map(str, options)]
        cost.write_bytes(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        os.remove(hmms)
    return Dictionary.load(out), *json.loads(cost.read_text())


MEASURED = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print([used.ru_utime + used.ru_stime, used.ru_maxrss / 1000])"""


def import_cost(args: argparse.Namespace, texts: Sequence[str]) -> Dictionary:
    """A few profiles show what the command costs to start."""
    runs = [imported(args, some) for some in (texts[:: max(2, len(texts) // 5)], texts)]
    rows = [[len(d.motifs), len(d.vectors), f"{seconds:.1f}", round(peak)] for d, seconds, peak in runs]
    common.table(["HMMs imported", "columns", "core-seconds", "peak memory, MB"], rows)
    (few, start, _), (every, seconds, _) = runs
    each = (seconds - start) / (len(every.motifs) - len(few.motifs)) / 60
    (sample := args.work / "sample.hmm.gz").write_bytes(gzip.compress("".join(texts).encode(), 1))
    packaged_facts()
    began = time.process_time()
    list_profiles("hmm", sample)
    reading = (time.process_time() - began) / len(texts) / 60
    # All are read twice, on one core: to check them, and to find those that are wanted.
    alone, shared = 2 * PFAM * reading, MISSING * (each - 2 * reading)
    print(f"\n{PFAM:,} families of this mean length would take {each * PFAM:.0f} core-minutes.")
    print(f"Completing Pfam would read for {alone:.1f} minutes, and import for {shared:.1f} core-minutes.")
    return every


def gathered(args: argparse.Namespace, ids: set[str], proteins: Sequence[Protein]) -> list[Call]:
    """The domains of `hmmsearch --cut_ga`. Those that are not whole are marked as partial."""
    hmms = []
    for name in FILES:
        with pyhmmer.plan7.HMMFile(args.data / f"families/{name}.hmm.gz") as file:
            hmms += [hmm for hmm in file if hmm.accession.partition(".")[0] in ids]
    targets = [pyhmmer.easel.TextSequence(name=p.id, sequence=p.sequence).digitize(hmmer.AMINO) for p in proteins]
    return [
        Call(
            hit.name,
            (found := d.alignment).target_from - 1,
            found.target_to,
            Motif(hits.query.accession.partition(".")[0]),
            d.score,
            partial="" if found.hmm_to - found.hmm_from + 1 >= WHOLE * hits.query.M else "NC",
        )
        for hits in pyhmmer.hmmsearch(hmms, targets, cpus=args.threads, bit_cutoffs="gathering")
        for hit in hits.reported
        for d in hit.domains.reported
    ]


def beside_hmmsearch(args: argparse.Namespace, dictionary: Dictionary, proteins: Sequence[Protein]) -> None:
    every = gathered(args, set(dictionary.ids), proteins)
    theirs = [domain for domain in every if not domain.partial]
    ours, clans = common.scan(dictionary, proteins, args), common.clans_of(args.data)
    rows = [
        [name, len(domains), *(match(ours, domains, by_iou(0.5, by)).tally.recall for by in (None, clans))]
        for name, domains in (("all", theirs), ("the best of those that overlap", hmmer.winners(theirs)))
    ]
    common.table(["whole domains of hmmsearch --cut_ga", "domains", "found, IoU 0.5", "found in their clan"], rows)
    missed = {*hmmer.winners(theirs)}.difference(match(ours, theirs, by_iou(0.5)).found)
    others = defaultdict(list)
    for domain in missed:
        beside = [call.motif.id for call in ours if call.protein == domain.protein and overlap(call, domain)]
        others[domain.motif.id].append(f"{domain.score:.0f} bits, called as {' '.join(beside) or 'nothing'}")
    print("\nMissed:", *(f"{motif} ({'; '.join(sorted(others[motif]))})" for motif in sorted(others)))
    with_cut_ga(args, dictionary, proteins, every)


def with_cut_ga(
    args: argparse.Namespace, dictionary: Dictionary, proteins: Sequence[Protein], theirs: Sequence[Call]
) -> None:
    """HMMER gives a long domain in pieces at times, so agreement is also counted by any overlap in the same family."""
    scanner = Scanner(dictionary, threads=args.threads, cut_ga=True)
    scanner.finder.embedders[0].store = args.work / "features"
    ours, winners = [call for result in scanner.scan(proteins) for call in result.calls], hmmer.winners(theirs)

    def row(name: str, asked: Sequence[Call], among: Sequence[Call]) -> list[object]:
        near = defaultdict(list)
        for call in among:
            near[call.protein, call.motif.id].append(call)
        touched = sum(any(overlap(one, other) for other in near[one.protein, one.motif.id]) for one in asked)
        return [name, len(asked), match(among, asked, by_iou(0.5)).tally.recall, touched / max(1, len(asked))]

    rows = [
        row("calls of --cut-ga among HMMER's", ours, theirs),
        row("HMMER's best of those that overlap, among ours", winners, ours),
        row("the whole ones of those", [domain for domain in winners if not domain.partial], ours),
    ]
    common.table(["with --cut-ga", "domains", "agree, IoU 0.5", "overlap"], rows)


def recall_at(precision: float, calls: Sequence[Call], truth: Sequence[Region]) -> float:
    """The highest that any threshold on the probability gives."""
    limits = {round(call.probability, 2) for call in calls} | {0}
    tallies = (match([c for c in calls if c.probability >= limit], truth, by_iou(0.5)).tally for limit in limits)
    return max((tally.recall for tally in tallies if tally.precision >= precision), default=0.0)


def beside_examples(
    args: argparse.Namespace, tuning: Any, known: Dictionary, proteins: Sequence[Protein], regions: Sequence[Region]
) -> None:
    youngest, ids = {p.id: tuning.youngest(p) for p in proteins}, {motif.id for motif in known.motifs}
    chosen = tuning.trainer.select(example for example in tuning.recipe.examples() if example.motif.id in ids)
    unseen = importlib.import_module("tuning").without({c.chosen[0].motif.id: c for c in chosen}, youngest)
    trained = tuning.dictionary(unseen.values())
    ids = {motif.id for motif in trained.motifs}
    known = known.subset(ids)
    known.stats.share /= known.stats.share.sum()

    def labelled(region: Region) -> bool:
        return region.motif.id in ids and region.motif.id <= youngest.get(region.protein, "")

    truth = [*filter(labelled, regions)]
    found = [[*filter(labelled, common.scan(each, proteins, args))] for each in (trained, known)]
    figures = [common.figures(calls, truth, {})[:4] for calls in found]
    precision = max(row[0] for row in figures)
    rows = [
        [name, *row, recall_at(precision, calls, truth)]
        for name, row, calls in zip(("examples", "HMMs"), figures, found, strict=True)
    ]
    header = f"{len(ids)} families, {len(truth)} regions, from", *common.FIGURES[:4], "recall at the higher precision"
    common.table(header, rows)


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--proteins", type=int, default=1000, metavar="N")
    parser.add_argument("--step", type=int, default=1, metavar="N", help="import every Nth HMM")
    args = parser.parse_args()
    known, new = (
        [f"{text}\n//\n" for text in gzip.decompress(path.read_bytes()).decode().split("\n//\n")[: -1 : args.step]]
        for path in (args.data / f"families/{name}.hmm.gz" for name in FILES)
    )
    dictionary = import_cost(args, known + new)

    tuning = common.tuning_of(args)
    tuned = {protein.id for protein in tuning.proteins + tuning.more_proteins}
    pool = [protein for protein in read_proteins(args.data / "life/life-train.faa.gz") if protein.id not in tuned]
    regions, ids = read_regions(args.data / "life/life-train.bed.gz"), {motif.id for motif in dictionary.motifs}
    holders = {region.protein for region in regions if region.motif.id in ids}
    halves = [[protein for protein in pool if (protein.id in holders) == holds] for holds in (True, False)]
    proteins = [p for half in halves for p in random.Random(1).sample(half, min(args.proteins // 2, len(half)))]
    beside_hmmsearch(args, dictionary, proteins)
    beside_examples(args, tuning, dictionary.subset(m.id for m in dictionary.motifs[: len(known)]), proteins, regions)


if __name__ == "__main__":
    main()
