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
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import common
import hmmer
import pyhmmer

from cavscan import Call, Dictionary, Motif, Protein, read_proteins, read_regions
from cavscan.analysis.evaluation import by_iou, match, overlap
from cavscan.core import Region
from cavscan.dictionary.selection import Choice
from cavscan.embed.models import DEFAULT_MODEL, find_weights

FILES = "known-families-sample", "new-families"
PFAM = 25_545  # families of Pfam 38
WHOLE = 0.6  # of an HMM's columns


def imported(args: argparse.Namespace, texts: Sequence[str]) -> tuple[Dictionary, float, float]:
    """The dictionary of these profiles, and the core-seconds and peak megabytes that the command took."""
    stem = args.work / f"import-{len(texts)}-{find_weights(DEFAULT_MODEL).model.checksum[:8]}"
    hmms, out, cost = (stem.with_suffix(suffix) for suffix in (".hmm", ".cavs", ".json"))
    if not cost.exists():
        hmms.write_text("".join(texts))
        options = "--hmm", hmms, "--out", out, "--threads", args.threads, "--quiet"
        # A child of this process would count this one's memory as its own, so a small process starts the command.
        command = [sys.executable, "-c", _MEASURED, sys.executable, "-m", "cavscan", "train", *map(str, options)]
        cost.write_bytes(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        os.remove(hmms)
    return Dictionary.load(out), *json.loads(cost.read_text())


_MEASURED = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print([used.ru_utime + used.ru_stime, used.ru_maxrss / 1000])"""


def import_cost(args: argparse.Namespace, texts: Sequence[str]) -> Dictionary:
    """A few profiles show what the command costs to start."""
    runs = [imported(args, some) for some in (texts[:: max(2, len(texts) // 5)], texts)]
    rows = [[len(d.motifs), len(d.vectors), f"{seconds:.1f}", round(peak)] for d, seconds, peak in runs]
    common.table(["HMMs imported", "columns", "core-seconds", "peak memory, MB"], rows)
    (few, start, _), (every, seconds, _) = runs
    minutes = (seconds - start) / (len(every.motifs) - len(few.motifs)) * PFAM / 60
    print(f"\n{PFAM:,} families of this mean length would take {minutes:.0f} core-minutes.")
    return every


def whole_domains(args: argparse.Namespace, ids: set[str], proteins: Sequence[Protein]) -> list[Call]:
    hmms = []
    for name in FILES:
        with pyhmmer.plan7.HMMFile(args.data / f"families/{name}.hmm.gz") as file:
            hmms += [hmm for hmm in file if hmm.accession.partition(".")[0] in ids]
    targets = [pyhmmer.easel.TextSequence(name=p.id, sequence=p.sequence).digitize(hmmer.AMINO) for p in proteins]
    return [
        Call(hit.name, found.target_from - 1, found.target_to, Motif(hits.query.accession.partition(".")[0]), d.score)
        for hits in pyhmmer.hmmsearch(hmms, targets, cpus=args.threads, bit_cutoffs="gathering")
        for hit in hits.reported
        for d in hit.domains.reported
        if (found := d.alignment).hmm_to - found.hmm_from + 1 >= WHOLE * hits.query.M
    ]


def beside_hmmsearch(args: argparse.Namespace, dictionary: Dictionary, proteins: Sequence[Protein]) -> None:
    theirs = whole_domains(args, {motif.id for motif in dictionary.motifs}, proteins)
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
    unseen = (Choice(*([e for e in part if e.protein.id not in youngest] for part in choice)) for choice in chosen)
    trained = tuning.dictionary([choice for choice in unseen if choice.chosen])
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

    sys.path.append(str(common.RECIPES))
    recipes = importlib.import_module("tuning")
    tuned = {protein.id for protein in recipes.life_tuning_proteins(args.data)}
    pool = [protein for protein in read_proteins(args.data / "life/life-train.faa.gz") if protein.id not in tuned]
    regions, ids = read_regions(args.data / "life/life-train.bed.gz"), {motif.id for motif in dictionary.motifs}
    holders = {region.protein for region in regions if region.motif.id in ids}
    halves = [[protein for protein in pool if (protein.id in holders) == holds] for holds in (True, False)]
    proteins = [p for half in halves for p in random.Random(1).sample(half, min(args.proteins // 2, len(half)))]
    beside_hmmsearch(args, dictionary, proteins)
    tuning = recipes.Tuning(args.data, args.work / "features")
    beside_examples(args, tuning, dictionary.subset(m.id for m in dictionary.motifs[: len(known)]), proteins, regions)


if __name__ == "__main__":
    main()
