"""Training: from examples to a dictionary."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavscan.alignment import Features
from cavscan.core import Example
from cavscan.dictionary import FACTS, Dictionary, Method
from cavscan.embed import Encoder, open_encoder
from cavscan.embed.models import DEFAULT_MODEL, find_weights
from cavscan.embed.projection import layers_read
from cavscan.embed.tiles import embed_stream
from cavscan.errors import InputError
from cavscan.search.window import pooled
from cavscan.system.files import PathLike
from cavscan.system.parallel import Workers
from cavscan.training import background as backgrounds
from cavscan.training.cache import embed_groups
from cavscan.training.calibration import Calibrator
from cavscan.training.profile import Crop, crop, features_by_crop, fit_profile
from cavscan.training.selection import MAX_EXAMPLES, group_examples, representatives
from cavscan.training.window import fit_window, training_windows, window_length

Progress = Callable[[], object]
"""Called after each motif."""


class Choice(NamedTuple):
    """A motif's distinct examples, and those of them that it is trained on."""

    distinct: Sequence[Example]
    chosen: Sequence[Example]


Selection = Sequence[Choice]
"""In the order of the dictionary's motifs."""


class Fit(NamedTuple):
    """A motif's rows and, as in dictionary.FACTS, what is known of it."""

    rows: NDArray[Any]
    length: int
    examples: int
    diversity: float
    likeness: float
    location: float
    spread: float


@dataclass(eq=False)
class Trainer:
    """Makes dictionaries with one model.

    model: a size such as 8M, a hub id or a folder.
    negatives: sequences without the motifs. Profiles are calibrated on them as well as on the packaged background;
        windows are fitted against them in its place.
    residues_per_motif: if not 0, a long motif keeps only as many examples as add up to this.
    cache: a folder for the examples' embeddings, with which a training that was stopped goes on where it was.
    """

    model: PathLike = DEFAULT_MODEL
    layer: int | None = None
    method: Method = "profile"
    negatives: Sequence[str] = field(default=(), repr=False)
    max_examples: int | None = None
    residues_per_motif: int = 0
    threads: int | None = None
    device: str = "auto"
    cache: Path | None = None

    def __post_init__(self) -> None:
        self.weights = find_weights(self.model)
        self.last_layer = self.weights.default_layer if self.layer is None else self.layer

    @cached_property
    def encoder(self) -> Encoder:
        layers = layers_read(self.last_layer) if self.method == "profile" else [self.last_layer]
        return open_encoder(self.weights, layers, self.device)

    @cached_property
    def background(self) -> backgrounds.Background:
        with Workers(self.threads) as workers:
            if not (found := backgrounds.prepared_background(self.weights.model, self.last_layer)):
                pieces = backgrounds.background_pieces()
                hidden = list(embed_stream(self.encoder.embed, pieces, workers, self.encoder.batch_residues))
                found = backgrounds.make_background(hidden, backgrounds.whitening(hidden, self.last_layer))
            return backgrounds.with_negatives(found, self.negatives, self.encoder, workers)

    @cached_property
    def calibrator(self) -> Calibrator:
        return Calibrator(self.background.features, self.background.sequence)

    def select(self, examples: Iterable[Example]) -> Selection:
        if not (groups := group_examples(examples)):
            raise InputError("there are no examples to train on")
        limit = self.max_examples or MAX_EXAMPLES
        return [Choice(found, representatives(found, limit, self.residues_per_motif)) for found in groups.values()]

    def train(
        self, examples: Iterable[Example], name: str = "", version: str = "1", progress: Progress | None = None
    ) -> Dictionary:
        return self.train_selection(self.select(examples), name, version, progress)

    def train_selection(
        self, selection: Selection, name: str = "", version: str = "1", progress: Progress | None = None
    ) -> Dictionary:
        chosen, fits = [each.chosen for each in selection], []
        with Workers(self.threads) as workers:
            for fit in (self._profiles if self.method == "profile" else self._windows)(chosen, workers):
                fits.append(fit)
                if progress:
                    progress()
        return self.assemble([each.distinct for each in selection], fits, name, version)

    def assemble(
        self, groups: Sequence[Sequence[Example]], fits: Sequence[Fit], name: str = "", version: str = "1"
    ) -> Dictionary:
        """The dictionary of motifs with these distinct examples and these fits."""
        facts = np.empty(len(fits), FACTS)
        for fact in Fit._fields[1:]:
            facts[fact] = [getattr(fit, fact) for fit in fits]
        facts["share"] = np.array([len(group) for group in groups]) / sum(map(len, groups))
        motifs = [group[0].motif for group in groups]
        rows = np.concatenate([fit.rows for fit in fits])
        projection = self.background.projection if self.method == "profile" else None
        return Dictionary(
            name or motifs[0].id,
            version,
            self.weights.model,
            self.last_layer,
            self.method,
            motifs,
            facts,
            rows,
            projection,
        )

    def features(self, groups: Sequence[Sequence[str]], workers: Workers) -> Iterator[Features]:
        """For each group of sequences, their features one after another and not yet sharpened."""
        projection = self.background.projection
        return embed_groups(
            lambda sequences: backgrounds.embed_features(self.encoder, projection, sequences, workers),
            groups,
            f"{self.weights.model.checksum} {projection.checksum}",
            self.cache,
        )

    def embedded(self, chosen: Sequence[Sequence[Example]], workers: Workers) -> Iterator[tuple[list[Crop], Features]]:
        """Each motif's crops, and their rows for `features_by_crop`."""
        crops = [[crop(example) for example in examples] for examples in chosen]
        return zip(crops, self.features([[each.sequence for each in group] for group in crops], workers), strict=True)

    def fit(self, crops: Sequence[Crop], features: Sequence[Features]) -> Fit:
        columns, diversity, likeness = fit_profile(crops, features)
        return Fit(columns, len(columns), len(crops), diversity, likeness, *self.calibrator(columns))

    def _profiles(self, chosen: Sequence[Sequence[Example]], workers: Workers) -> Iterator[Fit]:
        embedded = self.embedded(chosen, workers)
        return workers.map(lambda pair: self.fit(pair[0], features_by_crop(*pair)), embedded)

    def _windows(self, chosen: Sequence[Sequence[Example]], workers: Workers) -> Iterator[Fit]:
        background = backgrounds.background_proteins()
        windows = [training_windows(examples, self.negatives or background, background) for examples in chosen]
        setting = f"{self.weights.model.checksum} windows {self.last_layer}"
        means = embed_groups(lambda each: pooled(self.encoder, each, workers), windows, setting, self.cache)
        for examples, rows in zip(chosen, means, strict=True):
            row, (location, spread) = fit_window(examples, rows)
            yield Fit(row, window_length(examples), len(examples), len(examples), 0, location, spread)
