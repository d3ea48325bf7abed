"""Training: from examples, or from HMMs, to a dictionary."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

import numpy as np

from cavscan.align.pattern import parse_pattern
from cavscan.core import Example
from cavscan.dictionary import Dictionary, MethodName
from cavscan.dictionary.selection import MAX_EXAMPLES, Choice, Selection, group_examples, matching, representatives
from cavscan.embed.models import DEFAULT_MODEL, find_weights
from cavscan.errors import InputError, UsageError
from cavscan.methods import METHODS
from cavscan.methods.interface import Fit, Setting
from cavscan.methods.linear.made_up import matches_of
from cavscan.methods.profile.importing import Importer, instances
from cavscan.methods.profile.learner import ProfileLearner
from cavscan.read.clans import read_clans
from cavscan.read.given import as_proteins
from cavscan.read.names import motif_named
from cavscan.read.profiles import Entry, ProfileFile, list_profiles
from cavscan.read.sites import as_examples
from cavscan.records import MotifStats
from cavscan.system.files import PathLike, rereadable
from cavscan.system.parallel import Workers

# A larger dictionary is for annotating. Its short motifs stay profiles, since candidates would bury its domains.
MOST_MOTIFS = 1000

Progress = Callable[[], object]
"""Called after each motif."""


@dataclass(eq=False)
class Trainer:
    """Makes dictionaries with one model.

    model: a size such as 8M, a hub id or a folder.
    negatives: sequences without the motifs. Profiles are calibrated on them as well as on the packaged background;
        windows are fitted against them in its place.
    residues_per_motif: if not 0, a long motif keeps only as many examples as add up to this.
    cache: a folder for the examples' embeddings and the motifs made from HMMs, with which a training that was stopped
        goes on where it was.
    pattern: in the syntax of ELM or PROSITE. Only its matches are the motif's examples and candidates.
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
    pattern: str = ""

    def __post_init__(self) -> None:
        if self.pattern and parse_pattern(self.pattern) and self.method != "profile":
            raise UsageError("the window method takes no pattern")
        self.weights = find_weights(self.model)
        self.last_layer = self.weights.default_layer if self.layer is None else self.layer
        setting = Setting(self.weights, self.last_layer, self.negatives, self.threads, self.device, self.cache)
        self.learner = METHODS[self.method].learner(setting)

    def select(self, examples: Iterable[Example]) -> Selection:
        if not (groups := group_examples(matching(examples, self.pattern) if self.pattern else examples)):
            raise InputError("there are no examples to train on")
        limit = self.max_examples or MAX_EXAMPLES
        return [Choice(found, representatives(found, limit, self.residues_per_motif)) for found in groups.values()]

    def train(
        self, examples: object = None, name: str = "", version: str = "1", progress: Progress | None = None
    ) -> Dictionary:
        """From `Example`s, or from the bare segments of one motif, given as Scanner.scan takes proteins.

        With None, the motif is the pattern alone, and every match of it is a candidate.
        """
        if examples is None:
            if not self.pattern:
                raise UsageError("training needs examples, or a pattern")
            motif = replace(motif_named(name or "motif", description=self.pattern), source="pattern")
            made = self.train(as_examples(matches_of(self.pattern), motif), name, version, progress)
            return replace(made, linear={id: replace(each, threshold=each.highest) for id, each in made.linear.items()})
        given = list(examples) if isinstance(examples, Iterator) else examples
        if not (isinstance(given, Collection) and all(isinstance(each, Example) for each in given)):
            motif = motif_named(name or "motif")
            given = [Example(each, 0, len(each.sequence), motif) for each in as_proteins(given) if each.sequence]
        return self.train_selection(self.select(given), name, version, progress)

    def import_hmms(
        self,
        path: PathLike,
        name: str = "",
        version: str = "1",
        progress: Progress | None = None,
        *,
        clans: PathLike | None = None,
    ) -> Dictionary:
        """A motif for each profile of a HMMER3 file, or of a folder of such files.

        `clans` is Pfam-A.clans.tsv, in place of the packaged table.
        """
        with rereadable(path) as file:
            profiles = list_profiles("hmm", file, read_clans(clans) if clans else None)
            return self.train_selection([], name, version, progress, [profiles])

    def train_selection(
        self,
        selection: Selection,
        name: str = "",
        version: str = "1",
        progress: Progress | None = None,
        profiles: Sequence[ProfileFile] = (),
    ) -> Dictionary:
        """The motifs of the selection, and then those of the profiles."""
        fits = []
        with Workers(self.threads) as workers:
            imported = self.imported(profiles, workers) if profiles else ()
            chosen = [each.chosen for each in selection]
            if isinstance(self.learner, ProfileLearner):
                others = [each.others for each in selection]
                trained = self.learner.fits(chosen, workers, len(chosen) <= MOST_MOTIFS, self.pattern, others)
            else:
                trained = self.learner.fits(chosen, workers)
            for fit in chain(trained, imported):
                fits.append(fit)
                if progress:
                    progress()
        return self.assemble(selection, fits, name, version, [entry for file in profiles for entry in file.entries])

    def imported(self, profiles: Sequence[ProfileFile], workers: Workers) -> Iterator[Fit]:
        if not isinstance(self.learner, ProfileLearner):
            raise UsageError("the window method needs examples; only the profile method makes motifs from profiles")
        importer = Importer(replace(self.learner.embedder, store=None), self.learner.calibrator, self.negatives)
        return (fit for file in profiles for fit in importer.fits(file, self.cache, workers))

    def assemble(
        self,
        selection: Selection,
        fits: Sequence[Fit],
        name: str = "",
        version: str = "1",
        entries: Sequence[Entry] = (),
    ) -> Dictionary:
        """`fits` are those of the selection, and then those of the entries."""
        counts = np.array([*(len(each.distinct) for each in selection), *instances(entries)])
        stats, rows = MotifStats.join(fit.stats for fit in fits), np.concatenate([fit.rows for fit in fits])
        stats.share = counts / counts.sum()
        motifs = [each.distinct[0].motif for each in selection] + [each.motif for each in entries]
        trained = self.weights.model, self.last_layer, self.method, motifs, stats, rows
        projection = next(iter(self.learner.embedder.space.projections), None)
        linear = {motif.id: fit.linear for motif, fit in zip(motifs, fits, strict=True) if fit.linear}
        windows = {motif.id: fit.window for motif, fit in zip(motifs, fits, strict=True) if fit.window}
        made = Dictionary(name or motifs[0].id, version, *trained, projection, linear=linear, windows=windows)
        # Thresholds for some motifs would be of no use beside those from examples, and their HMMs take room.
        return made if selection else replace(made, gathering={e.motif.id: e.gathering for e in entries if e.gathering})
