"""Pairs of relatives to train an encoder on, cut to the same columns of their family's motif."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavscan import Dictionary, Example
from cavscan.native.alignment import Costs, Target, best_path
from cavscan.records import FEATURES, Columns, Features

BY_LETTERS = Costs(gain=0.0, bias=0.0, gap=5.0, extend=0.5, end=0.3, letter_weight=1.0, second_copy=1e4)
BY_BOTH = Costs(bias=1.0, gap=6.0, extend=0.6, end=0.5, letter_weight=0.7, second_copy=1e4)
WIDTHS, ODDS = (40, 80, 140, 300), (5, 8, 3, 1)  # the columns that both windows of a pair hold
# The mean flank of an example and of its target. Flanks must vary widely, or the model learns to match by position.
FLANKS = 30, 65


class Window(NamedTuple):
    """A piece of a protein, whose residues `start` to `end` lie in some of these columns."""

    sequence: str
    start: int
    end: int
    columns: Columns
    family: int

    def path(self, features: Features) -> NDArray[np.int32]:
        """Each residue's column, or -1, by its letters and its features in the columns' space."""
        path, inside = np.full(len(self.sequence), -1, np.int32), slice(self.start, self.end)
        path[inside] = best_path(self.columns, Target(features[inside], self.sequence[inside]), BY_BOTH)
        return path


class Pairs:
    """Draws from the `families` of the teacher's dictionary that have two examples or more."""

    def __init__(self, teacher: Dictionary, examples: Iterable[Example], families: Collection[str]) -> None:
        groups: Mapping[str, list[Example]] = defaultdict(list)
        for example in examples:
            if 16 <= example.end - example.start <= 1200:
                groups[example.motif.id].append(example)
        self._teacher = teacher
        self._groups = {n: groups[m.id] for n, m in enumerate(teacher.motifs) if m.id in families and groups[m.id][1:]}
        self._families = list(self._groups)
        self._odds = np.cumsum([min(len(group) - 1, 100) ** 0.5 for group in self._groups.values()]).tolist()
        self._clans: Mapping[str, list[int]] = defaultdict(list)
        for family in self._families:
            self._clans[teacher.motifs[family].clan or str(family)].append(family)

    def batch(self, residues: int, seed: int) -> list[Window]:
        """Windows 2n and 2n + 1 are relatives. Sister families often come together, to be told apart."""
        draw, windows, family = random.Random(seed), [], self._families[0]
        while sum(len(each.sequence) for each in windows) < residues:
            sisters = self._clans[self._teacher.motifs[family].clan or str(family)]
            if windows and sisters[1:] and draw.random() < 0.35:
                family = draw.choice(sisters)
            else:
                (family,) = draw.choices(self._families, cum_weights=self._odds)
            windows += self._pair(family, draw)
        return windows

    def _pair(self, family: int, draw: random.Random) -> list[Window]:
        columns = self._teacher.vectors[slice(*self._teacher.bounds[family : family + 2])]
        examples = draw.sample(self._groups[family], min(3, len(self._groups[family])))
        blank = [Target(np.zeros((len(e.segment), FEATURES), np.int8), e.segment) for e in examples]
        paths, rows = [best_path(columns, target, BY_LETTERS) for target in blank], np.zeros((3, len(columns) + 1))
        for row, example, path in zip(rows, examples, paths, strict=False):
            row[path] = list(example.segment.encode())
        identities = ((rows[0] == rows) & (rows > 0))[1 : len(examples)].sum(axis=1) / len(columns)
        other = 1 + int(identities.argmin())  # unlike examples teach most
        if identities.min() > 0.6 and draw.random() < 0.8:
            return []
        width = min(len(columns), draw.choices(WIDTHS, ODDS)[0])
        first = min(max(draw.randint(-width // 3, len(columns) - 2 * width // 3), 0), len(columns) - width)
        pair = []
        for number, flank in zip((0, other), FLANKS, strict=True):
            example, path = examples[number], paths[number]
            inside = example.start + np.flatnonzero((path >= first) & (path < first + width))
            if len(inside) < width // 2 + 1:
                return []
            left = max(0, inside[0] - 8 - int(draw.expovariate(1 / flank)))
            right = inside[-1] + 8 + int(draw.expovariate(1 / flank))
            start, end = max(left, example.start), min(right, example.end)
            if len(sequence := example.protein.sequence[left:right]) > 640:
                return []
            pair.append(Window(sequence, start - left, end - left, columns, family))
        return pair
