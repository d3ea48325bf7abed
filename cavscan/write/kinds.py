"""The outputs of a scan. A text output is a header and then each protein's text, so parts join by concatenation."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from cavscan.core import Result
from cavscan.formats import aligned, bed, domtblout, gff3, interproscan, jalview, pfam_scan, summary, tsv
from cavscan.system.files import PathLike, is_stream
from cavscan.write import domains


def first_column(previous: str, line: str) -> str:
    return line.partition("\t")[0]


def _segment_owner(previous: str, line: str) -> str:
    return line[1:].split(" ", 1)[0].rpartition("/")[0] if line.startswith(">") else ""


def _first_word(previous: str, line: str) -> str:
    return line.partition(" ")[0]


def _fourth_word(previous: str, line: str) -> str:
    return "".join(line.split()[3:4])


def _pairs(result: Result) -> str:
    return "".join(map(aligned.pair, result.alignments))


def _pair_owner(previous: str, line: str) -> str:
    return "".join(line.split()[1:2]) if line.startswith(">") else ""


@dataclass(frozen=True)
class TextKind:
    help: str
    text: Callable[[Result], str]
    tabs: tuple[int, ...]
    """The numbers of tabs that its lines can have."""
    header: str = ""
    preamble: Callable[[Result], str] | None = None
    """Lines, starting with ##, that go between the header and the first protein's text."""
    protein: Callable[[str, str], str] = first_column
    """The protein that a line names, given the line before it; empty if it names none."""
    rows: Callable[[Result], Iterable[tuple[str, int, str]]] | None = None
    """Lines that follow all the proteins' texts, sorted by the name and the place that come with each."""
    footer: str = ""
    record_line: int | None = None
    """The line of the header, counted from 0, that says what the proteins were scanned with."""

    def is_live(self, path: PathLike) -> bool:
        """Whether it is written while the scan runs, and not at its end."""
        return not (self.preamble or self.rows) and is_stream(path)


TEXTS = {
    "tsv": TextKind("calls as a table, with every field", tsv.text, (len(tsv.COLUMNS) - 1,), tsv.HEADER),
    "bed": TextKind("calls as BED", bed.text, (8, 11)),
    "gff3": TextKind("calls as GFF3", gff3.text, (8,), gff3.HEADER, gff3.sequence_region, record_line=1),
    "summary": TextKind("one row a protein, with its architecture", summary.text, (6,), summary.HEADER),
    "domains": TextKind("the called residues as FASTA", domains.text, (0,), protein=_segment_owner),
    "interproscan": TextKind("calls in the columns of InterProScan's TSV", interproscan.text, (12, 14)),
    "interproscan-xml": TextKind(
        "calls in the layout of InterProScan's XML, for funannotate",
        interproscan.xml,
        (0,),
        interproscan.XML_HEADER,
        footer=interproscan.XML_FOOTER,
        protein=interproscan.xml_owner,
    ),
    "domtblout": TextKind(
        "calls in the layout of hmmscan's",
        domtblout.of_scan,
        (0,),
        domtblout.header("hmmscan"),
        footer=domtblout.footer("hmmscan"),
        protein=_fourth_word,
        record_line=1,
    ),
    "pfam-scan": TextKind(
        "calls in the layout of pfam_scan.pl's",
        pfam_scan.text,
        (0,),
        pfam_scan.HEADER,
        protein=_first_word,
        record_line=0,
    ),
    "pairs": TextKind("each call's alignment with its motif, to read", _pairs, (0,), protein=_pair_owner),
    "jalview-features": TextKind("calls for Jalview", jalview.features, (6,), protein=jalview.feature_owner),
    "jalview-annotations": TextKind(
        "tracks for Jalview", jalview.annotations, (2, 3), jalview.ANNOTATIONS_HEADER, protein=jalview.track_owner
    ),
}
FOLDERS = {
    "tracks": "one bedGraph a motif, and the proteins' lengths",
    "bigwig": "one bigWig a motif, and the proteins' lengths (needs pyBigWig)",
}
FAMILIES = {
    "a3m": "each motif with its calls, as A3M; a folder gets one file a motif",
    "stockholm": "each motif with its calls, as Stockholm",
}
WITH_ALIGNMENTS = ("domtblout", "pfam-scan", "pairs", *FAMILIES)
WITH_GO_TERMS = ("interproscan", "interproscan-xml", "gff3")
WITH_TRACKS = ("tracks", "bigwig", "jalview-annotations")
