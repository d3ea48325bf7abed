"""The default calls of window motifs from five examples, beside those of the profile method.

Each of the paper's families is a dictionary of its own, which has the loosest threshold. It is scanned for in the test
proteins that hold it, in junk, and in human proteins that lack its clan.
"""

import argparse
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import common
from junk import made_junk

from cavscan import Call, Dictionary, Protein, Scanner, Trainer, read_examples, read_proteins, read_regions
from cavscan.analysis.evaluation import by_coverage, by_iou, match
from cavscan.judge.evidence import DEFAULT_PRESENCE
from cavscan.system.parallel import Workers


def calls_of(dictionary: Dictionary, proteins: Iterable[Protein], args: argparse.Namespace) -> list[Call]:
    scanner = Scanner(dictionary, threads=args.threads)
    scanner.finder.embedders[0].store = args.work / "features"
    return [call for result in scanner.scan(proteins) for call in result.calls]


def claimed(profiles: Dictionary, proteins: Sequence[Protein], args: argparse.Namespace) -> set[tuple[str, str]]:
    """The motifs and proteins with a hit that claims its region. No other pair has a call, so none needs windows."""
    finder, pairs = Scanner(profiles).finder, set()
    finder.embedders[0].store = args.work / "features"
    with Workers(args.threads) as workers:
        for embedded in finder.embed(proteins, workers):
            (hits,) = finder.hits([embedded])
            claims = finder.judge.weigh(hits, profiles.stats[hits.motif]).presence >= DEFAULT_PRESENCE
            pairs |= {(profiles.motifs[motif].id, embedded.protein.id) for motif in hits.motif[claims]}
    return pairs


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--models", nargs="+", default=["small", "8M"])
    parser.add_argument("--proteins", type=int, default=250, help="of each kind of junk, at most")
    args = parser.parse_args()
    folder, clans = args.data / "paper", common.clans_of(args.data)
    examples = read_examples(folder / "train.faa.gz", folder / "train-five.bed")
    tested, truth = list(read_proteins(folder / "test.faa")), list(read_regions(folder / "test.bed"))
    held = {(true.motif.id, true.protein) for true in truth}
    human, labels = common.dev_set(args.data, "human-dev")
    related = {(clans.get(label.motif.id, label.motif.id), label.protein) for label in labels}
    made = common.decoys(args.data) | {"low complexity": made_junk(args.data)["low complexity"]}
    junk = {kind: [Protein(str(n), text) for n, text in enumerate(texts)] for kind, texts in made.items()}
    junk = {
        kind: random.Random(0).sample(proteins, min(args.proteins, len(proteins)))
        for kind, proteins in (junk | {"unrelated": human}).items()
    }

    found, false = [], []
    for model in args.models:
        windows = Trainer(model, method="window", threads=args.threads, cache=args.work / "features").train(examples)
        windows.stats.share = 1
        profiles, names = replace(windows, method="profile", windows={}), [motif.id for motif in windows.motifs]
        suspects = {kind: claimed(profiles, proteins, args) for kind, proteins in junk.items()}
        for dictionary in (windows, profiles):
            calls, counts, pairs = [], dict.fromkeys(junk, 0), Counter[str]()
            for name in names:
                one = dictionary.subset([name])
                calls += calls_of(one, (p for p in tested if (name, p.id) in held), args)
                for kind, proteins in junk.items():
                    others = [p for p in proteins if (clans.get(name, name), p.id) not in related]
                    counts[kind] += len(calls_of(one, (p for p in others if (name, p.id) in suspects[kind]), args))
                    pairs[kind] += len(others)
            half, placed = (match(calls, truth, rule) for rule in (by_coverage(50), by_iou(0.5)))
            silent = {true.motif.id for true in truth} - {call.motif.id for call, _ in half.pairs}
            row = dictionary.method, model
            found.append([*row, len(silent), half.tally.matched, placed.tally.matched, len(calls)])
            false.append([*row, *counts.values()])
    print(f"{len({name for name, _ in held})} families have {len(truth)} instances in the test proteins")
    common.table(["method", "model", "families never found", "half covered", "IoU 0.5", "calls"], found)
    common.table(["junk calls", "model", *(f"{kind}, {count:,} pairs" for kind, count in pairs.items())], false)


if __name__ == "__main__":
    main()
