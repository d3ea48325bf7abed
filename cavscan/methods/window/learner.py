"""Fitting the paper's CAV: the normal of a logistic regression between pooled windows."""

import random
from collections.abc import Iterator, Sequence
from itertools import islice
from statistics import NormalDist, median

import numpy as np

from cavscan.bundle import background_proteins
from cavscan.core import Example
from cavscan.dictionary import Dictionary
from cavscan.dictionary.selection import Selection
from cavscan.embed.embedder import Embedder, FeatureSpace
from cavscan.judge.calling import Judge
from cavscan.judge.significance import DEFAULT_RATE, STANDARD_LENGTH
from cavscan.methods.interface import Assessment, Fit, Setting
from cavscan.methods.window.judge import JUDGE
from cavscan.records import Floats, MotifStats
from cavscan.system.parallel import Workers

BUFFER = 10
LONGEST = 300
CALIBRATION = 100  # background windows, besides the negatives, that show how the score is spread
DECOYS = 20  # examples' windows that are also reversed and shuffled: a mean over a window knows little of order


def window_length(examples: Sequence[Example]) -> int:
    return min(LONGEST, int(median(example.end - example.start for example in examples)) + BUFFER)


def training_windows(examples: Sequence[Example], negatives: Sequence[str], background: Sequence[str]) -> list[str]:
    """A window centred on each example, as many from the negatives, those for calibration, and the decoys."""
    size, generator = window_length(examples), random.Random(0)
    windows = []
    for example in examples:
        sequence = example.protein.sequence
        start = max(0, min((example.start + example.end - size) // 2, len(sequence) - size))
        windows.append(sequence[start : start + size])
    for source, count in ((negatives, len(examples)), (background, CALIBRATION)):
        for sequence in generator.choices([s for s in source if len(s) >= size] or source, k=count):
            start = generator.randint(0, max(0, len(sequence) - size))
            windows.append(sequence[start : start + size])
    own = windows[: min(len(examples), DECOYS)]
    return windows + [each[::-1] for each in own] + ["".join(generator.sample(each, len(each))) for each in own]


def fit_window(examples: Sequence[Example], means: Floats) -> tuple[Floats, tuple[float, float]]:
    """The motif's row, and its location and spread, from the mean embeddings of its `training_windows`."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import StandardScaler

    count, size = len(examples), window_length(examples)
    scaler = StandardScaler().fit(means[: 2 * count])
    fitted = LogisticRegression(max_iter=1000).fit(scaler.transform(means[: 2 * count]), [1] * count + [0] * count)
    cav = fitted.coef_[0] / (np.linalg.norm(fitted.coef_[0]) + 1e-12) / scaler.scale_
    row = np.append(cav, -cav @ scaler.mean_).astype(np.float32)
    scores, decoys = np.split(means[2 * count :] @ row[:-1] + row[-1], [CALIBRATION])

    # The median and the 84th percentile give a normal curve that a few true copies do not move.
    middle, upper = np.quantile(scores, [0.5, NormalDist().cdf(1)])
    deviation, windows = max(upper - middle, 1e-3), 2 * STANDARD_LENGTH / size
    # Real proteins have a heavier tail: a score seven deviations out is about as common as four would be.
    low, high = ((middle + real * deviation, NormalDist().cdf(-n) * windows) for real, n in ((2.5, 2.5), (7, 4)))
    curves = JUDGE.null_curve.through(low, high), JUDGE.null_curve.through(low, (float(decoys.max()), DEFAULT_RATE))
    return row[None], max(curves, key=lambda curve: curve[1])  # the wider, under which no decoy is called


class WindowLearner:
    judge: Judge = JUDGE

    def __init__(self, setting: Setting) -> None:
        self._negatives, space = setting.negatives, FeatureSpace(setting.weights.model, (setting.layer,))
        self.embedder = Embedder(space, setting.weights.folder, setting.device, setting.cache)

    def fits(self, chosen: Sequence[Sequence[Example]], workers: Workers) -> Iterator[Fit]:
        background = background_proteins()
        groups = [training_windows(examples, self._negatives or background, background) for examples in chosen]
        means = self.embedder.means([window for windows in groups for window in windows], workers)
        for examples, windows in zip(chosen, groups, strict=True):
            row, curve = fit_window(examples, np.array([*islice(means, len(windows))]))
            yield Fit(row, MotifStats([(window_length(examples), len(examples), len(examples), 0, 1, *curve)]))

    def assess(self, dictionary: Dictionary, selection: Selection) -> list[Assessment]:
        return []
