"""How well features alone find SCOP's relatives, with no filter and no statistics. It asks only the tuning queries."""

from dataclasses import replace

import numpy as np
from distil_corpus import Corpus

from cavscan.native.alignment import Costs, Target, Tasks, align
from cavscan.records import FEATURES, Columns, Features, to_columns, to_features
from cavscan.system.parallel import Workers

LOCAL = Costs(bias=2.2, gap=4.0, extend=0.4, end=0.0, end_limit=0.0, second_copy=1e4)


def scores(query: Target, columns: Columns, bounds: np.ndarray, costs: Costs = LOCAL) -> np.ndarray:
    """Of its best alignment with each stretch of the columns."""
    count = len(bounds) - 1
    places = {"first": bounds[:-1], "count": np.diff(bounds), "end": query.length}
    hits = align(columns, query, Tasks.zeros(count, motif=np.arange(count), most=1, least=0, **places), costs)
    found = np.zeros(count)
    found[hits.motif] = hits.score
    return found


def _mean(shares: np.ndarray) -> np.ndarray:
    """Over the queries that have a relative of each kind."""
    return np.nansum(shares, axis=0) / np.isfinite(shares).sum(axis=0).clip(min=1)


def sensitivity(corpus: Corpus, features: Features, threads: int, signs: int = FEATURES) -> tuple[float, str]:
    """The shares of family, superfamily and fold that come before the first hit from another fold.

    Returns the mean of the first two, and all in words. The targets have only the first so many signs.
    """
    bounds = corpus.bounds[: corpus.tested + 1]
    columns, used = to_columns(features[: bounds[-1]]), np.float32(np.arange(FEATURES) < signs)
    costs = replace(LOCAL, gain=LOCAL.gain * (FEATURES / signs) ** 0.5)

    def shares(query: int) -> list[float]:
        target = Target(to_features(features[bounds[query] : bounds[query + 1]] * used))
        merits = (scores(target, columns, bounds, costs) + 10) / np.diff(bounds) ** 0.2
        levels = (corpus.lineages == corpus.lineages[query]).sum(axis=1)
        levels[query] = -1
        found = merits > merits[levels == 0].max(initial=0)
        return [found[levels == level].mean() if level in levels else np.nan for level in (3, 2, 1)]

    with Workers(threads) as workers:
        each = np.array(list(workers.map(shares, corpus.queries)))
    every, late = (" ".join(f"{x:.3f}" for x in _mean(part)) for part in (each, each[corpus.late[corpus.queries]]))
    return float(_mean(each)[:2].mean()), f"family, superfamily and fold {every}; of the late folds {late}"
