"""Jalview's own files: calls as sequence features, and tracks as rows of annotation."""

import html
import re

from cavscan.core import Result
from cavscan.formats.bed import bed_name
from cavscan.formats.summary import marks

ANNOTATIONS_HEADER = "JALVIEW_ANNOTATION\n"

_RANGE = re.compile(r"(.+)/([0-9]+)-([0-9]+)")
_REFERENCE = re.compile(r"SEQUENCE_REF\t(.+)\t([0-9]{1,15})$")


def _numbering(protein: str) -> tuple[str, int]:
    """Jalview's name for a protein and the number of its first residue: it reads `P1/20-90` as P1 from 20."""
    match = _RANGE.fullmatch(protein)
    return (match[1], int(match[2])) if match and 0 < int(match[2]) <= int(match[3]) else (protein, 1)


def _plain(value: str) -> str:
    """Jalview renders HTML in labels and descriptions."""
    return html.escape(" ".join(value.split()), quote=False) if "<" in value else " ".join(value.split())


def features(result: Result) -> str:
    name, first = _numbering(result.protein.id)
    lines = []
    for call in result.calls:
        # The line opens with a fixed word, since one that opens with # is a comment.
        description = _plain(f"E-value {call.evalue:.2g} {marks(call)} {call.motif.description}")
        kind = _plain(bed_name(call.motif)) + (" (lost)" if call.lost else "")
        lines.append(
            f"{description}\t{name}\t-1\t{first + call.start}\t{first + call.end - 1}\t{kind}\t{call.score:.2f}\n"
        )
    return "".join(lines)


def annotations(result: Result) -> str:
    if not (result.tracks and result.protein.sequence):
        return ""
    name, first = _numbering(result.protein.id)
    lines = [f"SEQUENCE_REF\t{name}\t{first}\n"]
    for motif, track in result.tracks.items():
        values = "%.3f|" * len(track) % tuple(track.tolist())
        lines.append(f"LINE_GRAPH\t{_plain(motif)}\tcavscan track\t{values[:-1]}\n")
    return "".join(lines)


def feature_owner(previous: str, line: str) -> str:
    """Ranges of one protein share a name, so it takes the call to tell them apart."""
    _, name, _, start, end, kind, score = line.rstrip("\n").split("\t")
    return f"{name}, with {kind} at {start}-{end} and score {score},"


def track_owner(previous: str, line: str) -> str:
    """The protein and its range, if this line is its first track."""
    if not (reference := _REFERENCE.match(previous)):
        return ""
    first, values = int(reference[2]), line.rpartition("\t")[2]
    return f"{reference[1]}/{first}-{first + values.count('|')}"
