"""A window motif's two directions: the paper's CAV, which scores, and the check, which decides what is called."""

import random
from collections.abc import Sequence
from statistics import NormalDist, median
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from cavscan.core import Example
from cavscan.judge.significance import DEFAULT_RATE
from cavscan.methods.window.judge import JUDGE
from cavscan.records import Floats

BUFFER = 10
LONGEST = 300
BACKGROUND = 200  # windows that show in which directions proteins vary
CALIBRATION = 100  # others, that show how the check's score is spread
DECOYS = 20  # examples' windows that are also reversed and shuffled: a mean over a window knows little of order
RIDGE = 1.0  # added to the variance of each standardised feature, since the windows are fewer than the features

# Chance hits are mostly domains that are partly like the motif, so they score higher where the examples do. These were
# measured with ESM-2 8M, 32 of the paper's families, and windows from those dev proteins that lack the family's clan.
DEVIATIONS, OWN_SHARE = 10.5, 0.25  # chance passes their sum at DEFAULT_RATE
TENFOLD = 0.7  # and this part of it ten times as often

Part = TypeVar("Part")


class Windows(NamedTuple, Generic[Part]):
    """What a motif is fitted to, as sequences or as their mean embeddings."""

    examples: Part
    negatives: Part
    background: Part
    calibration: Part
    decoys: Part


def window_length(examples: Sequence[Example]) -> int:
    return min(LONGEST, int(median(example.end - example.start for example in examples)) + BUFFER)


def _sampled(source: Sequence[str], size: int, count: int, seed: int) -> list[str]:
    generator = random.Random(seed)
    chosen = generator.choices([sequence for sequence in source if len(sequence) >= size] or source, k=count)
    return [each[(start := generator.randint(0, max(0, len(each) - size))) : start + size] for each in chosen]


def training_windows(
    examples: Sequence[Example], negatives: Sequence[str], background: Sequence[str]
) -> Windows[list[str]]:
    """Motifs of one length get the same windows of background, which a store then embeds once."""
    size, generator, own = window_length(examples), random.Random(0), []
    for example in examples:
        sequence = example.protein.sequence
        start = max(0, min((example.start + example.end - size) // 2, len(sequence) - size))
        own.append(sequence[start : start + size])
    return Windows(
        own,
        _sampled(negatives, size, len(own), 0),
        _sampled(background, size, BACKGROUND, 1),
        _sampled(background, size, CALIBRATION, 2),
        [decoy for each in own[:DECOYS] for decoy in (each[::-1], "".join(generator.sample(each, len(each))))],
    )


def _cav(means: Windows[Floats]) -> Floats:
    """The normal of a logistic regression between the examples and the negatives."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import StandardScaler

    scaler, labels = StandardScaler(), [1] * len(means.examples) + [0] * len(means.negatives)
    both = scaler.fit_transform(np.vstack([means.examples, means.negatives]))
    (normal,) = LogisticRegression(max_iter=1000).fit(both, labels).coef_
    cav = normal / (np.linalg.norm(normal) + 1e-12) / scaler.scale_
    return np.append(cav, -cav @ scaler.mean_).astype(np.float32)


def _check(means: Windows[Floats]) -> Floats:
    """Fisher's discriminant: the way to the examples, less the ways in which any proteins vary.

    Its score is in deviations of the background. Its median and 84th percentile give those, unmoved by a true copy.
    """
    others = np.vstack([means.background, means.negatives]).astype(np.float64)
    centre, scale = others.mean(axis=0), others.std(axis=0) + 1e-6
    others = (others - centre) / scale
    covariance = others.T @ others / len(others) + RIDGE * np.eye(len(centre))
    direction = np.linalg.solve(covariance, (means.examples.mean(axis=0) - centre) / scale) / scale
    middle, upper = np.quantile(means.calibration @ direction, [0.5, NormalDist().cdf(1)])
    return np.asarray(np.append(direction, -middle) / max(upper - middle, 1e-3), np.float32)


def scores(means: Floats, rows: Floats) -> Floats:
    """[the CAV's or the check's, window]"""
    return rows[:, :-1] @ means.T + rows[:, -1:]


def fit_window(means: Windows[Floats]) -> tuple[Floats, tuple[float, float]]:
    """The CAV and the check, each with its offset last, and the location and spread of the check's chance scores."""
    rows = np.stack([_cav(means), _check(means)])
    own, decoys = (scores(part, rows)[1] for part in (means.examples, means.decoys))
    threshold = max(DEVIATIONS + OWN_SHARE * max(0.0, float(own.mean())), float(decoys.max()))
    return rows, JUDGE.null_curve.through((TENFOLD * threshold, 10 * DEFAULT_RATE), (threshold, DEFAULT_RATE))
