"""The hits of dictionaries in the tuning proteins, with what the labels say of them."""

import argparse
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from tuning import Tuning

from cavscan import Dictionary, Protein
from cavscan.align.aligner import Aligner
from cavscan.bundle import bundle_for
from cavscan.core import Region
from cavscan.dictionary import merge
from cavscan.dictionary.selection import Choice
from cavscan.judge.regression import (
    SHORTEST,
    Terms,
    hit_terms,
)
from cavscan.records import Hits
from cavscan.system.parallel import Workers

EXAMPLES = 5, 40, 2, 8, 20, 5, 5, 1, 3, 2, 1, 5  # of each motif, in each of the small dictionaries
MIXED_WEIGHT = 0.3  # of a hit in a scan for the large dictionary and a small one together
HUMAN_WEIGHT = 1.3  # their labels are of a later release of Pfam
SAMPLED = 24  # one motif in so many is also aligned without the prefilter, to count the chance hits that it hides


def arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("data", "cache", "bundle"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--recipe", default="pfam-held-out", help="of the bundle's encoder; that of 35M is teacher")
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
    if not (file := cache / "tuning.cavs").exists():
        tuning.whole(tuning.unseen, "tuning").save(file)
    return Dictionary.load(file)


def find(
    tuning: Tuning, file: Path, dictionary: Dictionary, proteins: Sequence[Protein], exhaustive: bool = False
) -> list[Hits]:
    """Each protein's hits, which are kept in the file."""
    if not file.exists():
        aligner = Aligner(
            dictionary.vectors, dictionary.bounds, bundle_for(dictionary.weights, dictionary.layer).costs, exhaustive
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


@dataclass
class Sample:
    """The hits of one dictionary in many proteins, with their terms and what the labels say of them."""

    dictionary: Dictionary
    hits: list[Hits]
    terms: Terms
    family: np.ndarray  # the best overlap (IoU) with a true region of the hit's family
    clan: np.ndarray  # and with one of its clan
    weight: np.ndarray  # 0 if the protein was not searched for the hit's family


def sample(
    tuning: Tuning, dictionary: Dictionary, proteins: Sequence[Protein], found: Sequence[Hits], reverse: bool = False
) -> Sample:
    """With `reverse`, the hits are those of the reversed proteins, and `clan` is above 0 wherever the clan occurs."""
    ids = np.array([motif.id for motif in dictionary.motifs])
    clans = np.array([tuning.clans.get(motif, motif) for motif in ids])
    found, rows = [hits[dictionary.stats.length[hits.motif] >= SHORTEST] for hits in found], []
    for protein, hits in zip(proteins, found, strict=True):
        family, clan = np.zeros((2, len(hits)))
        for true in tuning.truth.get(protein.id, ()):
            iou = ious(hits, true)
            family = np.maximum(family, (not reverse) * iou * (ids[hits.motif] == true.motif.id))
            clan = np.maximum(
                clan, (0.1 if reverse else iou) * (clans[hits.motif] == tuning.clans.get(true.motif.id, true.motif.id))
            )
        weight = HUMAN_WEIGHT if protein.id in tuning.set_aside else 1
        labels = {"family": family, "clan": clan, "weight": weight * (ids[hits.motif] <= tuning.youngest(protein))}
        rows.append(hit_terms(hits, dictionary.stats[hits.motif]) | labels)
    terms = {name: np.concatenate([row[name] for row in rows]) for name in rows[0]}
    return Sample(dictionary, found, terms, *(terms.pop(name) for name in ("family", "clan", "weight")))


def collect(tuning: Tuning, cache: Path) -> dict[str, list[Sample]]:
    """The large dictionary first and then the small ones, on real proteins and on reversed ones."""
    if not (small_file := cache / "small.cavs").exists():
        small = [
            replace(each, motifs=[replace(m, id=f"{m.id}/{n}") for m in each.motifs])
            for n, each in enumerate(small_dictionaries(tuning))
        ]
        merge(small, "small").save(small_file)
    proteins, few = tuning.proteins, tuning.proteins[::4]
    decoys = [replace(protein, sequence=protein.sequence[::-1]) for protein in few]
    samples: dict[str, list[Sample]] = {"real": [], "reversed": [], "hidden": []}
    for dictionary in (tuning_dictionary(tuning, cache), Dictionary.load(small_file)):
        some = dictionary.subset(motif.id for motif in dictionary.motifs[::SAMPLED])
        real = find(tuning, cache / f"{dictionary.name}-real.npz", dictionary, proteins)
        chance = find(tuning, cache / f"{dictionary.name}-reversed.npz", dictionary, decoys)
        every = find(tuning, cache / f"{dictionary.name}-exhaustive.npz", some, decoys, exhaustive=True)
        hidden = [hits[~np.isin(hits.motif * SAMPLED, seen.motif)] for hits, seen in zip(every, chance, strict=True)]
        samples["hidden"].append(sample(tuning, some, few, hidden, reverse=True))
        parts = np.array([motif.id.partition("/")[2] for motif in dictionary.motifs])
        plain = replace(dictionary, motifs=[replace(m, id=m.id.partition("/")[0]) for m in dictionary.motifs])
        samples["reversed"].append(sample(tuning, plain, few, chance, reverse=True))
        for part in np.unique(parts):
            samples["real"].append(sample(tuning, plain, proteins, [hits[parts[hits.motif] == part] for hits in real]))
    return samples


def stacked(samples: Sequence[Sample], rows: Sequence[np.ndarray]) -> Terms:
    return {
        name: np.concatenate([s.terms[name][r] for s, r in zip(samples, rows, strict=True)])
        for name in samples[0].terms
    }


def part_of(each: Sample, kept: np.ndarray) -> Sample:
    parts = np.split(kept, np.cumsum([len(hits) for hits in each.hits])[:-1])
    hits = [hits[own] for hits, own in zip(each.hits, parts, strict=True)]
    terms = {name: term[kept] for name, term in each.terms.items()}
    return Sample(each.dictionary, hits, terms, each.family[kept], each.clan[kept], each.weight[kept])


def together(large: Sample, small: Sample) -> Sample:
    """A user's motifs beside a Pfam that lacks those families, in the proteins where they claim a region."""
    ids = [[motif.id for motif in each.dictionary.motifs] for each in (large, small)]
    theirs = np.isin(ids[0], np.array(ids[1])[Hits.join(small.hits).motif])
    kept = [~theirs[hits.motif] & (len(own) > 0) for hits, own in zip(large.hits, small.hits, strict=True)]
    large, added = part_of(large, np.concatenate(kept)), [Hits(hits.rows.copy()) for hits in small.hits]
    for hits in added:
        hits.motif += len(ids[0])
    proteins = [np.repeat(np.arange(len(each)), [len(hits) for hits in each]) for each in (large.hits, added)]
    order = np.argsort(np.concatenate(proteins), kind="stable")
    terms = {name: np.r_[term, small.terms[name]][order] for name, term in large.terms.items()}
    labels = (np.r_[getattr(large, name), getattr(small, name)][order] for name in ("family", "clan", "weight"))
    mixed = Sample(large.dictionary, [*map(Hits.join, zip(large.hits, added, strict=True))], terms, *labels)
    return replace(mixed, weight=MIXED_WEIGHT * (mixed.weight > 0))
