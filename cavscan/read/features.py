"""What every annotation reader yields, and the choice among it by type and note."""

import logging
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

from cavscan.analysis.comparison import PFAM_ACCESSION, best_hits, identify
from cavscan.core import Call, Motif, Region
from cavscan.errors import InputError, UsageError
from cavscan.system.files import PathLike

log = logging.getLogger(__name__)

NEURAL = "InterPro-N"
"""The analysis that predicts the other analyses' families, and so repeats their matches."""

# UniProt's GFF spells out the flat file's keys. Types that differ only in case are not listed.
_UNIPROT_KEYS = {
    "zinc finger": "zn fing",
    "dna binding": "dna bind",
    "calcium binding": "ca bind",
    "nucleotide binding": "np bind",
    "signal peptide": "signal",
    "transit peptide": "transit",
    "propeptide": "propep",
    "transmembrane": "transmem",
    "intramembrane": "intramem",
    "topological domain": "topo dom",
    "coiled coil": "coiled",
    "compositional bias": "compbias",
    "active site": "act site",
    "binding site": "binding",
    "beta strand": "strand",
}


@dataclass(frozen=True, slots=True)
class Feature:
    """A region, with what its source says besides."""

    region: Region
    line: int | None = None
    type: str = ""
    """A GFF or UniProt feature type."""
    note: str = ""
    labels: tuple[str, ...] = ()
    """BED's columns past the sixth."""
    gaps: tuple[tuple[int, int], ...] = ()
    """What lies between the blocks of a discontinuous domain in BED12."""
    protein_length: int | None = None
    incidental: bool = False
    """A UniProt feature that is no domain, repeat or motif (a chain, a variant), and is used only on request."""
    weak: bool = False
    """Reported, but not good enough to learn from."""
    raw: bool = False
    """One of HMMER's hits, whose score is in bits, and which has not yet competed with those that it overlaps."""
    curated: bool = False
    """Whether it has passed its family's own threshold."""
    analysis: str = ""
    """The member database of an InterProScan match."""
    program: str = ""
    """What wrote the row, where the format or the row tells."""
    numbered: tuple[str, int] | None = None
    """The parts of a UniProt name that ends in a number, which may or may not count copies."""

    def check_length(self, length: int, path: PathLike, source: PathLike) -> None:
        """Refuse a feature of `path` if its protein has another length in `source`. HMMER counts a final stop."""
        if self.protein_length not in (None, length, length + (not isinstance(self.region, Call))):
            cause = f"{self.region.protein} has {self.protein_length} residues here, but {length} in {source}"
            raise InputError(cause, path, self.line)


def without_weak(features: list[Feature], path: PathLike) -> list[Feature]:
    if weak := sum(feature.weak for feature in features):
        log.warning("%s: left out %d domains that are not significant", path, weak)
    return [feature for feature in features if not feature.weak]


def their_answer(features: list[Feature], known: Mapping[str, Motif], ours: Collection[str] = ()) -> list[Region]:
    """What a user of the tool that wrote these features would take as its answer.

    Of InterProScan's analyses, that is Pfam and any that has one of the motif ids `ours`.
    """
    strong = [feature for feature in features if not feature.weak]
    ids = {(feature.analysis, feature.region.motif.id) for feature in strong}
    analyses = {analysis for analysis, motif in ids if motif in ours or PFAM_ACCESSION.fullmatch(motif)} - {NEURAL}
    alike = identify((feature.region for feature in strong if feature.analysis in ("", *analyses)), known)
    curated = all(feature.curated for feature in features)
    best = best_hits(alike, curated) if any(feature.raw for feature in features) else alike
    for before, after, what in (
        (features, strong, "that are not significant"),
        (strong, alike, "from analyses other than Pfam"),
        (alike, best, "that overlap a better one"),
    ):
        if len(after) < len(before):
            log.info("hits %s, left out: %d (--all-hits keeps them)", what, len(before) - len(after))
    return best


def type_key(feature_type: str) -> str:
    key = feature_type.replace("_", " ").lower()
    return _UNIPROT_KEYS.get(key, key)


def label_of(motif: Motif) -> str:
    return motif.name or motif.id


def commonest(values: Iterable[str]) -> str:
    """A short list for a message."""
    counts = Counter(filter(None, values))
    return ", ".join([f"{value} ({count})" for value, count in counts.most_common(15)] + ["..."] * (len(counts) > 15))


def _has_note(feature: Feature, pattern: str) -> bool:
    motif = feature.region.motif
    return any(fnmatchcase(text.lower(), pattern) for text in (feature.note, motif.id, motif.name, motif.description))


def select(features: list[Feature], path: PathLike, feature_type: str | None, note: str | None) -> list[Feature]:
    """The features of a type and with a note. Case is ignored, and `*` in the note stands for any text."""
    if not feature_type and not note:
        return [feature for feature in features if not feature.incidental]
    chosen = features
    if feature_type:
        chosen = [
            feature for feature in features if type_key(feature_type) in map(type_key, (feature.type, feature.analysis))
        ]
        if not chosen:
            present = commonest(feature.analysis or feature.type for feature in features) or "none"
            raise UsageError(f"{path} has no feature of type {feature_type!r}; its types are: {present}")
    if note:
        pattern = re.sub(r"[?\[]", r"[\g<0>]", note.lower())
        typed, chosen = chosen, [feature for feature in chosen if _has_note(feature, pattern)]
        if not chosen:
            near = [feature for feature in typed if _has_note(feature, f"*{pattern}*")] or typed
            present = commonest(label_of(feature.region.motif) for feature in near) or "none"
            raise UsageError(f"{path} has no feature with the note {note!r} (* matches any text); it has: {present}")
    return chosen
