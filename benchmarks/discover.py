"""Whether `cavscan discover` finds a domain that remote proteins share, and nothing in unrelated ones; and its cost.

python benchmarks/discover.py DATA WORK [sets human scale]
"""

import os
import random
import subprocess
import sys
import time
from collections.abc import Sequence

import numpy as np
from common import DEV_SETS, dev_set, parser, table
from discover_peer import HmmerEngine
from discover_sets import Case, HumanSets, Sets

from cavscan import Discoverer, Index, Motif, Protein, Scanner
from cavscan.analysis.evaluation import by_iou, match
from cavscan.core import Region
from cavscan.discover import EVALUE, MIN_PROTEINS
from cavscan.discover.copies import leaders
from cavscan.discover.growth import find_motifs
from cavscan.embed.embedder import Embedder
from cavscan.index.building import write_index
from cavscan.index.space import default_space

BONUSES = 0, 4  # bits
HUMAN_SETS = 20


def indexed(proteins: Sequence[Protein], args) -> Index:
    """Embeds nothing twice."""
    embedder = Embedder(default_space(), store=args.work / "features")
    write_index(proteins, args.work / "discover.cavi", embedder, args.threads, True, lambda *told: None)
    return Index(args.work / "discover.cavi")


def recalled(case: Case, places: Sequence[tuple[str, int, int]]) -> float:
    regions = [Region(*place, Motif(case.truth[0].motif.id)) for place in places]
    return match(regions, case.truth, by_iou(0.5)).tally.recall


def by_hmmer(case: Case) -> list[list[list[tuple[str, int, int]]]]:
    """For each bonus, each motif's instances."""
    engine, found, lengths = HmmerEngine(case.proteins), [], [len(protein.sequence) for protein in case.proteins]
    spans = np.stack([np.cumsum(lengths) - lengths, np.cumsum(lengths)], axis=1)
    settings = np.ones(sum(lengths), bool), leaders([protein.sequence for protein in case.proteins])
    for engine.bonus in BONUSES:
        motifs = [
            [*each.alignment.rows, *each.copies] for each in find_motifs(engine, spans, *settings, MIN_PROTEINS, EVALUE)
        ]
        found.append(
            [
                [(case.proteins[r.protein].id, *([r.start, r.end] - spans[r.protein, 0])) for r in rows]
                for rows in motifs
            ]
        )
    return found


def sets(args, kind: type[Sets] = Sets) -> None:
    made = kind(args.data, args.work, args.part, count := args.count if kind is Sets else min(args.count, HUMAN_SETS))
    shared, unrelated = made.shared(), made.unrelated(count)
    names = [
        "cavscan",
        "a scan for its motifs",
        "--min-proteins 2",
        *(f"HMMER, {bonus} bits looser" for bonus in BONUSES),
    ]
    found = []
    for case in shared + unrelated:
        index = indexed(case.proteins, args)
        discovery = Discoverer(threads=args.threads).discover(index, calls=())
        calls = [c for each in Scanner(discovery.dictionary, threads=args.threads).scan(index) for c in each.calls]
        ours, pairs = (
            [[(hit.protein.id, hit.start, hit.end) for hit in each.hits] for each in own.motifs]
            for own in (discovery, Discoverer(min_proteins=2, threads=args.threads).discover(index, calls=()))
        )
        scanned = [[(c.protein, c.start, c.end) for c in calls if c.motif == each.motif] for each in discovery.motifs]
        found.append([ours, scanned, pairs, *by_hmmer(case)])
    rows = []
    for name, results in zip(names, zip(*found, strict=True), strict=True):
        shares = np.array(
            [
                ([recalled(case, each) for each in own] + [0, 0, 0])[:3]
                for case, own in zip(shared, results, strict=False)
            ]
        )
        best, false = shares.max(axis=1), sum(map(bool, results[len(shared) :]))
        rows.append([name, (best >= 0.5).sum(), (shares[:, 0] >= 0.5).sum(), float(best.mean()), false])
        if name == "cavscan":
            print("Missed:", *(case.truth[0].motif.id for case, share in zip(shared, best, strict=True) if share < 0.5))
            print("With a motif:", *(number for number, own in enumerate(results[len(shared) :]) if own))
    identities = [case.identity for case in shared]
    print(f"{len(shared)} families, with mean identities from {min(identities):.0%} to {max(identities):.0%}")
    table(["", "in the first three", "first", "share of instances", f"of {len(unrelated)} unrelated sets"], rows)


def scale(args) -> None:
    """The whole command on an index, without the scan that names the motifs."""
    pool, rows = [protein for name in DEV_SETS for protein in dev_set(args.data, name)[0]], []
    pool += Sets(args.data, args.work, "tune", 0).others
    (calls := args.work / "no-calls.bed").write_text("")
    for size in args.sizes:
        index = indexed(random.Random(0).sample(pool, min(size, len(pool))), args)
        command = [sys.executable, "-m", "cavscan", "discover", index.path, "--calls", calls, "--quiet"]
        command += ["--out", args.work / "discover.cavs", "--summary", (summary := args.work / "discover.tsv")]
        started = time.monotonic()
        _, status, used = os.wait4(subprocess.Popen([*command, "--threads", str(args.threads)]).pid, 0)
        assert status == 0
        seconds = (f"{each:.1f}" for each in (used.ru_utime + used.ru_stime, time.monotonic() - started))
        motifs = len(summary.read_text().splitlines()) - 1
        rows.append([len(index), f"{len(index.residues.letters):,}", motifs, *seconds, used.ru_maxrss // 1024])
    table(["proteins", "residues", "motifs", "core-seconds", "seconds", "peak MB"], rows)


PARTS = {"sets": sets, "human": lambda args: sets(args, HumanSets), "scale": scale}

if __name__ == "__main__":
    made = parser(__doc__)
    made.add_argument("parts", nargs="*", metavar="PART", help=f"default: {' '.join(PARTS)}")
    made.add_argument("--part", choices=("report", "tune"), default="report")
    made.add_argument("--count", type=int, default=50, help="sets of each kind")
    made.add_argument("--sizes", nargs="+", type=int, default=[50, 500], help="proteins")
    arguments = made.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    for part in arguments.parts or PARTS:
        PARTS[part](arguments)
