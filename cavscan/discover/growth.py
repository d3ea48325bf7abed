"""From seeds to motifs: the best seed grows first, and takes its instances away from the others."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavscan.core import SIGNIFICANT
from cavscan.discover.alignment import FOLDS, SHORTEST, Alignment, Engine, Match, stretches
from cavscan.discover.links import Graph, Seed
from cavscan.discover.trimming import part_apart, trimmed
from cavscan.records import Spans

LEAST_VOTES = 5.0
ROUNDS = 4
JOINING = 0.1  # the highest E-value of a hit that joins the alignment
COVERAGE = 0.5  # of the columns, that an instance must have
OVERLAP = 0.3  # of an instance, that may lie in others

Progress = Callable[[str, int, int], object]
"""Is told a stage's name, how much of it is done, and how much there is."""


class Grown(NamedTuple):
    """The rows are the instances in proteins that count, and `copies` are those in the others. Both come best first."""

    alignment: Alignment
    copies: Sequence[Match]
    support: int
    evalue: float
    targets: int  # the proteins that count, or their pieces, which E-values are for


def _best(matches: Sequence[Match]) -> dict[int, float]:
    """Each protein's highest surprise, for matches that come best first."""
    return {each.protein: each.surprise for each in reversed(matches)}


class _Grower:
    """`copies` has for a protein the pieces of those that it stands for."""

    def __init__(self, engine: Engine, graph: Graph, copies: Mapping[int, Spans], residues: int) -> None:
        self._engine, self._graph, self._copies = engine, graph, copies
        self._taken, self._tried = np.zeros((2, residues), np.bool_)

    def motifs(self, min_proteins: int, evalue: float, progress: Progress) -> Iterator[Grown]:
        waiting = [(-math.inf, piece) for piece in range(len(self._graph.pieces))]
        while waiting:
            progress("growing", len(self._graph.pieces) - len(waiting), len(self._graph.pieces))
            _, piece = heapq.heappop(waiting)
            if (seed := self._graph.seed(piece, self._taken, self._tried)).votes < LEAST_VOTES:
                continue
            if not waiting or seed.votes >= -waiting[0][0]:  # Votes only fall, so this is the best seed of all.
                self._tried[seed.start : seed.end] = True
                alignment = self._grow(seed, self._graph.owners.item(piece))
                if len(best := sorted(_best(alignment.rows).values())) >= min_proteins:
                    # Any protein could have been the seed, and any other its partner.
                    chance = 2 ** (2 * self._graph.chance_bits - best[-min_proteins])
                    if chance <= evalue:
                        yield self._take(alignment, chance)
            heapq.heappush(waiting, (-seed.votes, piece))

    def _instances(self, matches: Sequence[Match], width: int, evalue: float) -> list[Match]:
        """Best first, without the weak, the fragments, and those that lie in a better one or in another motif."""
        least, kept, held = self._graph.chance_bits - math.log2(evalue), [], defaultdict[int, list[Match]](list)
        for new in sorted(matches, key=lambda each: (-each.surprise, each.start)):
            if new.surprise >= least and new.matched >= COVERAGE * width:
                shared = sum(max(min(new.end, old.end) - max(new.start, old.start), 0) for old in held[new.protein])
                if shared + self._taken[new.start : new.end].sum() <= OVERLAP * len(new.path):
                    kept.append(new)
                    held[new.protein].append(new)
        return kept

    def _grow(self, seed: Seed, protein: int) -> Alignment:
        """In turns, search with the alignment and make a new one of the hits. It has no rows if that fails."""
        found = [Match(0, protein, seed.start, np.arange(seed.end - seed.start, dtype=np.int16))]
        alignment, targets, before = Alignment(seed.end - seed.start, found), set[int](), None
        for turn in range(ROUNDS + 1):
            targets.update(*(self._graph.neighbours(each.start, each.end) for each in found))
            hits = self._engine.search(alignment, self._graph.pieces[sorted(targets)])
            sure = [each for each in hits if each.surprise >= self._graph.chance_bits - math.log2(SIGNIFICANT)]
            part = part_apart(sure, alignment.width, self._graph.pieces_at([each.start for each in sure]))
            if turn and len(part) < alignment.width:  # The seed alone would miss much of its remote relatives.
                alignment, before = Alignment(alignment.width, hits).keeping(np.array(part)), None
                hits = [*alignment.rows]
            found = self._instances(hits, alignment.width, JOINING)
            if len(_best(found)) < 2:
                return Alignment(0, [])
            if (holders := sorted(each.protein for each in found)) == before or turn == ROUNDS:
                break
            alignment, before = trimmed(Alignment(alignment.width, found).sample(), self._engine), holders
            if alignment.width < SHORTEST:
                return Alignment(0, [])
        # The others were aligned to the seed, so their mean flatters it even without it.
        fair = max(each.surprise for each in found if each.protein != protein)
        found = [each._replace(surprise=min(each.surprise, fair)) for each in found]
        return Alignment(alignment.width, self._instances(found, alignment.width, SIGNIFICANT))

    def _take(self, alignment: Alignment, evalue: float) -> Grown:
        alignment, hits = alignment.keeping(np.flatnonzero(alignment.sample().occupancy)), list[Match]()
        copied = [protein for protein in sorted(_best(alignment.rows)) if protein in self._copies]
        for fold in (copied[first::FOLDS] for first in range(min(FOLDS, len(copied)))):
            # An original would vouch for its copy as it would for itself.
            others = Alignment(alignment.width, [row for row in alignment.rows if row.protein not in fold])
            hits += self._engine.search(others.sample(), np.concatenate([self._copies[protein] for protein in fold]))
        hits = [each._replace(surprise=min(each.surprise, alignment.rows[0].surprise)) for each in hits]
        copies = self._instances(hits, alignment.width, SIGNIFICANT)
        for each in (*alignment.rows, *copies):
            self._taken[each.start : each.end] = True
        return Grown(alignment, copies, len(_best(alignment.rows)), evalue, len(self._graph.pieces))


def find_motifs(
    engine: Engine,
    spans: Spans,
    free: NDArray[np.bool_],
    leaders: NDArray[np.int64],
    min_proteins: int,
    evalue: float,
    progress: Progress = lambda stage, done, total: None,
) -> list[Grown]:
    """Best first, among the `free` residues of the proteins at `spans`. Only those that lead count."""
    pieces, owners, copies = [], [], defaultdict[int, list[list[int]]](list)
    for number, (start, end) in enumerate(spans.tolist()):
        own = stretches(free[start:end], start).tolist()
        if leaders[number] == number:
            pieces += own
            owners += [number] * len(own)
        elif own:
            copies[leaders.item(number)] += own
    if len(set(owners)) < min_proteins:
        return []
    graph = Graph(engine, np.array(pieces), np.array(owners), lambda done: progress("comparing", done, len(pieces)))
    grower = _Grower(engine, graph, {leader: np.array(own) for leader, own in copies.items()}, len(free))
    return sorted(grower.motifs(min_proteins, evalue, progress), key=lambda each: (-each.support, each.evalue))
