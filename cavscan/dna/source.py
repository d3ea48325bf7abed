"""The proteins that a command works on, read or translated, and checked before any work is done."""

import hashlib
import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from cavscan.core import Protein
from cavscan.errors import UsageError
from cavscan.formats import gff3
from cavscan.formats.labels import label, labelled
from cavscan.formats.placed import gene_lines
from cavscan.read import sniff
from cavscan.read.fasta import Census, check_proteins, looks_like_dna, read_proteins, write_proteins
from cavscan.system.files import PathLike, is_stream, named_errors, numbered_pieces
from cavscan.system.outputs import text_output
from cavscan.system.signatures import binary_kind

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Translation:
    """The options for DNA."""

    genes: str | None = None
    genetic_code: int | None = None
    save_proteins: PathLike | None = None
    save_genes: PathLike | None = None
    threads: int | None = None

    @property
    def given(self) -> list[str]:
        names = "genes", "genetic_code", "save_proteins", "save_genes"
        return [f"--{name.replace('_', '-')}" for name in names if getattr(self, name) is not None]

    def refuse(self, path: PathLike, what: str) -> None:
        """For an input that is not read as DNA."""
        if self.given:
            raise UsageError(f"{self.given[0]} is for DNA, but {path} is {what}")


class Source(NamedTuple):
    proteins: Iterator[Protein]
    census: Census | None
    """None for a pipe of proteins."""
    from_dna: bool = False


def is_dna(path: PathLike) -> bool:
    """By the start of a file, which is no pipe."""
    if not os.path.isfile(path) or binary_kind(path):
        return False
    if sniff.format_of_file(path) in sniff.ANNOTATED:
        return True
    lines = (line[:1000] for _, line in islice(numbered_pieces(path, "replace"), 1000) if not line.startswith(">"))
    return looks_like_dna("".join(filter(str.isalpha, "".join(lines))).upper())


def _translated(path: PathLike, how: Translation, genes: str, ungap: bool, skip_invalid: bool) -> Source:
    """Genes are found once, and wait in a temporary file. No contig is then in memory beside the model."""
    from cavscan.dna.reading import read_genes  # It brings numpy and Biopython.

    digest, count, residues = hashlib.sha256(), 0, 0
    waiting = tempfile.TemporaryFile("w+", encoding="utf-8")  # noqa: SIM115
    with named_errors(f"the genes of {path} in {tempfile.gettempdir()}"), ExitStack() as stack:
        fasta, models = (
            each and stack.enter_context(text_output(each)) for each in (how.save_proteins, how.save_genes)
        )
        if models:
            models.write(gff3.HEADER)
        options = {"ungap": ungap, "skip_invalid": skip_invalid}
        for protein in read_genes(path, genes, genetic_code=how.genetic_code, threads=how.threads, **options):
            waiting.write(line := f"{protein.sequence}\t{label(protein)}\n")
            digest.update(line.encode())
            count, residues = count + 1, residues + len(protein.sequence)
            if fasta:
                write_proteins([protein], fasta)
            if models:
                models.writelines(gene_lines(protein))
        waiting.seek(0)
    log.log(logging.INFO if count else logging.WARNING, "%s: %s protein%s", path, f"{count:,}", "s" * (count != 1))

    def proteins() -> Iterator[Protein]:
        with waiting:
            for sequence, _, text in (line[:-1].partition("\t") for line in waiting):
                yield labelled(text, sequence)

    return Source(proteins(), Census(count, residues, digest.hexdigest()), from_dna=True)


def open_source(
    path: PathLike, how: Translation, *, ungap: bool = False, allow_dna: bool = False, skip_invalid: bool = False
) -> Source:
    annotated = not is_stream(path) and sniff.format_of_file(path) in sniff.ANNOTATED
    if how.genes and allow_dna:
        raise UsageError("--genes translates DNA, and --allow-dna reads it as protein: give one of them")
    if how.genes or annotated:
        return _translated(path, how, how.genes or "annotated", ungap, skip_invalid)
    how.refuse(path, "read as protein without --genes")
    reading = {"ungap": ungap, "allow_dna": allow_dna, "skip_invalid": skip_invalid}
    census = None if is_stream(path) else check_proteins(path, **reading)
    return Source(read_proteins(path, **reading, checked=census is not None), census)
