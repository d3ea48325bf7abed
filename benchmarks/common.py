"""What the benchmarks share: arguments, tables, decoys and a scanner that embeds nothing twice."""

import argparse
import random
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from Bio.Align import PairwiseAligner, substitution_matrices

from cavscan import Call, Dictionary, Protein, Scanner
from cavscan.analysis.evaluation import by_iou, match, overlap
from cavscan.core import Region
from cavscan.dictionary.selection import shared_words
from cavscan.read.clans import read_clans

RECIPES = Path(__file__).parent.parent / "recipes"
IDENTITY_BINS = "under 25%", "25-40%", "over 40%"


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    made.add_argument("data", type=Path, help="the folder with paper/, pfam/ and motifs/")
    made.add_argument("work", type=Path, help="a folder for dictionaries, HMMs and embeddings, kept between runs")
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


def is_unrelated(call: Region, truth: Sequence[Region], clans: dict[str, str]) -> bool:
    """Whether a call touches none of a protein's true regions of its family or clan."""
    clan = clans.get(call.motif.id, call.motif.id)
    return not any(overlap(call, true) and clans.get(true.motif.id, true.motif.id) == clan for true in truth)


def shuffled(proteins: Iterable[Protein]) -> list[Protein]:
    generator = random.Random(1)
    return [Protein(p.id, "".join(generator.sample(p.sequence, len(p.sequence)))) for p in proteins]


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


def scan(dictionary: Dictionary, proteins: Iterable[Protein], args: argparse.Namespace, **options: Any) -> list[Call]:
    """A scan's calls, with the features kept on disk for the next scan. Never used where time is measured."""
    scanner = Scanner([dictionary], threads=args.threads, **options)
    scanner.finder.embedder.store = args.work / "features"
    return [call for result in scanner.scan(proteins) for call in result.calls]
