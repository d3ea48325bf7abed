"""The outputs for proteins that were read from DNA. BED and GFF3 are on the contigs, and tables say where."""

from dataclasses import replace
from functools import partial

from cavscan.cds import COLUMNS as ON_CONTIG
from cavscan.formats import hits, placed, tsv
from cavscan.write.kinds import TEXTS
from cavscan.write.rankings import KINDS


def _widened(header: str) -> str:
    return "\t".join([header.rstrip("\n"), *ON_CONTIG]) + "\n"


TEXTS_ON_CONTIGS = TEXTS | {
    "tsv": replace(
        TEXTS["tsv"],
        text=partial(tsv.text, columns=(*tsv.COLUMNS, *ON_CONTIG)),
        tabs=(len(tsv.COLUMNS) + len(ON_CONTIG) - 1,),
        header=_widened(tsv.HEADER),
    ),
    "bed": replace(TEXTS["bed"], text=lambda result: "", rows=placed.calls_bed),
    "gff3": replace(TEXTS["gff3"], text=lambda result: "", preamble=None, rows=placed.calls_gff3),
}
KINDS_ON_CONTIGS = KINDS | {
    "tsv": replace(KINDS["tsv"], header=_widened(hits.HEADER), text=hits.tsv_on_contigs),
    "bed": replace(KINDS["bed"], rows=placed.hit_bed),
    "gff3": replace(KINDS["gff3"], preamble=None, rows=placed.hit_gff3),
}
