"""Tables of what is known of families: their types, InterPro entries and GO terms."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cavscan.core import Motif
from cavscan.errors import InputError
from cavscan.read.go_terms import read_go_terms
from cavscan.system.files import PathLike, numbered_lines

FACTS, TERM_NAMES = (Path(__file__).parent.parent / "data" / name for name in ("facts.tsv.xz", "go-names.tsv.xz"))
_ENTRY = re.compile(r"IPR[0-9]{6}")
_TYPES = {name.lower(): name for name in ("Family", "Domain", "Repeat", "Motif", "Coiled-coil", "Disordered")}
_TYPES["conserved_site"] = "Motif"  # InterPro's word


class Facts(NamedTuple):
    """The fields of a `Motif` that no training gives."""

    type: str = ""
    interpro: str = ""
    interpro_name: str = ""
    go_terms: tuple[str, ...] = ()


def _rows(path: PathLike) -> list[tuple[int, list[str]]]:
    lines = ((number, line) for number, line in numbered_lines(path) if line.strip() and not line.startswith("#"))
    return [(number, [field.strip() for field in line.split("\t")]) for number, line in lines]


def _read_types(path: PathLike) -> dict[str, Facts]:
    """A family's type is that of the first column whose title starts with `type` and that has one of Pfam's."""
    (_, header), *rows = _rows(path) or [(0, [])]
    titles = [title.lower() for title in header]
    if not any(title.startswith("type") or title == "interpro" for title in titles[1:]):
        raise InputError("expected a header with the family's id first, and the columns type and interpro", path)
    facts = {}
    for number, row in rows:
        cells = dict(zip(titles[1:], row[1:], strict=False))
        types = (_TYPES.get(cell.lower()) for title, cell in cells.items() if title.startswith("type"))
        if (entry := cells.get("interpro", "").strip("-")) and not _ENTRY.fullmatch(entry):
            raise InputError(f"{entry[:30]!r} is not an InterPro entry, such as IPR001452", path, number)
        facts[row[0]] = Facts(next(filter(None, types), ""), entry)
    return facts


def _read_names(path: PathLike) -> dict[str, str]:
    if not (names := {row[0]: row[1] for _, row in _rows(path) if row[1:] and _ENTRY.fullmatch(row[0])}):
        raise InputError("expected lines with an InterPro entry, a tab and its name", path)
    return names


def read_facts(
    ids: Iterable[str], types: PathLike | None, interpro_names: PathLike | None, go_terms: PathLike | None
) -> dict[str, Facts]:
    """What these files, each of which may be missing, say of these families."""
    wanted = dict.fromkeys(ids)
    typed, names = _read_types(types) if types else {}, _read_names(interpro_names) if interpro_names else {}
    terms = read_go_terms(go_terms, wanted) if go_terms else {}
    known = ((name, typed.get(name, Facts())) for name in wanted if name in typed or name in terms)
    return {
        name: facts._replace(interpro_name=names.get(facts.interpro, ""), go_terms=terms.get(name, ()))
        for name, facts in known
    }


@cache
def packaged_facts() -> dict[str, Facts]:
    """For the motifs that users make from Pfam's HMMs. recipes/pack_facts.py makes the table."""
    rows = (line.split("\t") for _, line in numbered_lines(FACTS))
    return {name: Facts(kind, entry, title, tuple(terms.split())) for name, kind, entry, title, terms in rows}


@cache
def packaged_term_names() -> dict[str, str]:
    """The name of each GO term that a family of Pfam has, by its id."""
    return {term: name for _, (term, name) in _rows(TERM_NAMES)}


def with_facts(motif: Motif, facts: Mapping[str, Facts]) -> Motif:
    """The facts fill what the motif leaves empty."""
    known = facts.get(motif.id, Facts())._asdict()
    return replace(motif, **{name: value for name, value in known.items() if not getattr(motif, name)})
