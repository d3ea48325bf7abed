"""Show how well the tuning proteins' domains are bounded with a bundle's costs of alignment, and with each one changed.

python recipes/probe_costs.py DATA CACHE BUNDLE.json [--recipe NAME]

Put a better setting in the bundle's engine.json, and run fit_judging.py again in a cache without the earlier hits.
"""

import json
from dataclasses import replace

import numpy as np
from tuning import Tuning
from tuning_hits import arguments, ious, tuning_dictionary

from cavscan.align.aligner import make_tasks
from cavscan.native.alignment import Costs, Target, align
from cavscan.system.parallel import Workers

TRIED = "letter_weight", "bias", "floor", "gap", "extend", "end", "end_limit", "second_copy"
LONGEST = 1500  # residues


def main() -> None:
    args = arguments(__doc__)
    tuning, costs = (
        Tuning(args.data, args.cache, args.recipe),
        Costs(**json.loads(args.bundle.with_name("engine.json").read_bytes())["scan"]["costs"]),
    )
    dictionary = tuning_dictionary(tuning, args.cache)
    numbers = {motif.id: number for number, motif in enumerate(dictionary.motifs)}
    settings = {"as they are": costs} | {
        f"{name} {getattr(costs, name) * times:.2g}": replace(costs, **{name: getattr(costs, name) * times})
        for name in TRIED
        for times in (2 / 3, 3 / 2)
    }
    overlaps: dict[str, list[float]] = {name: [] for name in settings}
    with Workers() as workers:
        for protein, features in tuning.embedded((p for p in tuning.proteins if len(p.sequence) <= LONGEST), workers):
            if not (truth := [region for region in tuning.truth.get(protein.id, ()) if region.motif.id in numbers]):
                continue
            motifs, target = np.unique([numbers[r.motif.id] for r in truth]), Target(features, protein.sequence)
            tasks = make_tasks(motifs, dictionary.bounds, 0, target.length, target.length, costs.least)
            for name, setting in settings.items():
                hits = align(dictionary.vectors, target, tasks, setting)
                for true in truth:
                    own = hits[hits.motif == numbers[true.motif.id]]
                    overlaps[name].append(ious(own, true).max(initial=0))
    for name, found in overlaps.items():
        print(f"{name}: {np.mean(np.array(found) >= 0.5):.4f} at IoU 0.5, {np.mean(np.array(found) >= 0.8):.4f} at 0.8")


if __name__ == "__main__":
    main()
