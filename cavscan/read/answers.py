"""Any program's annotation of proteins, reduced to what its user would count or draw."""

from collections.abc import Callable, Mapping
from itertools import islice

from cavscan.analysis.comparison import identify
from cavscan.core import Call, Motif
from cavscan.errors import InputError
from cavscan.formats.tables import rows
from cavscan.read.annotations import read_annotation
from cavscan.read.clans import known_motifs
from cavscan.read.features import Feature, their_answer
from cavscan.system.files import PathLike, rereadable


def _check_kind(path: PathLike) -> None:
    """Two other outputs of a scan would pass for calls on proteins."""
    for row in islice(rows(path), 3):
        if {"protein", "length", "architecture"} <= set(map(str.lower, row)):
            raise InputError("this is a scan's --summary; give its table of calls, --tsv", path)
        blocks = row.is_integer(1, 2, 6, 7, 9) and row[5] in ("+", "-")
        if blocks or (row[1] == "cavscan" and row[6] in ("+", "-")):
            raise InputError("these calls lie on contigs, not on proteins; give the scan's --tsv", path)


def read_answer(path: PathLike, known: Callable[[], Mapping[str, Motif]], all_hits: bool = False) -> list[Feature]:
    """A scan's winners, or another program's hits without the weak, the overlapped and those of other analyses.

    `known` gives motifs by id. It is called only for a table that does not describe its own.
    """
    with rereadable(path) as source:
        _check_kind(source)
        features = [each for each in read_annotation(source) if not each.region.lost]
    if all(isinstance(each.region, Call) and (all_hits or not each.weak) for each in features):
        return features
    regions = [each.region for each in features]
    motifs = known_motifs(None, regions, known().values())
    ours = {each.region.motif.id for each in features if each.analysis == "cavscan"}
    chosen = identify(regions, motifs) if all_hits else their_answer(features, motifs, {*ours, *known()})
    on_protein = {each.region.protein: each for each in features}
    return [Feature(region, protein_length=on_protein[region.protein].protein_length) for region in chosen]
