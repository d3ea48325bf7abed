"""Fit what `cavscan search` needs: the directions that a query gives up, and what lies behind its E-values.

python recipes/fit_search.py DATA WORK --out cavscan/data/esm2-35m/search.json
python recipes/fit_search.py DATA WORK --out cavscan/data/small/search.json --model small

The thresholds of the filter go to engine.json, beside that file.

The queries are scop/tune.faa, pieces of those, and domains and proteins of life-train that are near no dev protein.
The decoys are random letters, and pieces of unlabelled/pool.faa.gz.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from itertools import chain, product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from decoys import KINDS, decoys
from scipy.optimize import brentq
from sklearn.linear_model import LogisticRegression, Ridge
from thresholds import fit_stage, save_stages

from cavscan import Protein, read_proteins, read_regions
from cavscan.align.filter import OFFSET, Stage
from cavscan.background import REAL
from cavscan.embed.embedder import Embedder
from cavscan.index import Index
from cavscan.index.building import write_index
from cavscan.index.space import default_space
from cavscan.native.chains import Strips, ballots
from cavscan.read.clans import read_clans
from cavscan.records import PIECE, Embedded, weighted
from cavscan.search import Searcher
from cavscan.search.probe import Probe
from cavscan.search.query import Query, from_protein, sign_vectors, unit
from cavscan.search.reference import Reference, end_directions
from cavscan.search.significance import Significance, averaged, pair_terms
from cavscan.system.parallel import Workers

LIFE, DOMAINS, WHOLE, PIECES = 1000, 250, 100, 100
STRETCH = 120  # residues
COMMON = 0.45  # the length of the common direction; a column has about 1
KNOTS = 30, 0.03  # unrelated hits a query in SCOP40, at the first and the last of the curve's four highest knots
DECOYS, DECOY_RESIDUES = 400, 8000  # of one kind and length, at most
LENGTHS = 5, 10, 20, 40, 80, 160, 320, 1280
INDISTINCT = 6.5  # times the weight of the score
FOLDED = 80  # residues
FEWEST, ALLOWED = 8, 2.0  # chance hits that a rate is taken from, and how many times too many there may be
RELATED = [{f"c.{n}" for n in (2, 3, 4, 5, 27, 28, 30, 31)}, {f"b.{n}" for n in range(66, 71)}]  # folds
HIT_TERMS = "score", "letters", "margin"
PAIR_TERMS = (
    "constant",
    "query_length",
    "query_length_squared",
    "protein_length",
    "shorter",
    "level",
    "spread",
    "unfolded",
)
SAMPLE, WANTED = 150, 0.002

Table = dict[str, np.ndarray]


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


def decoy_tasks(data: Path, work: Path, embedder: Embedder, workers: Workers) -> Iterator[Task]:
    """A description is the decoy's kind and length. Two long pieces of real proteins can be relatives."""
    pool = [protein.sequence for protein in read_proteins(data / "unlabelled/pool.faa.gz")][::10]
    proteins, queries = [], []
    for length, kind in product(LENGTHS, KINDS):
        drawn = decoys(
            kind, length, min(DECOYS, max(DECOY_RESIDUES // length, DECOYS // 10 if length < 1000 else 10)), pool, 0
        )
        own = [Protein(str(number), each, f"{kind} {length}") for number, each in enumerate(drawn, len(proteins))]
        proteins, queries = proteins + own, queries + own[: DECOYS // 5]
    index = indexed(proteins, work / "decoys.cavi", embedder)
    folded = np.array([each.description.startswith("real") and len(each.sequence) >= FOLDED for each in proteins])
    for embedded in embedder.embed(queries, workers):
        unrelated = ~(folded & folded[number := int(embedded.protein.id)])
        unrelated[number] = False
        yield Task(from_protein(embedded), index, np.zeros(len(index)), unrelated)


def fit_common(index: Index, reference: Reference) -> list[float]:
    """The direction of the mean signs that best predicts how well a stretch scores with the background as queries."""
    spans, stage = index.spans(range(len(index))), reference.pipeline.stages[0]
    stretches = np.array(
        [(at, at + STRETCH) for start, end in spans for at in range(start, end - STRETCH + 1, STRETCH // 2)]
    )
    reference.weighting, strips = (
        replace(reference.weighting, common=[0.0]),
        Strips(index.residues.signs, stretches, stage.mesh, reference.pipeline.band),
    )
    background = Embedded(Protein("", reference.background.sequence), reference.background.features)
    pieces = np.split(reference.weighted(from_protein(background))[: REAL * PIECE], REAL)
    attraction = np.mean([np.log(stage.best(ballots(piece, stage.mesh), strips) + 3.0) for piece in pieces], axis=0)
    means = np.array([sign_vectors(index.residues.signs[start:end]).mean(axis=0) for start, end in stretches])
    direction = Ridge(0.3 * len(means) * means.var(axis=0).mean()).fit(means, attraction).coef_
    return (COMMON * unit(direction).astype(float)).round(4).tolist()


def pieces_of(tasks: Sequence[Task]) -> Iterator[Task]:
    """Short queries, as short motifs are."""
    generator = random.Random(0)
    for task in generator.sample(tasks, min(PIECES, len(tasks))):
        query = task.query
        length = min(round(6 * 8 ** generator.random()), len(query.consensus))
        part = slice(start := generator.randint(0, len(query.consensus) - length), start + length)
        cut = {name: getattr(query, name)[part] for name in ("consensus", "vectors", "letter_bits")}
        yield task._replace(query=replace(query, **cut))


def measure(task: Task, reference: Reference, only: np.ndarray | None = None) -> Table:
    """The terms and labels of each target's best hit. With `only` some targets, there is no filter."""
    targets = np.arange(len(task.index)) if only is None else only
    probe = Probe(task.query, reference) if only is None else Probe(task.query, reference, 0)
    hits, terms = probe.by_features(task.index.residues, task.index.spans(targets))
    order = np.argsort(-hits.score, kind="stable")
    places, firsts = np.unique(hits.protein[order], return_index=True)
    table = {name: np.broadcast_to(each, len(hits))[order[firsts]] for name, each in terms.items()}
    met = targets[places]
    return table | {"target": met, "worth": task.worth[met], "unrelated": task.unrelated[met]}


def decoy_cells(task: Task, reference: Reference, kinds: np.ndarray) -> Iterator[tuple[str, int, Table]]:
    """For each kind and length of decoy: the name of the pair of kinds, the pairs tried, and their hits."""
    order = np.random.default_rng(int(task.query.motif.id)).permutation(np.flatnonzero(task.unrelated))
    own = {
        kind: order[kinds[order] == kind][: min(DECOYS // 10, DECOY_RESIDUES // int(kind.split()[1]))]
        for kind in np.unique(kinds)
    }
    table = measure(task, reference, np.concatenate([*own.values()]))
    for kind, targets in own.items():
        part = {name: values[kinds[table["target"]] == kind] for name, values in table.items()}
        yield f"{task.query.motif.description} against {kind}", len(targets), part


def sampled(task: Task, reference: Reference) -> Table:
    """Without the filter, for a query's relatives and a sample of the others: the best hit, and each stage's chain."""
    others = np.random.default_rng(len(task.query.consensus)).permutation(np.flatnonzero(task.unrelated))[:SAMPLE]
    targets, probe = np.append(np.flatnonzero(task.worth)[:SAMPLE], others), Probe(task.query, reference, 0)
    spans, vectors = task.index.spans(targets), reference.weighted(task.query)
    hits, terms = probe.by_features(task.index.residues, spans)
    table = {"worth": task.worth[targets], "unrelated": task.unrelated[targets], "columns": len(vectors)}
    table |= pair_terms(probe.terms, spans[:, 1] - spans[:, 0])
    for stage in reference.pipeline.stages:
        strips = Strips(task.index.residues.signs, spans, stage.mesh, reference.pipeline.band)
        table[stage.name] = stage.best(ballots(vectors, stage.mesh), strips)
    order = np.argsort(hits.score)
    for name in HIT_TERMS:
        table[name] = np.zeros(len(targets))
        table[name][hits.protein[order]] = terms[name][order]
    return {name: np.broadcast_to(values, len(targets)) for name, values in table.items()}


def joined(tables: Sequence[Table]) -> Table:
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def fit_weights(table: Table, chance: float = 0.05) -> dict[str, float]:
    """Each query's relatives count alike in all, so that no large family sets the weights."""
    names = [name for name in (*HIT_TERMS, *PAIR_TERMS) if name != "constant"]
    counts = np.where(table["unrelated"], chance, table["worth"].clip(max=0.3)) * (table["margin"] > 0)
    model = LogisticRegression(C=100, solver="newton-cholesky")
    model.fit(np.transpose([table[name] for name in names]), ~table["unrelated"], counts)
    return dict(zip(names, model.coef_[0].round(3).tolist(), strict=True))


def fit_stages(table: Table, stages: Sequence[Stage]) -> tuple[Stage, ...]:
    """Each should pass the pairs whose hit only WANTED of the unrelated pairs would beat.

    Among eight times the targets, it should lose as many of those that an eighth of WANTED would.
    """
    strengths = np.where(table["margin"] > 0, weighted(fit_weights(table, 2.5), table), -np.inf)
    wanted, best = (
        strengths > np.quantile(strengths[table["unrelated"]], 1 - WANTED / n, method="lower") for n in (1, 8)
    )
    worth, chance = np.where(table["unrelated"], 0.01, table["worth"].clip(max=0.3)), 0.01 * table["unrelated"]
    terms, left, fitted = {name: table[name] for name in PAIR_TERMS}, np.ones(len(worth), bool), []
    for stage in stages:
        own, chains = stage.reads(table["columns"]), table[stage.name]
        stage = fit_stage(stage, chains, terms, wanted * worth * own * left, chance * own * left, chance @ own)
        margins = np.log(chains + float(OFFSET)) - weighted(stage.weights, terms | {"targets": 0})
        lost = np.mean(margins[wanted & own] < 0) if (best & own).any() else 0
        rise = max(float(np.quantile(margins[best & own], lost)), 0) / 3 if lost else 0.0
        fitted.append(replace(stage, weights={**stage.weights, "targets": round(rise, 3)}))
        left &= ~own | (margins >= 0)
    return tuple(fitted)


def fit_curve(
    weights: dict[str, float], table: Table, tasks: Sequence[Task], cells: Iterable[tuple[str, int, Table]]
) -> list[list[float]]:
    """The rates of SCOP's unrelated folds, but no kind of decoy may have over ALLOWED times as many hits."""
    chance = np.sort(weighted(weights, table)[table["unrelated"]])[::-1]
    ends = np.clip(np.array(KNOTS) * len(tasks), 1, len(chance))
    ranks = np.unique(np.rint(np.geomspace(*ends, 4)).astype(int))[::-1]
    knots, bits = chance[ranks - 1], np.log2(sum(task.unrelated.sum() for task in tasks) / ranks)
    strengths = np.append(knots[0] - np.arange(6, 0, -1), knots)
    bits, found, pairs = np.append(bits[0] - np.arange(6, 0, -1) / 2, bits), defaultdict(list), Counter()
    for name, count, own in cells:
        pairs[name] += count
        found[name] += weighted(weights, own).tolist()
    for name, own in found.items():
        counts = np.greater_equal.outer(own, strengths).sum(axis=0)
        bits = np.minimum(
            bits, np.where(counts >= FEWEST, np.log2(ALLOWED * max(pairs[name], 1) / counts.clip(1)), np.inf)
        )
    # The curve must rise everywhere, or hits would tie.
    slight = 0.05 * (strengths - strengths[0])
    bits = np.minimum.accumulate((bits - slight)[::-1])[::-1] + slight
    return np.transpose([strengths, bits]).round(3).tolist()


def fit_rounds(guess: Significance, tasks: Sequence[Task], reference: Reference, workers: Workers) -> Significance:
    """After three rounds, `mean_bits` gives as many queries an unrelated hit at E = 0.1 as chance would.

    With `drift_bits` too, the number of such hits is what that E-value promises.
    """
    searcher, space = Searcher(tasks[0].index, iterations=3, max_hits=len(tasks[0].index)), reference.embedder.space
    numbers, own, chance = {p.id: n for n, p in enumerate(tasks[0].index)}, searcher.reference(space, workers), []
    own.significance, own.weighting, own.pipeline = guess, reference.weighting, reference.pipeline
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
    parser.add_argument("data", type=Path, help="the folder with scop/, life/, pfam/ and unlabelled/")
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
            "decoys": [*decoy_tasks(args.data, args.work, embedder, workers)],
            "life": [*life_tasks(args.data, args.work, embedder, workers)],
        }
        ends = end_directions(embedder, workers).astype(float).round(4).tolist()
        reference.weighting = replace(reference.weighting, ends=ends)
        reference.weighting = replace(reference.weighting, common=fit_common(sets["life"][0].index, reference))
        folded = [*scop, *sets["pieces"], *sets["life"]]
        stages = fit_stages(
            joined([*workers.map(lambda task: sampled(task, reference), folded)]), reference.pipeline.stages
        )
        reference.pipeline = replace(reference.pipeline, stages=stages)
        tables = {name: list(workers.map(lambda task: measure(task, reference), tasks)) for name, tasks in sets.items()}
        weights = fit_weights(joined([*chain.from_iterable(tables.values())]))
        # Such hits are many but weak, so the regression, which looks at the strongest, would give them no weight.
        weights["indistinct"] = round(-INDISTINCT * weights["score"], 3)
        kinds = np.array([protein.description for protein in sets["decoys"][0].index])
        cells = chain.from_iterable(workers.map(lambda task: [*decoy_cells(task, reference, kinds)], sets["decoys"]))
        fitted = Significance(weights, fit_curve(weights, joined(tables["SCOP"]), scop, cells), 2.5)
        fitted = fit_rounds(fitted, scop[::2], reference, workers)
    save_stages(args.out.with_name("engine.json"), "search", stages)
    args.out.write_text(json.dumps({"significance": asdict(fitted), "weighting": asdict(reference.weighting)}) + "\n")
    for name, tasks in sets.items():
        best = [fitted(table, 1)[table["unrelated"]].max(initial=0) for table in tables[name]]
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
