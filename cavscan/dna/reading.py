"""From a file of DNA to its proteins, a window at a time."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain
from typing import NamedTuple

from cavscan.cds import Cds, Piece
from cavscan.core import Protein
from cavscan.dna import code as codes
from cavscan.dna.frames import Gene, coding_stretches, transcript_genes
from cavscan.dna.prodigal import LARGEST_GENOME, Prodigal
from cavscan.errors import UsageError
from cavscan.read import sniff
from cavscan.read.contigs import WAYS, Contig, checked, fasta_contigs
from cavscan.read.fasta import MAX_RESIDUES
from cavscan.read.genbank import annotated_contigs
from cavscan.system.files import PathLike, rereadable
from cavscan.system.parallel import Workers, batched

log = logging.getLogger(__name__)

WINDOW = 3_000_000  # bases of a long contig that are looked at at once
_MARGIN = 3 * MAX_RESIDUES + 9  # bases on either side of a window, so that any gene that starts in it is seen whole
_BATCH, _AT_ONCE = 20_000, 3_000_000  # bases in one piece of work, and in all that are under way, at the least

Finder = Callable[[bytes], Iterable[Gene]]


class _Window(NamedTuple):
    contig: str
    bases: bytes
    offset: int
    """Of its bases on the contig."""
    own: range
    """The starts of the genes that it answers for, among its bases."""


def _size(window: _Window) -> int:
    return len(window.bases) + 100  # for its name


def _windows(contigs: Iterable[Contig], whole: int) -> Iterator[_Window]:
    """A contig of up to `whole` bases is one window."""
    for contig in contigs:
        size = whole if len(contig.bases) <= whole else WINDOW
        for start in range(0, len(contig.bases), size):
            offset = max(start - _MARGIN, 0)
            bases = bytes(memoryview(contig.bases)[offset : start + size + _MARGIN])
            yield _Window(contig.id, bases, offset, range(start - offset, start - offset + size))
        contig.bases.clear()  # The reader holds it while the next one grows.


def _found(find: Finder, windows: list[_Window]) -> list[tuple[Piece, Gene]]:
    return [
        (Piece(window.contig, gene.start, gene.end, gene.strand).moved(window.offset), gene)
        for window in windows
        for gene in sorted(find(window.bases))
        if gene.start in window.own
    ]


def _all_found(find: Finder, windows: Iterable[_Window], threads: int | None) -> Iterator[tuple[Piece, Gene]]:
    """Threads share a few megabases at a time, so that memory does not grow with their number."""
    with Workers(threads) as workers:
        for some in batched(windows, _size, _AT_ONCE):
            yield from chain.from_iterable(workers.map(partial(_found, find), batched(some, _size, _BATCH)))


def _named(found: Iterable[tuple[Piece, Gene]], path: PathLike) -> Iterator[Protein]:
    """As Prodigal names them: by the contig, and the gene's number along it."""
    contig, number = "", 0
    for piece, gene in found:
        contig, number = piece.contig, number + 1 if piece.contig == contig else 1
        name, place = f"{contig}_{number}", f"{contig}:{piece.start + 1}-{piece.end}({piece.strand})"
        if len(gene.sequence) > MAX_RESIDUES:
            log.warning(
                "%s: the frame at %s is over the limit of %s residues; skipped", path, place, f"{MAX_RESIDUES:,}"
            )
            continue
        cds = Cds(name, (piece,), has_stop=piece.length > 3 * len(gene.sequence), partial=gene.partial)
        description = f"{place} partial={gene.partial}" if gene.partial else place
        yield Protein(name, gene.sequence, description, cds, gene.max_evalue)


def read_genes(
    path: PathLike,
    genes: str = "annotated",
    *,
    genetic_code: int | None = None,
    threads: int | None = None,
    ungap: bool = False,
    skip_invalid: bool = False,
) -> Iterator[Protein]:
    """Stream the proteins of a file of DNA: FASTA, GenBank or EMBL. Each has its `cds`.

    genes: "prokaryote", "meta", "transcripts", "frames", or "annotated" for the file's own CDS features.
    genetic_code: NCBI's number. The default is 11 for "prokaryote", 11 or 4 as suits a contig for "meta", and else 1.
    """
    if genes not in WAYS:
        raise UsageError(f"genes is {genes!r}, not one of {', '.join(WAYS)}")
    code = codes.genetic_code(1 if genetic_code is None else genetic_code)
    with ExitStack() as stack:
        source = stack.enter_context(rereadable(path))
        annotated = sniff.format_of_file(source) in sniff.ANNOTATED
        if genes == "annotated":
            if not annotated:
                raise UsageError(
                    f"{path} is no GenBank or EMBL file; choose among {', '.join(WAYS[:-1])} for its genes"
                )
            from cavscan.dna.annotated import annotated_proteins  # Biopython's features are slow to import.

            yield from annotated_proteins(source, genetic_code, skip_invalid)
            return

        def contigs(quiet: bool = False) -> Iterator[Contig]:
            records = annotated_contigs(source) if annotated else fasta_contigs(source, ungap)
            return checked(records, source, skip_invalid, quiet)

        find: Finder
        if genes in ("prokaryote", "meta"):
            find, size = Prodigal(contigs(quiet=True) if genes == "prokaryote" else None, genetic_code), LARGEST_GENOME
        else:
            find, size = partial(coding_stretches if genes == "frames" else transcript_genes, code=code), WINDOW
        yield from _named(_all_found(find, _windows(contigs(), size), threads), path)
