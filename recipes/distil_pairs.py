"""Pairs of related domains, aligned by the teacher's features as they are drawn."""

import random
from collections import defaultdict
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from distil_corpus import Corpus, Domains
from distil_probe import LOCAL, scores

from cavscan.native.alignment import Target, best_path
from cavscan.records import Columns, Features, to_columns

ALIGNED = 128, 384  # the most residues of a pair's first domain, and of its second
CHANCE_PAIRS = 4000


class Domain(NamedTuple):
    start: int
    end: int
    piece: int
    family: int
    clan: int


class Pair(NamedTuple):
    domains: tuple[Domain, Domain]
    places: np.ndarray  # [2, match]: residues of the corpus


class _Candidate(NamedTuple):
    starts: list[int]
    target: Target
    columns: Columns
    score: float


class Pairs:
    """Among the pieces that have `features`, and are `allowed`."""

    def __init__(self, corpus: Corpus, features: Features, allowed: np.ndarray) -> None:
        self._letters, self._features = corpus.letters, features
        domains, families, clans = Domains(corpus.domains), defaultdict(list), defaultdict(list)
        for row in domains.rows[domains.paired & allowed[domains.piece]][list(Domain._fields)].tolist():
            families[Domain(*row).family].append(Domain(*row))
        for members in families.values():
            clans[members[0].clan].append(members)
        self._families = [members for members in families.values() if members[1:]]
        self._clans = [sisters for sisters in clans.values() if sisters[1:]]
        if not self._families or len(clans) < 2:
            raise SystemExit("too few domains have the teacher's features: let it go on, or pack a larger corpus")
        self._family_odds = list(accumulate(min(len(members) - 1, 200) ** 0.5 for members in self._families))
        self._clan_odds = list(accumulate((len(sisters) - 1) ** 0.8 for sisters in self._clans))

        draw, every = random.Random(0), list(families.values())
        drawn = ([*map(draw.choice, draw.sample(every, 2))] for _ in range(min(CHANCE_PAIRS, 50 * len(every))))
        chance = [self._candidate(a, b, draw).score for a, b in drawn if a.clan != b.clan]
        self._least_of_family, self._least_of_clan = np.quantile(chance, [0.95, 0.995])

    def _candidate(self, a: Domain, b: Domain, draw: random.Random) -> _Candidate:
        """Of long domains, stretches that lie equally far along."""
        along, starts, rows = min(max(draw.uniform(-0.15, 1.15), 0), 1), [], []
        for domain, most in zip((a, b), ALIGNED, strict=True):
            length = min(domain.end - domain.start, most)
            starts.append(domain.start + int(along * (domain.end - domain.start - length)))
            rows.append(self._features[starts[-1] : starts[-1] + length])
        target, columns = Target(rows[0]), to_columns(rows[1])
        score = scores(target, columns, np.array([0, len(columns)]))[0]
        return _Candidate(starts, target, columns, score / (target.length * len(columns)) ** 0.15)

    def _aligned(self, a: Domain, b: Domain, least: float, matches: int, draw: random.Random) -> Pair | None:
        """If they align better than chance. Unlike relatives teach most, so few of the others are kept."""
        if a.piece == b.piece or (candidate := self._candidate(a, b, draw)).score <= least:
            return None
        path = best_path(candidate.columns, candidate.target, LOCAL)
        if len(matched := np.flatnonzero(path >= 0)) < matches:
            return None
        places = np.array([matched, path[matched]]) + np.array(candidate.starts)[:, None]
        identity = np.equal(*self._letters[places]).mean()
        return Pair((a, b), places) if draw.random() < np.interp(identity, [0.3, 0.55], [1, 0.1]) else None

    def of_family(self, draw: random.Random) -> Pair:
        for _ in range(10_000):
            (members,) = draw.choices(self._families, cum_weights=self._family_odds)
            if pair := self._aligned(*draw.sample(members, 2), self._least_of_family, 16, draw):
                return pair
        raise RuntimeError("the teacher's features align no relatives better than chance")

    def of_clan(self, draw: random.Random) -> Pair:
        """From two families of one clan; or from one family, if the teacher aligns few of those."""
        for _ in range(20 if self._clans else 0):
            (sisters,) = draw.choices(self._clans, cum_weights=self._clan_odds)
            if pair := self._aligned(*map(draw.choice, draw.sample(sisters, 2)), self._least_of_clan, 30, draw):
                return pair
        return self.of_family(draw)
