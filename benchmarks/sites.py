"""What the benchmarks of linear motifs share: folds, a position weight matrix, and the scoring of ranked sites."""

import argparse
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import CountVectorizer

from cavscan import Call, Dictionary, Example, Protein, Scanner
from cavscan.align.sites import Stretch
from cavscan.records import to_letters
from cavscan.system.parallel import Workers, batched

FOLDS = 5
DEPTH = 0.01  # the P-value that every ranking reaches
LEVELS = np.array([1e-3, 1e-4, 1e-5])  # the P-values at which candidates are set beside the expected number


class Sites(NamedTuple):
    """Places in all the proteins end to end."""

    starts: np.ndarray
    ends: np.ndarray
    p_values: np.ndarray

    @staticmethod
    def join(parts: Sequence["Sites"]) -> "Sites":
        return Sites(*map(np.concatenate, zip(Sites(*np.zeros((3, 0), int)), *parts, strict=True)))

    def where(self, kept: np.ndarray) -> "Sites":
        return Sites(*(part[kept] for part in self))


def folds_of(proteins: Sequence[Protein]) -> np.ndarray:
    """Proteins that share over 2% of the shorter one's five-letter words, beyond chance, are one cluster."""
    words = CountVectorizer(analyzer="char", ngram_range=(5, 5), binary=True).fit_transform(
        p.sequence for p in proteins
    )
    shared = (words @ words.T).toarray()
    sizes = shared.diagonal()
    clusters = connected_components(shared > 0.02 * np.minimum.outer(sizes, sizes) + 5 + 3e-6 * np.outer(sizes, sizes))[
        1
    ]
    place = {cluster: n % FOLDS for n, (cluster, _) in enumerate(Counter(clusters.tolist()).most_common())}
    print(f"{len(place)} clusters of {len(proteins)} proteins; the largest has {np.bincount(clusters).max()}")
    return np.array([place[cluster] for cluster in clusters])


class Proteome:
    """The proteins of a benchmark, in folds."""

    def __init__(self, proteins: Sequence[Protein], args: argparse.Namespace) -> None:
        self.proteins, self.args, self.folds = proteins, args, folds_of(proteins)
        self.numbers = {protein.id: number for number, protein in enumerate(proteins)}
        self.whole = Stretch([protein.sequence for protein in proteins])
        self.residues = int((self.whole.ends - self.whole.starts).sum())
        counts = np.bincount(self.whole.letters, minlength=21)[:21] + 1
        self.usual = counts / counts.sum()
        self._places = [np.flatnonzero(self.fold_at(np.arange(self.whole.ends[-1])) == fold) for fold in range(FOLDS)]

    def fold_of(self, example: Example) -> int:
        return self.folds[self.numbers[example.protein.id]]

    def fold_at(self, places: np.ndarray) -> np.ndarray:
        return self.folds[self.whole.owners(places)]

    def truth(self, examples: Sequence[Example]) -> np.ndarray:
        return np.array([self.whole.starts[self.numbers[e.protein.id]] + [e.start, e.end] for e in examples])

    def scan(self, dictionary: Dictionary, fold: int) -> tuple[dict[str, Sites], dict[str, Sites], dict]:
        """By motif, all the ranked sites in a fold's proteins, and those that a default scan reports.

        The third is, for the linear motifs, the number that chance is expected to give at each of the LEVELS.
        """
        held = [protein for protein, own in zip(self.proteins, self.folds, strict=True) if own == fold]
        default = Scanner(dictionary, model=self.args.model, threads=self.args.threads)
        lenient = Scanner(dictionary, model=self.args.model, presence=0, evalue=np.inf, keep_losers=True).caller
        default.finder.embedders[0].store = self.args.work / "features"
        numbers = {motif.id: number for number, motif in enumerate(dictionary.motifs)}
        linear = np.array([name in dictionary.linear for name in numbers])
        ranked, reported = [np.zeros((4, 0))], [np.zeros((4, 0))]
        expected = {name: np.zeros(len(LEVELS)) for name in dictionary.linear}

        def rows(calls: Sequence[Call], first: int, length: int) -> np.ndarray:
            found = [
                (numbers[c.motif.id], c.start + first, c.end + first, c.evalue / len(numbers) / length) for c in calls
            ]
            return np.reshape(found, (-1, 4)).T

        with Workers(self.args.threads) as workers:
            for batch in batched(default.finder.embed(held, workers), lambda each: len(each.features), 10_000):
                stretch = Stretch([each.protein.sequence for each in batch], [each.features for each in batch])
                for name, motif in dictionary.linear.items():
                    expected[name] += motif.expected(stretch, LEVELS)
                for (protein, _), hits in zip(batch, default.finder.hits(batch), strict=True):
                    first, length = self.whole.starts[self.numbers[protein.id]], len(protein.sequence)
                    reported.append(rows(default.caller(protein, hits), first, length))
                    ranked.append(rows(lenient(protein, hits[~linear[hits.motif]]), first, length))
                    # The sites of linear motifs are millions, and so are not made into calls.
                    sites = hits[linear[hits.motif]]
                    p_values = 10 ** (sites.score.astype(float) / -10)
                    ranked.append([sites.motif, sites.start + first, sites.end + first, p_values])
        return _by_motif(np.hstack(ranked), numbers), _by_motif(np.hstack(reported), numbers), expected

    def matrix_p_values(self, examples: Sequence[Example], fold: int) -> tuple[int, np.ndarray]:
        """A matrix of the median width, each example shifted to its best place, with exact P-values as in FIMO.

        Gives the width, and at each place of the fold the P-value of the window that starts there.
        """
        width, choices = int(median(example.end - example.start for example in examples)), []
        for example in examples:
            slack = max(0, width - (example.end - example.start))
            text = example.protein.sequence[max(0, example.start - slack) : example.end + slack].ljust(width, "X")
            choices.append(sliding_window_view(to_letters(text), width))
        sites = [windows[len(windows) // 2] for windows in choices]
        for _ in range(10):
            counts = np.array([np.bincount(column, minlength=21) for column in np.transpose(sites)])
            matrix = np.rint(20 * np.log2((counts + 2 * self.usual) / (len(sites) + 2) / self.usual)).astype(int)
            sites = [windows[matrix[np.arange(width), windows].sum(axis=1).argmax()] for windows in choices]
        matrix -= matrix.min(axis=1, keepdims=True)
        chances = np.ones(1)
        for column in matrix:
            chances = np.convolve(chances, np.bincount(column, self.usual))
        letters, matrix = (
            np.pad(self.whole.letters[self._places[fold]], (0, width), constant_values=21),
            np.pad(matrix, ((0, 0), (0, 1)), constant_values=-(10**6)),
        )
        scores = sum(column.take(letters[step : step - width]) for step, column in enumerate(matrix))
        p_values = np.ones(len(self.whole.letters))
        p_values[self._places[fold]] = chances[::-1].cumsum()[::-1][scores.clip(0)]
        return width, p_values


def _by_motif(rows: np.ndarray, numbers: Mapping[str, int]) -> dict[str, Sites]:
    rows = rows[:, np.argsort(rows[0], kind="stable")]
    parts = np.split(rows[1:], rows[0].searchsorted(range(1, len(numbers))), axis=1)
    return {name: Sites(*part[:2].astype(int), part[2]) for name, part in zip(numbers, parts, strict=True)}


def matrix_sites(width: int, p_values: np.ndarray) -> Sites:
    """The windows that overlap no better one that is kept."""
    starts, taken, kept = np.flatnonzero(p_values < DEPTH), bytearray(len(p_values) + width), []
    for start in starts[np.argsort(p_values[starts], kind="stable")].tolist():
        if not (taken[start] or taken[start + width - 1]):
            taken[start : start + width] = b"\1" * width
            kept.append(start)
    return Sites(starts := np.array(kept, int), starts + width, p_values[starts])


def true_ranks(sites: Sites, truth: np.ndarray, seed: int = 0) -> np.ndarray:
    """A site is right if it shares half of the shorter of itself and an instance that no better site has taken.

    Ties are in random order.
    """
    order = np.random.default_rng(seed).permutation(len(sites.starts))
    starts, ends, _ = sites.where(order[np.argsort(sites.p_values[order], kind="stable")])
    fitting = defaultdict(list)
    for number, (start, end) in enumerate(truth):
        near = np.flatnonzero((starts < end) & (ends > start))
        shared = np.minimum(ends[near], end) - np.maximum(starts[near], start)
        for rank in near[2 * shared >= np.minimum(ends[near] - starts[near], end - start)].tolist():
            fitting[rank].append(number)
    taken: dict[int, int] = {}
    for rank in sorted(fitting):
        if free := [number for number in fitting[rank] if number not in taken]:
            taken[free[0]] = rank + 1
    return np.array([*taken.values()], int)


def average_precision(sites: Sites, truth: np.ndarray, seed: int = 0) -> float:
    ranks = true_ranks(sites, truth, seed)
    return float((np.arange(1, len(ranks) + 1) / ranks).sum() / len(truth))


def spread(found: Sequence[float], expected: Sequence[float] | float) -> str:
    """Of the motifs' ratios, the median, and the 10th and the 90th percentile."""
    return "{1:.2f} ({0:.2f} to {2:.2f})".format(*np.quantile(np.divide(found, expected), (0.1, 0.5, 0.9)))


def chance_rows(
    name: str, ranked: Mapping[str, Sites], truths: Mapping[str, np.ndarray], expected: Mapping, residues: int
) -> list[list]:
    """At each of the LEVELS, the motifs' unlabelled candidates over those that chance is expected to give."""
    rows = []
    for level, p_value in enumerate(LEVELS):
        # A pattern that matches less often than this cannot give so many.
        kept = {
            m: ranked[m].where(ranked[m].p_values <= p_value)
            for m in expected
            if ranked[m].p_values[ranked[m].p_values < 1].max(initial=0) > p_value
        }
        if false := [len(sites.starts) - len(true_ranks(sites, truths[motif])) for motif, sites in kept.items()]:
            ratios = spread(false, [expected[motif][level] for motif in kept]), spread(false, p_value * residues)
            rows.append([name, f"{p_value:g}", len(false), *ratios])
    return rows


CHANCE_HEADER = "unlabelled candidates", "P-value", "motifs", "over expected", "over P-value times residues"
