"""Fitting the judging's networks by L-BFGS, with the bounds on their weights that keep them monotone."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize

from cavscan.judge.regression import DIGITS, RISING, Network, chances
from cavscan.records import Terms

DECAY = 12  # of the hidden units' weights, which are kept small so that the linear part decides wherever hits are few
LEAST_DECISIVE = 2  # the lowest weight of that term in the first output

Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]
"""From [output, hit] to the loss and its slopes."""


def fit_network(terms: Terms, loss: Loss, outputs: int = 1, units: int = 0, steps: int = 250) -> Network:
    """The first term is the constant."""
    x = np.array([*terms.values()])
    mean, scale = x.mean(axis=1), x.std(axis=1) + 1e-3
    mean[0], scale[0] = 0, 1
    x = ((x - mean[:, None]) / scale[:, None]).astype(np.float32)

    def joined(inner: np.ndarray, outer: np.ndarray | float) -> np.ndarray:
        return np.append(np.broadcast_to(inner, (len(x), outputs + units)), np.full((units, outputs), outer))

    def split(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        cut = len(values) - units * outputs
        return values[:cut].reshape(len(x), -1), values[cut:].reshape(units, outputs)

    least = np.repeat([[0 if name in RISING else -np.inf] for name in terms], outputs + units, axis=1)
    if "decisive" in terms:
        place = [*terms].index("decisive")
        least[place, 0] = LEAST_DECISIVE * scale[place]
    least, decay = joined(least, 0), joined(np.array([1] * outputs + [DECAY] * units), DECAY)

    def penalised(values: np.ndarray) -> tuple[float, np.ndarray]:
        inner, outer = split(values.astype(np.float32))
        sums = inner.T @ x
        hidden = np.tanh(sums[outputs:])
        value, slopes = loss((sums[:outputs] + outer.T @ hidden).astype(np.float64))
        slopes = slopes.astype(np.float32)
        gradient = joined(x @ np.vstack([slopes, outer @ slopes * (1 - hidden**2)]).T, hidden @ slopes.T)
        return value + decay @ values**2 / 2, gradient + decay * values

    start = np.random.default_rng(0).normal(0, 0.1, len(least))
    start, bounds = np.maximum(np.where(least == 0, abs(start), start), least), [(each, None) for each in least]
    inner, outer = split(minimize(penalised, start, jac=True, bounds=bounds, options={"maxiter": steps}).x)
    inner = inner / scale[:, None]
    inner[0] -= mean @ inner
    return Network(dict(zip(terms, inner.round(DIGITS).tolist(), strict=True)), outer.round(DIGITS).tolist())


def logistic(right: np.ndarray, weights: np.ndarray | float = 1, missed: float = 0) -> Loss:
    """`missed` is the share of true hits that the labels lack, however sure they are."""

    def loss(odds: np.ndarray) -> tuple[float, np.ndarray]:
        yes, no = chances(odds), chances(-odds)
        seen = np.where(right, yes * (1 - missed), no + missed * yes)
        return -np.sum(weights * np.log(seen)), weights * np.where(right, -no, (1 - missed) * yes * no / seen)

    return loss
