"""Fit the regressions of cavscan/probability.py on the proteins that are set aside for tuning.

python recipes/fit_probability.py DATA CACHE > cavscan/data/probability.json
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from tuning import Tuning

from cavscan.dictionary import Dictionary
from cavscan.judge.probability import COMMONEST, SHORTEST, Terms, log_odds, own_terms, rival_terms
from cavscan.records import Hits


def small_dictionaries(tuning: Tuning) -> Iterator[Dictionary]:
    """As users make them: the main family of each clan, few examples, and no sister to explain a relative away."""
    leaders: dict[str, str] = {}
    for motif in sorted(tuning.groups, key=lambda motif: (-len(tuning.groups[motif]), motif)):
        leaders.setdefault(tuning.groups[motif][0].motif.clan or motif, motif)
    common = [motif for motif in leaders.values() if motif not in tuning.paper_families][: 4 * round(1 / COMMONEST)]
    for number, examples in enumerate((5, 40, 2, 8, 20, 5, 5, 1, 3, 2, 40, 5)):
        yield tuning.dictionary(common[number % 4 :: 4], examples)


def labelled(tuning: Tuning, dictionary: Dictionary, found: Sequence[Hits]) -> Iterator[tuple[Hits, Terms, np.ndarray]]:
    """For each protein: its hits, their terms, and which have the right family at an IoU of 0.5."""
    numbers = {motif.id: number for number, motif in enumerate(dictionary.motifs)}
    truth = defaultdict(list)
    for region in tuning.truth:
        truth[region.protein].append(region)
    for protein, hits in zip(tuning.proteins, found, strict=True):
        hits = hits[dictionary.facts["length"][hits["motif"]] >= SHORTEST]
        right = np.zeros(len(hits), bool)
        for true in truth[protein.id]:
            shared = np.minimum(hits["end"], true.end) - np.maximum(hits["start"], true.start)
            span = np.maximum(hits["end"], true.end) - np.minimum(hits["start"], true.start)
            right |= (hits["motif"] == numbers.get(true.motif.id, -1)) & (2 * shared >= span)
        if len(hits):
            yield hits, own_terms(hits, dictionary.facts[hits["motif"]]), right


def regress(terms: Sequence[Terms], right: Sequence[np.ndarray]) -> dict[str, float]:
    names = [name for name in terms[0] if name not in ("constant", "alone")]
    x = np.column_stack([np.concatenate([each[name] for each in terms]) for name in names])
    varied = [name != "share" or np.ptp(x[:, n]) > 3 for n, name in enumerate(names)]  # shares differ only in a crowd
    x, names = x[:, varied], [name for name, kept in zip(names, varied, strict=True) if kept]
    mean, scale = x.mean(axis=0), x.std(axis=0)
    fitted = LogisticRegression(max_iter=500).fit((x - mean) / scale, np.concatenate(right))
    weights = fitted.coef_[0] / scale
    weighed = {"constant": fitted.intercept_[0] - weights @ mean, **dict(zip(names, weights, strict=True))}
    return {name: round(float(weight), 3) for name, weight in weighed.items()}


def fit(proteins: Sequence[tuple[Hits, Terms, np.ndarray]]) -> dict[str, dict[str, float]]:
    hits, terms, right = zip(*proteins, strict=True)
    alone = regress(terms, right)
    terms = tuple(each | {"alone": log_odds(each, alone)} for each in terms)
    among_rivals = regress([each | rival_terms(found, each) for found, each in zip(hits, terms, strict=True)], right)
    return {"alone": alone, "among_rivals": among_rivals}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    args = parser.parse_args()
    tuning = Tuning(args.data, args.cache)
    kinds = {"crowded": [tuning.dictionary(list(tuning.chosen))], "sparse": small_dictionaries(tuning)}
    weights = {
        kind: fit([row for each in dictionaries for row in labelled(tuning, each, tuning.hits(each))])
        for kind, dictionaries in kinds.items()
    }
    print(json.dumps(weights, indent=1))


if __name__ == "__main__":
    main()
