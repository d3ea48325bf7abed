"""Rebuild the shipped dictionary, and refit the bundle of its encoder.

python recipes/rebuild.py DATA CACHE BUNDLE.json OUT.cavs [--recipe NAME]

BUNDLE.json and the engine.json beside it are rewritten. It needs MMseqs2.

Searches, features, motifs and hits stay in CACHE, so a stopped run goes on. CACHE/tuning.cavs is the
dictionary without the dev and tuning proteins, on which the benchmarks are scored. The bundle is fitted with
CACHE/fitting.cavs, which lacks more proteins. CACHE/boundaries.tsv lists the families whose boundaries were corrected.
"""

import argparse
import logging
import subprocess
import sys
from pathlib import Path

from curation import Curation
from tuning import HERE, Tuning

from cavscan.system.parallel import allowed_cores

FITS = "fit_judging.py", "fit_filter.py"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("data", "cache", "bundle", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--recipe", default="pfam", help="for another encoder, a copy of pfam.yaml with its `model`")
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    tuning = Tuning(args.data, args.cache, args.recipe)
    curation = Curation(tuning, args.cache, allowed_cores())
    for name in ("tuning", "fitting"):
        curation.kept(name)
    curation.dictionary(curation.shipped, tuning.recipe.name).save(args.out)
    rows = (f"{family}\t{old:.0f}\t{new:.0f}\n" for family, (old, new) in sorted(curation.moved.items()))
    (args.cache / "boundaries.tsv").write_text("".join(["family\tlength_before\tlength_after\n", *rows]))
    for script in FITS:
        subprocess.run(
            [sys.executable, HERE / script, args.data, args.cache, args.bundle, "--recipe", args.recipe], check=True
        )


if __name__ == "__main__":
    main()
