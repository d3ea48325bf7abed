"""The types that every stage shares. Coordinates are 0-based and half-open."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING, Literal

from cavscan.cds import Cds
from cavscan.errors import InputError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

AMINO_ACIDS = "LAGVSERTIDPKQNFYMHWC"  # in the order of ESM's tokens
SIGNIFICANT = 0.01  # the highest E-value of a significant hit


@dataclass(frozen=True, slots=True)
class Protein:
    """A sequence of upper-case letters. An internal stop keeps its position as `*`."""

    id: str
    sequence: str
    description: str = ""
    cds: Cds | None = field(default=None, repr=False)
    """Where on a contig it is encoded, if it was read from DNA."""
    max_evalue: float = field(default=math.inf, repr=False)
    """What its calls must pass unless a scan sets an E-value. It is low for a frame that may be open by chance."""

    def place(self, start: int, end: int) -> dict[str, object]:
        """The columns of a table that say where on the contig these residues lie. There are none without a `cds`."""
        return self.cds.record(start, end) if self.cds else {}

    def check(self) -> None:
        """For one that a program made itself: the model would read anything else as X."""
        if found := re.search(r"[^A-Z*]", self.sequence):
            raise InputError(f"{self.id} holds {found[0]!r}; a Protein takes upper-case letters and * alone")


@dataclass(frozen=True, slots=True)
class Motif:
    """What is known of a motif besides its vectors. The id has no blank and no `|`."""

    id: str
    name: str = ""
    description: str = ""
    clan: str = ""
    source: str = field(default="", compare=False)
    """What it was made from, if that was not examples: "HMM" or "consensus"."""
    type: str = field(default="", compare=False)
    """In Pfam's words: Family, Domain, Repeat, Motif, Coiled-coil or Disordered."""
    interpro: str = field(default="", compare=False)
    """The accession of the InterPro entry that it belongs to."""
    interpro_name: str = field(default="", compare=False)
    go_terms: tuple[str, ...] = field(default=(), compare=False)
    variant: int = field(default=0, compare=False)
    """In a scan's results, which of the motifs of this id it is, from 0."""


@dataclass(frozen=True, slots=True)
class Region:
    """An annotation from any source: residues `start` to `end` of a protein are an instance of a motif."""

    protein: str
    start: int
    end: int
    motif: Motif
    score: float = 0.0

    @property
    def lost(self) -> bool:
        """Whether another motif won the region. Only a call can lose."""
        return False


@dataclass(frozen=True, slots=True)
class Example:
    """Residues `start` to `end` of a protein, to train on. A bare segment is a protein of its own."""

    protein: Protein
    start: int
    end: int
    motif: Motif

    @property
    def segment(self) -> str:
        return self.protein.sequence[self.start : self.end]


@dataclass(frozen=True, slots=True)
class Call(Region):
    """An instance that a scan found. Its score is -log2 of its P-value in this protein, unless it is a window."""

    evalue: float = 0.0
    """Chance hits this good to expect in this protein, from all the motifs of the scan."""
    partial: Literal["", "N", "C", "NC"] = ""
    """The ends of the motif that the instance lacks."""
    level: Literal["family", "clan"] = "family"
    """`clan` where the evidence does not single out this family. A motif without a clan stands for its relatives."""
    nested_in: str = ""
    """The id of the motif whose call this one interrupts."""
    lost_to: str = ""
    """The id of the motif that won the region. Losers are reported only on request."""
    spans_stop: bool = False
    probability: float = 1.0
    """The chance that this is the right motif in the right place, as a curated annotation would have it."""
    presence: float = 1.0
    """The chance that such an annotation would put this motif or a relative here. Other motifs do not change it."""
    motif_start: int = 0
    motif_end: int = 0
    """The columns of the motif that the instance spans. Both are 0 where that is not known."""

    @property
    def lost(self) -> bool:
        return bool(self.lost_to)


@dataclass(frozen=True, slots=True, eq=False)
class Hit:
    """Residues `start` to `end` of a protein align to columns `motif_start` to `motif_end` of a motif."""

    motif: Motif
    consensus: str = field(repr=False)
    """One letter for each column of the motif: a query's own sequence, or the likeliest amino acids."""
    protein: Protein = field(repr=False)
    start: int
    end: int
    motif_start: int
    motif_end: int
    score: float
    """In bits: -log2 of the chance that an unrelated protein has so good a hit of this motif."""
    evalue: float
    path: NDArray[np.int16] = field(repr=False)
    """For each residue from `start` to `end` its column, or -1 in an insertion."""
    matched: int
    """The residues that lie in a column."""
    identical: int
    """Those of them that are the column's letter."""
    gaps: int

    @property
    def significant(self) -> bool:
        return self.evalue <= SIGNIFICANT

    @property
    def length(self) -> int:
        """Of the alignment, with its gaps."""
        return self.end - self.start + self.motif_end - self.motif_start - self.matched

    @property
    def identity(self) -> float:
        return self.identical / self.length

    @property
    def motif_coverage(self) -> float:
        return (self.motif_end - self.motif_start) / len(self.consensus)

    @property
    def protein_coverage(self) -> float:
        return (self.end - self.start) / len(self.protein.sequence)

    def rows(self) -> tuple[str, str]:
        """The motif's letters and the protein's, with dashes for gaps."""
        residues, upper, lower = self.protein.sequence[self.start : self.end], "", ""
        column, path = self.motif_start, self.path
        lasts = (path[1:] != path[:-1] + (path[:-1] >= 0)).nonzero()[0].tolist()  # of runs, matched or inserted
        for before, last in pairwise([-1, *lasts, len(path) - 1]):
            run, first = residues[before + 1 : last + 1], path.item(before + 1)
            if first < 0:
                upper, lower = upper + "-" * len(run), lower + run
            else:
                upper += self.consensus[column : first + len(run)]
                lower += "-" * (first - column) + run
                column = first + len(run)
        return upper, lower


@dataclass(frozen=True, slots=True)
class Result:
    """A protein's calls, by rising start, and its tracks: by motif id, one value a residue."""

    protein: Protein
    calls: tuple[Call, ...] = ()
    tracks: Mapping[str, NDArray[np.float32]] = field(default_factory=dict)
    alignments: tuple[Hit, ...] = field(default=(), compare=False)
    """One for each winner, if they were asked for."""
    go_terms: Mapping[str, tuple[str, ...]] | None = field(default=None, compare=False, repr=False)
    """GO ids by motif id, if they are to stand in place of the motifs' own."""
    expected: Mapping[str, float] = field(default_factory=dict, compare=False, repr=False)
    """By the id of each linear motif, the candidates that chance gives to a protein with such regions as this one's."""
    scanned_with: str = field(default="", compare=False, repr=False)
    """The scanner's record of its dictionaries and settings."""

    @property
    def winners(self) -> list[Call]:
        return [call for call in self.calls if not call.lost]

    def terms_of(self, call: Call) -> tuple[str, ...]:
        """A loser has no GO terms, nor has a call that may be a sister family, whose function can differ."""
        if call.level != "family" or call.lost:
            return ()
        return call.motif.go_terms if self.go_terms is None else self.go_terms.get(call.motif.id, ())

    def records(self) -> list[dict[str, object]]:
        """A flat row for each call, with the columns of the TSV. Its positions too are 1-based and inclusive."""
        return [
            {"protein": call.protein, "start": call.start + 1, "end": call.end}
            | {"motif": call.motif.id, "name": call.motif.name, "score": call.score, "evalue": call.evalue}
            | {"clan": call.motif.clan, "level": call.level, "partial": call.partial, "nested_in": call.nested_in}
            | {"lost_to": call.lost_to, "spans_stop": call.spans_stop, "probability": call.probability}
            | {"description": call.motif.description, "presence": call.presence}
            | {"motif_start": call.motif_start + 1 if call.motif_end else None, "motif_end": call.motif_end or None}
            | {"protein_length": len(self.protein.sequence) or None, "scanned_with": self.scanned_with}
            | self.protein.place(call.start, call.end)
            for call in self.calls
        ]
