"""Bindings of signs.h, chains.h, pairs.h and seeds.h: a query against residues with one sign a feature."""

from dataclasses import astuple, dataclass
from string import ascii_uppercase
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cavscan.native import aligned, array, call, real, work_space
from cavscan.records import FEATURES, MAX_COLUMNS, Field, Floats, Table, to_letters

GAIN = 20  # points for a cosine of 1
STEPS = 6.4  # steps of a table in one point: each of 256 equal signs then counts half a step
CHAIN_STEPS = STEPS / 4
CHAIN_FEATURES = FEATURES // 2  # the first ones, which are all that a search's chain reads
FULL_CHAIN = 255  # a chain rises no further
SPACING = 8  # residues of a span for each pair that it can give

PLANES = 2 + FEATURES // 4  # of 16 bytes each, in the tables of one column

_EVEN, _STRIP, _LEAD = 112, 128, 4
_SIGNS = ((np.arange(16) >> np.arange(4)[:, None] & 1) * 2 - 1).astype(np.float32)  # [feature, value of four signs]
_CODES = to_letters(ascii_uppercase.ljust(28))  # each letter_code's place in AMINO_ACIDS, or 20
_LETTERS = np.dtype([("bits", "f4", 28), ("odds", "f4", 28), ("letter", "i4")])

Spans = NDArray[np.int64]  # [span, 2]: starts and ends


@dataclass(frozen=True)
class Residues:
    """Proteins end to end."""

    signs: NDArray[np.uint8]  # [residue, FEATURES / 8 or more], as in records.COLUMN
    letters: NDArray[np.uint8]  # ASCII

    def checked(self, spans: Spans) -> tuple[Any, ...]:
        """The arguments that give a kernel these spans."""
        starts, ends = spans.T
        if not ((starts >= 0) & (starts <= ends) & (ends <= len(self.letters))).all():
            raise ValueError("a span lies outside the residues")
        pitch = max(self.signs.shape[-1], FEATURES // 8)
        signs = array(self.signs, np.uint8, len(self.letters) * pitch)
        return signs, pitch, array(self.letters, np.uint8), array(spans, np.int64), len(spans)


def to_signs(features: NDArray[Any]) -> NDArray[np.uint8]:
    return np.packbits(features > 0, axis=1, bitorder="little")


def _by_code(values: Floats) -> Floats:
    """From [column, amino acid] to [column, letter_code]. Other letters get 0."""
    return np.concatenate([values, np.zeros((len(values), 1), np.float32)], axis=1)[:, _CODES]


def make_tables(vectors: Floats | None, letter_points: Floats, bias: float) -> NDArray[np.uint8]:
    """Columns in which a residue scores GAIN * (vector . unit signs) + its letter's points - bias.

    The vectors can be of the first features only. A score must lie from -17 to 22 points, or it wraps round.
    An odd number of columns gains one that never matches.
    """
    count = len(letter_points)
    steps = np.zeros((count + count % 2, PLANES, 16), np.int8)
    if vectors is not None:
        scaled = vectors * np.float32(GAIN * STEPS / vectors.shape[1] ** 0.5)
        steps[:count, 2 : 2 + vectors.shape[1] // 4] = np.rint(scaled.reshape(-1, 4) @ _SIGNS).reshape(count, -1, 16)
    letters = np.rint((_by_code(letter_points) - bias) * STEPS + _EVEN).astype(np.int16)
    steps[:count, 0, :15], steps[:count, 1, 1:14] = letters[:, :15], letters[:, 15:]
    return steps.view(np.uint8)


def _checked_tables(tables: NDArray[np.uint8]) -> Any:
    if tables.shape[1:] != (PLANES, 16) or len(tables) % 2 or not 0 < len(tables) <= MAX_COLUMNS:
        raise ValueError(f"tables of shape {tables.shape} are not from make_tables")
    return array(tables, np.uint8)


class Strips:
    """Spans laid out for chains. A place starts every `step` residues, and has the signs of most of `width`."""

    def __init__(self, residues: Residues, spans: Spans, step: int, width: int) -> None:
        inputs = residues.checked(spans)
        if step < 1 or not 1 <= width <= 15:
            raise ValueError("a place is 1 to 15 residues")
        self.lengths = spans[:, 1] - spans[:, 0]
        self.places = -(-self.lengths // step) + 2  # the last two keep the spans apart
        self.firsts = np.cumsum(self.places) - self.places
        self._strips = aligned(-(-int(self.places.sum()) // _STRIP), PLANES + 1, _STRIP, dtype=np.uint8)
        call("lay_strips", *inputs, step, width, array(self._strips, np.uint8))

    def chains(
        self, tables: NDArray[np.uint8], rise: int, gap: float, extend: float, features: int = CHAIN_FEATURES
    ) -> NDArray[np.uint8]:
        """For each place the best chain that ends there, in CHAIN_STEPS. A place stands for `rise` columns."""
        if not (1 <= rise <= _LEAD and 0 <= features <= FEATURES):
            raise ValueError(f"a place stands for 1 to {_LEAD} columns, and has up to {FEATURES} features")
        peaks, work = np.empty(len(self._strips) * _STRIP, np.uint8), work_space((len(tables) + _LEAD) * _STRIP)
        query = _checked_tables(tables), len(tables), 2 + features // 4
        inputs = *query, rise, array(self._strips, np.uint8), len(self._strips)
        costs = round(gap * CHAIN_STEPS), round(extend * CHAIN_STEPS)
        call("chain_strips", *inputs, *costs, work, array(peaks, np.uint8))
        return peaks[: self.places.sum()]


@dataclass(frozen=True)
class PairCosts:
    """In points."""

    gap: float
    extend: float
    end: float  # for each column that is missing at an end
    end_limit: float  # for all of them
    least: float  # the lowest score of a pair


class Pairs(Table):
    """Alignments of one query. Positions count from the start of a span."""

    span = Field(np.int32)
    start = Field(np.int32)
    end = Field(np.int32)
    first_column = Field(np.int32)
    end_column = Field(np.int32)
    matched = Field(np.int32)  # residues that lie in a column
    identical = Field(np.int32)  # those of them that are the column's own letter
    gaps = Field(np.int32)
    path = Field(np.int32)  # where the entry for `start` lies among the paths
    score = Field(np.int32)  # in STEPS
    letter_score = Field(np.float32)  # the amino acids' log-odds over the best part of the alignment, in bits
    bias = Field(np.float32)  # the bits that the aligned letters would earn in any order


class Letters:
    """A query's own letters, and its log-odds as [column, amino acid]."""

    def __init__(self, sequence: str, bits: Floats) -> None:
        if not 0 < len(sequence) == len(bits) <= MAX_COLUMNS:
            raise ValueError(f"{len(bits)} columns are not those of a query of {len(sequence)}")
        columns, own = np.zeros(len(sequence), _LETTERS), np.frombuffer(sequence.encode("ascii"), np.uint8)
        columns["bits"], columns["letter"] = _by_code(bits), own
        columns["odds"] = np.exp2(columns["bits"])
        self.count, self.columns = len(columns), array(columns, _LETTERS)
        self._places = array(np.empty(1 << 16, np.int16), np.int16)
        call("list_words", array(own, np.uint8), self.count, self._places)

    def seeds(self, residues: Residues, spans: Spans, least: float) -> NDArray[np.int64]:
        """[seed, 2]: the span and the end of each stretch around a shared word that earns `least` bits without gaps."""
        inputs: tuple[Any, ...] = self._places, self.columns, self.count, *residues.checked(spans)[2:], real(least)
        seeds = np.empty((int(np.diff(spans).sum()) // 4 + len(spans), 2), np.int64)
        return seeds[: call("find_seeds", *inputs, array(seeds, np.int64))]


class PairAligner:
    """`tables` steer the alignment, and `letters` only describe it."""

    def __init__(self, tables: NDArray[np.uint8], letters: Letters, costs: PairCosts) -> None:
        if not 0 <= len(tables) - letters.count <= 1:
            raise ValueError("the tables are not those of these letters")
        self._query, self._count = (_checked_tables(tables), letters.columns, letters.count), letters.count
        self._costs = array(np.rint(np.array(astuple(costs)) * STEPS).astype(np.int32), np.int32)

    def __call__(self, residues: Residues, spans: Spans) -> tuple[Pairs, NDArray[np.int16]]:
        """In each span the best pair, then the best on each side of it, and so on; and residues' columns, or -1."""
        inputs, lengths = residues.checked(spans), spans[:, 1] - spans[:, 0]
        pairs, paths = np.empty((lengths // SPACING + 1).sum(), Pairs.DTYPE), np.empty(lengths.sum(), np.int16)
        # A residue has a word and a byte for each column, three more words, and its planes.
        work = work_space((int(lengths.max(initial=0)) + 2 * _STRIP) * (self._count * 5 // 4 + 5 + PLANES // 3))
        outputs = work, array(pairs, Pairs.DTYPE), array(paths, np.int16)
        return Pairs(pairs[: call("align_spans", *self._query, *inputs, self._costs, SPACING, *outputs)]), paths
