"""Bindings of seeds.h: the words that proteins share with the consensus of motifs."""

import numpy as np
from numpy.typing import NDArray

from cavscan.native import array, call, real
from cavscan.records import COLUMN, LETTER_BITS, Columns, Field, Spans, Table, check_spans

_LINK = np.dtype([("letters", "u8"), ("next", "i4"), ("motif", "i4")])
_CLASSES = "ILMV", "FY", "KR", "DE", "ST", *"ACGHNPQW"  # of the letters that count as one in a word
_CLASS_OF = np.array([sum(n * (chr(byte) in own) for n, own in enumerate(_CLASSES, 1)) for byte in range(256)], "u1")
_IDENTICAL = float(LETTER_BITS[-2]) - 0.01  # bits: any amino acid earns more in a column that was made of it alone


class Seeds(Table):
    """Stretches of letters without a gap."""

    protein = Field(np.int32)
    motif = Field(np.int32)
    residue = Field(np.int32)  # one of the stretch, counted from the protein's start
    column = Field(np.int32)  # and its column, counted from the motif's
    bits = Field(np.float32)


class Words:
    """Those of `width` letters in the motifs, of which number m has the columns from bounds[m] to bounds[m + 1]."""

    def __init__(self, columns: Columns, bounds: NDArray[np.int64], width: int) -> None:
        check_spans(np.column_stack([bounds[:-1], bounds[1:]]), len(columns))
        if not 2 <= width <= 7:
            raise ValueError("a word has 2 to 7 letters")
        self._motifs, hash_bits = len(bounds) - 1, min(len(columns).bit_length() + 8, 22)
        heads, links = (
            array(np.empty(33 << hash_bits - 5, np.int32), np.int32),
            array(np.empty(len(columns), _LINK), _LINK),
        )
        limits, hashing = array(bounds, np.int64), (width, hash_bits, array(_CLASS_OF, np.uint8))
        self._table = heads, links, limits, *hashing, array(LETTER_BITS, np.float32)
        call("list_words", array(columns, COLUMN), limits, self._motifs, *hashing, heads, links)

    def seeds(self, letters: NDArray[np.uint8], spans: Spans, step: int, least: float) -> Seeds:
        """The stretches around every word, or every second, that earn `least` bits or are a whole peptide."""
        check_spans(spans, len(letters))
        inputs = array(letters, np.uint8), array(spans, np.int64), len(spans), min(max(step, 1), 2), real(least)
        room, found = -1, 1024
        while found > room:
            seeds, reached = np.empty(room := found, Seeds.DTYPE), array(np.zeros((self._motifs, 2), "i8"), np.int64)
            found = call(
                "find_seeds", *self._table, *inputs, real(_IDENTICAL), reached, array(seeds, Seeds.DTYPE), room
            )
        return Seeds(seeds[:found])
