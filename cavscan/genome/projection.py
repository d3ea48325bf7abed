"""Placing proteins on their coding sequences, and calls on the genome. What is in doubt is named and left out."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from cavscan.cds import Cds, Piece
from cavscan.core import Region
from cavscan.errors import InputError
from cavscan.formats.bedgraph import read_lengths
from cavscan.formats.placed import Projection, projections
from cavscan.genome.genes import Genes
from cavscan.read.fasta import read_proteins
from cavscan.system.files import PathLike


class Outline(NamedTuple):
    """As much of a protein as placing it takes."""

    length: int
    leading_x: bool | None = None
    """None where only the length is known."""


def read_outlines(fasta: PathLike | None, tracks: PathLike | None, **reading: bool) -> dict[str, Outline] | None:
    """The proteins of a FASTA file and of a folder of tracks, which have to agree. None if neither is given."""
    proteins = read_proteins(fasta, **reading) if fasta else ()
    outlines = {protein.id: Outline(len(protein.sequence), protein.sequence.startswith("X")) for protein in proteins}
    for protein, length in read_lengths(tracks).items() if tracks else ():
        if (found := outlines.setdefault(protein, Outline(length)).length) != length:
            raise InputError(f"{protein} has {found} residues, but its tracks have {length}", fasta)
    return outlines if fasta or tracks else None


@dataclass(frozen=True, slots=True)
class Locus:
    """A protein on one coding sequence."""

    cds: Cds
    skipped: int
    """Residues before the first whole codon: 1 for Ensembl's leading X."""
    length: int
    """The most residues that the protein can have."""

    def locate(self, start: int, end: int) -> list[Piece]:
        """Where the residues' codons lie, less a partial codon at either end of the protein."""
        return list(self.cds.locate(max(start - self.skipped, 0), min(end - self.skipped, self.cds.codons)))


@dataclass(frozen=True, slots=True)
class Unplaced:
    """A protein that cannot be placed, with its call if it has one."""

    protein: str
    reason: str
    call: Region | None = None


def _fit(cds: Cds, protein: Outline | None) -> Locus | str:
    """The protein on the CDS, or the reason why it does not go there."""
    if cds.fault:
        return cds.fault
    if cds.phase and cds.ensembl and (protein is None or protein.leading_x is None):
        return "its CDS starts inside a codon, for which Ensembl's proteins have an X; give --proteins to settle it"
    if protein is None:
        if cds.doubt:
            return f"{cds.doubt}; give --proteins to check it"
        return Locus(cds, 0, cds.codons + (cds.bases % 3 > 0))
    for skipped in (1, 0) if cds.phase and protein.leading_x else (0,):
        if cds.encodes(protein.length - skipped):
            return Locus(cds, skipped, protein.length)
    return f"it has {protein.length} residues, but the CDS of {cds.id} has {cds.bases // 3} codons"


class Projector:
    """Maps residues to the genome. With `proteins`, it places only those whose length agrees with their CDS."""

    def __init__(self, genes: Genes, proteins: Mapping[str, Outline] | None = None) -> None:
        self.genes, self._proteins = genes, proteins
        self.lengths = {protein: outline.length for protein, outline in (proteins or {}).items()}

    def place(self, protein: str) -> list[Locus] | Unplaced:
        """Every locus of a protein. It has several when several genes have its protein_id."""
        found, same_protein = self.genes.find(protein)
        if not found:
            return Unplaced(protein, "no CDS has this id")
        if self._proteins is not None and protein not in self._proteins:
            return Unplaced(protein, "it is not among the proteins, so its length cannot be checked")
        outline = None if self._proteins is None else self._proteins[protein]
        if not same_protein or (outline is None and len({cds.codons for cds in found if not cds.fault}) > 1):
            some = ", ".join(f"{cds.id} on {cds.pieces[0].contig}" for cds in found[:3])
            return Unplaced(protein, f"the id is ambiguous: {len(found)} coding sequences answer to it ({some})")
        fits = [_fit(cds, outline) for cds in found]
        # Transcripts that differ only in their untranslated ends share a locus.
        loci = {fit.cds.pieces: fit for fit in reversed(fits) if isinstance(fit, Locus)}
        return [*loci.values()][::-1] or Unplaced(protein, str(fits[0]))

    def project(self, call: Region) -> Iterator[Projection | Unplaced]:
        loci = self.place(call.protein)
        if isinstance(loci, Unplaced):
            yield Unplaced(call.protein, loci.reason, call)
        elif call.end > loci[0].length:
            yield Unplaced(call.protein, f"the call lies past the end of its CDS of {loci[0].length} codons", call)
        elif not loci[0].locate(call.start, call.end):
            yield Unplaced(call.protein, "the call covers no whole codon", call)
        else:
            for locus in loci:
                yield from projections(call, locus.cds.id, locus.locate(call.start, call.end))

    def project_all(self, calls: Iterable[Region]) -> tuple[list[Projection], list[Unplaced]]:
        """Projections by position, and the calls left out, followed by the other proteins that have no place."""
        results = [result for call in calls for result in self.project(call)]
        placed = [result for result in results if isinstance(result, Projection)]
        unplaced = [result for result in results if isinstance(result, Unplaced)]
        named = {result.protein for result in unplaced}
        others = (self.place(protein) for protein in self._proteins or () if protein not in named)
        unplaced += [result for result in others if isinstance(result, Unplaced)]
        return sorted(placed, key=lambda it: (it.blocks[0].contig, it.blocks[0].start, it.blocks[-1].end)), unplaced
