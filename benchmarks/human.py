"""8,000 families on human-dev, beside HMMER built from the same examples. Neither saw human-dev or near-dev.txt.

First: cavscan build recipes/pfam-held-out.yaml --set DATA=DATA --cache WORK/features --out WORK/pfam-held-out.cavs
"""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import common
import hmmer
import numpy as np
from matplotlib.figure import Figure

from cavscan import Call, Dictionary, Protein, Result, read_proteins, read_regions
from cavscan.analysis.comparison import compare, merge
from cavscan.analysis.evaluation import by_iou, match
from cavscan.core import Region
from cavscan.dictionary.selection import group_examples, representatives
from cavscan.formats import tsv
from cavscan.judge.significance import STANDARD_LENGTH, STANDARD_PROTEINS
from cavscan.read.recipe import read_recipe


def recall_rows(truth: Sequence[Region], both: Sequence[Sequence[Call]], kind: Callable[[Region], str]) -> list[list]:
    kinds = {region: kind(region) for region in truth}
    found = [Counter(kinds[region] for region in match(calls, truth, by_iou(0.5)).found) for calls in both]
    return [[name, n, *(each[name] / n for each in found)] for name, n in sorted(Counter(kinds.values()).items())]


def false_call_rates(
    real: Sequence[Call], truth: Sequence[Region], decoys: dict[str, list[Call]], residues: int, plot: Path
) -> None:
    """Both of a call's statements against what happened: its probability on real proteins, its E-value on decoys."""
    figure = Figure(figsize=(8, 3.8), layout="constrained")
    left, right = figure.subplots(1, 2)
    rows = []
    for low, high in ((0.99, 1.1), (0.95, 0.99), (0.9, 0.95), (0.75, 0.9), (0.5, 0.75), (0.25, 0.5), (0.1, 0.25)):
        calls = [call for call in real if low <= call.probability < high]
        stated = float(np.mean([1 - call.probability for call in calls]))
        rows.append(
            [f"{low} to {min(1, high)}", len(calls), stated, 1 - match(calls, truth, by_iou(0.5)).tally.precision]
        )
    common.table(["probability", "calls", "stated share false", "observed share false"], rows)
    left.plot([row[2] for row in rows], [row[3] for row in rows], "o-", label="human-dev")
    left.set(title="1 - probability", xlabel="stated share of calls false", ylabel="observed")

    limits, units = (1, 3, 10, 30, 100, 300, 1000), residues / STANDARD_LENGTH / STANDARD_PROTEINS
    seen = {name: [sum(c.evalue <= e for c in calls) / units for e in limits] for name, calls in decoys.items()}
    common.table(
        ["stated E-value", *limits], ([f"observed, {name}", *(f"{n:.1f}" for n in seen[name])] for name in seen)
    )
    for name, counts in seen.items():
        right.plot(limits, [count or np.nan for count in counts], "o-", label=name)
    right.set(title="E-value", xlabel="stated calls in 1,000 proteins", ylabel="observed")
    for axes, span in ((left, np.array([0.003, 1])), (right, np.array([1, 1000]))):
        axes.fill_between(span, span / 3, span * 3, color="0.92", label="within a factor of three")
        axes.set(xscale="log", yscale="log")
        axes.legend(frameon=False, loc="upper left")
    figure.savefig(plot, dpi=110)


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--decoys", type=int, default=728, help="proteins to shuffle, and to reverse")
    args = parser.parse_args()
    proteins, clans = list(read_proteins(args.data / "pfam/human-dev.faa.gz")), common.clans_of(args.data)
    truth, dictionary = (
        read_regions(args.data / "pfam/human-dev.bed"),
        Dictionary.load(args.work / "pfam-held-out.cavs"),
    )
    ours = common.scan(dictionary, proteins, args)
    common.write_bed(ours, args.work / "human-dev.bed")
    print("cavscan", common.figures(ours, truth, clans), flush=True)

    recipe = read_recipe(common.RECIPES / "pfam-held-out.yaml", {"DATA": str(args.data.resolve())})
    groups = group_examples(recipe.examples())
    chosen = {m: representatives(found, recipe.max_examples, recipe.residues_per_motif) for m, found in groups.items()}
    if not (kept := args.work / "human-dev.hmmer.tsv").exists():
        hmms = hmmer.build_hmms(chosen, args.work / "hmm")
        hmmer.save(hmms, args.work / "pfam-held-out.hmm")
        kept.write_text(tsv.HEADER + tsv.text(Result(proteins[0], tuple(hmmer.search(hmms, proteins, args.threads)))))
    theirs = common.in_hindsight(hmmer.winners(tsv.read_calls(kept)), truth)
    merged = merge(compare(ours, theirs, clans))
    methods = {
        "cavscan, defaults": ours,
        "HMMER, best threshold in hindsight": theirs,
        "HMMER's calls + ours only": merged,
    }
    common.table(
        ["", *common.FIGURES], ([name, *common.figures(calls, truth, clans)] for name, calls in methods.items())
    )
    levels = {level: [call for call in ours if call.level == level] for level in ("family", "clan")}
    common.table(
        ["level", "calls", "right family", "right clan"],
        (
            [level, len(calls), *(match(calls, truth, by_iou(0.5, by)).tally.precision for by in (None, clans))]
            for level, calls in levels.items()
        ),
    )

    sequences, copies = {p.id: p.sequence for p in proteins}, Counter((r.protein, r.motif.id) for r in truth)

    def identity(region: Region) -> str:
        examples = [example.segment for example in chosen.get(region.motif.id, ())]
        segment = sequences[region.protein][region.start : region.end]
        return f"identity {common.identity_bin(segment, examples)}" if examples else "no example of the family"

    def kind(region: Region) -> str:
        if copies[region.protein, region.motif.id] >= 3:
            return "repeats (3 or more copies)"
        return "short domains (under 100)" if region.end - region.start < 100 else "long domains"

    rows = [row for by in (identity, kind) for row in recall_rows(truth, (ours, theirs), by)]
    common.table(["recall at IoU 0.5", "regions", "cavscan", "HMMER"], rows)

    sample = proteins[:: max(1, len(proteins) // args.decoys)]
    decoys = {"reversed": [Protein(p.id, p.sequence[::-1]) for p in sample], "shuffled": common.shuffled(sample)}
    for name, made in decoys.items():
        calls = common.scan(dictionary, made, args)
        print(
            f"\n{len(calls)} calls on {len(made)} {name} proteins:", Counter(c.motif.name for c in calls).most_common()
        )
    chance = {name: common.scan(dictionary, made, args, probability=0, evalue=1000) for name, made in decoys.items()}
    real = common.scan(dictionary, proteins, args, probability=0.1)
    false_call_rates(real, truth, chance, sum(len(p.sequence) for p in sample), args.work / "false-calls.png")


if __name__ == "__main__":
    main()
