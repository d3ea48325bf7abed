"""Short linear motifs of UniProt, cross-validated by protein cluster, beside a position weight matrix (PWM)."""

import csv
import re
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean, median

import common
from sites import CHANCE_HEADER, FOLDS, Proteome, Sites, average_precision, chance_rows, matrix_sites, true_ranks

from cavscan import Example, Motif, Protein, Trainer, read_proteins
from cavscan.embed.models import DEFAULT_MODEL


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
    parser = common.parser(__doc__)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--fewest", type=int, default=10, help="instances of a motif")
    args = parser.parse_args()
    proteins, examples = motif_examples(args.data)
    proteome = Proteome([*proteins.values()], args)
    motifs = {
        motif: own
        for motif, count in Counter(example.motif.id for example in examples).most_common()
        for own in [[example for example in examples if example.motif.id == motif]]
        if count >= args.fewest and len({*map(proteome.fold_of, own)}) > 1
    }
    trainer = Trainer(args.model, threads=args.threads, cache=args.work / "features")
    ours, reported, theirs = defaultdict(list), defaultdict(list), defaultdict(list)
    expected = defaultdict(float)
    for fold in range(FOLDS):
        known = {motif: [e for e in own if proteome.fold_of(e) != fold] for motif, own in motifs.items()}
        found = proteome.scan(trainer.train([example for own in known.values() for example in own]), fold)
        for motif, counts in found[2].items():
            expected[motif] += counts
        for motif, own in known.items():
            ours[motif].append(found[0][motif])
            reported[motif].append(found[1][motif])
            theirs[motif].append(matrix_sites(*proteome.matrix_p_values(own, fold)))
    table, truths = [], {motif: proteome.truth(own) for motif, own in motifs.items()}
    for motif, own in motifs.items():
        scores = [average_precision(Sites.join(parts[motif]), truths[motif]) for parts in (ours, theirs)]
        default, length = Sites.join(reported[motif]), int(median(e.end - e.start for e in own))
        counts = len(true_ranks(default, truths[motif])), len(default.starts)
        table.append([own[0].motif.name, len(own), length, *scores, *counts])
    table.append(["mean", "", "", *(mean(row[column] for row in table) for column in (3, 4)), "", ""])
    header = "average precision", "instances", "residues", "cavscan", "PWM", "found by default", "among candidates"
    common.table(header, table)
    ranked = {motif: Sites.join(parts) for motif, parts in ours.items()}
    common.table(CHANCE_HEADER, chance_rows("cavscan", ranked, truths, expected, proteome.residues))


if __name__ == "__main__":
    main()
