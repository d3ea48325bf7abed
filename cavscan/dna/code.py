"""Genetic codes: translating, and how much likelier a translation is as protein than as chance."""

from functools import cache, lru_cache
from itertools import product

import numpy as np
from Bio.Data.CodonTable import unambiguous_dna_by_id
from Bio.Data.IUPACData import ambiguous_dna_complement, ambiguous_dna_values
from numpy.typing import NDArray

from cavscan.errors import UsageError
from cavscan.read.contigs import BASES

Letters = NDArray[np.uint8]
STOP, UNKNOWN = b"*X"

_NUMBERS = bytes.maketrans(BASES, bytes(range(len(BASES))))
_COMPLEMENT = bytes.maketrans(BASES, "".join(ambiguous_dna_complement[base] for base in BASES.decode()).encode())
# Percent of the residues of data/background.faa.
_IN_PROTEINS = dict(
    zip(
        "ACDEFGHIKLMNPQRSTVWY",
        (7.5, 1.4, 5.7, 6.8, 3.9, 6.5, 2.4, 5.9, 6.0, 9.8, 2.3, 4.3, 4.8, 4.0, 5.3, 7.3, 5.5, 6.5, 1.2, 3.0),
        strict=True,
    )
)


def reverse_complement(bases: bytes) -> bytes:
    return bases.translate(_COMPLEMENT)[::-1]


def gc_percent(bases: bytes) -> int:
    """A short sequence says little, and is drawn towards 50."""
    strong, weak = bases.count(b"G") + bases.count(b"C"), bases.count(b"A") + bases.count(b"T")
    return min(max(round(100 * (strong + 50) / (strong + weak + 100)), 10), 90)


class Code:
    """One of NCBI's. A codon that can be a stop or an amino acid is read as the amino acid."""

    def __init__(self, number: int) -> None:
        if number not in unambiguous_dna_by_id:
            known = ", ".join(map(str, sorted(unambiguous_dna_by_id)))
            raise UsageError(f"there is no genetic code {number}; NCBI's are {known}")
        table = unambiguous_dna_by_id[number]
        self.starts = frozenset(codon.encode() for codon in table.start_codons)
        self.codons: dict[str, str] = dict.fromkeys(table.stop_codons, "*") | table.forward_table
        self._letters = np.full((16, 16, 16), UNKNOWN, np.uint8)
        for numbers in product(range(len(BASES)), repeat=3):
            choices = product(*(ambiguous_dna_values[chr(BASES[n])] for n in numbers))
            if len(meanings := {self.codons["".join(codon)] for codon in choices}) == 1:
                self._letters[numbers] = ord(meanings.pop())

    def translate(self, bases: bytes) -> Letters:
        """Its whole codons. One whose unknown bases leave a doubt is X."""
        codons = np.frombuffer(bases.translate(_NUMBERS), np.uint8, len(bases) // 3 * 3).reshape(-1, 3)
        letters: Letters = self._letters[codons[:, 0], codons[:, 1], codons[:, 2]]
        return letters


genetic_code = cache(Code)


@lru_cache(maxsize=256)
def odds(code: Code, gc: int) -> tuple[NDArray[np.float64], float]:
    """By letter, the bits in favour of protein over random DNA of this percent GC; and the chance of a stop there."""
    base = {"G": gc / 200, "C": gc / 200, "A": 0.5 - gc / 200, "T": 0.5 - gc / 200}
    chances = dict.fromkeys([*_IN_PROTEINS, "*"], 1e-4)  # Some codes have no certain stop.
    for codon, letter in code.codons.items():
        chances[letter] += base[codon[0]] * base[codon[1]] * base[codon[2]]
    bits = np.zeros(256)
    for letter, percent in _IN_PROTEINS.items():
        bits[ord(letter)] = np.log2(percent / 100 / chances[letter])
    return bits, chances["*"]
