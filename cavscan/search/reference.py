"""The background, as a search uses it. Every threshold comes from here and none from the targets."""

import json
import logging
from functools import cached_property
from typing import Any

import numpy as np

from cavscan.bundle import bundle_for
from cavscan.embed.embedder import Embedder, FeatureSpace
from cavscan.embed.projection import NEIGHBOURS
from cavscan.index.space import bundled
from cavscan.judge.significance import PIECE as PIECE
from cavscan.methods.profile.background import REAL, Background, background_for, background_pieces
from cavscan.methods.profile.calibration import Calibrator
from cavscan.native.search import Residues, to_signs
from cavscan.records import FEATURES, Floats
from cavscan.search.query import unit
from cavscan.search.significance import Significance
from cavscan.system.parallel import Workers

log = logging.getLogger(__name__)

RESTORED = 0.05  # of each neighbour: features have lost most of what a region shares, and some of it tells the fold
WHITENING = 0.25  # the power of a direction's variance that it is divided by
MOST_COSINE = 1.05  # that a column may reach, which keeps its scores within a byte


def fitted(space: FeatureSpace) -> Any:
    """What recipes/fit_search.py wrote for this space's bundle."""
    return json.loads(bundle_for(space.weights, space.layers[-1]).background_file.with_name("search.json").read_bytes())


def _background(embedder: Embedder, workers: Workers) -> Background:
    if own := bundled(embedder.space.name):
        return background_for(own.weights, own.layers[-1], workers.threads)
    log.warning("E-values are approximate: they are calibrated only for small and 35M, at their last layers")
    features = np.concatenate([*embedder.features(pieces := background_pieces(), workers)])
    return Background(embedder.space.projections[0], "".join(pieces), features)


class Reference:
    """For the embedder's space. `spans` are the pieces of real proteins among `residues`.

    `common` is the direction in which lie the residues that attract all queries. Every column gives some of it up.
    """

    def __init__(self, embedder: Embedder, workers: Workers) -> None:
        self.embedder, self.background = embedder, _background(embedder, workers)
        own = fitted(embedder.space)
        self.significance = Significance(**own["significance"])
        self.common = np.array(own["common"] if bundled(embedder.space.name) else [0] * FEATURES, np.float32)
        features, starts = self.background.features[: REAL * PIECE], np.arange(REAL) * PIECE
        self.residues = Residues(
            to_signs(features), np.frombuffer(self.background.sequence.encode(), "u1", len(features))
        )
        self.spans = np.stack([starts, starts + PIECE], axis=1)
        rows = features.astype(np.float32)
        covariance = (rows.T @ rows).astype(np.float64)
        variances, directions = np.linalg.eigh(covariance * FEATURES / np.trace(covariance))
        variances = variances.clip(0.05)
        self._whiten = (directions * variances**-WHITENING @ directions.T).astype(np.float32)
        self._deviations = (directions * variances**0.5).astype(np.float32)
        self._usual = np.sqrt(np.sum(variances ** (2 - 2 * WHITENING)) / np.sum(variances ** (1 - 2 * WHITENING)))

    @cached_property
    def calibrator(self) -> Calibrator:
        """For a motif that is saved."""
        return Calibrator([self.background.features], self.background.sequence)

    def weighted(self, vectors: Floats) -> Floats:
        """A query's vectors as they are scored: common directions count less, and all columns vary alike by chance."""
        sums = np.cumsum(np.pad(vectors, ((NEIGHBOURS + 1, NEIGHBOURS), (0, 0))), axis=0)
        around = sums[2 * NEIGHBOURS + 1 :] - sums[: -2 * NEIGHBOURS - 1] - vectors
        vectors = unit((vectors + RESTORED * around) @ self._whiten)
        deviation = np.linalg.norm(vectors @ self._deviations, axis=1, keepdims=True) / self._usual
        vectors = vectors / (deviation + 1e-6) - self.common
        reach = np.abs(vectors).sum(axis=1, keepdims=True) / FEATURES**0.5
        return np.asarray(vectors / np.maximum(reach / MOST_COSINE, 1), np.float32)
