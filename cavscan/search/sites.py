"""Searching with a linear motif. Its hits are the sites that a scan would weigh, so they match its pattern."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from cavscan.align.paths import with_site_paths
from cavscan.align.sites import LinearMotif, Stretch
from cavscan.index.restoring import Restorer
from cavscan.records import Embedded, Hits
from cavscan.search.database import Database
from cavscan.search.query import Query
from cavscan.search.reference import Reference
from cavscan.system.parallel import Workers

CHUNK = 20_000  # residues in one piece of work
MARGIN = 3.0  # bits that a site may lose when its features are guessed from their signs


def _sites(motif: LinearMotif, proteins: Sequence[Embedded], numbers: Sequence[int]) -> tuple[Hits, NDArray[np.int64]]:
    """The sites in the proteins of these numbers, still without their paths, and the length of each one's protein."""
    features = [each.features for each in proteins] if motif.scoring.weights.any() else []
    stretch = Stretch([each.protein.sequence for each in proteins], features, motif.scoring.width)
    starts, ends, p_values = motif.sites(stretch)
    owners = stretch.owners(starts)
    firsts, lengths = stretch.starts[owners], (stretch.ends - stretch.starts)[owners]
    hits = Hits.zeros(len(starts), protein=np.take(numbers, owners), start=starts - firsts, end=ends - firsts)
    hits.end_column, hits.surprise = motif.scoring.width, np.log2(1 / -np.expm1(-p_values * lengths))
    return hits, lengths


def _promising(motif: LinearMotif, database: Database, restore: Restorer, least: float, workers: Workers) -> list[int]:
    """The proteins with a site of this surprise, as far as the index can tell."""

    def run(job: tuple[int, range]) -> list[int]:
        (part, numbers), index = job, database.indexes[job[0]]
        proteins = [Embedded(index[n], restore(index.signs(n))) for n in numbers]
        hits, _ = _sites(motif, proteins, [database.firsts.item(part) + n for n in numbers])
        return sorted(set(hits.protein[hits.surprise >= least].tolist()))

    return [*chain.from_iterable(workers.map(run, database.chunks(CHUNK)))]


def search_sites(
    query: Query, motif: LinearMotif, database: Database, reference: Reference, exhaustive: bool, workers: Workers
) -> Hits:
    """Signs are too coarse for the context of so few residues, so the proteins that come near are embedded again."""
    in_context = bool(motif.scoring.weights.any())
    least = -np.inf if exhaustive and in_context else database.surprise - MARGIN * in_context
    numbers = _promising(motif, database, reference.restorer, least, workers)
    proteins = map(database.protein, numbers)
    embedded: Iterable[Embedded] = (
        reference.embedder.embed(proteins, workers)
        if in_context
        else (Embedded(p, np.zeros(0, np.int8)) for p in proteins)
    )

    def found(number: int, own: Embedded) -> Hits:
        hits, lengths = _sites(motif, [own], [number])
        kept = hits.surprise >= database.surprise
        return database.passing(
            with_site_paths(hits[kept], query.letter_bits, own.protein), len(query.consensus), lengths[kept]
        )

    return database.best([*map(found, numbers, embedded)])
