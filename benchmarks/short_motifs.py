"""Short linear motifs of UniProt, cross-validated by protein cluster, beside a position weight matrix (PWM)."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean, median

import common
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.sparse.csgraph import connected_components

from cavscan import Call, Example, Motif, Protein, Trainer, read_proteins
from cavscan.analysis.evaluation import overlap
from cavscan.core import Region
from cavscan.records import to_letters

FOLDS = 5
FEWEST = 10  # instances of a motif


def folds_of(proteins: Sequence[Protein]) -> dict[str, int]:
    """Proteins that share over 2% of the shorter one's five-letter words, beyond chance, are one cluster."""
    words = [{p.sequence[i : i + 5] for i in range(len(p.sequence) - 4)} for p in proteins]
    linked = [[len(a & b) > 0.02 * min(len(a), len(b)) + 5 + 3e-6 * len(a) * len(b) for b in words] for a in words]
    clusters = connected_components(np.array(linked))[1]
    place = {cluster: n % FOLDS for n, (cluster, _) in enumerate(Counter(clusters.tolist()).most_common())}
    print(f"{len(place)} clusters of {len(proteins)} proteins; the largest has {np.bincount(clusters).max()}")
    return {protein.id: place[cluster] for protein, cluster in zip(proteins, clusters, strict=True)}


def pwm_calls(examples: Sequence[Example], proteins: Sequence[Protein], usual: np.ndarray) -> list[Call]:
    """A matrix of the median width, each example shifted to its best place. Ranked by exact P-value, as in FIMO."""
    width = int(median(example.end - example.start for example in examples))
    choices = []
    for example in examples:
        slack = max(0, width - (example.end - example.start))
        text = example.protein.sequence[max(0, example.start - slack) : example.end + slack].ljust(width, "X")
        choices.append(sliding_window_view(to_letters(text), width))
    sites = [windows[len(windows) // 2] for windows in choices]
    for _ in range(10):
        counts = np.array([np.bincount(column, minlength=21) for column in np.transpose(sites)])
        matrix = np.rint(20 * np.log2((counts + 2 * usual) / (len(sites) + 2) / usual)).astype(int)
        sites = [windows[matrix[np.arange(width), windows].sum(axis=1).argmax()] for windows in choices]
    matrix -= matrix.min(axis=1, keepdims=True)
    chances = np.ones(1)
    for column in matrix:
        chances = np.convolve(chances, np.bincount(column, usual))
    p_values = chances[::-1].cumsum()[::-1]
    calls = []
    for protein in (protein for protein in proteins if len(protein.sequence) >= width):
        p = p_values[matrix[np.arange(width), sliding_window_view(to_letters(protein.sequence), width)].sum(axis=1)]
        while p[start := int(p.argmin())] < 0.01:
            calls.append(Call(protein.id, start, start + width, examples[0].motif, 1, p[start]))
            p[max(0, start - width + 1) : start + width] = 1
    return calls


def average_precision(calls: Sequence[Call], truth: Sequence[Region]) -> float:
    """A call is right if it shares half of the shorter of itself and an instance that no better call has taken."""
    left, precisions = set(truth), []
    for rank, call in enumerate(sorted(calls, key=lambda call: (call.evalue, -call.score)), 1):
        for true in left:
            shorter = min(true.end - true.start, call.end - call.start)
            if true.protein == call.protein and 2 * overlap(call, true) >= shorter:
                left.remove(true)
                precisions.append((len(precisions) + 1) / rank)
                break
    return sum(precisions) / len(truth)


def motif_examples(data: Path) -> tuple[dict[str, Protein], list[Example]]:
    proteins = {p.id: p for p in read_proteins(data / "motifs/uniprot_motif_features.fasta")}
    with (data / "motifs/uniprot_motif_features.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    examples = [
        Example(proteins[row["acc"]], int(row["start"]) - 1, int(row["end"]), Motif(re.sub(r"\W+", "_", note), note))
        for row in rows
        for note in [re.sub(r" \d$", "", row["note"])]
    ]
    examples = [e for e, row in zip(examples, rows, strict=True) if e.segment == row["peptide"] != ""]
    return proteins, [e for e in examples if e.end <= len(e.protein.sequence)]


def main() -> None:
    args = common.parser(__doc__).parse_args()
    proteins, examples = motif_examples(args.data)
    fold = folds_of(list(proteins.values()))
    motifs = [
        motif
        for motif, count in Counter(example.motif for example in examples).most_common()
        if count >= FEWEST and len({fold[e.protein.id] for e in examples if e.motif == motif}) > 1
    ]
    letters = np.bincount(to_letters("".join(p.sequence for p in proteins.values())), minlength=21) + 1
    trainer = Trainer(threads=args.threads, cache=args.work / "features")
    ours, theirs = [], []
    for held in range(FOLDS):
        known = [e for e in examples if e.motif in motifs and fold[e.protein.id] != held]
        unseen = [protein for protein in proteins.values() if fold[protein.id] == held]
        dictionary = trainer.train(known)
        for motif in motifs:
            calls = common.scan(dictionary.subset([motif.id]), unseen, args, presence=0, evalue=np.inf)
            # Like the matrix's, these are ranked by the chance at one position.
            ours += [replace(call, evalue=call.evalue / len(proteins[call.protein].sequence)) for call in calls]
            theirs += pwm_calls([e for e in known if e.motif == motif], unseen, letters / letters.sum())
    table = []
    for motif in motifs:
        truth = [Region(e.protein.id, e.start, e.end, motif) for e in examples if e.motif == motif]
        scores = [average_precision([c for c in calls if c.motif == motif], truth) for calls in (ours, theirs)]
        table.append([motif.name, len(truth), int(median(r.end - r.start for r in truth)), *scores])
    table.append(["mean", "", "", *(mean(row[column] for row in table) for column in (3, 4))])
    common.table(["average precision", "instances", "residues", "cavscan", "PWM"], table)


if __name__ == "__main__":
    main()
