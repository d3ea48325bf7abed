"""The packaged encoder in training, and the loss that trains it."""

from collections.abc import Sequence

import numpy as np
import torch
from encoder_pairs import Window
from torch import Tensor, nn
from torch.nn import functional
from trainable import Body, less_neighbours, robust_mean

from cavscan.embed.esm2 import tokenize
from cavscan.embed.models import Weights
from cavscan.records import FEATURES, to_features

SEGMENT = 12  # residues of a diagonal that is scored as one


class Student(nn.Module):
    """Its head gives the features, and beside them a guess at the teacher's, which serves only the training."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.body = Body(weights)
        width = self.body.width
        # Descent is far quicker on a head that acts on whitened states.
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("whiten", torch.eye(width))
        self.head = nn.Parameter(torch.zeros(2 * FEATURES, width))

    def states(self, sequences: Sequence[str]) -> Tensor:
        """[residue, width], with the sequences end to end."""
        tokens = [torch.tensor(tokenize(sequence)) for sequence in sequences]
        lengths = [len(each) for each in tokens]
        positions = torch.cat([torch.arange(length) for length in lengths])
        states = self.body(torch.cat(tokens), positions, torch.tensor([0, *lengths]).cumsum(0))
        return torch.cat([each[1:-1] for each in states.split(lengths)])

    def forward(self, sequences: Sequence[str]) -> tuple[Tensor, Tensor]:
        """The features, and the guess at the teacher's."""
        both = functional.linear(self.states(sequences) - self.mean, self.head @ self.whiten)
        both = functional.normalize(both.unflatten(1, (2, FEATURES)), dim=-1).flatten(1)
        both = functional.normalize(sharpened(both, sequences).unflatten(1, (2, FEATURES)), dim=-1)
        return both[:, 0], both[:, 1]


def sharpened(rows: Tensor, sequences: Sequence[str]) -> Tensor:
    return less_neighbours(rows, torch.repeat_interleave(torch.tensor([*map(len, sequences)])))


def matched(windows: Sequence[Window], guesses: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Pairs of residues in one column [2, pair]; then the residues in any column, and those columns' CAVs."""
    starts = np.cumsum([0, *(len(each.sequence) for each in windows)])
    features = np.split(to_features(guesses.detach().numpy()), starts[1:-1])
    paths, pairs = [each.path(rows) for each, rows in zip(windows, features, strict=True)], []
    for n in range(0, len(windows), 2):
        columns, *places = np.intersect1d(paths[n], paths[n + 1], return_indices=True)
        pairs.append((np.array(places) + starts[n : n + 2, None])[:, columns >= 0])
    signs = np.concatenate([w.columns["signs"][path[path >= 0]] for w, path in zip(windows, paths, strict=True)])
    cavs = (np.unpackbits(signs, axis=1, bitorder="little") - np.float32(0.5)) * 2 / FEATURES**0.5
    return torch.tensor(np.hstack(pairs)), torch.tensor(np.concatenate(paths) >= 0), torch.tensor(cavs)


def families_of(windows: Sequence[Window]) -> Tensor:
    return torch.cat([torch.full([len(each.sequence)], each.family) for each in windows])


def _joined(diagonals: Tensor, count: int, step: int) -> Tensor:
    """Means of `count` rows at a time, along diagonals that move `step` residues from row to row."""
    rows, width = (
        diagonals[: len(diagonals) // count * count].unflatten(0, (-1, count)),
        diagonals.shape[1] - count * step,
    )
    return sum(each[:, n * step : n * step + width] for n, each in enumerate(rows.unbind(1))) / count


def pair_loss(features: Tensor, families: Tensor, pairs: Tensor) -> list[Tensor]:
    """A residue should pick out its relative's, and a stretch of them beat every diagonal of other families.

    Last, no long diagonal of another family should reach the cosine at which an alignment gains.
    """
    own, theirs = pairs
    cosines, rows = features[own] @ features.T, torch.arange(len(own))
    right, scores = (features[own] * features[theirs]).sum(1), 25 * cosines
    scores[rows, own] = -1e4
    scores[rows, theirs] -= 2
    losses = [functional.cross_entropy(scores, theirs, reduction="none")]
    short = _joined(cosines.masked_fill(families[own, None] == families, 0), SEGMENT, 1)
    for diagonals, length, gain in ((short, SEGMENT, 30), (long := _joined(short, 3, SEGMENT), 3 * SEGMENT, 45)):
        means = right[: len(diagonals) * length].view(-1, length).mean(1, keepdim=True)
        losses.append(-(gain * torch.cat([means - 0.12, diagonals], 1)).log_softmax(1)[:, 0])
    losses.append(functional.softplus((45 * (long - 0.2)).logsumexp(1)))
    return [*map(robust_mean, losses)]
