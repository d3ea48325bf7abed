"""Names from people and from other tools: motif labels, and the several ids of one protein."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from cavscan.core import Motif, Region
from cavscan.system.files import PathLike, is_stream
from cavscan.system.outputs import COMPRESSED
from cavscan.system.text import plain

log = logging.getLogger(__name__)

_KNOWN_VERSION = re.compile(r"^(PF\d{5}|NF\d{6}|TIGR\d{5})\.\d+$")  # Pfam's and NCBIfam's
_ANY_VERSION = re.compile(r"^([A-Za-z_]+\d+)\.\d+$")
_DBCAN = re.compile(r"([^|]+)\.hmm(?:\|(.*))?")  # GH5_1.hmm, or in dbCAN-sub GH5_e0.hmm|GH5:38|3.2.1.4:3
_UNIPROT_ID = re.compile(r"(?:sp|tr)\|([^|]+)\|([^|]*)")
_NCBI_ID = re.compile(r"(?:gi\|\d+\|)?(?:ref|gb|emb|dbj|lcl)\|([^|]+)\|?")

AnyRegion = TypeVar("AnyRegion", bound=Region)


@lru_cache(maxsize=1 << 16)
def motif_named(label: str, name: str = "", description: str = "", clan: str = "") -> Motif:
    """A motif whose id is `label` without blanks, pipes or double quotes. A label that changes stays as the name."""
    label = _KNOWN_VERSION.sub(r"\1", " ".join(plain(label).split()))
    identifier = "_".join(re.sub(r'["|]', " ", label).split()) or "motif"
    return Motif(identifier, name or ("" if identifier == label else label), description, clan)


def motif_of_profile(name: str, accession: str, description: str = "", clan: str = "") -> Motif:
    """The one motif that a profile is, in its own file and in every table of its hits."""
    # dbCAN's tables go by the name, also where a profile has kept the accession of the Pfam family that it came from.
    if dbcan := _DBCAN.fullmatch(name):
        return motif_named(dbcan[1], "", description or dbcan[2] or "", clan)
    # SUPERFAMILY's accession is the number of a superfamily, which many of its profiles share.
    accession = "" if name.isdecimal() and accession.isdecimal() else accession
    accession = "" if accession == "-" else _ANY_VERSION.sub(r"\1", accession) if name else accession
    return motif_named(accession or name, name if accession else "", description, clan)


def motif_of_file(path: PathLike) -> Motif:
    """The motif of examples that nothing else names: sh3.faa.gz holds sh3."""
    file = Path(str(path))
    file = Path(file.stem) if file.suffix in COMPRESSED else file
    return motif_named("motif" if is_stream(str(path)) else file.stem)


def aliases(identifier: str) -> tuple[str, ...]:
    """The id itself, then what a database's prefix wraps: `sp|P00750|TPA_HUMAN` is also P00750 and TPA_HUMAN."""
    match = "|" in identifier and (_UNIPROT_ID.fullmatch(identifier) or _NCBI_ID.fullmatch(identifier))
    return (identifier, *filter(None, match.groups())) if match else (identifier,)


def match_ids(wanted: Iterable[str], available: Iterable[str]) -> dict[str, str]:
    """For each wanted id, the available id that is the same, or else the only one that shares an alias with it.

    A wanted id with no match, or with several, is left out.
    """
    exact = set(available)
    owners: dict[str, set[str]] = {}
    for identifier in exact:
        for alias in aliases(identifier)[1:]:
            owners.setdefault(alias, set()).add(identifier)
    matches = {}
    for identifier in wanted:
        if identifier in exact:
            matches[identifier] = identifier
            continue
        names = aliases(identifier)
        # An entry name such as TPA_HUMAN is shared by isoforms, so two full ids must agree in their accessions.
        found = {name for name in names if name in exact}.union(*(owners.get(name, ()) for name in names[:2]))
        if len(found) == 1:
            matches[identifier] = found.pop()
    return matches


def with_ids(regions: Sequence[AnyRegion], ids: Iterable[str]) -> list[AnyRegion]:
    """The regions, with each protein that `match_ids` finds among these ids spelled as it is there."""
    found = match_ids({region.protein for region in regions}, ids)
    respelled = {old: new for old, new in found.items() if old != new}
    return [replace(each, protein=respelled[each.protein]) if each.protein in respelled else each for each in regions]


def with_ids_of(model: Sequence[Region], regions: Sequence[Region]) -> list[Region]:
    """As `with_ids`, for two annotations that should be of the same proteins."""
    renamed = with_ids(regions, ids := {region.protein for region in model})
    if model and regions and ids.isdisjoint(region.protein for region in renamed):
        log.warning("the files share no protein id: %s against %s, for example", model[0].protein, regions[0].protein)
    return renamed
