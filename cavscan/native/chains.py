"""Bindings of chains.h: rows of pooled vectors against spans of pooled signs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavscan.native import aligned, array, call, real, work_space
from cavscan.records import FEATURES, Features, Signs, Spans, check_spans

GAIN = 20  # points for a cosine of 1
STEPS = 6.4  # steps of a table in one point: each of 256 equal signs then counts half a step
CHAIN_STEPS = STEPS / 4
FULL_CHAIN = 255  # steps; a chain rises no further
PLANES = FEATURES // 4  # of 16 bytes each, in the tables of one vector

_STRIP, _LEAD = 128, 4


class Mesh(NamedTuple):
    """A place starts every `step` rows of signs, and a block of vectors `rise` times as often.

    Both pool `width` neighbours, in their first `features`. Of an even number of signs the last has no vote.
    """

    step: int
    rise: int
    width: int
    features: int

    def checked(self) -> "Mesh":
        fits = 1 <= self.rise <= min(_LEAD, self.step) and self.step % self.rise == 0 and 1 <= self.width <= 16
        if not (fits and self.features in range(16, FEATURES + 1, 16)):
            raise ValueError(f"no chain follows {self}")
        return self


def block_tables(vectors: Features, mesh: Mesh, bias: float) -> NDArray[np.uint8]:
    """A place scores GAIN * its cosine with a block - bias. An odd number of blocks gains one that never matches."""
    if vectors.shape[1:] != (FEATURES,):
        raise ValueError(f"vectors of shape {vectors.shape} have no blocks")
    step = mesh.checked().step // mesh.rise
    count = -(-len(vectors) // step)
    tables = np.zeros((count + count % 2, PLANES, 16), np.uint8)
    inputs = array(vectors, np.int8), len(vectors), step, mesh.width, mesh.features
    call("tabulate_blocks", *inputs, real(GAIN * STEPS), round(bias * STEPS), array(tables, np.uint8))
    return tables


class Chains(NamedTuple):
    """For each place the best chain that ends there, in CHAIN_STEPS, and about where, in units of `unit` vectors."""

    peaks: NDArray[np.uint8]
    ends: NDArray[np.uint8]
    unit: int


class Strips:
    """Spans of signs, laid out end to end. Span s has `places[s]` places from `firsts[s]`."""

    def __init__(self, signs: Signs, spans: Spans, mesh: Mesh) -> None:
        check_spans(spans, len(signs))
        pitch, self.mesh = max(signs.shape[-1], FEATURES // 8), mesh.checked()
        self.places = -((spans[:, 0] - spans[:, 1]) // mesh.step) + 2  # the last two keep the spans apart
        self.firsts = np.cumsum(self.places) - self.places
        self._strips = aligned(-(-int(self.places.sum()) // _STRIP), PLANES + 1, _STRIP, dtype=np.uint8)
        inputs = array(signs, np.uint8, len(signs) * pitch), pitch, array(spans, np.int64), len(spans)
        call("lay_strips", *inputs, mesh.step, mesh.width - 1 | 1, mesh.features, array(self._strips, np.uint8))

    def chains(self, tables: NDArray[np.uint8], gap: float, extend: float, bands: Spans | None = None) -> Chains:
        """With `bands`, a span need only meet those vectors. It shares their blocks with its neighbours in a strip."""
        if tables.shape[1:] != (PLANES, 16) or len(tables) % 2:
            raise ValueError(f"tables of shape {tables.shape} are not from block_tables")
        step, rows = self.mesh.step // self.mesh.rise, np.tile([0, len(tables)], (len(self._strips), 1))
        if bands is not None and len(rows):
            starts = np.arange(len(rows)) * _STRIP
            first, last = (np.searchsorted(self.firsts, each, "right") - 1 for each in (starts, starts + _STRIP - 1))
            rows[:, 0] = np.minimum(np.minimum.reduceat(bands[:, 0], first), bands[last, 0]) // (2 * step) * 2
            rows[:, 1] = -np.maximum(np.maximum.reduceat(bands[:, 1], first), bands[last, 1]) // (2 * step) * -2
            rows.clip(0, len(tables), out=rows)
        shift, (peaks, ends) = (len(tables) >> 8).bit_length(), np.empty((2, len(rows) * _STRIP), np.uint8)
        inputs = array(tables, np.uint8), len(tables), self.mesh.features // 4, self.mesh.rise, shift
        laid = array(self._strips, np.uint8), array(rows, np.int64), len(rows)
        costs, work = (
            (round(gap * CHAIN_STEPS), round(extend * CHAIN_STEPS)),
            work_space((len(tables) + _LEAD) * _STRIP),
        )
        call("chain_strips", *inputs, *laid, *costs, work, array(peaks, np.uint8), array(ends, np.uint8))
        return Chains(peaks[: self.places.sum()], ends, step << shift)
