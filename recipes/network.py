"""Small neural networks over the terms of hits, fitted by L-BFGS."""

import operator
from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import minimize

from cavscan.judge.regression import (
    HIDDEN,
    Terms,
    Weights,
    chances,
)

DECAY = 12


class Network:
    """A linear function of standardised terms, plus some hidden units, as a function of its parameters."""

    def __init__(self, terms: Terms, without: Sequence[str] = (), units: int = 0) -> None:
        self.names = [name for name in terms if name not in without]
        x = np.column_stack([terms[name] for name in self.names])
        self.mean, self.scale = x.mean(axis=0), x.std(axis=0) + 1e-3
        self.mean[0], self.scale[0] = 0, 1  # the constant
        self.x, self.units = (x - self.mean) / self.scale, units
        self.start = np.random.default_rng(0).normal(0, 0.1, len(self.names) * (1 + units) + units)
        # Hidden units are kept small, so that the linear part decides wherever hits are few.
        self.decay = np.r_[np.tile([1] + [DECAY] * units, len(self.names)), [DECAY] * units]

    def _split(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return values[: len(values) - self.units].reshape(len(self.names), -1), values[len(values) - self.units :]

    def __call__(self, values: np.ndarray) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
        """The outputs, and what turns a loss's slopes by them into its gradient."""
        inner, outer = self._split(values)
        sums = self.x @ inner
        hidden = np.tanh(sums[:, 1:])

        def gradient(slopes: np.ndarray) -> np.ndarray:
            by_sums = np.column_stack([slopes, slopes[:, None] * outer * (1 - hidden**2)])
            return np.r_[(self.x.T @ by_sums).ravel(), slopes @ hidden]

        return sums[:, 0] + hidden @ outer, gradient

    def weights(self, values: np.ndarray) -> Weights:
        inner, outer = self._split(values)
        inner = inner / self.scale[:, None]
        inner[0] -= self.mean @ inner
        return dict(zip(self.names, inner.round(3).tolist(), strict=True)) | {HIDDEN: outer.round(3).tolist()}

    def regress(self, right: np.ndarray, weights: np.ndarray | float = 1) -> Weights:
        def loss(odds: np.ndarray) -> tuple[float, list[np.ndarray]]:
            return np.sum(weights * (np.logaddexp(0, odds) - right * odds)), [weights * (chances(odds) - right)]

        return minimized(loss, self)[0]


def minimized(loss: Callable[..., tuple[float, list[np.ndarray]]], *networks: Network) -> list[Weights]:
    """`loss` takes each network's outputs, and gives its value and its slopes by them."""
    cuts, decay = np.cumsum([len(each.start) for each in networks])[:-1], np.concatenate([n.decay for n in networks])

    def penalised(values: np.ndarray) -> tuple[float, np.ndarray]:
        outputs, gradients = zip(*map(operator.call, networks, np.split(values, cuts)), strict=True)
        value, slopes = loss(*outputs)
        return value + decay @ values**2 / 2, np.concatenate([*map(operator.call, gradients, slopes)]) + decay * values

    start = np.concatenate([each.start for each in networks])
    values = minimize(penalised, start, jac=True, method="L-BFGS-B", options={"maxiter": 1000}).x
    return [each.weights(part) for each, part in zip(networks, np.split(values, cuts), strict=True)]
