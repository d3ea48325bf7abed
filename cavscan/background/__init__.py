"""The packaged background, and the projection and background features for a model and layer."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save

from cavscan.bundle import background_proteins, bundle_for
from cavscan.embed import open_encoder
from cavscan.embed.models import ModelId, Weights, find_weights
from cavscan.embed.projection import Projection, layers_read, sharpen
from cavscan.embed.tiles import embed_stream
from cavscan.native.devices import choose_device
from cavscan.records import FEATURES, PIECE, Features, Floats, to_features
from cavscan.system.parallel import Workers, allowed_cores

REAL, SHUFFLED = 168, 24  # pieces
_STEP = 11  # features are stored in four bits each, in steps of this size


@dataclass(frozen=True)
class Background:
    """A projection, and under it the features of `sequence`: pieces of proteins, end to end."""

    projection: Projection
    sequence: str
    features: Features

    def to_bytes(self, model: ModelId) -> bytes:
        levels = np.clip(self.features // _STEP + 8, 0, 15).astype(np.uint8)
        tensors = {
            "features": levels[:, ::2] | levels[:, 1::2] << 4,
            "sequence": np.frombuffer(self.sequence.encode(), "u1"),
        }
        return save(tensors | self.projection.tensors(), {"weights": model.checksum})


@lru_cache(2)
def read_background(path: Path) -> Background:
    tensors = load_file(path)
    levels = np.stack([tensors["features"] & 15, tensors["features"] >> 4], axis=2).reshape(-1, FEATURES)
    features = to_features(levels.astype(np.float32) - 7.5)
    return Background(Projection.from_tensors(tensors), tensors["sequence"].tobytes().decode(), features)


def background_pieces() -> list[str]:
    """One piece of each of many real proteins, and some of those shuffled."""
    generator = random.Random(0)
    real = []
    for sequence in [sequence for sequence in background_proteins() if len(sequence) >= PIECE][:REAL]:
        start = generator.randint(0, len(sequence) - PIECE)
        real.append(sequence[start : start + PIECE])
    return real + ["".join(generator.sample(piece, PIECE)) for piece in real[:SHUFFLED]]


def make_background(hidden: Sequence[Floats], projection: Projection) -> Background:
    """From the hidden states of `background_pieces`."""
    features = np.concatenate([sharpen(projection.apply(piece)) for piece in hidden])
    return Background(projection, "".join(background_pieces()), features)


def whitening(hidden: Sequence[Floats], layer: int) -> Projection:
    """A projection that needs no labels: the directions in which neighbouring residues differ most, made equal."""
    mean = np.mean([piece.mean(axis=0, dtype=np.float64) for piece in hidden], axis=0).astype(np.float32)
    scale = np.sqrt(np.mean([((piece - mean) ** 2).mean(axis=0) for piece in hidden], axis=0) + 1e-12)
    covariance, count = np.zeros((len(mean), len(mean)), np.float32), sum(map(len, hidden))
    for first in range(0, len(hidden), 16):
        local = np.concatenate([(piece - piece.mean(axis=0)) / scale for piece in hidden[first : first + 16]])
        covariance += local.T @ local / count
    variances, directions = (each[..., -FEATURES:] for each in np.linalg.eigh(covariance))
    # A CAV keeps one sign a feature, which loses least when every feature matters alike: hence the rotation.
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(FEATURES, FEATURES)))[0][:, : len(variances)]
    directions = directions * np.sign(directions.sum(axis=0)) / np.sqrt(variances + 0.01)
    return Projection(layers_read(layer), mean, scale, (rotation @ directions.T).astype(np.float16))


def own_projection(weights: Weights, layer: int) -> Projection | None:
    """An encoder that was trained together with a projection has it in its file."""
    with safe_open(weights.file, "np") as file:
        tensors = {name: file.get_tensor(name) for name in file.keys() if name.startswith("projection.")}  # noqa: SIM118
    return Projection.from_tensors(tensors) if tensors and layer == tensors["projection.layers"][-1] else None


def background_for(weights: Weights | ModelId, layer: int, threads: int | None, device: str = "cpu") -> Background:
    """From the package if it is there, and otherwise embedded. Only then are the files of a `ModelId` looked for."""
    model = weights.model if isinstance(weights, Weights) else weights
    if (bundle := bundle_for(model, layer)).is_for(model, layer) and bundle.background_file.exists():
        return read_background(bundle.background_file)
    found = weights if isinstance(weights, Weights) else find_weights(model.id, model)
    return _embedded_background(found, layer, choose_device(device), threads or allowed_cores())


@lru_cache(2)
def _embedded_background(weights: Weights, layer: int, device: str, threads: int) -> Background:
    encoder = open_encoder(weights, layers_read(layer), device)
    with Workers(threads) as workers:
        hidden = list(embed_stream(encoder.embed, background_pieces(), workers, encoder.batch_residues))
    return make_background(hidden, own_projection(weights, layer) or whitening(hidden, layer))


def negative_pieces(negatives: Sequence[str]) -> list[str]:
    """As many pieces of a user's negatives, at most, as the background has of real proteins."""
    joined = "".join(random.Random(0).sample(negatives, min(len(negatives), REAL * PIECE)))
    starts = range(0, len(joined) - PIECE + 1, PIECE)
    return [joined[start : start + PIECE] for start in random.Random(0).sample(starts, min(len(starts), REAL))]
