"""What the benchmarks share: arguments, tables, decoys and a scanner that embeds nothing twice."""

import argparse
import hashlib
import importlib
import random
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from Bio.Align import PairwiseAligner, substitution_matrices

from cavscan import Call, Dictionary, Protein, Scanner, read_proteins, read_regions
from cavscan.analysis.evaluation import by_iou, match, overlap
from cavscan.core import Region
from cavscan.dictionary.selection import shared_words
from cavscan.read.clans import read_clans
from cavscan.records import Hits
from cavscan.system.parallel import Workers

RECIPES = Path(__file__).parent.parent / "recipes"
DEV_SETS = {
    "human-dev": ("pfam/human-dev.faa.gz", "pfam/human-dev.bed"),
    "life-dev": ("life/life-dev.faa.gz", "life/life-dev.bed"),
}
IDENTITY_BINS = "under 25%", "25-40%", "over 40%"


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    made.add_argument("data", type=Path, help="the folder with paper/, pfam/, life/, motifs/ and elm/")
    made.add_argument("work", type=Path, help="a folder for dictionaries, HMMs, features and hits, kept between runs")
    made.add_argument("--threads", type=int, default=2)
    return made


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown."""
    print()
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row), "|", flush=True)


def clans_of(data: Path) -> dict[str, str]:
    return {name: motif.clan for name, motif in read_clans(data / "pfam/Pfam-A.clans.tsv.gz").items() if motif.clan}


FIGURES = "precision", "recall", "F1, IoU 0.5", "F1, IoU 0.8", "F1, clan"


def figures(calls: Sequence[Region], truth: Sequence[Region], clans: dict[str, str]) -> list[float]:
    half, tight, clan = (match(calls, truth, rule).tally for rule in (by_iou(0.5), by_iou(0.8), by_iou(0.5, clans)))
    return [half.precision, half.recall, half.f1, tight.f1, clan.f1]


def in_hindsight(calls: Sequence[Call], truth: Sequence[Region]) -> list[Call]:
    """HMMER's calls above the one threshold, on score or on P-value, that gives the best F1 on this very truth."""
    choices = [[call for call in calls if call.score >= bits] for bits in range(8, 61)]
    choices += [[call for call in calls if call.evalue <= 10 ** (-half / 2)] for half in range(8, 41)]
    return max(choices, key=lambda kept: match(kept, truth, by_iou(0.5)).tally.f1)


def best_figures(choices: Iterable[Sequence[Region]], truth: Sequence[Region], clans: dict[str, str]) -> list[float]:
    """Each F1 from whichever choice gives the better one. Precision and recall go with the first F1."""
    rows = [figures(calls, truth, clans) for calls in choices]
    return [*max(rows, key=lambda row: row[2])[:2], *np.max(rows, axis=0)[2:].tolist()]


def is_unrelated(call: Region, truth: Sequence[Region], clans: dict[str, str]) -> bool:
    """Whether a call touches none of a protein's true regions of its family or clan."""
    clan = clans.get(call.motif.id, call.motif.id)
    return not any(overlap(call, true) and clans.get(true.motif.id, true.motif.id) == clan for true in truth)


def dev_sample(data: Path, count: int = 500) -> list[Protein]:
    """Half from each dev set."""
    sets = [dev_set(data, name)[0] for name in DEV_SETS]
    return [p for proteins in sets for p in random.Random(0).sample(proteins, min(count // 2, len(proteins)))]


def decoys(data: Path) -> dict[str, list[str]]:
    sequences, generator = [protein.sequence for protein in dev_sample(data)], random.Random(1)
    return {
        "reversed": [s[::-1] for s in sequences],
        "shuffled": ["".join(generator.sample(s, len(s))) for s in sequences[::2]],
    }


def identity_bin(segment: str, examples: Sequence[str]) -> str:
    """By identical residues over the longer of the two, with the nearest of the four examples that share most words."""
    aligner = PairwiseAligner(mode="global", open_gap_score=-11, extend_gap_score=-1, end_gap_score=-0.5)
    aligner.substitution_matrix = substitution_matrices.load("BLOSUM62")
    rare = str.maketrans("UOJ", "XXX")
    nearest = [examples[n] for n in np.argsort(-shared_words([segment, *examples])[0, 1:])[:4]]
    identity = max(
        aligner.align(segment.translate(rare), other.translate(rare))[0].counts().identities
        / max(len(segment), len(other))
        for other in nearest
    )
    return IDENTITY_BINS[int(np.digitize(identity, (0.25, 0.4)))]


def write_bed(calls: Iterable[Region], path: Path) -> None:
    path.write_text("".join(f"{c.protein}\t{c.start}\t{c.end}\t{c.motif.id}\t{c.score:.2f}\n" for c in calls))


def scan(
    dictionaries: Dictionary | list[Dictionary], proteins: Iterable[Protein], args: argparse.Namespace, **options: Any
) -> list[Call]:
    """A scan's calls. Features and hits stay on disk for the next scan, so no time is measured with this."""
    dictionaries, proteins = dictionaries if isinstance(dictionaries, list) else [dictionaries], list(proteins)
    scanner = Scanner(dictionaries, threads=args.threads, **options)
    scanner.finder.embedders[0].store = args.work / "features"
    key = hashlib.sha256(repr([options.get("exhaustive"), *(p.sequence for p in proteins)]).encode())
    for each in dictionaries:
        key.update(each.vectors.tobytes() + each.stats.rows.tobytes())
    if not (file := args.work / f"hits-{key.hexdigest()[:20]}.npz").exists():
        with Workers(args.threads) as workers:
            found = list(workers.map(lambda e: scanner.finder.hits([e])[0], scanner.finder.embed(proteins, workers)))
        np.savez(file, hits=Hits.join(found).rows, ends=np.cumsum([len(hits) for hits in found]))
    with np.load(file) as saved:
        found = [Hits(rows) for rows in np.split(saved["hits"], saved["ends"][:-1])]
    return [call for calls in scanner.caller.batch(proteins, found) for call in calls]


def dev_set(data: Path, name: str) -> tuple[list[Protein], list[Region]]:
    proteins, labels = DEV_SETS[name]
    return list(read_proteins(data / proteins)), comparable(name, read_regions(data / labels))


def comparable(name: str, regions: Iterable[Region]) -> list[Any]:
    """Without the families that are younger than some of life-dev's labels."""
    return [region for region in regions if name != "life-dev" or region.motif.id <= "PF18766"]


def held_out(args: argparse.Namespace) -> Dictionary:
    """The shipped dictionary, made without the dev and tuning proteins and those near them."""
    return curation_of(args).kept("tuning")


def curation_of(args: argparse.Namespace) -> Any:
    tuning = tuning_of(args)
    return importlib.import_module("curation").Curation(tuning, args.work, args.threads)


def tuning_of(args: argparse.Namespace) -> Any:
    sys.path.append(str(RECIPES))
    return importlib.import_module("tuning").Tuning(args.data, args.work / "features")
