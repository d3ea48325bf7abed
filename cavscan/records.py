"""The arrays that the stages hand to one another: features, columns, hits, and what is known of motifs."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cavscan.core import AMINO_ACIDS, Protein

FEATURES = 256
FEATURE_LENGTH = 512  # a residue's features have this Euclidean length, which fills 8 bits
MAX_COLUMNS = 4000
LONGEST_WINDOW = 300
PIECE = 192  # residues in one piece of background

Floats = NDArray[np.float32]
Numbers = NDArray[np.float64]
Features = NDArray[np.int8]  # [residue, FEATURES]
Columns = NDArray[Any]  # of COLUMN
Signs = NDArray[np.uint8]  # [residue or column, FEATURES / 8 or more], as in COLUMN
Spans = NDArray[np.int64]  # [span, 2]: starts and ends
Terms = Mapping[str, Numbers | float]  # of a regression, by name; an array has one for each hit or pair
ColumnPath = NDArray[np.int16]  # for each residue of an alignment its column, or -1 in an insertion

COLUMN = np.dtype(
    [
        ("signs", np.uint8, FEATURES // 8),  # the CAV, one bit a feature, lowest bit first: 1 is +1 and 0 is -1
        ("letters", np.uint64),  # three bits for each of AMINO_ACIDS, lowest first: its place in LETTER_BITS
    ]
)
LETTER_BITS = np.array([-3.0, -1.9, -1.1, -0.4, 0.4, 1.3, 2.3, 3.6], np.float32)
# Each of AMINO_ACIDS in a thousand residues of the packaged background.
_USUAL = (98, 75, 65, 65, 73, 68, 53, 55, 59, 57, 48, 60, 40, 43, 39, 30, 23, 24, 12, 14)
USUAL_SHARES = np.array(_USUAL) / sum(_USUAL)

_PLACES = np.full(256, len(AMINO_ACIDS), np.uint8)
_PLACES[list(AMINO_ACIDS.encode())] = range(len(AMINO_ACIDS))
_Scalar = TypeVar("_Scalar", bound=np.generic)


class Embedded(NamedTuple):
    """The seam after embedding. What follows does not know whether the features came from a model or from a file."""

    protein: Protein
    features: NDArray[Any]


class Residues(NamedTuple):
    """Proteins end to end, as an index keeps them."""

    signs: Signs
    letters: NDArray[np.uint8]  # ASCII


class Field(Generic[_Scalar]):
    """Declares one field of a table, and reads it as an array."""

    def __init__(self, kind: type[_Scalar], *shape: int) -> None:
        self.layout = kind, shape

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, table: "Table", owner: type) -> NDArray[_Scalar]:
        return table.rows[self.name]

    def __set__(self, table: "Table", values: ArrayLike) -> None:
        table.rows[self.name] = values


class Table:
    """Records of the fields that a subclass declares, laid out as a C array of structures."""

    DTYPE: ClassVar[np.dtype[np.void]]

    def __init_subclass__(cls) -> None:
        cls.DTYPE = np.dtype([(name, *each.layout) for name, each in vars(cls).items() if isinstance(each, Field)])

    def __init__(self, rows: Any = ()) -> None:
        """From an array of DTYPE, or a list of tuples."""
        self.rows: NDArray[Any] = np.asarray(rows if len(rows) else [], self.DTYPE)

    @classmethod
    def zeros(cls, count: int, /, **fields: ArrayLike) -> Self:
        rows = np.zeros(count, cls.DTYPE)
        for name, values in fields.items():
            rows[name] = values
        return cls(rows)

    @classmethod
    def join(cls, tables: Iterable[Self]) -> Self:
        plain = f"V{cls.DTYPE.itemsize}"  # numpy would compare the fields of every table, which takes far longer
        return cls(np.concatenate([np.empty(0, plain), *(each.rows.view(plain) for each in tables)]).view(cls.DTYPE))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: slice | list[int] | NDArray[Any]) -> Self:
        return type(self)(self.rows[which])


class Hits(Table):
    """Alignments of motifs to proteins. Every verb has its hits in this form until it reports them."""

    motif = Field(np.int32)
    protein = Field(np.int32)  # its number among a search's targets
    start = Field(np.int32)
    end = Field(np.int32)
    first_column = Field(np.int32)
    end_column = Field(np.int32)
    matched = Field(np.int32)  # residues that lie in a column
    insertions = Field(np.int32, 3, 2)  # the starts and ends of long ones, where another domain may nest
    path = Field(np.int32)  # where its path starts in `paths`
    score = Field(np.float32)  # from the CAVs, and from the letters if they have a weight
    letter_score = Field(np.float32)  # the amino acids' log-odds over the best part of the same alignment, in bits
    bias = Field(np.float32)  # the bits that the same letters would earn in any order
    letter_points = Field(np.float32)  # the part of `score` that the letters gave
    letter_sum = Field(np.float32)  # their bits over the whole alignment
    penalties = Field(np.float32)  # the points that its gaps and missing ends cost
    margin = Field(np.float32)  # the points by which residues score better in their own columns than in any other
    rivals = Field(np.float32)  # the sum of their scores in the best other column
    surprise = Field(np.float32)  # in a search, -log2 of the chance that an unrelated protein has so good a hit

    def __init__(self, rows: Any = (), paths: ColumnPath | None = None) -> None:
        super().__init__(rows)
        self.paths = np.empty(0, np.int16) if paths is None else paths

    @classmethod
    def join(cls, tables: Iterable[Self]) -> Self:
        joined, sizes = super().join(parts := [*tables]), [len(each.paths) for each in parts]
        joined.paths = np.concatenate([joined.paths, *(each.paths for each in parts)])
        joined.path += np.repeat(np.cumsum([0, *sizes[:-1]])[: len(parts)], [*map(len, parts)])
        return joined

    def __getitem__(self, which: slice | list[int] | NDArray[Any]) -> Self:
        return type(self)(self.rows[which], self.paths)

    @property
    def total(self) -> Numbers:
        """What motifs are calibrated by: the CAVs' points and the letters' bits, less what composition alone earns."""
        total = (self.score - self.letter_points) / 4 + self.letter_score - 2 * self.bias
        return np.asarray(np.maximum(total, 0.01), np.float64)

    def path_of(self, number: int) -> ColumnPath:
        return self.paths[self.path[number] :][: self.end[number] - self.start[number]]

    def compact(self) -> Self:
        """A copy without the paths of the hits that were left out."""
        lengths, rows = self.end - self.start, self.rows.copy()
        rows["path"] = np.cumsum(lengths) - lengths
        return type(self)(rows, self.paths[np.repeat(self.path, lengths) + ranks(lengths)])


class MotifStats(Table):
    """What training measured of each motif."""

    length = Field(np.int32)  # residues in a typical instance: the columns of a profile, or the length of a window
    examples = Field(np.int32)  # distinct examples trained on
    diversity = Field(np.float32)  # how many unlike examples those amount to
    likeness = Field(np.float32)  # the mean cosine of an example with the CAVs of the others
    share = Field(np.float32)  # its share of all examples given to the training, which tells how common it is
    location = Field(np.float32)  # of its scores on the background; see judge/significance.py
    spread = Field(np.float32)


def to_letters(sequence: str) -> NDArray[np.uint8]:
    """Each residue's place in AMINO_ACIDS, or 20."""
    return _PLACES[np.frombuffer(sequence.encode("ascii", "replace"), np.uint8)]


def to_features(vectors: NDArray[Any]) -> Features:
    """The directions of vectors."""
    scaled = vectors * (FEATURE_LENGTH / np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + 1e-12))[:, None]
    return np.asarray(np.clip(np.rint(scaled), -127, 127), np.int8)


def to_signs(vectors: NDArray[Any]) -> Signs:
    return np.packbits(vectors > 0, axis=1, bitorder="little")


def column_signs(columns: Columns) -> Signs:
    return np.ascontiguousarray(columns).view(np.uint8).reshape(-1, COLUMN.itemsize)


def weighted(weights: Mapping[str, float], terms: Terms) -> Numbers:
    return np.asarray(sum(weight * terms[name] for name, weight in weights.items()))


def ranks(counts: NDArray[Any]) -> NDArray[np.int64]:
    """From 0 up to each count in turn."""
    return np.asarray(np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts))


def check_spans(spans: Spans, length: int) -> None:
    """For a kernel, which trusts them."""
    if not ((spans[:, 0] >= 0) & (spans[:, 0] <= spans[:, 1]) & (spans[:, 1] <= length)).all():
        raise ValueError("a span lies outside what there is")


def to_columns(vectors: NDArray[Any], bits: Floats | None = None) -> Columns:
    """From [column, feature] and, if letters are to be scored, [column, amino acid]."""
    columns = np.zeros(len(vectors), COLUMN)
    columns["signs"] = to_signs(vectors)
    if bits is not None:
        levels = np.digitize(bits, (LETTER_BITS[1:] + LETTER_BITS[:-1]) / 2).astype(np.uint64)
        columns["letters"] = (levels << np.arange(0, 60, 3, dtype=np.uint64)).sum(axis=1)
    return columns


def letter_bits(columns: Columns) -> Floats:
    """[column, amino acid] of log-odds."""
    levels = columns["letters"][:, None] >> np.arange(0, 60, 3, dtype=np.uint64) & np.uint64(7)
    return np.asarray(LETTER_BITS[levels])


def consensus(bits: Floats) -> str:
    """Of the amino acids that score best in a column, the commonest."""
    return "".join(AMINO_ACIDS[place] for place in bits.argmax(axis=1))
