"""Genes of bacteria, archaea and their viruses, by pyrodigal with Prodigal's defaults."""

import copy
import logging
import warnings
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import Any

from cavscan.dna.frames import Gene
from cavscan.errors import MissingExtraError, UsageError
from cavscan.read.contigs import Contig

log = logging.getLogger(__name__)

LARGEST_GENOME = 16_000_000  # bases that are trained on, and of a contig whose genes are called in one piece
GAP = 1_000  # unknown bases in a row that no gene crosses. Prodigal alone would make one gene of a scaffold's gap
_SPACER = b"TTAATTAATTAA"  # Prodigal joins contigs by stops in all six frames.


def _library() -> ModuleType:
    try:
        import pyrodigal
    except ImportError:  # conda-forge lacks it, so a conda package can only suggest it.
        raise MissingExtraError("--genes prokaryote or meta", "pyrodigal") from None
    return pyrodigal


def _sample(contigs: Iterable[Contig]) -> tuple[bytes, int]:
    """What Prodigal trains on, and how many of its bases are known."""
    sample, count, known = bytearray(), 0, 0
    for contig in contigs:
        part = contig.bases[: LARGEST_GENOME - len(sample)]
        contig.bases.clear()  # Training needs the memory.
        sample += part + _SPACER
        count, known = count + 1, known + len(part) - part.count(b"N")
        if len(sample) >= LARGEST_GENOME:
            break
    return bytes(sample if count > 1 else sample.removesuffix(_SPACER)), known


class Prodigal:
    """It learns the genes of `genome`, or without one picks among Prodigal's ready models for each contig."""

    def __init__(self, genome: Iterable[Contig] | None, code: int | None) -> None:
        pyrodigal = _library()
        if code is not None and code not in pyrodigal.TRANSLATION_TABLES:
            known = ", ".join(map(str, sorted(pyrodigal.TRANSLATION_TABLES)))
            raise UsageError(f"Prodigal does not know the genetic code {code}, but only {known}")
        sample, size = _sample(genome or ())
        self._finder: Any
        if size >= pyrodigal.MIN_SINGLE_GENOME:
            if size < pyrodigal.IDEAL_SINGLE_GENOME:
                log.warning("%s bases are few to learn a genome's genes from; --genes meta may do better", f"{size:,}")
            self._finder = pyrodigal.GeneFinder(mask=True, min_mask=GAP)
            with warnings.catch_warnings(action="ignore"):
                self._finder.train(sample, translation_table=code or 11)
            return
        if size:
            log.info("%s bases are too few to learn from, so genes are called as with --genes meta", f"{size:,}")
        models = pyrodigal.METAGENOMIC_BINS
        if code is not None:
            models = pyrodigal.MetagenomicBins(
                pyrodigal.MetagenomicBin(copy.deepcopy(model.training_info), model.description) for model in models
            )
            for model in models:
                model.training_info.translation_table = code
        self._finder = pyrodigal.GeneFinder(meta=True, metagenomic_bins=models, mask=True, min_mask=GAP)

    def __call__(self, bases: bytes) -> Iterator[Gene]:
        for gene in self._finder.find_genes(bases):
            cut = (gene.partial_begin, gene.partial_end)[:: gene.strand]
            strand, partial = "+" if gene.strand > 0 else "-", "N" * cut[0] + "C" * cut[1]
            yield Gene(gene.begin - 1, gene.end, strand, gene.translate().removesuffix("*"), partial)
