"""Features from their signs, for a scan, whose thresholds were set on whole features."""

import numpy as np
from numpy.typing import NDArray

from cavscan.background import background_for
from cavscan.embed.embedder import SpaceId
from cavscan.index.space import bundled
from cavscan.native.transformer import Matrix
from cavscan.records import FEATURE_LENGTH, FEATURES, Features

# A guess shares less with a motif's column than the feature did. This much more length gives calls their scores back.
STRETCH = 1.125


class Restorer:
    """Features are correlated, so each is guessed from all the signs. Without a background, from its own."""

    def __init__(self, space: SpaceId, threads: int | None) -> None:
        weights = np.eye(FEATURES, dtype=np.float32)
        if own := bundled(space):
            known = background_for(own.weights, own.layers[-1], threads).features.astype(np.float32)
            signs = np.sign(known)
            weights = np.linalg.solve(signs.T @ signs, signs.T @ known).astype(np.float32)
        self._matrix = Matrix.of(np.ascontiguousarray(weights.T))

    def __call__(self, signs: NDArray[np.uint8]) -> Features:
        if not len(signs):
            return np.zeros((0, FEATURES), np.int8)
        guesses = self._matrix.apply(np.unpackbits(signs, axis=1, bitorder="little") - np.float32(0.5))
        guesses *= (STRETCH * FEATURE_LENGTH / np.sqrt(np.einsum("ij,ij->i", guesses, guesses)))[:, None]
        return np.asarray(np.rint(guesses, out=guesses).clip(-127, 127, out=guesses), np.int8)
