"""The proteins that are set aside for tuning, and dictionaries that have not seen them."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from cavscan import Dictionary, Protein, Trainer, read_proteins, read_regions
from cavscan.core import Region
from cavscan.dictionary.selection import Choice
from cavscan.embed.models import DEFAULT_MODEL
from cavscan.methods.interface import Fit
from cavscan.methods.profile.fitting import crop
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


def life_tuning_proteins(data: Path) -> list[Protein]:
    near = near_dev(data)
    pool = [protein for protein in read_proteins(data / "life/life-train.faa.gz") if protein.id not in near]
    return random.Random(0).sample(pool, min(2000, len(pool) // 4))


class Tuning:
    """The tuning proteins are whole clusters of human-train, and a sample of life-train. None is near a dev protein.

    `recipe` names the dictionary. Finished motifs stay in `cache` with their features,
    so dictionaries that share most of their examples cost little more than one.
    """

    def __init__(self, data: Path, cache: Path | None, recipe: str = "pfam-held-out") -> None:
        self.data, self.recipe = data, read_recipe(HERE / f"{recipe}.yaml", {"DATA": str(data.resolve())})
        limits = {key: getattr(self.recipe, key) for key in ("max_examples", "residues_per_motif")}
        self.trainer = Trainer(self.recipe.model or DEFAULT_MODEL, cache=cache, **limits)
        self.set_aside = dict(line.split() for line in (HERE / "set-aside.tsv").open() if line[0] != "#")
        self.paper_proteins = {protein.id for protein in read_proteins(data / "paper/test.faa")}
        self.paper_families = {region.motif.id for region in read_regions(data / "paper/train.bed")}
        self.clans = {name: m.clan for name, m in read_clans(data / "pfam/Pfam-A.clans.tsv.gz").items() if m.clan}

    @cached_property
    def held_out(self) -> dict[str, Choice]:
        """The recipe's examples of each motif."""
        return {each.distinct[0].motif.id: each for each in self.trainer.select(self.recipe.examples())}

    @cached_property
    def unseen(self) -> dict[str, Choice]:
        """Without the proteins that are set aside, either."""
        barred = {*self.set_aside, *(protein.id for protein in self.proteins)}
        kept = {
            m: Choice(*([e for e in part if e.protein.id not in barred] for part in c))
            for m, c in self.held_out.items()
        }
        return {motif: choice for motif, choice in kept.items() if choice.chosen}

    @cached_property
    def proteins(self) -> list[Protein]:
        human = read_proteins(self.data / "pfam/human-train.faa.gz")
        human = [p for p in human if self.set_aside.get(p.id) == "tune" and p.id not in self.paper_proteins]
        return human + life_tuning_proteins(self.data)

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

    def profiles(self, taken: Collection[str]) -> list[ProfileFile]:
        """The recipe's HMMs and consensus sequences, for the motifs that have no examples."""
        _, files = replace(self.recipe, sources=[s for s in self.recipe.sources if "fasta" not in s]).material()
        return [replace(file, entries=[e for e in file.entries if e.motif.id not in taken]) for file in files]

    def whole(self, selection: Mapping[str, Choice], name: str) -> Dictionary:
        """Of `held_out`, this is what `cavscan build` makes of the recipe."""
        return self.dictionary(selection.values(), name, self.profiles(selection)).thinned(self.recipe.thin_over)

    def dictionary(
        self, selection: Iterable[Choice], name: str = "tuning", profiles: Sequence[ProfileFile] = ()
    ) -> Dictionary:
        selection, trainer = list(selection), self.trainer
        keys = [repr([crop(example) for example in each.chosen]) for each in selection]
        chosen = dict(zip(keys, (each.chosen for each in selection), strict=True))
        with Workers() as workers:

            def make(missing: Iterable[str]) -> Iterator[Fit]:
                return trainer.learner.fits([chosen[key] for key in missing], workers)

            space = f"fits of {trainer.learner.embedder.space.name}, {MotifStats.DTYPE}"
            fits = list(stored_fits(make, keys, trainer.cache, space, trainer.learner.embedder.arithmetic))
            fits += trainer.imported(profiles, workers)
        entries = [entry for file in profiles for entry in file.entries]
        return trainer.assemble(selection, fits, name, self.recipe.version, entries)
