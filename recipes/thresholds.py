"""The thresholds of a stage of the filter, for a scan or a search."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from cavscan.align.filter import OFFSET, Pipeline, Stage
from cavscan.native.chains import FULL_CHAIN
from cavscan.records import weighted

FEWEST = 50


def lowered(pipeline: Pipeline, nats: float) -> Pipeline:
    """Each threshold is divided by e to this power."""
    stages = (replace(s, weights={**s.weights, "constant": s.weights["constant"] - nats}) for s in pipeline.stages)
    return replace(pipeline, stages=tuple(stages))


def fit_stage(
    stage: Stage,
    chains: np.ndarray,
    terms: Mapping[str, np.ndarray],
    wanted: np.ndarray,
    chance: np.ndarray,
    whole: float,
) -> Stage:
    """Each pair counts so much as one that should pass, and so much as an unrelated one. With those that earlier
    stages have stopped, the unrelated ones count as `whole`.

    A logistic regression says how the threshold should follow the terms, and the stage's P-value sets its height.
    Without enough pairs of both kinds, the stage stays as it is.
    """
    if min((wanted * (chains < FULL_CHAIN) > 0).sum(), (chance * (wanted == 0) > 0).sum()) < FEWEST:
        print(f"{stage.name}: there are too few pairs to fit it on")
        return stage
    names, own = [name for name in terms if name != "constant"], np.log(chains + float(OFFSET))
    rows, counts = np.transpose([own, *(terms[name] for name in names)]), np.where(wanted > 0, wanted, chance)
    model = LogisticRegression(C=100, solver="newton-cholesky").fit(rows, wanted > 0, counts * (chains < FULL_CHAIN))
    weights = dict(zip(names, (model.coef_[0, 1:] / -model.coef_[0, 0]).round(3).tolist(), strict=True))
    order = np.argsort(margins := own - weighted(weights, terms))[::-1]
    last = order[np.searchsorted(chance[order].cumsum(), min(stage.p_value * whole, 0.9 * chance.sum()))]
    return replace(stage, weights={"constant": round(float(margins[last]), 3), **weights})


def save_stages(path: Path, verb: str, stages: Sequence[Stage]) -> None:
    """Into a bundle's engine.json."""
    engine = json.loads(path.read_bytes())
    for fields, stage in zip(engine[verb]["stages"], stages, strict=True):
        fields["weights"] = stage.weights
    path.write_text(json.dumps(engine, indent=1) + "\n")
