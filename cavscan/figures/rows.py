"""The proteins of an architecture figure: which, in what order, and how each motif looks."""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

from cavscan.core import Call, Motif, Protein, Result
from cavscan.dictionary import find_motifs
from cavscan.errors import InputError, UsageError
from cavscan.read.answers import read_answer
from cavscan.read.lists import Listed, find_listed, genome_names, read_list
from cavscan.read.names import match_ids
from cavscan.report.layout import PALETTE, as_call
from cavscan.system.files import PathLike

log = logging.getLogger(__name__)

SHAPES = "RE", "HH", "EL"  # iTOL's words for a box, a hexagon and an ellipse


class Look(NamedTuple):
    shape: str
    colour: str


OTHER = Look("RE", "#78818b")
"""Of the rarest motifs, when every other look is taken."""


@dataclass(frozen=True)
class Row:
    label: str
    length: int
    """0 for a listed protein of which nothing is known."""
    calls: Sequence[Call]
    id: str = ""
    """The protein's own, where the label names its genome too."""


def rows_of(results: Iterable[Result]) -> list[Row]:
    return [Row(each.protein.id, len(each.protein.sequence), each.winners) for each in results]


def _rows_in(
    path: PathLike, lengths: Mapping[str, int], fasta: PathLike, known: Callable[[], Mapping[str, Motif]]
) -> list[Row]:
    features = read_answer(path, known)
    ids = match_ids({each.region.protein for each in features}, lengths)
    calls, sizes = defaultdict(list), {}
    for feature in features:
        region, name = feature.region, ids.get(feature.region.protein, feature.region.protein)
        if fasta and name not in lengths:
            raise InputError(f"{name} is not in the FASTA file; give the one that was scanned", path)
        if fasta:
            feature.check_length(lengths[name], path, fasta)
        if not (size := lengths.get(name) or feature.protein_length):
            raise UsageError(f"{path} does not say how long {name} is, so its calls need --proteins")
        if region.end > size:
            call = f"{region.motif.id} at {region.start + 1}-{region.end}"
            raise InputError(f"{call} lies past the {size} residues of {name}", path)
        sizes[name] = size
        calls[name].append(as_call(region))
    return [Row(name, sizes[name], calls[name]) for name in calls]


def read_rows(
    paths: Sequence[PathLike], proteins: Iterable[Protein], fasta: PathLike, known: Callable[[], Mapping[str, Motif]]
) -> list[Row]:
    """All the `proteins` of `fasta`, or without that those with a call. Each of several files names its genome."""
    lengths = {protein.id: len(protein.sequence) for protein in proteins}
    tables = [_rows_in(path, lengths, fasta, known) for path in paths]
    if len(paths) > 1:
        named = zip(genome_names(paths), tables, strict=True)
        tables = [[replace(row, label=f"{name}_{row.label}", id=row.label) for row in rows] for name, rows in named]
    found: defaultdict[str, list[Row]] = defaultdict(list)
    for row in (row for rows in tables for row in rows):
        found[row.id or row.label].append(row)
    if not fasta:
        return [row for rows in tables for row in rows]
    return [row for name, length in lengths.items() for row in found[name] or [Row(name, length, ())]]


def holding(rows: Sequence[Row], name: str) -> list[Row]:
    """The proteins with a call of this accession, name or clan."""
    try:
        ids = find_motifs([*{call.motif for row in rows for call in row.calls}], name)
    except UsageError:
        raise UsageError(f"no protein has a call of {name}") from None
    return [row for row in rows if any(call.motif.id in ids for call in row.calls)]


def ordered(rows: Sequence[Row], order: PathLike | Iterable[str] | None) -> tuple[list[Row], Listed | None]:
    """A row for each name of a list or a tree, spelled as it is there. Also the tree, if it is one."""
    if order is None:
        return [*rows], None
    listed = read_list(order) if isinstance(order, str | os.PathLike) else Listed([*order])
    owners = Counter(row.id for row in rows)
    known = {row.id: row for row in rows if row.id and owners[row.id] == 1} | {row.label: row for row in rows}
    found = find_listed(listed.names, known)
    if missing := [name for name in listed.names if name not in found]:
        if shared := [name for name in missing if owners[name] > 1]:
            label = next(row.label for row in rows if row.id == shared[0])
            raise InputError(f"several genomes have a protein {shared[0]}; list it with its genome, as in {label}")
        if not found:
            example = f"; the ids are {missing[0][:40]} and {rows[0].label[:40]}, for example" if rows else ""
            raise InputError(f"no listed protein has a call{example}")
        log.warning("%d of %d listed proteins are unknown, such as %s", len(missing), len(listed.names), missing[0])
    chosen = [replace(known[found[name]], label=name) if name in found else Row(name, 0, ()) for name in listed.names]
    return chosen, listed if listed.branches else None


def looks_of(rows: Iterable[Row]) -> dict[str, Look]:
    """By id, a shape and colour of its own for each of the motifs that most proteins hold, the commonest first."""
    holders = Counter(motif for row in rows for motif in dict.fromkeys(call.motif.id for call in row.calls))
    looks = (Look(*each) for each in product(SHAPES, PALETTE))
    return {motif: next(looks, OTHER) for motif, _ in holders.most_common()}
