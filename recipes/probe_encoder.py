"""How well an encoder finds families from two examples, to follow its training. It takes a minute or two.

python recipes/probe_encoder.py DATA MODEL [MODEL ...]

The proteins are among those set aside for tuning. Hits are ranked by a regression that is fitted on the spot, since a
bundle's own would favour its encoder.
"""

import argparse
import random
from pathlib import Path

import numpy as np
from network import fit_network, logistic
from train_encoder import training_examples
from tuning import Tuning

from cavscan import Scanner, Trainer
from cavscan.analysis.evaluation import iou
from cavscan.bundle import judging
from cavscan.core import Region
from cavscan.dictionary.selection import group_examples
from cavscan.judge.competition import Contest, Entrants
from cavscan.judge.regression import hit_terms
from cavscan.records import Hits
from cavscan.system.parallel import Workers

PROTEINS, LONGEST = 620, 600


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("models", nargs="+")
    args = parser.parse_args()
    tuning, groups = Tuning(args.data, None), group_examples(training_examples(args.data))
    truth = {name: [r for r in own if groups.get(r.motif.id, [])[1:]] for name, own in tuning.truth.items()}
    proteins = [p for p in tuning.proteins if len(p.sequence) < LONGEST and p.id in truth]
    proteins = random.Random(1).sample(proteins, min(PROTEINS, len(proteins)))
    wanted = [region for protein in proteins for region in truth[protein.id]]
    examples = [example for motif in {region.motif.id for region in wanted} for example in groups[motif][:2]]
    for model in args.models:
        dictionary = Trainer(model).train(examples)
        finder = Scanner(dictionary, model=model).finder
        with Workers() as workers:
            found = list(workers.map(lambda each, f=finder: f.hits([each])[0], finder.embed(proteins, workers)))
        overlaps = []
        for protein, hits in zip(proteins, found, strict=True):
            for number, start, end in zip(hits.motif, hits.start, hits.end, strict=True):
                hit = Region(protein.id, start, end, dictionary.motifs[number])
                overlaps.append(max((iou(hit, r) for r in truth[protein.id] if r.motif.id == hit.motif.id), default=0))
        every, overlaps = Hits.join(found), np.array(overlaps)
        terms = hit_terms(every, dictionary.stats[every.motif])
        (odds,) = fit_network(terms, logistic(overlaps >= 0.5))(terms)
        lanes = np.repeat(np.arange(len(found)), [*map(len, found)])
        order, claims = np.lexsort((every.start, lanes)), np.zeros(len(every), bool)
        motifs, odds, overlaps = every.motif[order].astype(int), odds[order], overlaps[order]
        own, other, _ = Contest(Entrants(every[order], lanes, motifs, motifs, odds, claims), judging().rules).rivals
        won = np.bincount(own, odds[other] > odds[own], len(odds)) == 0
        ranked = overlaps[won][np.argsort(-odds[won])]
        best = (
            max(2 * np.cumsum(ranked >= least) / (np.arange(len(ranked)) + 1 + len(wanted))) for least in (0.5, 0.8)
        )
        print("{}: best F1 {:.3f}, and {:.3f} at IoU 0.8".format(model, *best))


if __name__ == "__main__":
    main()
