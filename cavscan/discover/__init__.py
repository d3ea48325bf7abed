"""Discovery: which regions do these proteins share? It takes no labels, and no help from a dictionary."""

import logging
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from cavscan.align.paths import reported
from cavscan.core import Hit, Motif, Protein, Region
from cavscan.dictionary import Dictionary
from cavscan.discover.alignment import Match
from cavscan.discover.copies import leaders
from cavscan.discover.engine import FeatureEngine
from cavscan.discover.growth import Progress, find_motifs
from cavscan.discover.junk import is_simple
from cavscan.discover.known import known_in
from cavscan.discovered import SharedMotif
from cavscan.embed.embedder import FeatureSpace, embedders_for
from cavscan.embed.models import is_packaged
from cavscan.errors import InputError, UsageError
from cavscan.index import Index
from cavscan.index.space import bundled, default_space
from cavscan.read.given import as_proteins
from cavscan.scan import Scanner
from cavscan.search.reference import Reference
from cavscan.search.saving import Motifs
from cavscan.search.uncalled import free_residues, winners_by_protein
from cavscan.system.files import PathLike
from cavscan.system.parallel import Workers
from cavscan.train import Trainer

log = logging.getLogger(__name__)

MAX_PROTEINS = 10_000
MAX_RESIDUES = 5_000_000
MIN_PROTEINS = 3
EVALUE = 0.05


@dataclass(frozen=True, eq=False)
class Discovery:
    """The motifs, best first, and the same as a dictionary. Of the `proteins`, `distinct` are not near-identical."""

    motifs: tuple[SharedMotif, ...]
    dictionary: Dictionary = field(repr=False)
    proteins: int
    distinct: int


def within_limits(proteins: Iterable[Protein]) -> list[Protein]:
    """Reads no further than the limits."""
    kept, residues = [], 0
    for protein in proteins:
        kept.append(protein)
        residues += len(protein.sequence)
        if len(kept) > MAX_PROTEINS or residues > MAX_RESIDUES:
            raise InputError(
                f"discovery takes up to {MAX_PROTEINS:,} proteins and {MAX_RESIDUES:,} residues, and there are more; "
                "cluster them first, or choose some"
            )
    for name, count in Counter(protein.id for protein in kept).most_common(1):
        if count > 1:
            raise InputError(f"{count} proteins have the id {name}")
    return kept


def _hit(match: Match, motif: Motif, consensus: str, protein: Protein, first: int, size: int) -> Hit:
    """`first` is where the protein starts among all residues, and `size` is the number of targets."""
    judged = match.surprise, size * 2.0**-match.surprise
    return reported(motif, consensus, protein, match.start - first, match.path, *judged)


@dataclass(eq=False)
class Discoverer:
    """Finds the regions that several proteins share.

    min_proteins: the fewest that a motif must lie in. Near-identical ones count once.
    evalue: the highest of a motif.
    uncalled: look only outside the calls.
    name: the motifs are this with a number.
    model: as for `Trainer`; by default that of an index, and otherwise 35M.
    progress: is told a stage's name, how much of it is done, and how much there is.
    """

    _: KW_ONLY
    min_proteins: int = MIN_PROTEINS
    evalue: float = EVALUE
    uncalled: bool = False
    name: str = "motif"
    model: PathLike | None = None
    threads: int | None = None
    device: str = "auto"
    progress: Progress = field(default=lambda stage, done, total: None, repr=False)

    def __post_init__(self) -> None:
        if self.min_proteins < 2:
            raise UsageError(f"a motif is shared by at least 2 proteins, not by {self.min_proteins}")
        if not self.evalue > 0:
            raise UsageError(f"evalue must be above 0, not {self.evalue}")
        if not (re.fullmatch(r"[^\s|]+", self.name) and self.name.isprintable()):
            raise UsageError(f"{self.name!r} cannot name motifs: a name is one word without a pipe")

    def discover(self, proteins: object, calls: Iterable[Region] | None = None) -> Discovery:
        """Proteins are an `Index`, or as `Scanner.scan` takes them.

        calls: what is known in them. By default they are scanned with the shipped dictionary.
        """
        listed = within_limits(proteins if isinstance(proteins, Index) else as_proteins(proteins))
        space = self._space(proteins)
        index = proteins if isinstance(proteins, Index) else self._embedded(listed, space)
        index.check_space(space)
        if calls is None and self.uncalled:
            calls = self._scan(index, range(len(listed)))
        known = winners_by_protein(calls or ())
        masks = (free_residues(protein, known[protein.id] if self.uncalled else ()) for protein in listed)
        free, spans = np.concatenate([np.zeros(0, np.bool_), *masks]), index.spans(range(len(listed)))
        leader = leaders([protein.sequence for protein in listed])
        if (distinct := len(set(leader.tolist()))) < self.min_proteins:
            log.warning("a motif needs %s proteins that are not near-identical, and there are fewer", self.min_proteins)
        with Workers(self.threads) as workers:
            reference = Reference(embedders_for([space], self.model, self.device)[0], workers)
            engine, saved, motifs = FeatureEngine(index, reference, workers), Motifs(reference), []
            found = find_motifs(engine, spans, free, leader, self.min_proteins, self.evalue, self.progress)
        found = [each for each in found if not is_simple(each.alignment, index.residues.letters)]
        if calls is None:
            holders = {row.protein for each in found for row in (*each.alignment.rows, *each.copies)}
            known = winners_by_protein(self._scan(index, sorted(holders)))
        for number, grown in enumerate(found, 1):
            motif = Motif(f"{self.name}{number}", description=f"shared by {grown.support} proteins")
            query, matches = engine.motif(grown.alignment.sample()), defaultdict(list)
            saved.add(replace(query, motif=motif), reference)
            for match in sorted([*grown.alignment.rows, *grown.copies], key=lambda each: -each.surprise):
                matches[match.protein].append(match)
            hits = tuple(
                _hit(match, motif, query.consensus, listed[holder], spans.item(holder, 0), grown.targets)
                for holder, own in matches.items()
                for match in own
            )
            copies = {listed[each.protein].id: listed[leader[each.protein]].id for each in grown.copies}
            families, called = known_in(hits, known)
            ranked, support, evalue = (motif, query.consensus, hits, distinct), grown.support, grown.evalue
            motifs.append(
                SharedMotif(*ranked, support=support, evalue=evalue, copies=copies, known=families, called=called)
            )
        return Discovery(tuple(motifs), saved.dictionary(self.name), len(listed), distinct)

    def _space(self, proteins: object) -> FeatureSpace:
        own = bundled(proteins.space) if isinstance(proteins, Index) else None
        if own and is_packaged(own.weights.id) and os.path.isdir(self.model or ""):
            return own  # It needs no weights. Galaxy gives a folder of them whatever the index.
        if self.model is None:
            return own or default_space()
        return Trainer(self.model, threads=self.threads, device=self.device).learner.embedder.space

    def _embedded(self, proteins: Sequence[Protein], space: FeatureSpace) -> Index:
        done, total = 0, sum(len(protein.sequence) for protein in proteins)

        def advance(residues: int, earlier: bool) -> None:
            nonlocal done
            self.progress("embedding", done := done + residues, total)

        with TemporaryDirectory(prefix="cavscan-") as folder:  # The mapping outlives the file's name.
            path, model = Path(folder, "proteins"), self.model
            return Index.build(
                proteins, path, space=space, model=model, threads=self.threads, device=self.device, progress=advance
            )

    def _scan(self, index: Index, numbers: Sequence[int]) -> list[Region]:
        calls: list[Region] = []
        if numbers:
            scanner = Scanner(threads=self.threads, device=self.device)
            proteins = map(index.__getitem__, numbers)
            results = scanner.scan_index(index, numbers) if scanner.reads(index) else scanner.scan(proteins)
            for done, result in enumerate(results, 1):
                calls += result.calls
                self.progress("scanning", done, len(numbers))
        return calls
