"""Make a bundle's prefilter as strict as it can be without losing calls on the tuning proteins.

python recipes/fit_prefilter.py DATA CACHE BUNDLE.json [--recipe NAME]

Run fit_judging.py first, with the same arguments. Its hits are those of the lenient prefilter, which this one tightens.
"""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from tuning import Tuning
from tuning_hits import arguments, find, tuning_dictionary

from cavscan import Scanner
from cavscan.align.prefilter import LENIENT, Prefilter
from cavscan.methods.profile.finder import COMMON
from cavscan.native.prefilter import MotifLetters
from cavscan.system.parallel import Workers

LOST = 1 / 4000  # of the calls, by each pass
LONGEST = 1600  # residues; a longer protein is filtered in windows


def margins(tuning: Tuning, cache: Path) -> Iterator[np.ndarray]:
    """[pass, call]: how many times the needed chain each call's motif has."""
    dictionary = tuning_dictionary(tuning, cache)
    caller, numbers = Scanner(dictionary).caller, {motif.id: n for n, motif in enumerate(dictionary.motifs)}
    found = find(tuning, cache / "tuning-real.npz", dictionary, tuning.proteins)
    with Workers() as workers:
        for (protein, features), hits in zip(tuning.embedded(tuning.proteins, workers), found, strict=True):
            motifs = np.array([numbers[call.motif.id] for call in caller(protein, hits)])
            if len(motifs) and len(features) <= LONGEST:
                spans = np.column_stack([dictionary.bounds[motifs], dictionary.bounds[motifs + 1]])
                prefilter = Prefilter(dictionary.vectors, spans, dictionary.stats.share[motifs] >= COMMON)
                (letters,) = MotifLetters(dictionary.vectors, spans).stretches([protein.sequence])
                needed = np.array(prefilter.needed(len(features), letters))
                chains = [prefilter.chains(each, np.arange(len(motifs)), features) for each in LENIENT]
                yield np.divide(chains, needed, out=np.full(needed.shape, np.inf), where=needed > 0)


def main() -> None:
    args = arguments(__doc__)
    found = np.hstack([*margins(Tuning(args.data, args.cache, args.recipe), args.cache)])
    room = np.quantile(found, LOST, axis=1, method="lower").clip(1, 2)
    factors = [float(f"{each.factor * times:.3g}") for each, times in zip(LENIENT, room, strict=True)]
    args.bundle.write_text(json.dumps(json.loads(args.bundle.read_bytes()) | {"prefilter": factors}, indent=1) + "\n")


if __name__ == "__main__":
    main()
