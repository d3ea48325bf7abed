"""Giving a motif's sure hits the alignments and scores that a scan gives them.

A search's own costs reach further, and its P-values allow for unrelated folds. So they decide about the weaker hits.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from cavscan.align.aligner import Aligner
from cavscan.bundle import bundle_for
from cavscan.judge.calling import Caller, Limits
from cavscan.judge.evidence import ProfileJudge
from cavscan.records import Hits, MotifStats, to_columns
from cavscan.search.database import Database
from cavscan.search.query import Query
from cavscan.search.reference import Reference
from cavscan.system.parallel import Workers, batched
from cavscan.system.stages import stage

SURE = 30.0  # bits: what a scan must score, and what the search's own hits stay under
PROMISING = 10.0  # bits of the search's own, from which a protein is scanned
KEPT = 20.0  # and from which it is kept under any limit on E-values, since its scan may score more
BATCH = 50  # proteins


def as_scanned(
    query: Query, stats: MotifStats, found: Hits, database: Database, reference: Reference, workers: Workers
) -> Hits:
    space, columns = reference.embedder.space, to_columns(query.vectors, query.letter_bits)
    bundle = bundle_for(space.weights, space.layers[-1])
    aligner, restore = Aligner(columns, stats, bundle.scan, exhaustive=True), reference.restorer
    limits = Limits(presence=0, evalue=2**-SURE)
    caller = Caller([query.motif], stats, ProfileJudge(bundle.null_curve, bundle.regressions), limits)

    def scanned(numbers: Sequence[int]) -> list[Hits]:
        with stage("as scanned", len(numbers)) as entry:
            proteins, kept = [*map(database.protein, numbers)], []
            every = aligner.hits([each.sequence for each in proteins], [restore(database.signs(n)) for n in numbers])
            for number, protein, hits, calls in zip(
                numbers, proteins, every, caller.batch(proteins, every), strict=True
            ):
                scores = {(call.start, call.end): call.score for call in calls}
                hits.protein, hits.surprise = number, [scores.get(at, 0) for at in hits.rows[["start", "end"]].tolist()]
                kept.append(database.passing(hits[hits.surprise > 0], len(columns), np.array([len(protein.sequence)])))
            entry.passed = sum(map(len, kept))
        return kept

    numbers = np.unique(found.protein[found.surprise >= PROMISING]).tolist()
    found.surprise = -np.logaddexp2(-found.surprise, -SURE)
    return database.best([*chain.from_iterable(workers.map(scanned, batched(numbers, lambda _: 1, BATCH))), found])
