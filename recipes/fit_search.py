"""Fit what `cavscan search` needs: the common direction, and the weights and the curve behind its E-values.

python recipes/fit_search.py DATA WORK --out cavscan/data/esm2-35m/search.json
python recipes/fit_search.py DATA WORK --out cavscan/data/small/search.json --model small

The queries are scop/tune.faa, pieces of those, and domains and proteins of life-train that are near no dev protein.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from sklearn.linear_model import LogisticRegression, Ridge

from cavscan import Protein, read_proteins, read_regions
from cavscan.embed.embedder import Embedder
from cavscan.index import Index
from cavscan.index.building import write_index
from cavscan.index.space import default_space
from cavscan.read.clans import read_clans
from cavscan.search import Searcher
from cavscan.search.probe import Probe
from cavscan.search.query import Query, from_protein, sign_vectors, unit
from cavscan.search.reference import Reference
from cavscan.search.sieve import Sieve
from cavscan.search.significance import Significance, averaged
from cavscan.system.parallel import Workers

LIFE, DOMAINS, WHOLE, PIECES = 2000, 250, 100, 100
STRETCH = 120  # residues
COMMON = 0.45  # the length of the common direction; a column has about 1
KNOTS = 30, 0.03  # unrelated hits a query in SCOP40, at the first and the last of the curve's four knots
RELATED = [{f"c.{n}" for n in (2, 3, 4, 5, 27, 28, 30, 31)}, {f"b.{n}" for n in range(66, 71)}]  # folds


class Task(NamedTuple):
    """For each target: its `worth` as a relative, or 0; whether it is `unrelated`. The query's own is neither."""

    query: Query
    index: Index
    worth: np.ndarray
    unrelated: np.ndarray


def indexed(proteins: Sequence[Protein], path: Path, embedder: Embedder) -> Index:
    write_index(proteins, path, embedder, None, True, lambda *told: None)
    return Index(path)


def scop_tasks(data: Path, work: Path, embedder: Embedder, workers: Workers) -> Iterator[Task]:
    proteins = list(read_proteins(data / "scop/scop40.faa.gz"))
    index, numbers = indexed(proteins, work / "scop40.cavi", embedder), {p.id: n for n, p in enumerate(proteins)}
    lineages = np.array([[".".join(p.description.split(".")[:parts]) for parts in (4, 3, 2)] for p in proteins])
    groups = np.array([min(next((each for each in RELATED if fold in each), [fold])) for fold in lineages[:, 2]])
    for embedded in embedder.embed(read_proteins(data / "scop/tune.faa"), workers):
        own = numbers[embedded.protein.id]
        shared = (lineages == lineages[own]).sum(axis=1)
        shared[own] = 0
        worth = np.where(shared > 0, 1 / np.bincount(shared)[shared], 0)
        yield Task(from_protein(embedded), index, worth, groups != groups[own])


def life_tasks(data: Path, work: Path, embedder: Embedder, workers: Workers) -> Iterator[Task]:
    near = {name for each in ("life", "human") for name in (data / f"life/near-{each}-dev.txt").read_text().split()}
    pool = [protein for protein in read_proteins(data / "life/life-train.faa.gz") if protein.id not in near]
    drawn = {protein.id: protein for protein in random.Random(0).sample(pool, min(LIFE, len(pool)))}
    clans, regions = read_clans(data / "pfam/Pfam-A.clans.tsv.gz"), defaultdict(list)
    for region in read_regions(data / "life/life-train.bed.gz"):
        if region.protein in drawn:
            regions[region.protein].append((region, clans.get(region.motif.id, region.motif).clan or region.motif.id))
    index = indexed([drawn[name] for name in regions], work / "life-tune.cavi", embedder)
    held = [{clan for _, clan in own} for own in regions.values()]
    holders = Counter(clan for own in held for clan in own)
    domains = [(n, *each) for n, own in enumerate(regions.values()) for each in own if holders[each[1]] > 1]
    random.Random(0).shuffle(domains)
    distinct = list({clan: (n, r.start, r.end, {clan}) for n, r, clan in domains}.values())
    whole = [(n, 0, 1200, own) for n, own in enumerate(held) if len(index[n].sequence) <= 1200]
    chosen = distinct[:DOMAINS] + random.Random(0).sample(whole, min(WHOLE, len(whole)))
    queries = [Protein("query", index[n].sequence[start:end]) for n, start, end, _ in chosen]
    for embedded, (own, _, _, wanted) in zip(embedder.embed(queries, workers), chosen, strict=True):
        related = np.array([bool(wanted & each) for each in held])
        worth = related / max(related.sum() - 1, 1)
        worth[own] = 0
        yield Task(from_protein(embedded), index, worth, ~related)


def fit_common(index: Index, reference: Reference) -> np.ndarray:
    """The direction of the mean signs that best predicts how well a stretch scores with the background as queries."""
    spans = index.spans(range(len(index)))
    stretches = np.array(
        [(at, at + STRETCH) for start, end in spans for at in range(start, end - STRETCH + 1, STRETCH // 2)]
    )
    reference.common[:] = 0
    columns = reference.weighted(unit(reference.background.features.astype(np.float32)))
    sieves = [Sieve(columns[start:end], reference) for start, end in reference.spans]
    strips = sieves[0].mesh.lay(index.residues, stretches)
    attraction = np.mean([np.log(sieve.best(strips) + 3.0) for sieve in sieves], axis=0)
    means = np.array([sign_vectors(index.residues.signs[start:end]).mean(axis=0) for start, end in stretches])
    direction = Ridge(0.3 * len(means) * means.var(axis=0).mean()).fit(means, attraction).coef_
    return (COMMON * unit(direction).astype(float)).round(4)


def pieces_of(tasks: Sequence[Task]) -> Iterator[Task]:
    """Short queries, as short motifs are."""
    generator = random.Random(0)
    for task in generator.sample(tasks, min(PIECES, len(tasks))):
        query = task.query
        length = min(round(6 * 8 ** generator.random()), len(query.consensus))
        part = slice(start := generator.randint(0, len(query.consensus) - length), start + length)
        cut = {name: getattr(query, name)[part] for name in ("consensus", "vectors", "letter_bits")}
        yield task._replace(query=replace(query, **cut))


def measure(task: Task, reference: Reference) -> dict[str, np.ndarray]:
    """The terms and labels of each target's best pair."""
    probe, residues, spans = Probe(task.query, reference), task.index.residues, task.index.spans(range(len(task.index)))
    pairs, _, terms = probe.pairs(residues, spans, probe.sieve.mesh.lay(residues, spans))
    order = np.argsort(-pairs.score, kind="stable")
    targets, firsts = np.unique(pairs.span[order], return_index=True)
    table = {name: np.broadcast_to(values, len(pairs))[order[firsts]] for name, values in terms.items()}
    return table | {"worth": task.worth[targets], "unrelated": task.unrelated[targets]}


def joined(tables: Sequence[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def fit_weights(table: dict[str, np.ndarray]) -> dict[str, float]:
    """Each query's relatives count alike in all, so that no large family sets the weights."""
    names = [name for name in table if name not in ("surplus", "worth", "unrelated")]
    counts = np.where(table["unrelated"], 0.05, table["worth"].clip(max=0.3))
    model = LogisticRegression(C=100, solver="newton-cholesky")
    model.fit(np.transpose([table[name] for name in names]), ~table["unrelated"], counts)
    return dict(zip(names, model.coef_[0].round(3).tolist(), strict=True))


def fit_curve(weights: dict[str, float], table: dict[str, np.ndarray], tasks: Sequence[Task]) -> list[list[float]]:
    chance = np.sort(Significance(weights, [], 0).strengths(table)[table["unrelated"]])[::-1]
    ends = np.clip(np.array(KNOTS) * len(tasks), 1, len(chance))
    ranks = np.unique(np.rint(np.geomspace(*ends, 4)).astype(int))[::-1]
    pairs = sum(task.unrelated.sum() for task in tasks)
    return np.transpose([chance[ranks - 1], np.log2(pairs / ranks)]).round(3).tolist()


def fit_rounds(guess: Significance, tasks: Sequence[Task], reference: Reference, workers: Workers) -> Significance:
    """After three rounds, `mean_bits` gives as many queries an unrelated hit at E = 0.1 as chance would.

    With `drift_bits` too, the number of such hits is what that E-value promises.
    """
    searcher, space = Searcher(tasks[0].index, iterations=3, max_hits=len(tasks[0].index)), reference.embedder.space
    numbers, own, chance = {p.id: n for n, p in enumerate(tasks[0].index)}, searcher.reference(space, workers), []
    own.significance, own.common = guess, reference.common
    for task, found in zip(tasks, searcher.search_embedded([t.query for t in tasks], space, workers), strict=True):
        best = {hit.protein.id: hit.evalue for hit in reversed(found.hits) if task.unrelated[numbers[hit.protein.id]]}
        chance.append((np.array([*best.values()]), averaged(found.final.diversity)))

    def counts(bits: float) -> np.ndarray:
        return np.array([np.sum(evalues * 2 ** ((bits - guess.mean_bits) * share) <= 0.1) for evalues, share in chance])

    def root(excess: Callable[[float], float]) -> float:
        return 0.0 if excess(0) <= 0 else 10.0 if excess(10) >= 0 else round(brentq(excess, 0, 10), 2)

    mean_bits = root(lambda bits: np.mean(counts(bits) > 0) - (1 - np.exp(-0.1)))
    return replace(guess, mean_bits=mean_bits, drift_bits=root(lambda bits: counts(mean_bits + bits).mean() - 0.1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with scop/, life/ and pfam/")
    parser.add_argument("work", type=Path, help="a folder for embeddings and indexes, kept between runs")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--model", help="small; default: 35M")
    args = parser.parse_args()
    embedder = Embedder(default_space(args.model), store=args.work / "features")
    args.work.mkdir(parents=True, exist_ok=True)
    with Workers(args.threads) as workers:
        reference, scop = Reference(embedder, workers), list(scop_tasks(args.data, args.work, embedder, workers))
        sets = {
            "SCOP": scop,
            "pieces": [*pieces_of(scop)],
            "life": [*life_tasks(args.data, args.work, embedder, workers)],
        }
        reference.common[:] = common = fit_common(sets["life"][0].index, reference)
        tables = {name: list(workers.map(lambda task: measure(task, reference), tasks)) for name, tasks in sets.items()}
        weights = fit_weights(joined([table for each in tables.values() for table in each]))
        fitted = Significance(weights, fit_curve(weights, joined(tables["SCOP"]), scop), 2.5)
        fitted = fit_rounds(fitted, scop, reference, workers)
    args.out.write_text(json.dumps({"significance": asdict(fitted), "common": common.tolist()}) + "\n")
    for name, tasks in sets.items():
        best = [fitted.surprise(table, 1)[table["unrelated"]].max(initial=0) for table in tables[name]]
        evalues = len(tasks[0].index) * 2 ** -np.array(best)
        print(
            name,
            *(
                f"{np.mean(evalues <= limit):.3f} of queries have an unrelated hit at E = {limit};"
                for limit in (0.01, 0.1, 1)
            ),
        )


if __name__ == "__main__":
    main()
