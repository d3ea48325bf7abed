"""The background, as a search uses it. Every threshold comes from here and none from the targets."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cavscan.align.complexity import uninformative
from cavscan.background import REAL, Background, background_for, background_pieces
from cavscan.background.calibration import Calibrator
from cavscan.bundle import bundle_for
from cavscan.core import AMINO_ACIDS
from cavscan.embed.embedder import Embedder
from cavscan.embed.projection import NEIGHBOURS
from cavscan.index.restoring import Restorer
from cavscan.index.space import bundled
from cavscan.native.chains import Strips
from cavscan.records import FEATURE_LENGTH, FEATURES, PIECE, USUAL_SHARES, Features, Floats, to_signs
from cavscan.search.query import Query, unit
from cavscan.search.significance import Significance
from cavscan.system.parallel import Workers

log = logging.getLogger(__name__)

ENDS = 8  # directions, which hold nine tenths of what the residues in one place of all peptides share
PEPTIDES, PEPTIDE_LENGTHS = 60, (5, 10, 20, 40)


@dataclass(frozen=True)
class Weighting:
    """What a query's columns give up, so that chance matches less. recipes/fit_search.py fits the directions."""

    restored: float  # of each neighbour: features have lost most of what a region shares, and some of it tells the fold
    whitening: float  # the power of a direction's variance that it is divided by
    distinct: float  # the margin that hits between unfolded sequences stay well under
    common: Sequence[float]  # the direction in which lie the residues that attract all queries
    ends: Sequence[Sequence[float]]  # those that only tell how near a residue lies to the ends of a short protein


def end_directions(embedder: Embedder, workers: Workers) -> Floats:
    """The model sees little in a peptide but each residue's place, so all peptides of a length look alike."""
    generator, means = np.random.default_rng(0), []
    for length in PEPTIDE_LENGTHS:
        peptides = map("".join, generator.choice([*AMINO_ACIDS], (PEPTIDES, length), p=USUAL_SHARES))
        means.append(np.mean([*embedder.features(peptides, workers)], axis=0))
    return np.asarray(np.linalg.svd(np.vstack(means), full_matrices=False)[2][:ENDS], np.float32)


class Reference:
    """For the embedder's space. `strips` has the background's pieces under the pipeline's first mesh."""

    def __init__(self, embedder: Embedder, workers: Workers) -> None:
        self.embedder, self._threads, space = embedder, workers.threads, embedder.space
        bundle = bundle_for(space.weights, space.layers[-1])
        fitted = json.loads(bundle.background_file.with_name("search.json").read_bytes())
        self.pipeline, self.significance = bundle.search, Significance(**fitted["significance"])
        self.weighting = Weighting(**fitted["weighting"])
        if own := bundled(space.id):
            self.background = background_for(own.weights, own.layers[-1], workers.threads)
        else:
            log.warning("E-values are approximate: they are calibrated only for small and 35M, at their last layers")
            features = np.concatenate([*embedder.features(pieces := background_pieces(), workers)])
            self.background = Background(space.projections[0], "".join(pieces), features)
            self.weighting = replace(self.weighting, common=[0.0], ends=end_directions(embedder, workers).tolist())
        features = self.background.features[: REAL * PIECE]
        starts = np.arange(0, len(self.background.features), PIECE)
        signs, spans = to_signs(self.background.features), np.stack([starts, starts + PIECE], axis=1)
        self.strips = Strips(signs, spans, self.pipeline.stages[0].mesh, self.pipeline.band)
        rows, power = features.astype(np.float32), self.weighting.whitening
        covariance = (rows.T @ rows).astype(np.float64)
        variances, directions = np.linalg.eigh(covariance * FEATURES / np.trace(covariance))
        variances = variances.clip(0.05)
        self._whiten = (directions * variances**-power @ directions.T).astype(np.float32)
        self._deviations = (directions * variances**0.5).astype(np.float32)
        self._usual = np.sqrt(np.sum(variances ** (2 - 2 * power)) / np.sum(variances ** (1 - 2 * power)))

    @cached_property
    def calibrator(self) -> Calibrator:
        """For a motif that is saved."""
        return Calibrator([self.background.features], self.background.sequence)

    @cached_property
    def restorer(self) -> Restorer:
        return Restorer(self.embedder.space.id, self._threads)

    def weighted(self, query: Query) -> Features:
        """A query's vectors as they are scored: common directions count less, and all columns vary alike by chance.

        A motif's consensus has fewer letters than its examples, so only a single sequence loses its runs of a few.
        """
        common, ends = (np.array(each, np.float32) for each in (self.weighting.common, self.weighting.ends))
        sums = np.cumsum(np.pad(query.vectors, ((NEIGHBOURS + 1, NEIGHBOURS), (0, 0))), axis=0)
        around = sums[2 * NEIGHBOURS + 1 :] - sums[: -2 * NEIGHBOURS - 1] - query.vectors
        vectors = unit((query.vectors + self.weighting.restored * around) @ self._whiten)
        deviation = np.linalg.norm(vectors @ self._deviations, axis=1, keepdims=True) / self._usual
        vectors = vectors / (deviation + 1e-6) - common
        vectors -= vectors @ ends.T @ ends
        vectors[uninformative(query.consensus) & (query.examples == 1)] = 0
        return np.asarray(np.rint(vectors * FEATURE_LENGTH).clip(-127, 127), np.int8)
