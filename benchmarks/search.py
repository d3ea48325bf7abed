"""How much `cavscan search` finds, how right its E-values are, and how fast it is, beside its peers.

python benchmarks/search.py DATA WORK [scop filter motifs whole speed scan]
"""

import random
import resource
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path

import common
import numpy as np
from common import clans_of, parser, table
from search_peers import PEERS, Pair, hmmer_command, pairs_of

from cavscan import Call, Dictionary, Index, Motif, Protein, Scanner, Searcher, Trainer, read_proteins, read_regions
from cavscan.analysis.evaluation import by_iou, iou, match
from cavscan.core import Example
from cavscan.embed.embedder import Embedder
from cavscan.index.building import write_index
from cavscan.index.space import default_space
from cavscan.read.fasta import write_proteins
from cavscan.search.query import from_dictionary, from_protein
from cavscan.search.scanning import SURE
from cavscan.system.parallel import Workers
from cavscan.write.rankings import write_rankings

OURS = {"cavscan": {}, "cavscan, 3 rounds": {"iterations": 3}}
FILTERS = {"cavscan": {}, "cavscan --exhaustive": {"exhaustive": True}}
RELATED = [{f"c.{n}" for n in (2, 3, 4, 5, 27, 28, 30, 31)}, {f"b.{n}" for n in range(66, 71)}]  # folds
LEVELS = "family", "superfamily", "fold"
LIMITS = 0.01, 0.1, 1
EXAMPLES, FAMILIES = 20, 300  # of a motif, and that are both scanned for and searched with, at most


class Bench:
    """Embeds nothing twice."""

    def __init__(self, args) -> None:
        self.args, self.embedder = args, Embedder(default_space(args.model), store=args.work / "features")
        args.work.mkdir(parents=True, exist_ok=True)

    def fasta(self, name: str, proteins: Iterable[Protein]) -> Path:
        with (path := self.args.work / f"{name}.faa").open("w") as handle:
            write_proteins(proteins, handle)
        return path

    def index(self, fasta: Path) -> Path:
        path = self.args.work / f"{fasta.stem}.cavi"
        write_index(read_proteins(fasta), path, self.embedder, self.args.threads, True, lambda *told: None)
        return path

    def search(self, queries: Path, index: Path, outputs: Mapping[str, Path], **options) -> list[float]:
        """Returns the seconds, on the clock and on the cores, of all but embedding the queries."""
        with Workers(self.args.threads) as workers:
            embedded = list(self.embedder.embed(read_proteins(queries), workers))
            started = np.array([time.perf_counter(), time.process_time()])
            found = Searcher(Index(index), **options).search_embedded(
                map(from_protein, embedded), self.embedder.space, workers
            )
            write_rankings(found, outputs)
        return (np.array([time.perf_counter(), time.process_time()]) - started).tolist()

    def everyone(
        self, queries: Path, targets: Path, ours: Mapping[str, dict], peers: Sequence[str]
    ) -> dict[str, dict[str, dict[str, float]]]:
        """For each program and query, the E-value of each target that it reports, best first."""
        runs, index = {}, self.index(targets)
        for name, options in ours.items():
            out = self.args.work / f"{queries.stem}, {name}.tab"
            self.search(queries, index, {"blast-tab": out}, max_hits=2000, **options)
            runs[name] = [Pair(row[0], row[1], float(row[10])) for row in map(str.split, out.read_text().splitlines())]
        runs |= {peer: pairs_of(peer, queries, targets, self.args.work, self.args.threads) for peer in peers}
        ranked = {name: defaultdict(dict) for name in runs}
        for name, pairs in runs.items():
            for pair in pairs:
                ranked[name][pair.query].setdefault(pair.target, pair.evalue)
        return ranked


def before_first(hits: Iterable[str], is_false: Callable[[str], bool]) -> Iterable[str]:
    for hit in hits:
        if is_false(hit):
            return
        yield hit


def sure_hits(ranked) -> None:
    if "phmmer" not in ranked:
        return
    sure = [
        (query, target) for query, hits in ranked["phmmer"].items() for target, evalue in hits.items() if evalue < 1e-10
    ]
    kept = sum(ranked["cavscan"][query].get(target, 1) <= 0.01 for query, target in sure)
    print(f"\nOf phmmer's {len(sure):,} hits at E < 1e-10, {kept:,} are significant for cavscan.")


class Scop:
    """The domains, each with its family, superfamily and fold."""

    def __init__(self, bench: Bench) -> None:
        self.proteins = list(read_proteins(bench.args.data / "scop/scop40.faa.gz"))
        self.lineage = {p.id: [".".join(p.description.split(".")[:n]) for n in (4, 3, 2)] for p in self.proteins}
        self.queries, self.targets = bench.args.data / f"scop/{bench.args.queries}.faa", bench.args.work / "scop40.faa"
        self.targets.write_text("".join(f">{p.id} {p.description}\n{p.sequence}\n" for p in self.proteins))

    def unrelated(self, one: str, other: str) -> bool:
        folds = {self.lineage[one][2], self.lineage[other][2]}
        return len(folds) > 1 and not any(folds <= each for each in RELATED)


def scop(bench: Bench, filter_only: bool = False) -> None:
    """With `filter_only`, what the filter costs on every fourth query of tune.faa."""
    known = Scop(bench)
    lineage, unrelated, queries = known.lineage, known.unrelated, known.queries
    sizes = Counter(name for each in lineage.values() for name in each)
    if filter_only:
        queries = bench.fasta("fourth", [*read_proteins(bench.args.data / "scop/tune.faa")][::4])
    names = [protein.id for protein in read_proteins(queries)]

    def shares(query: str, hits: Iterable[str]) -> np.ndarray:
        found = Counter(sum(map(str.__ne__, lineage[query], lineage[hit])) for hit in hits if hit != query)
        return np.array([found[n] for n in range(3)]) / np.diff([1, *map(sizes.get, lineage[query])]).clip(1)

    ours, peers = (FILTERS, ()) if filter_only else (OURS, bench.args.peers)
    ranked, rows = bench.everyone(queries, known.targets, ours, peers), []
    for name, hits in ranked.items():
        first = [shares(q, before_first(hits[q], lambda hit, q=q: lineage[hit][2] != lineage[q][2])) for q in names]
        significant = [shares(q, (hit for hit, evalue in hits[q].items() if evalue <= 0.01)) for q in names]
        false = np.array([min((e for hit, e in hits[q].items() if unrelated(q, hit)), default=np.inf) for q in names])
        rows.append([name, *np.mean(first, 0), *np.mean(significant, 0)[:2], *(np.mean(false <= e) for e in LIMITS)])
    table(["SCOP40", *LEVELS, *(f"{n} at 0.01" for n in LEVELS[:2]), *(f"false at {e}" for e in LIMITS)], rows)
    for name in ours:
        own = sum(next(iter(ranked[name][query]), "") == query for query in names)
        print(f"{name}: {own:,} of {len(names):,} queries are their own best hit.")
    sure_hits(ranked)


def motifs(bench: Bench) -> None:
    """The E-values of motifs. One has the fold of its best hit, if that is sure and spans most of both."""
    known, space, members, rows = Scop(bench), bench.embedder.space, defaultdict(list), []
    searcher = Searcher(Index(bench.index(known.targets)), evalue=1, max_hits=2000, threads=bench.args.threads)
    for protein in known.proteins:
        members[known.lineage[protein.id][0]].append(protein)
    families = dict.fromkeys(known.lineage[protein.id][0] for protein in read_proteins(known.queries))
    examples = [Example(p, 0, len(p.sequence), Motif(name)) for name in families for p in members[name][:EXAMPLES]]
    trainer = Trainer(space.weights.id, threads=bench.args.threads, cache=bench.embedder.store)
    sets = {"trained on a family": [*from_dictionary(trainer.train(examples))]}
    if (shipped := Dictionary.load()).space.name == space.name:
        sets["pfam"] = [*islice(from_dictionary(shipped), 0, None, max(len(shipped.motifs) // bench.args.sample, 1))]
    for name, queries in sets.items():
        with Workers(bench.args.threads) as workers:
            found = [each.hits for each in searcher.search_embedded(queries, space, workers) if each.hits]
        false = [
            min((hit.evalue for hit in hits if known.unrelated(best.protein.id, hit.protein.id)), default=np.inf)
            for hits in found
            if (best := hits[0]).evalue < 1e-10 and min(best.motif_coverage, best.protein_coverage) >= 0.8
        ]
        rows.append([name, len(queries), len(false), *(np.mean(np.less_equal(false or [np.inf], e)) for e in LIMITS)])
    table(["motifs", "searched", "with a fold", *(f"false at {e}" for e in LIMITS)], rows)


def whole(bench: Bench) -> None:
    """A target is true if it holds the query's family or clan. The query's own protein does not count."""
    data, clans, proteins, held = bench.args.data, clans_of(bench.args.data), {}, defaultdict(set)
    for name in ("life/life-dev", "pfam/human-dev"):
        for region in read_regions(data / f"{name}.bed"):
            held[region.protein].add(clans.get(region.motif.id, region.motif.id))
        proteins |= {protein.id: protein for protein in read_proteins(data / f"{name}.faa.gz") if protein.id in held}
    holders = Counter(clan for each in held.values() for clan in each)
    rows = (line.split("\t") for line in (data / "life/life-dev.bed").read_text().splitlines())
    domains = [(row[0], int(row[1]), int(row[2]), clans.get(row[3], row[3])) for row in rows if row[7] == "whole"]
    domains = [each for each in domains if holders[each[3]] > 1]
    chosen = {f"q{n}": each for n, each in enumerate(random.Random(0).sample(domains, min(len(domains), 500)))}
    cut = (Protein(name, proteins[own].sequence[start:end]) for name, (own, start, end, _) in chosen.items())
    ranked, rows = (
        bench.everyone(bench.fasta("domains", cut), bench.fasta("dev", proteins.values()), OURS, bench.args.peers),
        [],
    )
    for name, hits in ranked.items():
        each = []
        for query, (own, _, _, clan) in chosen.items():
            others = {hit: evalue for hit, evalue in hits[query].items() if hit != own}
            first = len([*before_first(others, lambda hit, clan=clan: clan not in held[hit])])
            significant = sum(evalue <= 0.01 and clan in held[hit] for hit, evalue in others.items())
            false = min((evalue for hit, evalue in others.items() if clan not in held[hit]), default=np.inf)
            each.append([first, *np.divide([first, significant], holders[clan] - 1), *(false <= e for e in LIMITS)])
        rows.append([name, int(np.sum(each, 0)[0]), *np.mean(each, 0)[1:]])
    title = f"{len(chosen)} domains, {len(proteins):,} proteins"
    table([title, "hits before a false one", "share", "share at 0.01", *(f"false at {e}" for e in LIMITS)], rows)
    sure_hits(ranked)


def _timed(command: Sequence[object]) -> list[float]:
    """Seconds on the clock and on the cores."""
    started, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*map(str, command)], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return [time.perf_counter() - started, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime]


_WITH_MEMORY = """import resource, sys; from cavscan.cli import main; status = main(sys.argv[2:])
open(sys.argv[1], "w").write(str(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024)); sys.exit(status)"""


def speed(bench: Bench) -> None:
    data, work, threads = bench.args.data, bench.args.work, bench.args.threads
    proteins, asked = list(read_proteins(data / "scop/scop40.faa.gz")), list(read_proteins(data / "scop/report.faa"))
    ours, rows = [sys.executable, "-c", _WITH_MEMORY, work / "peak"], []
    sample = bench.fasta("sample", proteins[:: max(len(proteins) // 200, 1)])
    indexing = _timed([*ours, "index", sample, "--out", work / "sample.cavi", "--threads", threads, "--quiet"])
    for copies, count in ((1, 100), (10, 30)):
        repeated = (Protein(f"{p.id}.{n}", p.sequence) for n in range(copies) for p in proteins)
        index = bench.index(targets := bench.fasta(f"scop-{copies}", repeated))
        chosen = random.Random(0).sample(asked, min(count, len(asked)))
        queries, one = bench.fasta("timed", chosen), bench.fasta("one", chosen[:1])
        options = [index, "--tsv", work / "timed.tsv", "--threads", threads, "--quiet"]
        times = {
            "cavscan, without embedding": bench.search(queries, index, {"tsv": work / "timed.tsv"}),
            "phmmer": _timed(hmmer_command("phmmer", queries, targets, threads, work / "timed.txt")),
            "cavscan, the whole command": _timed([*ours, "search", queries, *options]),
        }
        beyond = (int((work / "peak").read_text()) - index.stat().st_size) / 1e6
        if copies == 1:
            times["cavscan, 3 rounds, the whole command"] = _timed(
                [*ours, "search", queries, *options, "--iterations", 3]
            )
            times["jackhmmer, 3 rounds"] = _timed(
                hmmer_command("jackhmmer", queries, targets, threads, work / "timed.txt")
            )
        size = len(Index(index).residues.letters)
        rows += [[f"{size:,}", name, len(chosen), *np.divide(each, len(chosen))] for name, each in times.items()]
        rows.append([f"{size:,}", "cavscan, the whole command", 1, *_timed([*ours, "search", one, *options])])
        rows.append(
            [f"{size:,}", "phmmer", 1, *_timed(hmmer_command("phmmer", one, targets, threads, work / "timed.txt"))]
        )
        print(f"{size:,} residues: {index.stat().st_size / size:.1f} bytes each, and {beyond:.0f} MB beyond the file")
        if copies == 1:
            cost = indexing[1] * size / len(Index(work / "sample.cavi").residues.letters)
            saved = (times["jackhmmer, 3 rounds"][1] - times["cavscan, the whole command"][1]) / len(chosen)
            print(f"Indexing takes {cost:.0f} core-seconds, which {cost / saved:.0f} queries save against jackhmmer")
    table(["residues", f"--threads {threads}", "queries", "seconds a query", "core-seconds a query"], rows)


def scan(bench: Bench) -> None:
    """A scan of an index, and a search of it, beside a scan of the FASTA file. The dictionary saw no dev protein."""
    dictionary, clans, rows, agreed = common.held_out(bench.args), clans_of(bench.args.data), [], []
    bench.embedder = Embedder(dictionary.space, store=bench.args.work / "features")
    for name in bench.args.sets:
        proteins, truth = common.dev_set(bench.args.data, name)
        whole = common.comparable(name, common.scan(dictionary, proteins, bench.args))
        index = Index(bench.index(bench.fasta(name, proteins)))
        results = Scanner(dictionary, threads=bench.args.threads).scan(index)
        agreed += [[name, *row] for row in _as_searched(dictionary, whole, index, bench.args.threads)]
        signs = common.comparable(name, [call for result in results for call in result.calls])
        shared = len(match(signs, whole, by_iou(0.5)).found)
        for source, calls in (("FASTA", whole), ("index", signs)):
            rows.append([name, source, len(calls), len(calls) - shared, *common.figures(calls, truth, clans)])
    table(["set", "scan of", "calls", "not in the other", *common.FIGURES], rows)
    table(["set", "calls of", "calls", "searched, IoU 0.5", "IoU 0.9", "score within 5%"], agreed)


def _as_searched(dictionary: Dictionary, calls: Sequence[Call], index: Index, threads: int) -> Iterable[list]:
    """For a sample of the called families: the shares of their calls that a search with the motif gives too."""
    called = sorted({call.motif.id for call in calls})
    asked, hits = set(random.Random(0).sample(called, min(len(called), FAMILIES))), defaultdict(list)
    for ranking in Searcher(index, threads=threads).search(dictionary.subset(asked)):
        for hit in ranking.hits:
            hits[hit.motif.id, hit.protein.id].append(hit)

    def agreement(call: Call) -> list[bool]:
        pairs = ((iou(call, hit), hit.score) for hit in hits[call.motif.id, call.protein])
        shared, score = max(pairs, default=(0, 0))
        return [shared >= 0.5, shared >= 0.9, shared >= 0.5 and abs(score / call.score - 1) <= 0.05]

    for name, sure in ((f"over {SURE:.0f} bits", True), ("fewer", False)):
        if own := [call for call in calls if call.motif.id in asked and (call.score > SURE) == sure]:
            yield [name, len(own), *np.mean([*map(agreement, own)], axis=0)]


PARTS = {
    "scop": scop,
    "filter": lambda bench: scop(bench, True),
    "motifs": motifs,
    "whole": whole,
    "speed": speed,
    "scan": scan,
}

if __name__ == "__main__":
    made = parser(__doc__)
    made.add_argument("parts", nargs="*", metavar="PART", help=f"default: {' '.join(PARTS)}")
    made.add_argument("--queries", choices=("report", "tune"), default="report")
    made.add_argument("--peers", nargs="+", choices=PEERS, default=PEERS)
    made.add_argument("--sets", nargs="+", choices=common.DEV_SETS, default=common.DEV_SETS)
    made.add_argument("--sample", type=int, default=1000, help="motifs of pfam to search with")
    made.add_argument("--model", help="small; default: 35M")
    arguments = made.parse_args()
    for part in arguments.parts or PARTS:
        PARTS[part](Bench(arguments))
