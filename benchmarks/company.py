"""Whether calls depend on their company: other motifs, their order, the prefilter, and what is fused to the protein."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import common

from cavscan import Call, Protein, Trainer, read_examples, read_proteins
from cavscan.analysis.evaluation import overlap, ranked

SURE = 0.9
HIS_TAG = "MGSSHHHHHHSSGLVPRGSH"
GFP = next(read_proteins(Path(__file__).parent.parent / "test-data/gfp.faa")).sequence


def covered(
    calls: Sequence[Call], others: Sequence[Call], shift: dict[str, int] | None = None, clan: bool = True
) -> list[Call]:
    """The calls that share half of the shorter with one of the others, in their clan, once moved by `shift`."""
    by_protein, kept = ranked(others), []
    for call in calls:
        moved = replace(call, start=call.start + (by := shift[call.protein] if shift else 0), end=call.end + by)
        for other in by_protein.get(call.protein, ()):
            related = (other.motif.clan or other.motif.id) == (call.motif.clan or call.motif.id)
            if (related or not clan) and 2 * overlap(moved, other) >= min(
                call.end - call.start, other.end - other.start
            ):
                kept.append(call)
                break
    return kept


def place(call: Call) -> tuple[str, int, int, str]:
    return call.protein, call.start, call.end, call.motif.id


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--proteins", type=int, default=500)
    args = parser.parse_args()
    dictionary, proteins, rows = common.held_out(args), common.dev_sample(args.data, args.proteins), []
    usual = common.scan(dictionary, proteins, args)

    def row(name: str, kept: Sequence[Call], calls: Sequence[Call]) -> None:
        rows.append([name, len(calls), len(kept), f"{len(kept) / max(1, len(calls)):.4f}"])
        print(name, "loses", [(*place(call), call.presence) for call in set(calls) - set(kept)][:20], flush=True)

    own = Trainer(threads=args.threads, cache=args.work / "features").train(
        read_examples(args.data / "paper/train.faa.gz", args.data / "paper/train-five.bed")
    )
    added = [
        replace(d, motifs=[replace(m, id=f"{m.id}.{n}") for m in d.motifs])
        for n, d in enumerate((own, dictionary.subset(c.motif.id for c in usual)))
    ]
    crowded = common.scan([dictionary, *added], proteins, args, keep_losers=True)
    row(
        "regions still called beside a user's motifs and copies",
        covered(usual, [c for c in crowded if not c.lost], clan=False),
        usual,
    )
    presences = {(place(call), call.presence) for call in crowded}
    row("the same presence beside them", [call for call in usual if (place(call), call.presence) in presences], usual)
    backwards = set(common.scan([*added[::-1], dictionary], proteins, args, keep_losers=True))
    row("the same call in the other order", [call for call in crowded if call in backwards], crowded)

    sure = [call for call in usual if call.presence >= SURE]
    holders = [protein for protein in proteins if protein.id in {call.protein for call in sure}]
    for name, fusion in {"a His tag": (HIS_TAG, ""), "GFP before": (GFP, ""), "GFP after": ("", GFP)}.items():
        fused = common.scan(dictionary, [Protein(p.id, p.sequence.join(fusion)) for p in holders], args)
        row(f"sure calls with {name}", covered(sure, fused, {p.id: len(fusion[0]) for p in holders}), sure)
    twice = common.scan(dictionary, [Protein(p.id, 2 * p.sequence) for p in holders], args)
    row(
        "sure calls in both of two copies",
        covered(covered(sure, twice), twice, {p.id: len(p.sequence) for p in holders}),
        sure,
    )

    exhaustive, made = common.scan(dictionary, proteins, args, exhaustive=True), {place(call) for call in usual}
    for name, calls in (("calls", exhaustive), ("sure calls", [call for call in exhaustive if call.presence >= SURE])):
        row(f"{name} of --exhaustive made by default", [call for call in calls if place(call) in made], calls)
    common.table(["", "calls", "kept", "share"], rows)


if __name__ == "__main__":
    main()
