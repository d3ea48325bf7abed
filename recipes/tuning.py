"""The proteins that are set aside for tuning, and dictionaries that have not seen them."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from cavscan import Dictionary, Example, Protein, Trainer, read_proteins, read_regions
from cavscan.core import Region
from cavscan.dictionary.selection import Choice
from cavscan.methods.interface import Fit
from cavscan.methods.profile.fitting import crop
from cavscan.read.clans import read_clans
from cavscan.read.exclusions import read_ids
from cavscan.read.recipe import read_recipe
from cavscan.records import Embedded
from cavscan.system.parallel import Workers

HERE = Path(__file__).parent
# The youngest family that each set of life/ was searched for. Regions of the others are complete for Pfam 34 or later.
YOUNGEST = {"freshwater": "PF17209", "chlorobium": "PF17384", "ecoli": "PF17621", "gut": "PF18766"}
YOUNGEST_OF_EUKARYOTES = "PF20143"


def near_dev(data: Path) -> set[str]:
    lists = "pfam/near-dev.txt", "life/near-life-dev.txt", "life/near-human-dev.txt"
    return {name for each in lists for name in (data / each).read_text().split()}


def left_out(data: Path) -> set[str]:
    """The proteins of the training files that are near a dev protein, set aside, or in the paper's test."""
    return near_dev(data) | read_ids(HERE / "set-aside.tsv") | {p.id for p in read_proteins(data / "paper/test.faa")}


def life_tuning_proteins(data: Path) -> list[Protein]:
    near = near_dev(data)
    pool = [protein for protein in read_proteins(data / "life/life-train.faa.gz") if protein.id not in near]
    return random.Random(0).sample(pool, min(2000, len(pool) // 4))


class Tuning:
    """`human` proteins of human-train, with their whole clusters, and `life` of life-train. None is near a dev protein.

    `shipped` is the dictionary that pfam.yaml built with this trainer's model. Its motifs are reused wherever they have
    the very examples that are wanted, which spares most of the embedding.
    """

    def __init__(self, data: Path, cache: Path, shipped: Dictionary, human: int = 800, life: int = 2000) -> None:
        self.data, self.shipped, self._sizes = data, shipped, (human, life)
        self._recipes = {
            name: read_recipe(HERE / f"{name}.yaml", {"DATA": str(data.resolve())})
            for name in ("pfam", "pfam-held-out")
        }
        limits = {key: getattr(self._recipes["pfam"], key) for key in ("max_examples", "residues_per_motif")}
        self.trainer = Trainer(shipped.model, shipped.layer, cache=cache, **limits)
        self.set_aside = dict(line.split() for line in (HERE / "set-aside.tsv").open() if line[0] != "#")
        self.paper_proteins = {protein.id for protein in read_proteins(data / "paper/test.faa")}
        self.paper_families = {region.motif.id for region in read_regions(data / "paper/train.bed")}
        self.clans = {name: m.clan for name, m in read_clans(data / "pfam/Pfam-A.clans.tsv.gz").items() if m.clan}

    def _selection(self, recipe: str) -> dict[str, Choice]:
        return {each.distinct[0].motif.id: each for each in self.trainer.select(self._recipes[recipe].examples())}

    @cached_property
    def held_out(self) -> dict[str, Choice]:
        """The examples of each motif, without the dev proteins and those near them."""
        return self._selection("pfam-held-out")

    @cached_property
    def unseen(self) -> dict[str, Choice]:
        """Without the proteins that are set aside, either."""
        kept = {
            m: Choice(*([e for e in part if e.protein.id not in self.set_aside] for part in c))
            for m, c in self.held_out.items()
        }
        return {motif: choice for motif, choice in kept.items() if choice.chosen}

    @cached_property
    def proteins(self) -> list[Protein]:
        near = {
            name for each in ("life", "human") for name in (self.data / f"life/near-{each}-dev.txt").read_text().split()
        }
        life = [protein for protein in read_proteins(self.data / "life/life-train.faa.gz") if protein.id not in near]
        human = [
            protein
            for protein in read_proteins(self.data / "pfam/human-train.faa.gz")
            if self.set_aside.get(protein.id) == "tune" and protein.id not in self.paper_proteins
        ]
        return [
            p
            for pool, size in zip((human, life), self._sizes, strict=True)
            for p in random.Random(0).sample(pool, min(size, len(pool)))
        ]

    @cached_property
    def truth(self) -> Mapping[str, Sequence[Region]]:
        ids, found = {protein.id for protein in self.proteins}, defaultdict(list)
        for name in ("pfam/human-train.bed.gz", "life/life-train.bed.gz"):
            for region in read_regions(self.data / name):
                if region.protein in ids:
                    found[region.protein].append(region)
        return found

    def youngest(self, protein: Protein) -> str:
        """The labels of this protein say nothing of families with a later accession."""
        if protein.id in self.set_aside:
            return "PF99999"
        return YOUNGEST.get(protein.id.split("_")[0].split("-")[0], YOUNGEST_OF_EUKARYOTES)

    def embedded(self, proteins: Iterable[Protein], workers: Workers) -> Iterator[Embedded]:
        return self.trainer.learner.embedder.embed(proteins, workers)

    @cached_property
    def _shipped_fits(self) -> dict[frozenset[object], Fit]:
        chosen, bounds = self._selection("pfam"), self.shipped.bounds
        return {
            _crops(chosen[motif.id].chosen): Fit(
                self.shipped.vectors[bounds[n] : bounds[n + 1]], self.shipped.stats[[n]]
            )
            for n, motif in enumerate(self.shipped.motifs)
            if motif.id in chosen and len(chosen[motif.id].chosen) == self.shipped.stats.examples[n]
        }

    def dictionary(self, selection: Iterable[Choice], name: str = "tuning") -> Dictionary:
        selection = list(selection)
        known = [self._shipped_fits.get(_crops(each.chosen)) for each in selection]
        with Workers() as workers:
            fresh = self.trainer.learner.fits(
                [e.chosen for e, fit in zip(selection, known, strict=True) if not fit], workers
            )
            return self.trainer.assemble(selection, [fit or next(fresh) for fit in known], name)


def _crops(examples: Sequence[Example]) -> frozenset[object]:
    return frozenset((example.motif.id, crop(example)) for example in examples)
