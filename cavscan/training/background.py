"""The packaged background, and the projection and background features for a model and layer."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from cavscan.alignment import FEATURES, Features, to_features
from cavscan.embed import Encoder
from cavscan.embed.models import ModelId
from cavscan.embed.projection import Projection, layers_read, sharpen
from cavscan.embed.tiles import embed_stream
from cavscan.judge.significance import PIECE
from cavscan.native import Floats
from cavscan.read.fasta import read_proteins
from cavscan.system.parallel import Workers

PROTEINS = Path(__file__).parent.parent / "data" / "background.faa"
PREPARED = PROTEINS.with_suffix(".safetensors")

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


def background_proteins() -> list[str]:
    return [protein.sequence for protein in read_proteins(PROTEINS)]


def prepared_background(model: ModelId, layer: int) -> Background | None:
    """The package holds a learned projection, with the background ready under it, for the default model and layer."""
    with safe_open(PREPARED, "np") as file:
        if file.metadata()["weights"] != model.checksum or tuple(file.get_tensor("projection.layers")) != layers_read(
            layer
        ):
            return None
        tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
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


def embed_features(
    encoder: Encoder, projection: Projection, sequences: Iterable[str], workers: Workers
) -> Iterator[Features]:
    return embed_stream(lambda tiles: encoder.features(tiles, [projection]), sequences, workers, encoder.batch_residues)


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


def with_negatives(background: Background, negatives: Sequence[str], encoder: Encoder, workers: Workers) -> Background:
    """With as many pieces again, at most, from a user's negatives."""
    joined = "".join(random.Random(0).sample(negatives, min(len(negatives), REAL * PIECE)))
    starts = range(0, len(joined) - PIECE + 1, PIECE)
    pieces = [joined[start : start + PIECE] for start in random.Random(0).sample(starts, min(len(starts), REAL))]
    added = map(sharpen, embed_features(encoder, background.projection, pieces, workers))
    features = np.concatenate([background.features, *added])
    return Background(background.projection, background.sequence + "".join(pieces), features)
