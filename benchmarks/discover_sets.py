"""The sets of proteins in which benchmarks/discover.py looks for motifs."""

import json
import random
import zlib
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from Bio.Align import PairwiseAligner, substitution_matrices
from common import clans_of

from cavscan import Protein, read_proteins, read_regions
from cavscan.core import Region
from cavscan.system.files import numbered_lines

HOLDERS = 8
LONGEST = 600  # residues of a holder
POOL = 24  # holders of a family from which the least alike are chosen
TUNING = 2000  # proteins of life-train, drawn as the recipes draw those that they fit on


class Case(NamedTuple):
    """`truth` are the instances of the shared family, and `identity` is the mean over their pairs."""

    proteins: list[Protein]
    truth: list[Region]
    identity: float = 0.0


class Sets:
    """The `tune` and the `report` part share no protein, and no clan of a shared family."""

    NAME, PROTEINS, LABELS = "life", "life/life-train.faa.gz", ("life/life-train.bed.gz", "life/life-dev.bed")

    def __init__(self, data: Path, work: Path, part: str, count: int) -> None:
        self._data, self._work, self._part, self._count, self._clans = data, work, part, count, clans_of(data)
        self._train = {protein.id: protein for protein in read_proteins(data / self.PROTEINS)}
        self._regions: dict[str, list[Region]] = defaultdict(list)
        for name in self.LABELS:
            for region in read_regions(data / name):
                self._regions[region.protein].append(region)
        near = {name for each in ("life", "human") for name in (data / f"life/near-{each}-dev.txt").read_text().split()}
        pool = [protein for protein in self._train.values() if protein.id not in near]
        self._tuning = random.Random(0).sample(pool, min(TUNING, len(pool) // 2))
        dev = data / self.PROTEINS.replace("-train", "-dev")
        self.others = self._tuning if part == "tune" else list(read_proteins(dev))
        self._aligner = PairwiseAligner(mode="global", open_gap_score=-11, extend_gap_score=-1, end_gap_score=-0.5)
        self._aligner.substitution_matrix = substitution_matrices.load("BLOSUM62")

    def _clan(self, family: str) -> str:
        return self._clans.get(family, family)

    def _held(self, protein: str) -> set[str]:
        return {self._clan(region.motif.id) for region in self._regions[protein]}

    def _least_alike(self, family: str, segments: dict[str, str]) -> tuple[float, str, list[str]] | None:
        """Each is the holder with the lowest score against its nearest chosen one, of those that share nothing else."""
        names = random.Random(family).sample(sorted(segments), min(POOL, len(segments)))
        nearest, chosen = dict.fromkeys(names, -9.0), []
        while nearest and len(chosen) < HOLDERS:
            chosen.append(new := min(nearest, key=nearest.__getitem__))
            nearest = {
                name: max(score, self._aligner.score(segments[new], segments[name]) / len(segments[name]))
                for name, score in nearest.items()
                if name != new and len(self._held(name) & self._held(new)) == 1
            }
        if len(chosen) < HOLDERS:
            return None
        pairs = [(segments[a], segments[b]) for n, a in enumerate(chosen) for b in chosen[:n]]
        identities = [self._aligner.align(a, b)[0].counts().identities / max(len(a), len(b)) for a, b in pairs]
        return sum(identities) / len(pairs), family, chosen

    def _families(self) -> list[tuple[float, str, list[str]]]:
        """Those whose holders are least alike come first. The encoders' projections saw none of them."""
        known = {region.motif.id for path in (self._data / "pfam").glob("*.bed*") for region in read_regions(path)}
        return sorted(self._held_by_several(known))

    def _held_by_several(self, known: set[str]) -> list[tuple[float, str, list[str]]]:
        holders, spent = defaultdict(dict), {protein.id for protein in self._tuning}
        for region in _whole_regions(self._data / self.LABELS[0]):
            name, start, end, family = region
            ours = zlib.crc32(self._clan(family).encode()) % 2 == (self._part == "tune")
            if ours and family not in known and name not in spent and len(self._train[name].sequence) <= LONGEST:
                holders[family][name] = self._train[name].sequence[start:end].translate(str.maketrans("UOJ", "XXX"))
        return [*filter(None, (self._least_alike(*each) for each in holders.items() if len(each[1]) >= HOLDERS))]

    def shared(self) -> list[Case]:
        """For the first families, their holders with as many proteins that lack the clan."""
        if not (file := self._work / f"discover-{self.NAME}-{self._part}.json").exists():
            file.write_text(json.dumps(self._families()))
        cases = []
        for identity, family, names in json.loads(file.read_text())[: self._count]:
            generator, lacking = (
                random.Random(family),
                [p for p in self.others if self._clan(family) not in self._held(p.id)],
            )
            proteins = [self._train[name] for name in names] + generator.sample(lacking, min(HOLDERS, len(lacking)))
            truth = [region for name in names for region in self._regions[name] if region.motif.id == family]
            cases.append(Case(generator.sample(proteins, len(proteins)), truth, identity))
        return cases

    def unrelated(self, count: int) -> list[Case]:
        """Sets of the same size in which no two proteins share a clan."""
        cases = []
        for seed in range(count):
            proteins, held = [], set[str]()
            for protein in random.Random(seed).sample(self.others, len(self.others)):
                if len(proteins) < 2 * HOLDERS and not held & self._held(protein.id):
                    proteins.append(protein)
                    held |= self._held(protein.id)
            cases.append(Case(proteins, []))
        return cases


class HumanSets(Sets):
    NAME, PROTEINS, LABELS = "human", "pfam/human-train.faa.gz", ("pfam/human-train.bed.gz", "pfam/human-dev.bed")

    def _families(self) -> list[tuple[float, str, list[str]]]:
        """Those whose holders have the fewest residues in any domain come first. The rest is largely disordered."""

        def covered(names: list[str]) -> float:
            held = sum(region.end - region.start for name in names for region in self._regions[name])
            return held / sum(len(self._train[name].sequence) for name in names)

        return sorted(self._held_by_several(set()), key=lambda each: covered(each[2]))


def _whole_regions(path: Path) -> list[tuple[str, int, int, str]]:
    rows = (line.split() for _, line in numbered_lines(path))
    return [(row[0], int(row[1]), int(row[2]), row[3]) for row in rows if row[7] == "whole"]
