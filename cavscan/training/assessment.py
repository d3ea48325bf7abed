"""How well a motif's examples predict one another, and which known motifs they resemble."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from cavscan.alignment import Features, Query, align
from cavscan.analysis.evaluation import iou
from cavscan.core import Call, Example, Motif, Protein, Region
from cavscan.dictionary import Dictionary
from cavscan.judge.calling import Caller
from cavscan.search.profile import Shelf, make_tasks
from cavscan.system.parallel import Workers
from cavscan.training import Selection, Trainer
from cavscan.training.profile import Crop, features_by_crop
from cavscan.training.selection import shared_words

NEAR_DUPLICATES = 0.45  # share of three-letter words, about 75% identity
FOLDS = 10
FEWEST_GROUPS = 3  # with fewer, recall means nothing and no example can be called the odd one
_ASKED = 3  # examples of a motif that are compared with the reference


@dataclass(frozen=True)
class Assessment:
    motif: Motif
    trained: int
    groups: int
    """Of near duplicates."""
    found: int | None
    """Examples called at the default thresholds by a motif trained without their group. None if groups are too few."""
    outliers: Sequence[Example]
    nearest: Sequence[Motif] | None
    """None if the reference is for another model or layer."""


def near_duplicate_groups(segments: Sequence[str]) -> list[list[int]]:
    linked = shared_words(segments) >= NEAR_DUPLICATES
    labels = np.arange(len(segments))
    while not np.array_equal(labels, lowest := np.where(linked, labels, len(labels)).min(axis=1)):
        labels = lowest
    return [np.flatnonzero(labels == label).tolist() for label in np.unique(labels)]


def assess(
    trainer: Trainer, dictionary: Dictionary, selection: Selection, reference: Dictionary
) -> Iterator[Assessment]:
    """For each motif of a profile dictionary that `trainer` made from `selection`."""
    chosen = [each.chosen for each in selection]
    comparable = len({each.projection and each.projection.checksum for each in (dictionary, reference)}) == 1
    shelf = Shelf(reference, trainer.encoder) if comparable else None
    known = Caller(reference.motifs, reference.facts, profiles=True, evalue=100, probability=0, keep_losers=True)

    def one(job: tuple[int, tuple[list[Crop], Features]]) -> Assessment:
        number, (crops, rows) = job
        motif, features = dictionary.motifs[number], features_by_crop(crops, rows)
        groups = near_duplicate_groups([each.segment for each in crops])
        found, outliers = None, []
        if len(groups) >= FEWEST_GROUPS:
            scores, called = _held_out(trainer, dictionary, number, crops, features, groups)
            found = sum(called)
            outliers = [e for e, score in zip(chosen[number], scores, strict=True) if score < median(scores) / 4]
        nearest = _nearest(shelf, known, crops[:_ASKED], features[:_ASKED]) if shelf else None
        return Assessment(motif, len(crops), len(groups), found, outliers, nearest)

    with Workers(trainer.threads) as workers:
        yield from workers.map(one, enumerate(trainer.embedded(chosen, workers)))


def _on_example(calls: Sequence[Call], crop: Crop, least: float) -> list[Call]:
    return [call for call in calls if iou(call, Region("", crop.start, crop.end, call.motif)) >= least]


def _held_out(
    trainer: Trainer,
    dictionary: Dictionary,
    number: int,
    crops: Sequence[Crop],
    features: Sequence[Features],
    groups: Sequence[Sequence[int]],
) -> tuple[list[float], list[bool]]:
    """Each example's score, and whether it is called, when the motif is trained and calibrated without its fold."""
    scores, called = [0.0] * len(crops), [False] * len(crops)
    for fold in range(min(FOLDS, len(groups))):
        held = [index for group in groups[fold::FOLDS] for index in group]
        rest = [index for index in range(len(crops)) if index not in held]
        fit = trainer.fit([crops[index] for index in rest], [features[index] for index in rest])
        facts = dictionary.facts.copy()
        for fact in fit._fields[1:]:
            facts[fact][number] = getattr(fit, fact)
        strict = Caller(dictionary.motifs, facts, profiles=True)
        lenient = replace(strict, evalue=np.inf, probability=0)
        for index in held:
            protein, length = Protein("", crops[index].sequence), len(crops[index].sequence)
            tasks = make_tasks(np.array([0]), np.array([0, fit.length]), 0, length, length)
            tasks["motif"] = number
            hits = align(fit.rows, Query(features[index], protein.sequence), tasks)
            scores[index] = max((c.score for c in _on_example(lenient(protein, hits), crops[index], 0.2)), default=0)
            called[index] = bool(_on_example(strict(protein, hits), crops[index], 0.5))
    return scores, called


def _nearest(shelf: Shelf, caller: Caller, crops: Sequence[Crop], features: Sequence[Features]) -> list[Motif]:
    votes: Counter[Motif] = Counter()
    for crop, hits in zip(crops, shelf.hits([each.sequence for each in crops], features), strict=True):
        for call in _on_example(caller(Protein("", crop.sequence), hits), crop, 0.3):
            votes[call.motif] += round(call.score)
    return [motif for motif, _ in votes.most_common(3)]
