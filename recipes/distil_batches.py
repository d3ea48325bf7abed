"""Batches to train on: pairs with flanks of unlike lengths, and then crops of any piece, some fused or doubled."""

import random
from collections.abc import Iterator

import numpy as np
from distil_corpus import TOKENS, UNKNOWN, Batch, Corpus
from distil_pairs import Pairs
from distil_run import Run
from torch.utils.data import DataLoader, Dataset

from cavscan.records import Features

ANCHORS = 48  # matched residues that the loss reads on each side of a pair
TOKENS_A_PAIR = 585  # which leaves over two fifths of a batch for the crops
CLAN_SHARE = 0.4  # of the pairs
LONGEST_CROP = 638


class Batches(Dataset):
    """A batch depends only on its number. Stretches 2n and 2n + 1 are relatives, whose `anchors` are matched tokens.

    A stretch has up to `mutate` of its residues changed, and most have far fewer.
    """

    def __init__(self, corpus: Corpus, features: Features, size: int, late: bool = False, mutate: float = 0.0) -> None:
        self._corpus, self._clans, self._size, self._mutate = corpus, corpus.clans, size, mutate
        numbers = np.arange(len(corpus.late))
        allowed = (numbers >= corpus.tested) & (numbers < corpus.pieces_in(len(features))) & (late | ~corpus.late)
        self._pairs, self._pieces = Pairs(corpus, features, allowed), np.flatnonzero(allowed)
        self._odds = np.cumsum(np.diff(corpus.bounds)[self._pieces])

    def stream(self, run: Run, first: int) -> Iterator[Batch]:
        """Beside a GPU, the processor's cores align the pairs of the batches to come."""
        workers = max(1, run.threads - 2) if run.on_gpu else 0
        forking = {"num_workers": workers, "multiprocessing_context": "fork"} if workers else {}
        return iter(DataLoader(self, batch_size=None, sampler=range(first, 1 << 60), collate_fn=dict, **forking))

    def __getitem__(self, number: int) -> Batch:
        draw, count = np.random.default_rng(number), max(2, self._size // TOKENS_A_PAIR)
        while True:
            starts, lengths, places, clans = self._windows(count, draw)
            if (lengths + 2).sum() <= self._size:
                break
        offsets, crops, joined = self._crops(draw)
        starts, lengths, joined = np.r_[starts, offsets], np.r_[lengths, crops], np.r_[[False] * 2 * count, joined]
        fit = int(np.searchsorted(np.cumsum(lengths + 2), self._size, "right"))
        batch = self._corpus.lay_out(self._size, starts[:fit], lengths[:fit], joined[:fit])
        source, substitutes = batch["source"], self._corpus.substitutes
        rates = self._mutate * draw.random(fit) ** 2
        changed = np.flatnonzero((draw.random(self._size) < rates[batch["stretches"]]) & (source >= 0))
        others = substitutes[
            self._corpus.letters[source[changed]], draw.integers(substitutes.shape[1], size=len(changed))
        ]
        batch["tokens"][changed] = TOKENS[others]
        return batch | {
            "anchors": places + (batch["firsts"] - starts[:fit])[: 2 * count, None],
            "anchor_clans": clans,
            "clans": np.where(source < 0, np.int16(UNKNOWN), self._clans[source]),
        }

    def _windows(self, count: int, draw: np.random.Generator) -> tuple[np.ndarray, ...]:
        """Their starts, lengths, anchors and clans. Flanks vary widely, or the model learns to match by position."""
        chooser, of_clans = random.Random(int(draw.integers(1 << 60))), round(count * CLAN_SHARE)
        pairs = [self._pairs.of_clan(chooser) if n < of_clans else self._pairs.of_family(chooser) for n in range(count)]
        places = []
        for pair in pairs:
            matches = pair.places.shape[1]
            ranks = chooser.randint(0, max(matches - ANCHORS, 0)) + np.arange(ANCHORS)
            places.append(pair.places[:, [*ranks % matches, 0, -1]])
        places, bounds = np.concatenate(places), self._corpus.bounds
        pieces, clans = np.array([(domain.piece, domain.clan) for pair in pairs for domain in pair.domains]).T
        flanks = draw.exponential(draw.choice([8, 30, 70], 2 * count), (2, 2 * count)).clip(0, 180).astype(int)
        starts = np.maximum(places[:, -2] - flanks[0], bounds[pieces])
        ends = np.minimum(places[:, -1] + 1 + flanks[1], bounds[pieces + 1])
        return starts, ends - starts, places[:, :ANCHORS], clans.astype(np.int16)

    def _crops(self, draw: np.random.Generator) -> tuple[np.ndarray, ...]:
        """More than fit: their starts and lengths, and whether each continues the one before."""
        count, bounds = self._size // 100, self._corpus.bounds
        pieces = self._pieces[np.searchsorted(self._odds, draw.integers(self._odds[-1], size=count), "right")]
        sizes = bounds[pieces + 1] - bounds[pieces]
        lengths = np.minimum(sizes, np.exp(draw.uniform(np.log(12), np.log(1500), count)).astype(int))
        lengths = lengths.clip(max=LONGEST_CROP)
        starts = bounds[pieces] + (draw.uniform(-0.2, 1.2, count).clip(0, 1) * (sizes - lengths)).astype(int)
        joined = (draw.random(count) < 0.2) & (np.arange(count) % 2 == 1)
        copies = 1 + 2 * np.flatnonzero(draw.random(count // 2) < 0.06)
        starts[copies], lengths[copies], joined[copies] = starts[copies - 1], lengths[copies - 1], True
        return starts, lengths, joined & (lengths + np.roll(lengths, 1) <= LONGEST_CROP)
