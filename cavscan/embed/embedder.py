"""The embedding stage: proteins in, and out with their features in one feature space."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import tee
from pathlib import Path

import numpy as np

from cavscan.core import Protein
from cavscan.embed import Encoder, open_encoder
from cavscan.embed.models import ModelId, find_weights, is_packaged
from cavscan.embed.projection import Projection, sharpen
from cavscan.embed.store import stored
from cavscan.embed.tiles import embed_stream
from cavscan.errors import DictionaryError
from cavscan.native.devices import arithmetic, choose_device
from cavscan.records import Embedded, Features, Floats
from cavscan.system.files import PathLike
from cavscan.system.parallel import Workers, batched
from cavscan.system.stages import stage

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SpaceId:
    """What a file keeps of a feature space: checksums. What the weights were called is no part of what they are."""

    model: str = field(compare=False)
    layers: tuple[int, ...] = ()
    weights: str = ""
    projections: tuple[str, ...] = ()

    def __str__(self) -> str:
        parts = self.model, f"layers {' '.join(map(str, self.layers))}", f"weights {self.weights}"
        return ", ".join([*parts, *(f"projection {each}" for each in self.projections)])

    @classmethod
    def read(cls, text: str) -> "SpaceId":
        """From what `str` gives. Any other text is a space that nothing else is in."""
        if not (
            found := re.fullmatch(
                r"(.*), layers ([0-9]{1,4}(?: [0-9]{1,4})*), weights (\w+)((?:, projection \w+)*)", text
            )
        ):
            return cls(text)
        return cls(found[1], tuple(map(int, found[2].split())), found[3], tuple(found[4].split(", projection ")[1:]))


@dataclass(frozen=True)
class FeatureSpace:
    """A model's layers under a projection, or under several side by side. With none, it is the hidden states."""

    weights: ModelId
    layers: tuple[int, ...]
    projections: tuple[Projection, ...] = ()

    @property
    def id(self) -> SpaceId:
        return SpaceId(self.weights.id, self.layers, self.weights.checksum, tuple(p.checksum for p in self.projections))

    @property
    def name(self) -> str:
        return str(self.id)


@dataclass(eq=False)
class Embedder:
    """The model loads when it is first needed. `model` is a folder with its weights, and `store` one for features."""

    space: FeatureSpace
    model: PathLike | None = None
    device: str = "auto"
    store: Path | None = None

    def __post_init__(self) -> None:
        self.device = choose_device(self.device)
        self.arithmetic = arithmetic(self.device, needs_torch="esm2" not in self.space.weights.id)

    @cached_property
    def encoder(self) -> Encoder:
        weights = find_weights(self.model or self.space.weights.id, self.space.weights)
        encoder = open_encoder(weights, self.space.layers, self.device)
        if any(len(projection.mean) != encoder.width for projection in self.space.projections):
            raise DictionaryError("the dictionary's projection does not have the model's width")
        return encoder

    def embed(self, proteins: Iterable[Protein], workers: Workers) -> Iterator[Embedded]:
        ahead, behind = tee(proteins)
        for features in self.features((protein.sequence for protein in ahead), workers):
            yield Embedded(next(behind), features)

    def features(self, sequences: Iterable[str], workers: Workers) -> Iterator[Features]:
        def of_tiles(tiles: Sequence[str]) -> list[Features]:
            # A tile keeps only residues whose neighbours it holds, so sharpening it sharpens the protein.
            with stage("encoder, residues", sum(map(len, tiles))):
                found = self.encoder.features(tiles, self.space.projections)
                return [np.hstack([*map(sharpen, np.hsplit(rows, len(self.space.projections)))]) for rows in found]

        def embed(sequences: Iterable[str]) -> Iterator[Features]:
            return embed_stream(of_tiles, sequences, workers, self.encoder.batch_residues)

        return stored(embed, sequences, self.store, self.space.name, self.arithmetic)

    def means(self, windows: Iterable[str], workers: Workers) -> Iterator[Floats]:
        """The mean hidden state of each window, embedded alone."""

        def embed(windows: Iterable[str]) -> Iterator[Floats]:
            batches = batched(windows, len, max(self.encoder.batch_residues, 1000))
            for means in workers.map(lambda batch: [rows.mean(axis=0) for rows in self.encoder.embed(batch)], batches):
                yield from means

        return stored(embed, windows, self.store, f"means of {self.space.name}", self.arithmetic)


def embedders_for(spaces: Sequence[FeatureSpace], model: PathLike | None, device: str) -> list[Embedder]:
    """The folder `model` serves the spaces that need weights, or of several such the one whose weights it has."""
    served = {space.weights.checksum for space in spaces if not is_packaged(space.weights.id)}
    if model and not served and not is_packaged(model):
        log.warning("the dictionary's encoder comes with cavscan, so %s is not used", model)
    if model and len(served) > 1:
        served = served & {find_weights(model).model.checksum} or served
    return [Embedder(space, model if space.weights.checksum in served else None, device) for space in spaces]
