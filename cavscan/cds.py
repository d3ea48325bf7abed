"""A coding sequence, and the arithmetic that takes codons to the genome."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

COLUMNS = "contig", "contig_start", "contig_end", "strand"


class Piece(NamedTuple):
    """A stretch of one strand of a contig."""

    contig: str
    start: int
    end: int
    strand: str

    @property
    def length(self) -> int:
        return self.end - self.start

    def moved(self, bases: int) -> "Piece":
        return self._replace(start=self.start + bases, end=self.end + bases)

    def cut(self, first: int, last: int) -> "Piece":
        """Bases `first` to `last` of the piece, counted from its 5' end."""
        if self.strand == "+":
            return self._replace(start=self.start + first, end=self.start + last)
        return self._replace(start=self.end - last, end=self.end - first)

    def gap_to(self, other: "Piece") -> int | None:
        """The bases between this piece and the next, negative if it steps back, None if it is on another strand."""
        if (self.contig, self.strand) != (other.contig, other.strand):
            return None
        return other.start - self.end if self.strand == "+" else self.start - other.end


def as_runs(pieces: Iterable[Piece]) -> list[tuple[Piece, ...]]:
    """Pieces in the order of translation, as the fewest runs that BED12 can hold, each by rising position."""
    runs: list[list[Piece]] = []
    for piece in pieces:
        gap = runs[-1][-1].gap_to(piece) if runs else None
        if gap is None or gap < 0:
            runs.append([piece])
        elif gap > 0:
            runs[-1].append(piece)
        else:
            last = runs[-1].pop()
            runs[-1].append(piece._replace(start=min(last.start, piece.start), end=max(last.end, piece.end)))
    return [tuple(sorted(run)) for run in runs]


@dataclass(frozen=True, slots=True)
class Cds:
    """One protein's coding sequence at one locus."""

    id: str
    """The transcript's id, or failing that the CDS's own."""
    pieces: tuple[Piece, ...]
    """In the order of translation."""
    phase: int = 0
    """Bases before the first whole codon."""
    has_stop: bool | None = None
    """Whether the pieces hold the stop codon, if the annotation says."""
    ensembl: bool = False
    """Ensembl's proteins have an X for a partial first codon, where other tools' have nothing."""
    doubt: str = ""
    """Why only a protein of the right length can vouch for this CDS."""
    fault: str = ""
    """Why nothing can be placed on this CDS."""
    partial: str = ""
    """The ends of the protein that a contig's end has cut off: N, C or NC."""

    @property
    def bases(self) -> int:
        """From the first whole codon to the end."""
        return sum(piece.length for piece in self.pieces) - self.phase

    @property
    def codons(self) -> int:
        """Whole codons, less the stop codon if it is known to be among them."""
        return max(0, self.bases // 3 - bool(self.has_stop))

    def encodes(self, residues: int) -> bool:
        """Whether a protein this long fits, counted from the first whole codon and without its final stop."""
        if self.has_stop is not None:
            return residues == self.codons
        # Spare bases are a partial last codon, which some tools translate. Without them the last codon may be a stop.
        return residues in (self.codons, self.codons + 1 if self.bases % 3 else self.codons - 1)

    def locate(self, start: int, end: int) -> Iterator[Piece]:
        """Where whole codons `start` to `end` lie, in the order of translation."""
        first, last = self.phase + 3 * start, self.phase + 3 * end
        for piece in self.pieces:
            if max(first, 0) < min(last, piece.length):
                yield piece.cut(max(first, 0), min(last, piece.length))
            first, last = first - piece.length, last - piece.length

    def place(self, start: int, end: int) -> list[Piece]:
        """As `locate`, for residues of the protein that was translated from it. A partial last codon is left off."""
        return [] if self.fault else list(self.locate(start, min(end, self.codons)))

    def record(self, start: int, end: int) -> dict[str, object]:
        """Where residues lie, as `COLUMNS` of a table, 1-based. Of several runs, it gives the longest."""
        if not (runs := as_runs(self.place(start, end))):
            return dict.fromkeys(COLUMNS)
        run = max(runs, key=lambda run: sum(piece.length for piece in run))
        return dict(zip(COLUMNS, (run[0].contig, run[0].start + 1, run[-1].end, run[0].strand), strict=True))
