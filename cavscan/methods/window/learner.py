"""Training window motifs, and telling how well their examples predict one another."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from cavscan.bundle import background_proteins
from cavscan.core import Example
from cavscan.dictionary import Dictionary
from cavscan.dictionary.selection import FEWEST_GROUPS, Selection, near_duplicate_groups
from cavscan.embed.embedder import Embedder, FeatureSpace
from cavscan.judge.calling import Judge
from cavscan.judge.significance import default_rates
from cavscan.methods.interface import Assessment, Fit, Setting
from cavscan.methods.profile.assessment import FOLDS
from cavscan.methods.window.fitting import Windows, fit_window, scores, training_windows, window_length
from cavscan.methods.window.judge import JUDGE
from cavscan.records import Floats, MotifStats
from cavscan.system.parallel import Workers


def _assess(examples: Sequence[Example], means: Windows[Floats], rate: float) -> Assessment:
    """An example is found if its own window would be called at this rate by a motif that was fitted without it."""
    groups, found, outliers = near_duplicate_groups([each.segment for each in examples]), None, []
    if len(groups) >= FEWEST_GROUPS:
        found, checks = 0, np.zeros(len(examples))
        for fold in range(min(FOLDS, len(groups))):
            held = [index for group in groups[fold::FOLDS] for index in group]
            rest = means._replace(
                examples=np.delete(means.examples, held, 0), negatives=np.delete(means.negatives, held, 0)
            )
            rows, (location, spread) = fit_window(rest)
            own, checks[held] = scores(means.examples[held], rows)
            found += int(np.sum((own > 0) & (checks[held] >= location + spread * JUDGE.null_curve.spreads(rate))))
        outliers = [each for each, check in zip(examples, checks, strict=True) if check < np.median(checks) / 4]
    return Assessment(examples[0].motif, len(examples), len(groups), found, outliers, None)


class WindowLearner:
    judge: Judge = JUDGE

    def __init__(self, setting: Setting) -> None:
        self._setting, space = setting, FeatureSpace(setting.weights.model, (setting.layer,))
        self.embedder = Embedder(space, setting.weights.folder, setting.device, setting.cache)

    def _means(self, chosen: Sequence[Sequence[Example]], workers: Workers) -> Iterator[Windows[Floats]]:
        background = background_proteins()
        groups = [training_windows(each, self._setting.negatives or background, background) for each in chosen]
        means = self.embedder.means([window for group in groups for part in group for window in part], workers)
        for group in groups:
            yield Windows(*(np.array([*islice(means, len(part))]) for part in group))

    def fits(self, chosen: Sequence[Sequence[Example]], workers: Workers) -> Iterator[Fit]:
        for examples, means in zip(chosen, self._means(chosen, workers), strict=True):
            (rows, curve), count = fit_window(means), len(examples)
            stats = MotifStats.zeros(1, length=window_length(examples), examples=count, diversity=count, share=1)
            stats.location, stats.spread = curve
            yield Fit(rows[None], stats)

    def assess(self, dictionary: Dictionary, selection: Selection) -> list[Assessment]:
        chosen, rates = [each.chosen for each in selection], default_rates(dictionary.stats).tolist()
        with Workers(self._setting.threads) as workers:
            return list(map(_assess, chosen, self._means(chosen, workers), rates))
