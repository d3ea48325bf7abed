"""The paper's CAV of a motif, and the windows that it is fitted to."""

import random
from collections.abc import Sequence
from statistics import median

import numpy as np

from cavscan.core import Example
from cavscan.records import LONGEST_WINDOW, Floats

BUFFER = 10


def window_length(examples: Sequence[Example]) -> int:
    return min(LONGEST_WINDOW, int(median(example.end - example.start for example in examples)) + BUFFER)


def training_windows(examples: Sequence[Example], negatives: Sequence[str]) -> list[str]:
    """One centred on each example, and then as many from the negatives."""
    size, generator, windows = window_length(examples), random.Random(0), []
    for example in examples:
        sequence = example.protein.sequence
        start = max(0, min((example.start + example.end - size) // 2, len(sequence) - size))
        windows.append(sequence[start : start + size])
    for sequence in generator.choices([each for each in negatives if len(each) >= size] or negatives, k=len(examples)):
        start = generator.randint(0, max(0, len(sequence) - size))
        windows.append(sequence[start : start + size])
    return windows


def fit_cav(means: Floats) -> Floats:
    """From [example or negative, window, feature], the normal of a logistic regression with its offset last."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import StandardScaler

    scaler, labels = StandardScaler(), np.repeat([1, 0], means.shape[1])
    (normal,) = LogisticRegression(max_iter=1000).fit(scaler.fit_transform(np.vstack([*means])), labels).coef_
    cav = normal / (np.linalg.norm(normal) + 1e-12) / scaler.scale_
    return np.append(cav, -cav @ scaler.mean_).astype(np.float32)


def scores(means: Floats, cav: Floats) -> Floats:
    """For each window."""
    return np.asarray(means @ cav[:-1] + cav[-1])
