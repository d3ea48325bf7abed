"""Searching with a linear motif. Its hits are the sites that a scan would weigh, so they match its pattern."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from cavscan.align.sites import LinearMotif, Stretch
from cavscan.embed.embedder import Embedder
from cavscan.index.restoring import Restorer
from cavscan.records import Embedded, Floats, Numbers, to_letters
from cavscan.search.database import Database
from cavscan.search.probe import Candidate
from cavscan.search.query import Query
from cavscan.system.parallel import Workers

CHUNK = 20_000  # residues in one piece of work
MARGIN = 6.0  # bits that a site may lose when its features are guessed from their signs

Target = tuple[int, int]


def _sites(motif: LinearMotif, proteins: Sequence[Embedded]) -> tuple[list[tuple[int, int, int]], Numbers]:
    """Each site's protein, start and end, and -log2 of the chance that a protein of that length has one as good."""
    features = [each.features for each in proteins] if motif.scoring.weights.any() else []
    stretch = Stretch([each.protein.sequence for each in proteins], features, motif.scoring.width)
    starts, ends, p_values = motif.sites(stretch)
    owners = stretch.owners(starts)
    firsts, lengths = stretch.starts[owners], (stretch.ends - stretch.starts)[owners]
    places = zip(owners.tolist(), (starts - firsts).tolist(), (ends - firsts).tolist(), strict=True)
    return [*places], np.log2(1 / -np.expm1(-p_values * lengths))


def _promising(motif: LinearMotif, database: Database, least: float, workers: Workers) -> list[Target]:
    """The proteins with a site of this surprise, as far as the index can tell."""
    restorers = {space: Restorer(space, workers.threads) for space in {index.space for index in database.indexes}}

    def run(job: tuple[int, range]) -> list[Target]:
        (part, numbers), index = job, database.indexes[job[0]]
        places, surprise = _sites(motif, [Embedded(index[n], restorers[index.space](index.signs(n))) for n in numbers])
        return sorted({(part, numbers[places[site][0]]) for site in np.flatnonzero(surprise >= least)})

    chunks = ((part, numbers) for part, index in enumerate(database.indexes) for numbers in index.chunks(CHUNK))
    return [*chain.from_iterable(workers.map(run, chunks))]


def _path(bits: Floats, residues: str) -> NDArray[np.int16]:
    """A pattern's match of another length than the motif's gets one gap, where its letters then fit best."""
    table, letters = np.pad(bits, ((0, 0), (0, 1))), to_letters(residues)
    shared = min(len(table), len(letters))

    def gapped(before: int) -> NDArray[np.int16]:
        columns = np.r_[:before, [-1] * (len(letters) - shared), len(table) - shared + before : len(table)]
        return np.asarray(columns, np.int16)

    paths = map(gapped, range(1, max(shared, 2)) if len(table) != len(letters) else [shared])
    return max(paths, key=lambda path: table[path, letters][path >= 0].sum())


def _candidates(query: Query, motif: LinearMotif, target: Target, embedded: Embedded) -> Iterator[Candidate]:
    sequence, (places, surprise) = embedded.protein.sequence, _sites(motif, [embedded])
    for (_, start, end), bits in zip(places, surprise.tolist(), strict=True):
        path = _path(query.letter_bits, sequence[start:end])
        columns = path[path >= 0].tolist()
        identical = sum(j >= 0 and query.consensus[j] == a for j, a in zip(path, sequence[start:end], strict=True))
        gaps = int(len(query.consensus) != len(path))
        yield Candidate(bits, target, start, end, columns[0], columns[-1] + 1, len(columns), identical, gaps, path)


def search_sites(
    query: Query, motif: LinearMotif, database: Database, embedder: Embedder, exhaustive: bool, workers: Workers
) -> list[Candidate]:
    """Signs are too coarse for the context of so few residues, so the proteins that come near are embedded again."""
    in_context = bool(motif.scoring.weights.any())
    least = -np.inf if exhaustive and in_context else database.surprise - MARGIN * in_context
    targets = _promising(motif, database, least, workers)
    proteins = (database.indexes[part][number] for part, number in targets)
    embedded: Iterable[Embedded] = (
        embedder.embed(proteins, workers) if in_context else (Embedded(p, np.zeros(0, np.int8)) for p in proteins)
    )
    return database.best(
        each
        for target, own in zip(targets, embedded, strict=True)
        for each in _candidates(query, motif, target, own)
        if each.surprise >= database.surprise
        and each.matched / len(query.consensus) >= database.query_coverage
        and (each.end - each.start) / len(own.protein.sequence) >= database.protein_coverage
    )
