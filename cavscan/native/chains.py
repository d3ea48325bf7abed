"""Bindings of votes.h and chains.h: rows of pooled vectors against spans of pooled signs."""

import ctypes
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavscan.core import AMINO_ACIDS
from cavscan.native import BYTE_LANES, aligned, array, call, work_space
from cavscan.records import COLUMN, FEATURES, Features, Field, Signs, Spans, Table, check_spans, ranks, to_letters

VOTES = 31  # a block's 15 lowest features and its 16 highest, which vote on each place
FULL_CHAIN = 255 - VOTES - 7  # a byte holds a chain, and the votes and the level of one more place

Ballots = NDArray[np.uint16]  # [block, ballot, VOTES + 1]: those features and the letter's first bit, times BYTE_LANES

_LANES, _BITS, _STEEPEST = 8 * BYTE_LANES, 8 * COLUMN.itemsize, 4
_MANY, _FLAT = 4, 0.84  # ballots; the mean size of features over their root mean square, which is 0.8, or 1 for signs
_LONGEST, _OVERLAP = 256, 48  # places


class Mesh(NamedTuple):
    """A place starts every `step` rows of signs, and a block of vectors `rise` times as often.

    Both pool `width` neighbours. Of an even number of signs the last has no say.
    """

    step: int
    rise: int
    width: int

    def checked(self) -> "Mesh":
        if not (1 <= self.rise <= min(_STEEPEST, self.step) and self.step % self.rise == 0 and 1 <= self.width <= 16):
            raise ValueError(f"no chain follows {self}")
        return self


def _is_flat(vectors: Features) -> bool:
    sample = vectors[:: len(vectors) // 32 + 1].astype(np.float32)
    return bool(abs(sample).sum() > _FLAT * FEATURES**0.5 * np.linalg.norm(sample, axis=1).sum())


def ballots(vectors: Features, mesh: Mesh, sequence: str = "") -> Ballots:
    """A residue of `sequence` also scores its letter's level in a column, if the mesh pools nothing.

    Vectors that were made from signs have no strongest features unless they are pooled, and so get several ballots.
    """
    if vectors.shape[1:] != (FEATURES,):
        raise ValueError(f"vectors of shape {vectors.shape} have no blocks")
    step, many = mesh.checked().step // mesh.rise, _MANY if mesh.width == 1 and _is_flat(vectors) else 1
    found = np.zeros((-(-len(vectors) // step), many, VOTES + 1), np.uint16)
    call("fill_ballots", array(vectors, np.int8), len(vectors), step, mesh.width, many, array(found, np.uint16))
    found[..., VOTES] = (FEATURES + 3 * len(AMINO_ACIDS)) * BYTE_LANES
    if sequence and mesh.width == 1:  # The sum of several ballots is halved, so two of them have the letter.
        found[:, :2, VOTES] = (FEATURES + 3 * to_letters(sequence)[::step, None].astype(int)) * BYTE_LANES
    return found


class Candidates(Table):
    """Where owners of spans may align to the vectors."""

    owner = Field(np.int32)
    diagonal = Field(np.int32)  # the vector that the owner's first row would meet
    chain = Field(np.int32)  # in votes


class Chains(NamedTuple):
    """The `best` chain of each owner, and the diagonals that `passed`."""

    best: NDArray[np.uint8]
    passed: Candidates


class _Walk(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_void_p) for name in ("signs", "spans", "given")),
        *((name, ctypes.c_long) for name in ("pitch", "count", *Mesh._fields, "longest", "band", "apart")),
    )


class Strips:
    """Spans of signs, as a mesh sees them.

    Candidates meet the vectors within `band` of their diagonals. Owners, or by default all spans, meet every vector,
    and are laid out once for any number of chains. Of diagonals that lie well within one band, the best stands for all.
    """

    def __init__(
        self, signs: Signs, spans: Spans, mesh: Mesh, band: int, given: Candidates | NDArray[np.int64] | None = None
    ) -> None:
        owners = given.owner if isinstance(given, Candidates) else np.arange(len(spans)) if given is None else given
        if band < mesh.checked().step or not ((owners >= 0) & (owners < len(spans))).all():
            raise ValueError("a band is narrower than a place, or an owner has no span")
        check_spans(own := spans[owners], len(signs))
        places, rows = -((own[:, 0] - own[:, 1]) // mesh.step), band * mesh.rise // mesh.step
        self.spans, self.count, self._laid = len(spans), len(owners), None
        if not isinstance(given, Candidates):
            # One long span would keep a strip going for a single lane, so it is cut into pieces that overlap.
            counts = (-(-(places - _OVERLAP) // (_LONGEST - _OVERLAP))).clip(1)
            starts = ranks(counts) * (_LONGEST - _OVERLAP)
            order = np.argsort(-(places := (np.repeat(places, counts) - starts).clip(max=_LONGEST)), kind="stable")
            given = Candidates.zeros(len(order), owner=np.repeat(owners, counts), diagonal=-starts * mesh.step)[order]
            strips, rows = int(places.sum()) // _LANES + int(places.max(initial=0)) + 1, 0
            self._laid = array(aligned(strips, _BITS, BYTE_LANES, dtype=np.uint8), np.uint8)
        pitch, self._places = max(signs.shape[-1], FEATURES // 8), int(places.sum())
        self._arrays = (
            array(signs, np.uint8, len(signs) * pitch),
            array(spans, np.int64),
            array(given.rows, given.DTYPE),
        )
        pooling = mesh._replace(width=mesh.width - 1 | 1)
        self._walk = _Walk(*self._arrays, pitch, len(given), *pooling, _LONGEST, rows, band * 3 // 4)
        if self._laid:
            call("walk_chains", self._walk, self._laid, None, 0, 1, 0, 0, None, None, None, self._work(0))

    def _work(self, rows: int) -> ctypes.c_void_p:
        return work_space(_LANES * (_BITS // 32 + rows + 3 * _STEEPEST) + rows + self._walk.band + self._walk.count + 2)

    def chains(self, blocks: Ballots, bias: int, gap: int, needed: NDArray[np.uint8]) -> Chains:
        """A place scores its votes less `bias`. `needed` has the chain with which each span passes."""
        shaped = blocks.shape[1:] in ((1, VOTES + 1), (_MANY, VOTES + 1))
        if not shaped or blocks.max(initial=0) > (_BITS - 3) * BYTE_LANES:
            raise ValueError(f"blocks of shape {blocks.shape} are no ballots")
        best, passed = np.zeros(self.spans, np.uint8), np.empty(self._places, Candidates.DTYPE)
        inputs = array(blocks, np.uint16), *blocks.shape[:2], bias, gap
        outputs = array(needed, np.uint8, self.spans), array(best, np.uint8), array(passed, Candidates.DTYPE)
        count = call("walk_chains", self._walk, self._laid, *inputs, *outputs, self._work(len(blocks)))
        return Chains(best, Candidates(passed[:count].copy()))
