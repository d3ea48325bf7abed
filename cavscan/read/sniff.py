"""Telling sequence formats apart by their first line."""

import re
from itertools import islice

from cavscan.system.files import PathLike, numbered_pieces

FASTA = "FASTA"
STOCKHOLM = "a Stockholm alignment"
UNIPROT = "a UniProt flat file"
GENBANK = "a GenBank file"
EMBL = "an EMBL file"
CLUSTAL = "a Clustal alignment"
MSF = "an MSF alignment"
PHYLIP = "a PHYLIP alignment"
NEXUS = "a NEXUS alignment"
PIR = "PIR"
GFF = "GFF"
TABLE = "a table"
HMMER = "a HMMER profile, which `train --hmm` takes"
MEME = "a file of MEME's motifs, which `train --meme` takes"
ALIGNMENTS = (STOCKHOLM, CLUSTAL, MSF, PHYLIP, NEXUS, PIR)
ANNOTATED = (GENBANK, EMBL)
SEQUENCE_FORMATS = (FASTA, UNIPROT, *ALIGNMENTS)

_SIGNATURES = {
    PIR: r">(P1|F1);",
    FASTA: r">",
    STOCKHOLM: r"# STOCKHOLM",
    EMBL: r"ID   .*\sBP\.$",
    UNIPROT: r"ID   \S",
    CLUSTAL: r"CLUSTALW?\b|(MUSCLE|PROBCONS|MSAPROBS|Kalign|EASEL|Biopython) .*alignment",
    MSF: r"PileUp\b|!![AN]A_MULTIPLE_ALIGNMENT|(\S+ +)?MSF: +\d+ +Type:",
    PHYLIP: r"[0-9]+\s+[0-9]+$",
    NEXUS: r"#NEXUS",
    "ColabFold's alignment of a complex, whose rows join several chains": r"#[0-9]+(,[0-9]+)+\s+[0-9]+(,[0-9]+)+$",
    GENBANK: r"LOCUS  +\S",
    "FASTQ or SAM": r"@\S",
    GFF: r"##gff-version",
    HMMER: r"HMMER\d",
    MEME: r"MEME version",
    "a PDB or mmCIF structure": r"HEADER  |ATOM  |data_",
    "an RTF document": r"\{\\rtf",
    "a PDF document": r"%PDF",
    "HTML or XML": r"<",
    "JSON": r"[\[{]",
    TABLE: r"[^#;][^\t]*\t",
}


def format_of_line(line: str) -> str:
    """The format that opens with this line, in words for a message; empty if none is known to."""
    return next((name for name, signature in _SIGNATURES.items() if re.match(signature, line.strip())), "")


def format_of_file(path: PathLike) -> str:
    """The format of the first line that is not blank, or of MEME's first under its banner."""
    lines = (line for _, line in numbered_pieces(path, "replace") if line.strip())
    if (first := next(lines, "")).startswith("*****") and MEME in map(format_of_line, islice(lines, 20)):
        return MEME
    return format_of_line(first)
