"""Learning profiles: embedding examples, fitting their columns, and calibrating those on the background."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from threading import Lock

from cavscan.background import Background, background_for, negative_pieces
from cavscan.background.calibration import Calibrator
from cavscan.builder.fitting import USUAL_LIKENESS, Crop, crop, fit_profile
from cavscan.bundle import bundle_for, human_pieces
from cavscan.core import Example
from cavscan.dictionary import Dictionary
from cavscan.dictionary.selection import Selection
from cavscan.embed.embedder import Embedder, FeatureSpace
from cavscan.judge.calling import Judge
from cavscan.judge.evidence import ProfileJudge
from cavscan.methods.interface import Assessment, Fit, Setting
from cavscan.methods.linear.chance import Chance
from cavscan.methods.linear.fitting import fit_linear, is_linear
from cavscan.methods.profile.assessment import Assessor
from cavscan.records import Features, MotifStats, to_columns
from cavscan.system.parallel import Workers

_HUMAN: dict[tuple[str, str], list[Features]] = {}  # in the latest feature space and arithmetic
_EMBEDDING = Lock()


class ProfileLearner:
    def __init__(self, setting: Setting) -> None:
        self._setting, bundle = setting, bundle_for(setting.weights.model, setting.layer)
        self.judge: Judge = ProfileJudge(bundle.null_curve, bundle.regressions)

    @cached_property
    def background(self) -> Background:
        setting = self._setting
        return background_for(setting.weights, setting.layer, setting.threads, setting.device)

    @cached_property
    def embedder(self) -> Embedder:
        setting, projection = self._setting, self.background.projection
        space = FeatureSpace(setting.weights.model, projection.layers, (projection,))
        return Embedder(space, setting.weights.folder, setting.device, setting.cache)

    @cached_property
    def _pieces(self) -> tuple[list[Features], str]:
        """Of the background and then of the negatives: their features and their letters."""
        pieces = negative_pieces(self._setting.negatives)
        with Workers(self._setting.threads) as workers:
            features = [self.background.features, *self.embedder.features(pieces, workers)]
        return features, self.background.sequence + "".join(pieces)

    @cached_property
    def calibrator(self) -> Calibrator:
        return Calibrator(*self._pieces)

    @cached_property
    def chance(self) -> Chance:
        return Chance(*self._pieces, self._setting.negatives, self._human)

    def _human(self) -> list[Features]:
        """The features of `human_pieces`. The threads of a training wait for the first that asks."""
        with _EMBEDDING:
            if (space := (self.embedder.space.name, self.embedder.arithmetic)) not in _HUMAN:
                with Workers(self._setting.threads) as workers:
                    features = [*self.embedder.features(human_pieces(), workers)]
                _HUMAN.clear()
                _HUMAN[space] = features
            return _HUMAN[space]

    def embedded(
        self, chosen: Sequence[Sequence[Example]], workers: Workers
    ) -> Iterator[tuple[list[Crop], list[Features]]]:
        """Each motif's crops, and their features."""
        groups = [[crop(example) for example in examples] for examples in chosen]
        features = self.embedder.features([each.sequence for crops in groups for each in crops], workers)
        return ((crops, list(islice(features, len(crops)))) for crops in groups)

    def fit(self, crops: Sequence[Crop], features: Sequence[Features], others: Sequence[str] = ()) -> Fit:
        columns, diversity, likeness = fit_profile(crops, features, others)
        return Fit(columns, MotifStats([(len(columns), len(crops), diversity, likeness, 1, *self.calibrator(columns))]))

    def fits(
        self,
        chosen: Sequence[Sequence[Example]],
        workers: Workers,
        linear: bool = False,
        pattern: str = "",
        others: Sequence[Sequence[str]] = (),
    ) -> Iterator[Fit]:
        """With `linear`, the motifs that are linear are learned as such. `others` has each one's `Choice.others`."""
        _ = self.calibrator  # made once, before the threads ask for it

        def fit(number: int, crops: list[Crop], features: list[Features]) -> Fit:
            examples = chosen[number]
            if not (linear and (pattern or is_linear(examples, crops, features))):
                return self.fit(crops, features, others[number] if others else ())
            made = fit_linear(examples, crops, features, pattern, self.chance)
            columns = to_columns(made.sums, made.bits)
            stats = len(columns), len(crops), made.diversity, USUAL_LIKENESS, 1, *self.calibrator(columns)
            return Fit(columns, MotifStats([stats]), made.motif)

        return workers.map(lambda job: fit(job[0], *job[1]), enumerate(self.embedded(chosen, workers)))

    def assess(self, dictionary: Dictionary, selection: Selection) -> list[Assessment]:
        assessor, chosen = (
            Assessor(dictionary, self.judge, self.fit, lambda: self.chance),
            [each.chosen for each in selection],
        )
        with Workers(self._setting.threads) as workers:
            jobs = enumerate(self.embedded(chosen, workers))
            return list(workers.map(lambda job: assessor(job[0], chosen[job[0]], *job[1]), jobs))
