"""The hits of dictionaries in the tuning proteins, with what the labels say of them."""

import argparse
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from curation import Curation
from tuning import Tuning

from cavscan import Dictionary, Protein
from cavscan.align.aligner import Aligner
from cavscan.bundle import bundle_for
from cavscan.core import Region
from cavscan.dictionary import merge
from cavscan.dictionary.selection import Choice
from cavscan.judge.regression import SHORTEST
from cavscan.judge.significance import STANDARD_LENGTH
from cavscan.records import Field, Hits, MotifStats, Table
from cavscan.system.parallel import Workers, allowed_cores

EXAMPLES = 5, 40, 2, 8, 20, 5, 5, 1, 3, 2, 1, 5  # of each motif, in each of the small dictionaries
HUMAN_WEIGHT = 1.3  # their labels are of a later release of Pfam
SAMPLED = 48  # one motif in so many is also aligned without the filter, to count the chance hits that it hides


def arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("data", "cache", "bundle"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--recipe", default="pfam", help="of the bundle's encoder; that of 35M is teacher")
    return parser.parse_args()


def small_dictionaries(tuning: Tuning) -> Iterator[Dictionary]:
    """As users make them: the main family of each clan, a few examples picked blindly, and no sisters."""
    leaders: dict[str, Choice] = {}
    for motif, choice in sorted(tuning.unseen.items(), key=lambda item: (-len(item[1].distinct), item[0])):
        leaders.setdefault(choice.chosen[0].motif.clan or motif, choice)
    common = [each for each in leaders.values() if each.chosen[0].motif.id not in tuning.paper_families][:240]
    for number, count in enumerate(EXAMPLES):
        picked = [
            random.Random(number).sample(each.chosen, min(count, len(each.chosen))) for each in common[number % 4 :: 4]
        ]
        yield tuning.dictionary(Choice(examples, examples) for examples in picked)


def tuning_dictionary(tuning: Tuning, cache: Path) -> Dictionary:
    return Curation(tuning, cache, allowed_cores()).kept("fitting")


def find(
    tuning: Tuning, file: Path, dictionary: Dictionary, proteins: Sequence[Protein], exhaustive: bool = False
) -> list[Hits]:
    """Each protein's hits, which are kept in the file."""
    if not file.exists():
        aligner = Aligner(
            dictionary.vectors, dictionary.stats, bundle_for(dictionary.weights, dictionary.layer).scan, exhaustive
        )
        with Workers() as workers:
            found = list(
                workers.map(
                    lambda e: aligner.hits([e.protein.sequence], [e.features])[0], tuning.embedded(proteins, workers)
                )
            )
        np.savez(file, hits=Hits.join(found).rows, ends=np.cumsum([len(hits) for hits in found]))
    with np.load(file) as saved:
        return [Hits(rows) for rows in np.split(saved["hits"], saved["ends"][:-1])]


def ious(hits: Hits, true: Region) -> np.ndarray:
    """Each hit's intersection over union with the region. It is negative for a hit that lies apart."""
    shared = np.minimum(hits.end, true.end) - np.maximum(hits.start, true.start)
    return shared / (np.maximum(hits.end, true.end) - np.minimum(hits.start, true.start))


class Labels(Table):
    """Where each hit lies, and what the labels say of it."""

    scan = Field(np.int64)  # 0 for the large dictionary, and from 1 on for the small ones
    protein = Field(np.int64)
    family = Field(np.int64)  # the number in the accession
    clan = Field(np.int64)  # likewise, or 0
    in_family = Field(np.float32)  # the best overlap (IoU) with a true region of the hit's family
    in_clan = Field(np.float32)  # with one of its clan
    in_any = Field(np.float32)  # and with any
    clan_held = Field(np.bool_)  # anywhere in the protein
    weight = Field(np.float32)  # 0 if the protein was not searched for the hit's family


class Sample(NamedTuple):
    """Hits in many proteins. Each part has a row a hit."""

    hits: Hits
    stats: MotifStats
    labels: Labels

    def where(self, rows: np.ndarray) -> "Sample":
        return Sample(self.hits[rows], self.stats[rows], self.labels[rows])

    @property
    def lanes(self) -> np.ndarray:
        """A number for each protein of each scan."""
        return self.labels.scan << 20 | self.labels.protein


def joined(*samples: Sample) -> Sample:
    return Sample(*(type(parts[0]).join(parts) for parts in zip(*samples, strict=True)))


def labelled(tuning: Tuning, dictionary: Dictionary, proteins: Sequence[Protein], found: Sequence[Hits]) -> Sample:
    """The id of a small dictionary's motif ends in the number of its scan."""
    ids, _, scans = np.array([motif.id.partition("/") for motif in dictionary.motifs]).T
    clans = np.array([tuning.clans.get(motif, motif) for motif in ids])
    numbers = [(int(s or -1) + 1, int(m[2:]), int(c[2:]) * (c != m)) for s, m, c in zip(scans, ids, clans, strict=True)]
    rows, found = [], [hits[dictionary.stats.length[hits.motif] >= SHORTEST] for hits in found]
    for number, (protein, hits) in enumerate(zip(proteins, found, strict=True)):
        own_ids, own_clans = ids[hits.motif], clans[hits.motif]
        weight = (HUMAN_WEIGHT if protein.id in tuning.set_aside else 1) * (own_ids <= tuning.youngest(protein))
        rows.append(labels := Labels.zeros(len(hits), protein=number, weight=weight))
        for true in tuning.truth.get(protein.id, ()):
            iou, related = ious(hits, true), own_clans == tuning.clans.get(true.motif.id, true.motif.id)
            labels.in_family = np.maximum(labels.in_family, iou * (own_ids == true.motif.id))
            labels.in_clan, labels.in_any = np.maximum(labels.in_clan, iou * related), np.maximum(labels.in_any, iou)
            labels.clan_held |= related
    hits, labels = Hits.join(found), Labels.join(rows)
    labels.scan, labels.family, labels.clan = np.array(numbers)[hits.motif].T
    return Sample(hits, dictionary.stats[hits.motif], labels)


class Collected(NamedTuple):
    real: Sample
    chance: Sample
    """In reversed proteins. A hit's weight is the rate that it stands for, over all motifs and residues."""


def collect(tuning: Tuning, cache: Path) -> Collected:
    if not (small_file := cache / "small.cavs").exists():
        small = [
            replace(each, motifs=[replace(m, id=f"{m.id}/{n}") for m in each.motifs])
            for n, each in enumerate(small_dictionaries(tuning))
        ]
        merge(small, "small").save(small_file)
    proteins, few = tuning.proteins, tuning.proteins[::4]
    decoys = [replace(protein, sequence=protein.sequence[::-1]) for protein in few]
    dictionaries, real, chance = (tuning_dictionary(tuning, cache), Dictionary.load(small_file)), [], []
    trials = sum(len(each.motifs) for each in dictionaries) * sum(len(p.sequence) for p in few) / STANDARD_LENGTH
    for dictionary, scanned in zip(dictionaries, (proteins + tuning.more_proteins, proteins), strict=True):
        found = find(tuning, cache / f"{dictionary.name}-real.npz", dictionary, scanned)
        real.append(labelled(tuning, dictionary, scanned, found))
        some = dictionary.subset(motif.id for motif in dictionary.motifs[::SAMPLED])
        seen = find(tuning, cache / f"{dictionary.name}-reversed.npz", dictionary, decoys)
        every = find(tuning, cache / f"{dictionary.name}-exhaustive.npz", some, decoys, exhaustive=True)
        ids, some_ids = (np.array([motif.id for motif in each.motifs]) for each in (dictionary, some))
        hidden = [hits[~np.isin(some_ids[hits.motif], ids[met.motif])] for hits, met in zip(every, seen, strict=True)]
        for motifs, found, times in ((dictionary, seen, 1), (some, hidden, SAMPLED)):
            sample = labelled(tuning, motifs, few, found)
            sample.labels.weight = times / trials
            # A reversed collagen is a collagen, so a hit in the reverse of a protein of its own clan is not of chance.
            chance.append(sample.where(~sample.labels.clan_held))
    return Collected(joined(*real), joined(*chance))
