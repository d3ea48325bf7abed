"""Training window motifs, each a CAV and a profile, and telling how well their examples predict one another."""

import logging
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from cavscan.builder.fitting import Crop
from cavscan.bundle import background_proteins
from cavscan.core import Example
from cavscan.dictionary import Dictionary, Window
from cavscan.dictionary.selection import Selection
from cavscan.embed.embedder import Embedder
from cavscan.judge.regression import SHORTEST
from cavscan.methods.interface import Assessment, Fit, Setting
from cavscan.methods.profile.assessment import FOLDS, Assessor
from cavscan.methods.profile.learner import ProfileLearner
from cavscan.methods.window.finder import last_means
from cavscan.methods.window.fitting import fit_cav, scores, training_windows, window_length
from cavscan.records import Features, Floats
from cavscan.system.parallel import Workers

log = logging.getLogger(__name__)


class _Assessor(Assessor):
    """A held-out example that the profile finds must also score above 0 under a CAV that was fitted without it."""

    means: Sequence[Floats]

    def _held_out(
        self, number: int, crops: list[Crop], features: list[Features], groups: Sequence[Sequence[int]]
    ) -> tuple[list[float], list[bool]]:
        (values, called), means = super()._held_out(number, crops, features, groups), self.means[number]
        for fold in range(min(FOLDS, len(groups))):
            held = [index for group in groups[fold::FOLDS] for index in group]
            for index, score in zip(held, scores(means[0, held], fit_cav(np.delete(means, held, 1))), strict=True):
                called[index] &= bool(score > 0)
        return values, called


class WindowLearner:
    def __init__(self, setting: Setting) -> None:
        self._setting, self._profiles = setting, ProfileLearner(setting)
        self.judge = self._profiles.judge

    @property
    def embedder(self) -> Embedder:
        return self._profiles.embedder

    def _means(self, chosen: Sequence[Sequence[Example]], workers: Workers) -> Iterator[Floats]:
        """For each motif, [example or negative, window, feature]."""
        negatives = self._setting.negatives or background_proteins()
        means = last_means(self.embedder, [w for each in chosen for w in training_windows(each, negatives)], workers)
        return (np.array([[*islice(means, len(each))] for _ in range(2)]) for each in chosen)

    def fits(self, chosen: Sequence[Sequence[Example]], workers: Workers) -> Iterator[Fit]:
        parts = chosen, self._profiles.fits(chosen, workers), self._means(chosen, workers)
        for examples, fit, means in zip(*parts, strict=True):
            if len(fit.rows) < SHORTEST:
                name = examples[0].motif.id
                log.warning(
                    "%s is so short that its windows will seldom be called; the default method ranks its sites", name
                )
            yield fit._replace(window=Window(window_length(examples), fit_cav(means)))

    def assess(self, dictionary: Dictionary, selection: Selection) -> list[Assessment]:
        profiles, chosen = self._profiles, [each.chosen for each in selection]
        assessor = _Assessor(dictionary, self.judge, profiles.fit, lambda: profiles.chance)
        with Workers(self._setting.threads) as workers:
            assessor.means = [*self._means(chosen, workers)]
            return [assessor(n, chosen[n], *each) for n, each in enumerate(profiles.embedded(chosen, workers))]
