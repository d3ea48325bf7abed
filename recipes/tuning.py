"""The proteins that are set aside for tuning, and dictionaries that have not seen them."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from cavscan import Dictionary, Example, Protein, Trainer, read_proteins, read_regions
from cavscan.builder.fitting import crop
from cavscan.core import Region
from cavscan.dictionary.selection import Choice
from cavscan.embed.models import DEFAULT_MODEL
from cavscan.methods.interface import Fit
from cavscan.methods.profile.importing import stored_fits
from cavscan.read.clans import read_clans
from cavscan.read.exclusions import read_ids
from cavscan.read.profiles import ProfileFile
from cavscan.read.recipe import read_recipe
from cavscan.records import Embedded, MotifStats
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


def life_sample(data: Path, count: int, barred: Collection[str]) -> list[Protein]:
    pool = [protein for protein in read_proteins(data / "life/life-train.faa.gz") if protein.id not in barred]
    return random.Random(0).sample(pool, min(count, len(pool) // 4))


def life_tuning_proteins(data: Path) -> list[Protein]:
    return life_sample(data, 2000, near_dev(data))


def without(selection: Mapping[str, Choice], proteins: Collection[str]) -> dict[str, Choice]:
    kept = {m: Choice(*([e for e in part if e.protein.id not in proteins] for part in c)) for m, c in selection.items()}
    return {motif: choice for motif, choice in kept.items() if choice.chosen}


class Tuning:
    """The tuning proteins are whole clusters of human-train, and a sample of life-train. None is near a dev protein.

    `recipe` names the dictionary. Finished motifs stay in `cache` with their features,
    so dictionaries that share most of their examples cost little more than one.
    """

    def __init__(self, data: Path, cache: Path | None, recipe: str = "pfam") -> None:
        self.data, self.recipe = data, read_recipe(HERE / f"{recipe}.yaml", {"DATA": str(data.resolve())})
        limits = {key: getattr(self.recipe, key) for key in ("max_examples", "residues_per_motif")}
        self.trainer = Trainer(self.recipe.model or DEFAULT_MODEL, cache=cache, **limits)
        self.set_aside = dict(line.split() for line in (HERE / "set-aside.tsv").open() if line[0] != "#")
        self.paper_proteins = {protein.id for protein in read_proteins(data / "paper/test.faa")}
        self.paper_families = {region.motif.id for region in read_regions(data / "paper/train.bed")}
        self.motifs = read_clans(data / "pfam/Pfam-A.clans.tsv.gz")
        self.clans = {name: motif.clan for name, motif in self.motifs.items() if motif.clan}

    @cached_property
    def examples(self) -> list[Example]:
        return self.recipe.examples()

    @cached_property
    def _dev(self) -> set[str]:
        """The dev proteins, and those near them."""
        files = self.data / "pfam/human-dev.faa.gz", self.data / "life/life-dev.faa.gz"
        return near_dev(self.data) | {protein.id for file in files for protein in read_proteins(file)}

    @cached_property
    def barred(self) -> set[str]:
        """The dev and tuning proteins, and those near them."""
        return {*self._dev, *self.set_aside, *(protein.id for protein in self.proteins)}

    @cached_property
    def unseen(self) -> dict[str, Choice]:
        """Each motif's examples as they were labelled, without those of the barred proteins."""
        selection = self.trainer.select(each for each in self.examples if each.protein.id not in self._dev)
        return without({choice.chosen[0].motif.id: choice for choice in selection}, self.barred)

    @cached_property
    def partial(self) -> list[Example]:
        """The labels that the recipe leaves out, but for the barred proteins and the matches that are in pieces."""
        sources = [{key: value for key, value in s.items() if key != "exclude_labels"} for s in self.recipe.sources]
        labels = [e for e in replace(self.recipe, sources=sources).examples() if e.protein.id not in self.barred]
        counts, whole = Counter((e.protein.id, e.motif.id) for e in labels), set(self.examples)
        return [each for each in labels if counts[each.protein.id, each.motif.id] == 1 and each not in whole]

    @cached_property
    def proteins(self) -> list[Protein]:
        human = read_proteins(self.data / "pfam/human-train.faa.gz")
        human = [p for p in human if self.set_aside.get(p.id) == "tune" and p.id not in self.paper_proteins]
        return human + life_tuning_proteins(self.data)

    @cached_property
    def more_proteins(self) -> list[Protein]:
        """The judging is fitted on these too, with a dictionary of its own that lacks them."""
        return life_sample(self.data, 7000, self.barred)

    @cached_property
    def truth(self) -> Mapping[str, Sequence[Region]]:
        ids, found = {protein.id for protein in self.proteins + self.more_proteins}, defaultdict(list)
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

    def profiles(self, taken: Collection[str]) -> list[ProfileFile]:
        """The recipe's HMMs and consensus sequences, for the motifs that have no examples."""
        _, files = replace(self.recipe, sources=[s for s in self.recipe.sources if "fasta" not in s]).material()
        return [replace(file, entries=[e for e in file.entries if e.motif.id not in taken]) for file in files]

    def whole(self, selection: Mapping[str, Choice], name: str) -> Dictionary:
        """With the recipe's HMMs and consensus sequences for the families that the selection lacks."""
        return self.dictionary(selection.values(), name, self.profiles(selection))

    def dictionary(
        self, selection: Iterable[Choice], name: str = "tuning", profiles: Sequence[ProfileFile] = ()
    ) -> Dictionary:
        selection, trainer = list(selection), self.trainer
        keys = [repr([*map(crop, each.chosen), *each.others]) for each in selection]
        choices = dict(zip(keys, selection, strict=True))
        with Workers() as workers:

            def make(missing: Iterable[str]) -> Iterator[Fit]:
                wanted = [choices[key] for key in missing]
                return trainer.learner.fits([c.chosen for c in wanted], workers, others=[c.others for c in wanted])

            space = f"fits of {trainer.learner.embedder.space.name}, {MotifStats.DTYPE}"
            fits = list(stored_fits(make, keys, trainer.cache, space, trainer.learner.embedder.arithmetic))
            fits += trainer.imported(profiles, workers)
        entries = [entry for file in profiles for entry in file.entries]
        return trainer.assemble(selection, fits, name, self.recipe.version, entries)
