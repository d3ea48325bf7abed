"""Learning profiles: embedding examples, fitting their columns, and calibrating those on the background."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from cavscan.bundle import bundle_for
from cavscan.core import Example
from cavscan.dictionary import Dictionary
from cavscan.dictionary.selection import Selection
from cavscan.embed.embedder import Embedder, FeatureSpace
from cavscan.judge.calling import Judge
from cavscan.judge.evidence import ProfileJudge
from cavscan.methods.interface import Assessment, Fit, Setting
from cavscan.methods.profile.assessment import Assessor
from cavscan.methods.profile.background import Background, embedded_background, negative_pieces, read_background
from cavscan.methods.profile.calibration import Calibrator
from cavscan.methods.profile.fitting import Crop, crop, fit_profile
from cavscan.records import Features, MotifStats
from cavscan.system.parallel import Workers


class ProfileLearner:
    def __init__(self, setting: Setting) -> None:
        self._setting, self._bundle = setting, bundle_for(setting.weights.model, setting.layer)
        self.judge: Judge = ProfileJudge(self._bundle.null_curve, self._bundle.regressions)

    @cached_property
    def background(self) -> Background:
        setting, file = self._setting, self._bundle.background_file
        if self._bundle.is_for(setting.weights.model, setting.layer) and file.exists():
            return read_background(file)
        return embedded_background(setting.weights, setting.layer, setting.device, setting.threads)

    @cached_property
    def embedder(self) -> Embedder:
        setting, projection = self._setting, self.background.projection
        space = FeatureSpace(setting.weights.model, projection.layers, (projection,))
        return Embedder(space, setting.weights.folder, setting.device, setting.cache)

    @cached_property
    def calibrator(self) -> Calibrator:
        pieces = negative_pieces(self._setting.negatives)
        with Workers(self._setting.threads) as workers:
            features = [self.background.features, *self.embedder.features(pieces, workers)]
        return Calibrator(features, self.background.sequence + "".join(pieces))

    def embedded(
        self, chosen: Sequence[Sequence[Example]], workers: Workers
    ) -> Iterator[tuple[list[Crop], list[Features]]]:
        """Each motif's crops, and their features."""
        groups = [[crop(example) for example in examples] for examples in chosen]
        features = self.embedder.features([each.sequence for crops in groups for each in crops], workers)
        return ((crops, list(islice(features, len(crops)))) for crops in groups)

    def fit(self, crops: Sequence[Crop], features: Sequence[Features]) -> Fit:
        columns, diversity, likeness = fit_profile(crops, features)
        return Fit(columns, MotifStats([(len(columns), len(crops), diversity, likeness, 1, *self.calibrator(columns))]))

    def fits(self, chosen: Sequence[Sequence[Example]], workers: Workers) -> Iterator[Fit]:
        _ = self.calibrator  # made once, before the threads ask for it
        return workers.map(lambda pair: self.fit(*pair), self.embedded(chosen, workers))

    def assess(self, dictionary: Dictionary, selection: Selection) -> list[Assessment]:
        assessor, chosen = Assessor(dictionary, self.judge, self.fit), [each.chosen for each in selection]
        with Workers(self._setting.threads) as workers:
            jobs = enumerate(self.embedded(chosen, workers))
            return list(workers.map(lambda job: assessor(job[0], chosen[job[0]], *job[1]), jobs))
