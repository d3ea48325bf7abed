"""E-values against what chance gives: on reversed and shuffled proteins, and on plain stretches of unrelated ones."""

import argparse
from collections.abc import Sequence
from dataclasses import replace

import common
import numpy as np
from Bio.SeqUtils.ProtParamData import kd

from cavscan import Call, Dictionary, Protein, Trainer, read_examples
from cavscan.analysis.evaluation import ranked

P_VALUES = 1e-3, 1e-4, 1e-5, 1e-6


def all_hits(
    dictionary: Dictionary, proteins: Sequence[Protein], args: argparse.Namespace, p_value: float
) -> list[Call]:
    return common.scan(
        dictionary, proteins, args, presence=0, evalue=p_value * len(dictionary.motifs), keep_losers=True
    )


def plain_kind(call: Call, sequence: str) -> str:
    """What a hit lies on, judged by its letters alone."""
    segment = sequence[call.start : call.end]
    hydropathy = np.convolve([kd.get(letter, 0) for letter in segment], np.ones(15) / 15, "same")
    helices = np.convolve(hydropathy > 1.6, np.ones(15), "same") > 0
    if helices.mean() > 0.5:
        return "signal peptide" if call.end <= 45 else "membrane helices"
    polar, breakers = (sum(map(segment.count, letters)) / len(segment) for letters in ("EKQRLA", "PG"))
    return "coiled coil" if polar > 0.62 and breakers < 0.05 else ""


def main() -> None:
    args = common.parser(__doc__).parse_args()
    five = read_examples(args.data / "paper/train.faa.gz", args.data / "paper/train-five.bed")
    dictionaries = {
        "Pfam": common.held_out(args),
        "five examples": Trainer(threads=args.threads, cache=args.work / "features").train(five),
    }
    clans, rows, plain = common.clans_of(args.data), [], []
    truth = ranked(region for name in common.DEV_SETS for region in common.dev_set(args.data, name)[1])
    for name, dictionary in dictionaries.items():
        for kind, sequences in common.decoys(args.data).items():
            hits = all_hits(dictionary, [Protein(str(n), s) for n, s in enumerate(sequences)], args, P_VALUES[0])
            pairs = [{(c.protein, c.motif) for c in hits if c.evalue <= p * len(dictionary.motifs)} for p in P_VALUES]
            stated = [p * len(dictionary.motifs) * len(sequences) for p in P_VALUES]
            rows.append([name, kind, *(f"{len(seen)} ({n:.2g})" for seen, n in zip(pairs, stated, strict=True))])
        for each in common.DEV_SETS:
            proteins = {protein.id: protein for protein in common.dev_set(args.data, each)[0]}
            for call in common.comparable(
                each, all_hits(dictionary, [*proteins.values()], args, 1e-3 / len(dictionary.motifs))
            ):
                sequence = proteins[call.protein].sequence
                # A protein is unrelated if it has no region of the clan.
                whole = replace(call, start=0, end=len(sequence))
                if (kind := plain_kind(call, sequence)) and common.is_unrelated(
                    whole, truth.get(call.protein, ()), clans
                ):
                    plain.append(
                        [
                            name,
                            kind,
                            call.protein,
                            call.start + 1,
                            call.end,
                            call.motif.name or call.motif.id,
                            f"{call.evalue:g}",
                        ]
                    )
    common.table(["motifs", "proteins", *(f"pairs with a hit at P {p:g} (stated)" for p in P_VALUES)], rows)
    common.table(["motifs", "unlabelled hit at E < 1e-3 on", "protein", "start", "end", "motif", "E"], plain)


if __name__ == "__main__":
    main()
