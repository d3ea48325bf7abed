"""Training: from examples to a dictionary."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from cavscan.core import Example
from cavscan.dictionary import Dictionary, MethodName
from cavscan.dictionary.selection import MAX_EXAMPLES, Choice, Selection, group_examples, representatives
from cavscan.embed.models import DEFAULT_MODEL, find_weights
from cavscan.errors import InputError
from cavscan.methods import METHODS
from cavscan.methods.interface import Fit, Setting
from cavscan.read.given import as_proteins
from cavscan.read.names import motif_named
from cavscan.records import MotifStats
from cavscan.system.files import PathLike
from cavscan.system.parallel import Workers

Progress = Callable[[], object]
"""Called after each motif."""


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
    method: MethodName = "profile"
    negatives: Sequence[str] = field(default=(), repr=False)
    max_examples: int | None = None
    residues_per_motif: int = 0
    threads: int | None = None
    device: str = "auto"
    cache: Path | None = None

    def __post_init__(self) -> None:
        self.weights = find_weights(self.model)
        self.last_layer = self.weights.default_layer if self.layer is None else self.layer
        setting = Setting(self.weights, self.last_layer, self.negatives, self.threads, self.device, self.cache)
        self.learner = METHODS[self.method].learner(setting)

    def select(self, examples: Iterable[Example]) -> Selection:
        if not (groups := group_examples(examples)):
            raise InputError("there are no examples to train on")
        limit = self.max_examples or MAX_EXAMPLES
        return [Choice(found, representatives(found, limit, self.residues_per_motif)) for found in groups.values()]

    def train(
        self, examples: object, name: str = "", version: str = "1", progress: Progress | None = None
    ) -> Dictionary:
        """From `Example`s, or from the bare segments of one motif, given as Scanner.scan takes proteins."""
        given = list(examples) if isinstance(examples, Iterator) else examples
        if not (isinstance(given, Collection) and all(isinstance(each, Example) for each in given)):
            motif = motif_named(name or "motif")
            given = [Example(each, 0, len(each.sequence), motif) for each in as_proteins(given) if each.sequence]
        return self.train_selection(self.select(given), name, version, progress)

    def train_selection(
        self, selection: Selection, name: str = "", version: str = "1", progress: Progress | None = None
    ) -> Dictionary:
        fits = []
        with Workers(self.threads) as workers:
            for fit in self.learner.fits([each.chosen for each in selection], workers):
                fits.append(fit)
                if progress:
                    progress()
        return self.assemble(selection, fits, name, version)

    def assemble(self, selection: Selection, fits: Sequence[Fit], name: str = "", version: str = "1") -> Dictionary:
        stats, counts = MotifStats.join(fit.stats for fit in fits), np.array([len(each.distinct) for each in selection])
        stats.share = counts / counts.sum()
        motifs, rows = [each.distinct[0].motif for each in selection], np.concatenate([fit.rows for fit in fits])
        trained = self.weights.model, self.last_layer, self.method, motifs, stats, rows
        return Dictionary(
            name or motifs[0].id, version, *trained, next(iter(self.learner.embedder.space.projections), None)
        )
