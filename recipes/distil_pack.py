"""The first step of distilling an encoder: write its corpus. docs/distilling.md has all three.

python recipes/distil_pack.py DATA WORK [--models 150M 35M 8M]

Each of --models becomes a folder of WORK with a byte a weight, to take to a machine without a network.
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from Bio.Align import substitution_matrices
from distil_corpus import CORPUS, LONGEST, TAUGHT, Corpus, Domains
from trainable import Body
from tuning import left_out, life_tuning_proteins

from cavscan import read_proteins, read_regions
from cavscan.core import AMINO_ACIDS
from cavscan.embed.models import find_weights
from cavscan.read.annotations import read_annotation
from cavscan.read.clans import read_clans
from cavscan.records import USUAL_SHARES, to_letters
from cavscan.system.files import numbered_lines
from cavscan.system.outputs import replacing

LABELLED = {"pfam/human-train": True, "pfam/other-species": False, "life/life-train": True}  # whether completely
UNLABELLED = "unlabelled/swissprot", "unlabelled/pool"
# unlabelled/late.txt.gz lists the proteins that hold one of these folds of SCOP.
LATE_FOLDS = "a.1 a.25 b.6 b.7 b.42 b.45 b.55 b.82 c.56 c.72 c.97 d.17 d.81 d.92 d.129 d.153"


class Label(NamedTuple):
    start: int
    end: int
    family: str
    paired: bool


Labels = Mapping[str, Sequence[Label]]


def listed(path: Path) -> set[str]:
    return {name for _, line in numbered_lines(path) for name in line.split()}


def read_labels(data: Path) -> Labels:
    """The paper's families are reported on as new to the encoder, so they make no pairs."""
    paper, labels = {region.motif.id for region in read_regions(data / "paper/train.bed")}, defaultdict(list)
    for name in LABELLED:
        for feature in read_annotation(data / f"{name}.bed.gz"):
            region = feature.region
            paired = "partial" not in feature.labels and region.motif.id not in paper
            labels[region.protein].append(Label(region.start, region.end, region.motif.id, paired))
    return labels


def cuts(length: int, labels: Sequence[Label]) -> Iterator[tuple[int, int]]:
    """Pieces of about one length, which end between domains where they can."""
    start = 0
    while length - start > LONGEST:
        even = start + (length - start) // -(-(length - start) // 700)
        places = np.arange(start + 300, min(start + LONGEST, length - 100))
        inside = np.any([(each.start - 5 < places) & (places < each.end + 5) for each in labels], axis=0)
        end = int(places[np.argmin(abs(places - even) + 1000 * inside)])
        yield start, end
        start = end
    yield start, length


def densest(names: Sequence[str], sequences: Mapping[str, str], labels: Labels, residues: float) -> list[str]:
    """The proteins that are densest in families of which there are few examples so far."""
    seen, sample, size = Counter[str](), {}, 0
    for most, density in (2, 0.35), (3, 0.5), (6, 0.5), (12, 0.55), (30, 0.6), (100, 0.6):
        for name in names:
            if size < residues and name not in sample:
                new = sum(each.end - each.start for each in labels[name] if each.paired and seen[each.family] < most)
                if new > density * len(sequences[name]):
                    sample[name], size = True, size + len(sequences[name])
                    seen.update({each.family for each in labels[name] if each.paired})
    return list(sample)


def substitutes() -> np.ndarray:
    """By BLOSUM62, and now and then to X."""
    blosum = substitution_matrices.load("BLOSUM62")
    odds = [[2 ** (blosum[a][b] / 2) * (a != b) for b in AMINO_ACIDS] for a in AMINO_ACIDS] + [[1] * 20]
    shares = (np.arange(126) + 0.5) / 126
    return np.array([[*np.searchsorted(row.cumsum() / row.sum(), shares), 20, 20] for row in odds * USUAL_SHARES], "u1")


def pack(data: Path, sample_size: float, residues: float) -> Corpus:
    sequences, complete = {}, set()
    for name in (*UNLABELLED, *LABELLED):
        found = {protein.id: protein.sequence for protein in read_proteins(data / f"{name}.faa.gz")}
        sequences |= found
        complete.update(found if LABELLED.get(name) else ())
    barred = left_out(data) | {protein.id for protein in life_tuning_proteins(data)}
    names = sorted(listed(data / "unlabelled/trained-on.txt.gz") - barred)
    random.Random(0).shuffle(names)
    labels, late = read_labels(data), listed(data / "unlabelled/late.txt.gz")
    sample = densest([name for name in names if name in labels and name not in late], sequences, labels, sample_size)
    random.Random(0).shuffle(sample)
    names = list(dict.fromkeys([*sample, *names]))
    sizes = accumulate(len(sequences[name]) for name in names)
    rest = names[len(sample) : len([*takewhile(lambda size: size <= residues, sizes)])]

    scop = list(read_proteins(data / "scop/scop40.faa.gz"))
    lineages = [[".".join(each.description.split(".")[:parts]) for parts in (2, 3, 4)] for each in scop]
    tuned = {protein.id for protein in read_proteins(data / "scop/tune.faa")}
    pieces = [
        (p.sequence[:LONGEST], own[0] in LATE_FOLDS.split(), False) for p, own in zip(scop, lineages, strict=True)
    ]
    clan_of = {name: motif.clan for name, motif in read_clans(data / "pfam/Pfam-A.clans.tsv.gz").items()}
    families, clans, rows = {}, {}, []
    for part in (sample, rest):
        sampled = len(pieces)
        for name in part:
            for a, b in cuts(len(sequences[name]), labels[name]):
                for start, end, family, paired in labels[name]:
                    if (inside := min(b, end) - max(a, start)) > 0:
                        clan = clans.setdefault(clan_of.get(family) or family, len(clans))
                        place = max(a, start) - a, min(b, end) - a, len(pieces)
                        whole = inside >= max(18, 0.6 * (end - start))
                        rows.append((*place, families.setdefault(family, len(families)), clan, paired and whole))
                pieces.append((sequences[name][a:b], name in late, name in complete))
    texts, are_late, are_complete = zip(*pieces, strict=True)
    bounds, domains = np.cumsum([0, *map(len, texts)]), Domains(rows)
    domains.start += bounds[domains.piece]
    domains.end += bounds[domains.piece]
    return Corpus(
        letters=np.concatenate([*map(to_letters, texts)]),
        bounds=bounds,
        sampled=np.array(sampled),
        late=np.array(are_late),
        complete=np.array(are_complete),
        domains=domains.rows,
        lineages=np.unique(lineages, return_inverse=True)[1].reshape(-1, 3),
        queries=np.flatnonzero([each.id in tuned for each in scop]),
        substitutes=substitutes(),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("data", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--sample", type=float, default=20e6, help="residues that are chosen for their domains")
    parser.add_argument("--residues", type=float, default=np.inf, help="in all, the sample included")
    parser.add_argument("--models", nargs="*", default=[], help="sizes of ESM-2")
    parser.add_argument("--step", type=float, default=0.045, help="of their weights, in deviations; more zips smaller")
    args = parser.parse_args()
    if (args.work / TAUGHT).exists():
        parser.error(f"{args.work} has a teacher's features, which another corpus would not match")
    args.work.mkdir(parents=True, exist_ok=True)
    corpus = pack(args.data, args.sample, args.residues)
    with replacing(args.work / CORPUS) as path, path.open("wb") as file:
        np.savez(file, **vars(corpus))
    tested, sampled, total = corpus.bounds[[corpus.tested, corpus.sampled, -1]]
    paired = Domains(corpus.domains).paired.sum()
    print(f"{total - tested:,} residues to train on, {sampled - tested:,} in the sample; {paired:,} domains to pair")
    for name in args.models:
        Body(find_weights(name)).save(args.work / Path(name).name, step=args.step)


if __name__ == "__main__":
    main()
