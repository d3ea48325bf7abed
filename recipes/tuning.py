"""The part of human-train that is set aside for tuning, and dictionaries that have not seen it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cavscan.core import Protein, Region
from cavscan.dictionary import Dictionary
from cavscan.embed.projection import sharpen
from cavscan.methods.profile.finder import Shelf
from cavscan.methods.profile.fitting import Crop, features_by_crop
from cavscan.read.annotations import read_regions
from cavscan.read.fasta import read_proteins
from cavscan.read.recipe import read_recipe
from cavscan.records import Features, Hits
from cavscan.system.parallel import Workers
from cavscan.train import Fit, Trainer

HERE = Path(__file__).parent


class Tuning:
    """No protein of human-dev, near-dev.txt or paper/test is among `proteins`."""

    def __init__(self, data: Path, cache: Path) -> None:
        recipe = read_recipe(HERE / "pfam-held-out.yaml", {"DATA": str(data.resolve())})
        self.trainer = Trainer(
            max_examples=recipe.max_examples, residues_per_motif=recipe.residues_per_motif, cache=cache
        )
        self.set_aside = dict(line.split() for line in (HERE / "set-aside.tsv").open() if line[0] != "#")
        self.paper_proteins = {protein.id for protein in read_proteins(data / "paper/test.faa")}
        self.paper_families = {region.motif.id for region in read_regions(data / "paper/train.bed")}
        selection = {each.distinct[0].motif.id: each for each in self.trainer.select(recipe.examples())}
        self.groups = {motif: each.distinct for motif, each in selection.items()}
        self.chosen = {motif: each.chosen for motif, each in selection.items()}
        self.proteins: list[Protein] = [
            protein
            for protein in read_proteins(data / "pfam/human-train.faa.gz")
            if self.set_aside.get(protein.id) == "tune" and protein.id not in self.paper_proteins
        ]
        ids = {protein.id for protein in self.proteins}
        self.truth: list[Region] = [r for r in read_regions(data / "pfam/human-train.bed.gz") if r.protein in ids]
        with Workers() as workers:
            self.features = list(map(sharpen, self.trainer.features([[p.sequence] for p in self.proteins], workers)))

    def dictionary(self, motifs: Sequence[str], examples: int | None = None) -> Dictionary:
        """With `examples`, as a user would make it who has that many of each motif, picked blindly."""
        kept = {m: [n for n, e in enumerate(self.chosen[m]) if e.protein.id not in self.set_aside] for m in motifs}
        motifs = [motif for motif in motifs if kept[motif]]
        if examples:
            kept = {m: np.random.default_rng(0).permutation(kept[m])[:examples].tolist() for m in motifs}

        def fit(job: tuple[str, tuple[list[Crop], Features]]) -> Fit:
            motif, (crops, rows) = job
            features = features_by_crop(crops, rows)
            return self.trainer.fit([crops[n] for n in kept[motif]], [features[n] for n in kept[motif]])

        with Workers() as workers:
            embedded = self.trainer.embedded([self.chosen[motif] for motif in motifs], workers)
            fits = list(workers.map(fit, zip(motifs, embedded, strict=True)))
        given = [[e for e in self.groups[m] if e.protein.id not in self.set_aside][:examples] for m in motifs]
        return self.trainer.assemble(given, fits)

    def hits(self, dictionary: Dictionary) -> list[Hits]:
        """For each of `proteins`."""
        shelf = Shelf(dictionary, self.trainer.encoder)
        with Workers() as workers:
            pairs = zip(self.proteins, self.features, strict=True)
            return list(workers.map(lambda pair: shelf.hits([pair[0].sequence], [pair[1]])[0], pairs))
