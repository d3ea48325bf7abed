"""What is searched with: the columns of a sequence, or of a dictionary's motif."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from cavscan.align.sites import LinearMotif
from cavscan.builder.fitting import USUAL_LIKENESS, blosum
from cavscan.core import Motif, Protein
from cavscan.dictionary import Dictionary
from cavscan.errors import InputError
from cavscan.records import MAX_COLUMNS, Embedded, Floats, MotifStats, consensus, letter_bits, to_letters


@dataclass(frozen=True, eq=False)
class Query:
    motif: Motif
    consensus: str
    vectors: Floats = field(repr=False)  # [column, feature], of unit length
    letter_bits: Floats = field(repr=False)  # [column, amino acid] of log-odds
    examples: int = 1
    diversity: float = 1.0  # how many unlike examples those amount to
    likeness: float = USUAL_LIKENESS
    linear: LinearMotif | None = field(default=None, repr=False)  # which finds the hits, in place of the columns
    stats: MotifStats | None = field(default=None, repr=False)  # of a dictionary's motif, which a scan can judge


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-6), np.float32)


def sign_vectors(signs: NDArray[np.uint8]) -> Floats:
    """Of unit length."""
    bits = np.unpackbits(signs, axis=1, bitorder="little")
    return np.asarray((bits * np.float32(2) - 1) / bits.shape[1] ** 0.5, np.float32)


def checked_length(protein: Protein) -> Protein:
    protein.check()
    if (length := len(protein.sequence)) > MAX_COLUMNS:
        raise InputError(f"{protein.id} has {length:,} residues, over the limit of {MAX_COLUMNS:,} for a query")
    return protein


def from_protein(embedded: Embedded) -> Query:
    protein, (usual, substitutes) = embedded.protein, blosum()
    bits = np.vstack([np.log2(substitutes / usual), np.zeros(len(usual))]).astype(np.float32)
    motif = Motif(protein.id, description=protein.description)
    return Query(
        motif, protein.sequence, unit(embedded.features.astype(np.float32)), bits[to_letters(protein.sequence)]
    )


def from_dictionary(dictionary: Dictionary) -> Iterator[Query]:
    stats = dictionary.stats
    for number, motif in enumerate(dictionary.motifs):
        columns = dictionary.columns_of(number)
        bits = letter_bits(columns)
        examples = int(stats.examples[number]), float(stats.diversity[number]), float(stats.likeness[number])
        vectors, linear = sign_vectors(columns["signs"]), dictionary.linear.get(motif.id)
        yield Query(motif, consensus(bits), vectors, bits, *examples, linear, stats[[number]])
