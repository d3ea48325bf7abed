"""The time and memory of `cavscan tally` on many made-up genomes, against a plain group-by in pandas.

python benchmarks/tally.py WORK [--genomes 1000] [--calls 5000]
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from common import table
from scipy.stats import false_discovery_control, fisher_exact

from cavscan import Call, Dictionary, Protein, Result
from cavscan.formats import tsv

PANDAS = """
import sys
import pandas as pd
out, *paths = sys.argv[1:]
read = (pd.read_csv(path, sep="\\t", usecols=["protein", "motif", "lost_to"]) for path in paths)
columns = [calls[calls.lost_to.isna()].groupby("motif").protein.nunique() for calls in read]
pd.concat(columns, axis=1, keys=paths).fillna(0).astype(int).sort_index().to_csv(out, sep="\\t")
"""
# A small process of its own, since a child's peak of memory starts at its parent's.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""
CHECKED = 200  # families whose P-values are worked out again


def make_genomes(folder: Path, genomes: int, calls: int) -> list[Path]:
    """Families are drawn by Zipf's law, and one in ten is thrice as common in odd genomes. A protein has 1.5 calls."""
    motifs, rng = Dictionary.load().motifs, np.random.default_rng(0)
    made = (Call("P", 0, 50, motif, 123.45, 1.5e-20, probability=0.9, motif_end=50) for motif in motifs)
    rests = [line.split("\t", 3)[3] for line in tsv.text(Result(Protein("P", "A" * 5000), (*made,))).splitlines(True)]
    ranks = np.arange(len(motifs))
    paths = [folder / f"genome{number:04}.tsv" for number in range(genomes)]
    for number, path in enumerate(paths):
        shares = (1 + 2 * (number % 2) * (ranks % 10 == 0)) / (ranks + 20)
        families = rng.choice(len(motifs), calls, p=shares / shares.sum())
        proteins = np.cumsum(rng.random(calls) < 2 / 3)
        starts = 60 * (np.arange(calls) - np.searchsorted(proteins, proteins)) + 1
        if not path.exists():
            rows = zip(proteins.tolist(), starts.tolist(), families.tolist(), strict=True)
            lines = (f"WP_{number:04}{name:05}.1\t{at}\t{at + 49}\t{rests[family]}" for name, at, family in rows)
            path.write_text(tsv.HEADER + "".join(lines))
    return paths


def measured(*command: object) -> tuple[float, int]:
    """CPU seconds, and the peak of memory in MB."""
    line = [sys.executable, "-c", MEASURE, sys.executable, *map(str, command)]
    seconds, kilobytes = subprocess.run(line, check=True, stdout=subprocess.PIPE).stdout.split()
    return float(seconds), int(kilobytes) // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the made-up calls, kept between runs")
    parser.add_argument("--genomes", type=int, default=1000)
    parser.add_argument("--calls", type=int, default=5000)
    parser.add_argument("--by", nargs="*", default=[], help="further kinds of row to time")
    args = parser.parse_args()
    (folder := args.work / f"tally-{args.calls}").mkdir(parents=True, exist_ok=True)
    paths = make_genomes(folder, args.genomes, args.calls)
    ours, theirs, groups, tests = (folder / name for name in ("ours", "theirs", "groups", "tests"))
    groups.write_text("".join(f"{path.stem}\t{('even', 'odd')[n % 2]}\n" for n, path in enumerate(paths)))
    tally = "-m", "cavscan", "tally", "--quiet", *paths
    testing = "--groups", groups, "--enrichment", tests, "--heatmap", folder / "heatmap.png"
    runs = {
        "pandas, a file at a time": measured("-c", PANDAS, theirs, *paths),
        "families": measured(*tally, "--tsv", ours),
        "families, with the test and the heatmap": measured(*tally, "--tsv", ours, *testing),
        **{by: measured(*tally, "--by", by, "--tsv", os.devnull) for by in args.by},
    }
    peer = next(iter(runs.values()))[0]
    rows = [(name, f"{seconds:.1f}", f"{seconds / peer:.2f}", memory) for name, (seconds, memory) in runs.items()]
    table(("run", "CPU seconds", "ratio to pandas", "MB"), rows)

    counts, expected, tested = (pd.read_csv(path, sep="\t", index_col=0) for path in (ours, theirs, tests))
    same = counts.index.equals(expected.index) and np.array_equal(counts.iloc[:, 2:], expected)
    sample = (expected > 0).sample(min(CHECKED, len(expected)), random_state=0)
    sides = ([[side.sum(), (~side).sum()] for side in (row[::2], row[1::2])] for row in sample.to_numpy())
    p = [fisher_exact(each).pvalue for each in sides]
    print(f"\nThe counts of {len(counts):,} families equal pandas': {same}")
    print(f"The P-values of {len(p)} equal scipy's: {np.allclose(tested.p_value[sample.index], p, 1e-6, 0)}")
    q = false_discovery_control(tested.p_value)
    print(f"The q-values equal scipy's: {np.allclose(tested.q_value, q, 2e-6, 0)}")


if __name__ == "__main__":
    main()
