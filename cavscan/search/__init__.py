"""Searching: which proteins hold a relative of this sequence, or this motif?"""

import math
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cache, cached_property

import numpy as np

from cavscan.align.paths import reported
from cavscan.core import SIGNIFICANT
from cavscan.dictionary import Dictionary
from cavscan.embed.embedder import FeatureSpace, SpaceId, embedders_for
from cavscan.embed.models import is_packaged
from cavscan.errors import UsageError
from cavscan.index.space import bundled, default_space, require_projection
from cavscan.ranking import Ranking
from cavscan.read.given import as_proteins
from cavscan.records import Hits, Numbers
from cavscan.search.database import Database
from cavscan.search.iteration import MOST_MEMBERS, Family, spread
from cavscan.search.probe import WEAKEST, Probe, best_proteins
from cavscan.search.query import Query, checked_length, from_dictionary, from_protein
from cavscan.search.reference import Reference
from cavscan.search.saving import Motifs
from cavscan.search.scanning import KEPT, as_scanned
from cavscan.search.significance import averaged
from cavscan.search.sites import search_sites
from cavscan.search.targets import Targets
from cavscan.system.files import PathLike
from cavscan.system.parallel import Workers, batched
from cavscan.system.stages import stage

EVALUE = WEAKEST
INCLUSION = 20.0
INCLUDED_BY_CHANCE = 0.002  # of the targets, at most, by default
MAX_HITS = 500

BATCH = 8000  # columns of the queries that share one pass over the targets, each counted as at least 250
CONSIDERED = 2000  # proteins of a round, at least, from which the members of the next are drawn


@dataclass(frozen=True, eq=False)
class Found(Ranking):
    """A ranking that also holds its final motif."""

    _: KW_ONLY
    final: Query = field(repr=False)
    reference: Reference = field(repr=False)


@dataclass
class _Run:
    """One query on its way through the rounds."""

    query: Query
    found: Hits = field(default_factory=Hits)
    family: Family | None = None
    seen: set[int] = field(default_factory=set)
    drift: float = 0.0  # bits that the hits lose when they are reported
    rounds: int = 0
    converged: bool = False


@dataclass(eq=False)
class Searcher:
    """Ranks the proteins of `targets` for each query.

    targets: an `Index` or several, the path of one or of a FASTA file, or proteins as `Scanner.scan` takes them.
        What is no index of the queries' encoder is embedded once for that encoder, by the first search with it.
    evalue, query_coverage, protein_coverage: a hit must pass all three.
    max_hits: the length at which a query's list of proteins is cut, though never before a significant hit.
    top: report only so many of a query's best proteins, significant or not.
    database_size: the number of proteins that E-values are for, if the targets are a part of those.
    iterations: the most rounds. After each, the hits with an E-value of at most `inclusion` join the query.
        By default that is 20, or the number of targets over 500 if that is less.
    exhaustive: align every target, and not only those that pass the filter.
    progress: is told residues of the targets as they are embedded.
    """

    targets: object = field(repr=False)
    _: KW_ONLY
    evalue: float = EVALUE
    max_hits: int = MAX_HITS
    top: int | None = None
    query_coverage: float = 0.0
    protein_coverage: float = 0.0
    database_size: int | None = None
    iterations: int = 1
    inclusion: float | None = None
    exhaustive: bool = False
    model: PathLike | None = None
    threads: int | None = None
    device: str = "auto"
    progress: Callable[[int], object] = field(default=lambda residues: None, repr=False)

    def __post_init__(self) -> None:
        for name in ("evalue", "inclusion", "max_hits", "top", "iterations", "database_size"):
            if (value := getattr(self, name)) is not None and not value > 0:
                raise UsageError(f"{name} must be above 0, not {value}")
        if not (0 <= self.query_coverage <= 1 and 0 <= self.protein_coverage <= 1):
            raise UsageError("a coverage is a number from 0 to 1")
        self._targets = Targets(self.targets, whole=self.database_size is None)
        self._references: dict[SpaceId, Reference] = {}
        indexes = self._targets.indexes
        own = bundled(indexes[0].space) if indexes and not is_packaged(self.model or "") else None
        self.space = own or default_space(self.model)
        """In which sequences are searched: `small` if the model is that, or else that of an index, or else 35M."""

    def search(self, queries: object) -> Generator[Found, None, None]:
        """One ranking a query, in their order. Queries are a dictionary's motifs, or proteins as for `Scanner.scan`."""
        space = queries.space if isinstance(queries, Dictionary) else self.space
        require_projection(space)
        with Workers(self.threads) as workers:
            if isinstance(queries, Dictionary):
                ready = from_dictionary(queries)
            else:
                proteins = map(checked_length, as_proteins(queries))
                ready = map(from_protein, self.reference(space, workers).embedder.embed(proteins, workers))
            yield from self.search_embedded(ready, space, workers)

    def search_embedded(self, queries: Iterable[Query], space: FeatureSpace, workers: Workers) -> Iterator[Found]:
        """As `search`, for queries that come with their columns in this space."""
        for batch in batched(queries, lambda query: max(len(query.consensus), 250), BATCH):
            database = self._database(space, reference := self.reference(space, workers))
            runs = [_Run(query) for query in batch]
            for run in runs:
                if motif := run.query.linear:  # Its sites are too weak to join it, so one round is all.
                    run.found = search_sites(run.query, motif, database, reference, self.exhaustive, workers)
                    run.rounds, run.converged = 1, self.iterations > 1
            active = [run for run in runs if run.query.consensus and not run.query.linear]
            while active := [run for run in active if run.rounds < self.iterations and not run.converged]:
                self._round(active, database, reference, workers)
            for run in runs:
                if run.query.stats is not None and not (run.query.linear or run.family):
                    run.found = as_scanned(run.query, run.query.stats, run.found, database, reference, workers)
                yield self._ranking(run, database, reference)

    def reference(self, space: FeatureSpace, workers: Workers) -> Reference:
        if space.id not in self._references:
            self._references[space.id] = Reference(embedders_for([space], self.model, self.device)[0], workers)
        return self._references[space.id]

    @staticmethod
    def dictionary(rankings: Iterable[Found], name: str = "search") -> Dictionary:
        """The motifs that these searches ended with, for `Scanner` or for another search."""
        motifs = Motifs()
        for each in rankings:
            motifs.add(each.final, each.reference)
        return motifs.dictionary(name)

    @cached_property
    def _size(self) -> int:
        return self.database_size or max(sum(map(len, self._targets.held)), 1)

    @property
    def _inclusion(self) -> float:
        return self.inclusion or min(INCLUSION, INCLUDED_BY_CHANCE * self._size)

    def _evalues(self, hits: Hits) -> Numbers:
        return np.asarray(self._size * np.exp2(-hits.surprise.astype(np.float64)))

    def _database(self, space: FeatureSpace, reference: Reference) -> Database:
        runtime = {"model": reference.embedder.model, "threads": self.threads, "device": self.device}
        indexes = self._targets.in_space(space, self.progress, **runtime)
        evalue, most = self.evalue, self.max_hits
        if self.iterations > 1:
            evalue, most = max(evalue, self._inclusion), max(most, CONSIDERED)
        surprise, sure = (math.log2(self._size) - math.log2(each) for each in (evalue, SIGNIFICANT))
        return Database(indexes, min(surprise, KEPT), self.query_coverage, self.protein_coverage, most, sure)

    def _round(self, runs: Sequence[_Run], database: Database, reference: Reference, workers: Workers) -> None:
        def probe(run: _Run, without: int | None = None) -> Probe:
            with stage("queries", 1):
                query = run.family.query(without) if run.family else run.query
                return Probe(query, reference, 0 if self.exhaustive else self._size)

        def conclude(job: tuple[_Run, Hits]) -> None:
            run, found = job
            if run.family:
                parts = [found[~np.isin(found.protein, run.family.members.protein)]]
                for fold, proteins in enumerate(run.family.folds):
                    parts += database.search_only(probe(run, fold), proteins)
                found = database.best(parts)
            drift = math.log2(1 + (2**reference.significance.drift_bits - 1) * min(self._inclusion / INCLUSION, 1))
            run.drift = drift * averaged(run.family.diversity) if run.family else 0.0
            run.found, run.rounds = found, run.rounds + 1
            if self.iterations > 1:
                self._include(run, database)

        list(workers.map(conclude, zip(runs, database.search(list(workers.map(probe, runs)), workers), strict=True)))

    def _include(self, run: _Run, database: Database) -> None:
        """A copy of the query adds nothing to it."""
        joining = run.found[self._evalues(run.found) <= self._inclusion]
        rows = joining.rows[["protein", "start", "end"]].tolist()
        segments = [database.protein(protein).sequence[start:end] for protein, start, end in rows]
        others = [n for n, segment in enumerate(segments) if segment != run.query.consensus]
        run.converged = run.seen.issuperset(proteins := joining.protein[others].tolist())
        run.seen.update(proteins)
        members = joining[chosen := spread(others, MOST_MEMBERS)]
        signs = [database.signs(protein)[start:end] for protein, start, end in (rows[n] for n in chosen)]
        evalues = self._evalues(members) / self._inclusion
        run.family = Family(run.query, members, [segments[n] for n in chosen], signs, evalues) if chosen else None

    def _ranking(self, run: _Run, database: Database, reference: Reference) -> Found:
        query, found = run.query, run.found
        found.surprise = (found.surprise - run.drift).clip(0)
        found = best_proteins(found[self._evalues(found) <= self.evalue], self.max_hits, database.sure)
        found = best_proteins(found, self.top) if self.top else found
        protein, evalues = cache(database.protein), self._evalues(found).tolist()
        hits = tuple(
            reported(query.motif, query.consensus, protein(number), start, found.path_of(n), bits, evalues[n])
            for n, (number, start, bits) in enumerate(found.rows[["protein", "start", "surprise"]].tolist())
        )
        described = query.motif, query.consensus, hits, self._size, run.rounds, run.converged
        return Found(*described, final=run.family.motif() if run.family else query, reference=reference)
