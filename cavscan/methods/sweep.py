"""Sweeping a model's layers: how well one CAV a motif tells its residues from background, on unseen examples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cavscan.background import background_pieces
from cavscan.builder.fitting import crop
from cavscan.core import Example, Protein
from cavscan.dictionary.selection import FEWEST_GROUPS, near_duplicate_groups, representatives
from cavscan.embed import open_encoder
from cavscan.embed.models import Weights
from cavscan.embed.tiles import embed_stream
from cavscan.errors import InputError
from cavscan.records import Floats
from cavscan.system.parallel import Workers

FOLDS = 5
EXAMPLES = 20  # of one motif
NEGATIVES = 50  # pieces of background
_SAMPLE = 24  # residues taken from an example or a piece
_SMOOTHING = 11  # residues that a track is averaged over


@dataclass(frozen=True)
class Sweep:
    accuracy: Mapping[int, float]
    """By layer, the balanced accuracy on held-out residues: the mean over motifs, where 0.5 is chance."""
    tracks: Mapping[int, Floats]


def _sample(rows: Floats, depth: int) -> Floats:
    """[residue, layer, feature] of evenly spaced residues."""
    picked = np.unique(np.linspace(0, len(rows) - 1, _SAMPLE).round().astype(int))
    return np.reshape(rows[picked], (len(picked), depth, -1))


def _classifier() -> Any:
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    return make_pipeline(StandardScaler(), LogisticRegression(C=0.01, class_weight="balanced", max_iter=300))


def _table(
    positives: Sequence[Floats], negatives: Sequence[Floats], groups: Sequence[Sequence[int]]
) -> tuple[Floats, NDArray[np.bool_], NDArray[np.int64]]:
    """Residues, whether each is the motif's, and their folds. Near duplicates share a fold."""
    count = min(FOLDS, len(groups))
    fold_of = {index: number % count for number, group in enumerate(groups) for index in group}
    folds = [fold_of[index] for index in range(len(positives))] + [n % count for n in range(len(negatives))]
    sizes = [len(rows) for rows in (*positives, *negatives)]
    labels = np.arange(len(sizes)) < len(positives)
    return np.concatenate([*positives, *negatives]), np.repeat(labels, sizes), np.repeat(folds, sizes)


def sweep(
    weights: Weights,
    examples: Mapping[str, Sequence[Example]],
    shown: tuple[str, Protein],
    threads: int | None,
    device: str,
) -> Sweep:
    """`examples` are the distinct ones by motif. `shown` is the motif and the protein to make tracks of."""
    from sklearn.model_selection import PredefinedSplit, cross_val_score

    depth, encoder = weights.depth, open_encoder(weights, range(1, weights.depth + 1), device)
    chosen = {motif: representatives(found, EXAMPLES) for motif, found in examples.items()}
    groups = {motif: near_duplicate_groups([e.segment for e in found]) for motif, found in chosen.items()}
    if len(groups[shown[0]]) < FEWEST_GROUPS:
        raise InputError(f"held-out accuracy needs {FEWEST_GROUPS} examples of {shown[0]} that are not near duplicates")
    accuracies, tracks = [], {}
    with Workers(threads) as workers:

        def embed(sequences: Sequence[str]) -> Any:
            return embed_stream(encoder.embed, sequences, workers, encoder.batch_residues)

        negatives = [_sample(rows, depth) for rows in embed(background_pieces()[:NEGATIVES])]
        for motif, found in chosen.items():
            if len(groups[motif]) < FEWEST_GROUPS:
                continue
            crops = [crop(example) for example in found]
            embedded = zip(crops, embed([each.sequence for each in crops]), strict=True)
            positives = [_sample(rows[each.start : each.end], depth) for each, rows in embedded]
            x, labels, folds = _table(positives, negatives, groups[motif])

            def accuracy(layer: Floats, labels: Any = labels, folds: Any = folds) -> float:
                split = PredefinedSplit(folds)
                return float(
                    cross_val_score(_classifier(), layer, labels, cv=split, scoring="balanced_accuracy").mean()
                )

            accuracies.append(list(workers.map(accuracy, x.swapaxes(0, 1))))
            if motif == shown[0]:
                states = next(embed([shown[1].sequence])).reshape(len(shown[1].sequence), depth, -1)
                for layer in range(depth):
                    scores = _classifier().fit(x[:, layer], labels).decision_function(states[:, layer])
                    padded = np.pad(scores, _SMOOTHING // 2, mode="edge")
                    tracks[layer + 1] = np.convolve(padded, np.ones(_SMOOTHING) / _SMOOTHING, "valid").astype(
                        np.float32
                    )
    return Sweep(dict(enumerate(np.mean(accuracies, axis=0).tolist(), 1)), tracks)
