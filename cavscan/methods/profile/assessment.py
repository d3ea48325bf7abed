"""How well a motif's examples predict one another, and which known motifs they resemble."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress
from statistics import median

import numpy as np

from cavscan.align.aligner import Aligner
from cavscan.analysis.evaluation import iou
from cavscan.builder.fitting import Crop, example_weights
from cavscan.builder.lineup import line_up
from cavscan.bundle import bundle_for
from cavscan.core import Call, Example, Motif, Protein, Region
from cavscan.dictionary import Dictionary
from cavscan.dictionary.selection import FEWEST_GROUPS, near_duplicate_groups
from cavscan.judge.calling import Caller, Judge, Limits
from cavscan.methods.interface import Assessment, Fit, HeldOut
from cavscan.methods.linear.chance import Chance
from cavscan.methods.linear.fitting import fit_linear
from cavscan.records import Features, MotifStats

FOLDS = 10
_ASKED = 3  # examples of a motif that are compared with the shipped motifs


def _on_example(calls: Sequence[Call], crop: Crop, least: float) -> list[Call]:
    return [call for call in calls if iou(call, Region("", crop.start, crop.end, call.motif)) >= least]


def _rows(crops: Sequence[Crop], features: Sequence[Features]) -> list[str]:
    """The examples as the fit of a profile lines them up."""
    segments = [rows[each.start : each.end] for each, rows in zip(crops, features, strict=True)]
    lineup, rows = line_up(segments, example_weights(crops)), []
    for each, path in zip(crops, lineup.paths, strict=True):
        row, filled = "", 0
        for letter, column in zip(each.segment.replace("*", "X"), path.tolist(), strict=True):
            row += letter.lower() if column < 0 else "-" * (column - filled) + letter
            filled = max(filled, column + 1)
        rows.append(row + "-" * (lineup.width - filled))
    return rows


class Assessor:
    """For the motifs of a dictionary that `fit` made."""

    def __init__(
        self,
        dictionary: Dictionary,
        judge: Judge,
        fit: Callable[[list[Crop], list[Features]], Fit],
        chance: Callable[[], Chance],
    ) -> None:
        self._chance, self._pipeline = chance, bundle_for(dictionary.weights, dictionary.layer).scan
        self._dictionary, self._judge, self._fit, shipped = dictionary, judge, fit, Dictionary.load()
        self._shipped = (
            Aligner(shipped.vectors, shipped.stats, self._pipeline) if shipped.space.id == dictionary.space.id else None
        )
        self._known = Caller(shipped.motifs, shipped.stats, judge, Limits(presence=0, evalue=0.1), keep_losers=True)

    def __call__(
        self, number: int, examples: Sequence[Example], crops: list[Crop], features: list[Features]
    ) -> Assessment:
        motif, groups = self._dictionary.motifs[number], near_duplicate_groups([each.segment for each in crops])
        if linear := self._dictionary.linear.get(motif.id):
            made = fit_linear(examples, crops, features, linear.scoring.pattern, self._chance())
            groups, rows = made.groups, made.rows
            scores, called = (-10 * np.log10(made.held_out)).tolist(), (made.held_out <= linear.threshold).tolist()
        else:
            rows = _rows(crops, features)
            if len(groups) >= FEWEST_GROUPS:
                scores, called = self._held_out(number, crops, features, groups)
        nearest = self._nearest(self._shipped, crops[:_ASKED], features[:_ASKED]) if self._shipped else None
        if len(groups) < FEWEST_GROUPS:
            untested = [HeldOut(*each, None, None) for each in zip(examples, rows, strict=True)]
            return Assessment(motif, len(crops), len(groups), None, [], nearest, untested)
        tested = [*map(HeldOut, examples, rows, scores, called)]
        assessment = Assessment(motif, len(crops), len(groups), sum(called), [], nearest, tested)
        # Where most are missed, the median score is that of chance, and nothing lies far below it.
        odd = [not each for each in called] if linear or assessment.failed else [4 * s < median(scores) for s in scores]
        return replace(assessment, outliers=[*compress(examples, odd)])

    def _held_out(
        self, number: int, crops: list[Crop], features: list[Features], groups: Sequence[Sequence[int]]
    ) -> tuple[list[float], list[bool]]:
        """Each example's score, and whether it is called, when the motif is trained and calibrated without its fold."""
        scores, called = [0.0] * len(crops), [False] * len(crops)
        for fold in range(min(FOLDS, len(groups))):
            held = [index for group in groups[fold::FOLDS] for index in group]
            rest = [index for index in range(len(crops)) if index not in held]
            fit = self._fit([crops[index] for index in rest], [features[index] for index in rest])
            fit.stats.share, stats = self._dictionary.stats.share[number], self._dictionary.stats
            strict = Caller(
                self._dictionary.motifs, MotifStats.join([stats[:number], fit.stats, stats[number + 1 :]]), self._judge
            )
            lenient, aligner = (
                replace(strict, limits=Limits(presence=0, evalue=np.inf)),
                Aligner(fit.rows, fit.stats, self._pipeline, exhaustive=True),
            )
            for index in held:
                protein = Protein("", crops[index].sequence)
                (hits,) = aligner.hits([protein.sequence], [features[index]])
                hits.motif = number
                scores[index] = max(
                    (c.score for c in _on_example(lenient(protein, hits), crops[index], 0.2)), default=0
                )
                called[index] = bool(_on_example(strict(protein, hits), crops[index], 0.5))
        return scores, called

    def _nearest(self, shipped: Aligner, crops: list[Crop], features: list[Features]) -> list[Motif]:
        votes: Counter[Motif] = Counter()
        for crop, hits in zip(crops, shipped.hits([each.sequence for each in crops], features), strict=True):
            for call in _on_example(self._known(Protein("", crop.sequence), hits), crop, 0.3):
                votes[call.motif] += round(call.score)
        return [motif for motif, _ in votes.most_common(3)]
