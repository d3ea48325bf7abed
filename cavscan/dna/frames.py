"""The stretches of six frames that may code, and the open reading frames of transcripts."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavscan.cds import Piece
from cavscan.dna.code import STOP, UNKNOWN, Code, Letters, gc_percent, odds, reverse_complement

SHORTEST = 20  # codons of a frame's stretch
LEAST_BITS = 5.0  # of a stretch that is kept
STOP_BITS = 4.0  # what a stop between two stretches costs them, as in a pseudogene
BY_CHANCE = 0.05
"""A stretch's calls need an E-value under this, divided by the number of such stretches in a megabase of random DNA.

Those of rank 1, 2, 3, ... then give BY_CHANCE * (1 + 1/2 + 1/3 + ...) calls, which is under 0.5 for 10,000 of them.
"""
SHORTEST_ORF, SHORTEST_FURTHER_ORF = 30, 100  # codons of a transcript's best, and of its others


class Gene(NamedTuple):
    """What a way of finding genes gives, on the bases that it was shown."""

    start: int
    end: int
    strand: str
    sequence: str
    partial: str = ""
    max_evalue: float = math.inf


@dataclass(frozen=True)
class _Frame:
    """A reading frame, and its stretches between stops and unknown codons."""

    place: Piece
    letters: Letters
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    bits: NDArray[np.float64]
    """How rare each stretch is in random DNA, by its length or by the amino acids of its best part."""
    stop: float
    """The chance of a stop codon in random DNA."""

    def gene(self, first: int, last: int, bits: float, with_stop: bool = False) -> Gene:
        _, start, end, strand = self.place.cut(3 * first, 3 * (last + with_stop))
        # A megabase has two million codons, and each stretch has two ways to stand out.
        rivals = 2 * 2e6 * self.stop * 2 ** -min(bits, 100)
        partial = "N" * (first == 0) + "C" * (last == len(self.letters))
        return Gene(
            start, end, strand, self.letters[first:last].tobytes().decode(), partial, float(f"{BY_CHANCE / rivals:.2g}")
        )


def _frames(bases: bytes, code: Code) -> Iterator[_Frame]:
    by_letter, stop = odds(code, gc_percent(bases))
    for strand, own in (("+", bases), ("-", reverse_complement(bases))):
        for phase in range(min(3, len(bases) - 2)):
            letters = code.translate(own[phase:])
            closed = np.append((letters == STOP) | (letters == UNKNOWN), True)
            ends = np.flatnonzero(closed)
            starts = np.append(0, ends[:-1] + 1)
            # The best part that ends at a codon is the rise of the running sum since its lowest. A stop is a cliff.
            sums = np.cumsum(np.where(closed, -1e6, by_letter[np.append(letters, STOP)]))
            best = np.maximum.reduceat(sums - np.minimum(np.minimum.accumulate(sums), 0), starts)
            bits = np.maximum(best, (starts - ends) * math.log2(1 - stop))
            place = Piece("", 0, len(bases), strand).cut(phase, len(bases))
            yield _Frame(place, letters, starts, ends, bits, stop)


def coding_stretches(bases: bytes, code: Code) -> Iterator[Gene]:
    """From stop to stop, in any frame. Neighbours are joined, so that a domain may run through a stop."""
    for frame in _frames(bases, code):
        kept = (frame.bits >= LEAST_BITS) & (frame.ends - frame.starts >= SHORTEST)
        for first, after in np.flatnonzero(np.diff(kept, prepend=False, append=False)).reshape(-1, 2).tolist():
            bits = float(frame.bits[first:after].sum()) - STOP_BITS * (after - first - 1)
            yield frame.gene(frame.starts.item(first), frame.ends.item(after - 1), bits)


def _open_frames(bases: bytes, code: Code) -> Iterator[tuple[float, Gene]]:
    """From the first M after a stop, or from the transcript's start, to the next stop or the transcript's end."""
    for frame in _frames(bases, code):
        text, first = frame.letters.tobytes(), 0
        for stretch in text.split(b"*"):
            start, end = first + (stretch.find(b"M") if first else 0), first + len(stretch)
            if start >= first and end - start - text.count(b"X", start, end) >= SHORTEST_ORF:
                bits = float(frame.bits[slice(*np.searchsorted(frame.starts, (first, end + 1)))].sum())
                yield bits, frame.gene(start, end, bits, with_stop=end < len(text))
            first = end + 1


def _shadows(better: Gene, gene: Gene) -> bool:
    """Whether a gene is mostly another frame of a longer one."""
    shared = min(better.end, gene.end) - max(better.start, gene.start)
    return len(better.sequence) >= len(gene.sequence) and 2 * shared > gene.end - gene.start


def transcript_genes(bases: bytes, code: Code) -> Iterator[Gene]:
    """The likeliest open reading frame on either strand, and the long ones that no likelier and longer one covers."""
    kept: list[Gene] = []
    for _, gene in sorted(_open_frames(bases, code), reverse=True):
        long = len(gene.sequence) >= SHORTEST_FURTHER_ORF
        if not kept or (long and not any(_shadows(better, gene) for better in kept)):
            kept.append(gene)
            yield gene._replace(max_evalue=math.inf) if long else gene
