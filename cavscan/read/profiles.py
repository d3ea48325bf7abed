"""Files of HMMs or of consensus sequences, checked whole and named before any motif is made from them."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from cavscan.core import AMINO_ACIDS, Motif
from cavscan.errors import InputError, UsageError
from cavscan.native.forward import Gathering
from cavscan.read.clans import packaged_clans
from cavscan.read.families import packaged_facts, with_facts
from cavscan.read.fasta import read_proteins
from cavscan.read.hmm import Profile, read_hmms
from cavscan.read.names import motif_named
from cavscan.records import MAX_COLUMNS, to_letters
from cavscan.system.files import PathLike

log = logging.getLogger(__name__)


def read_consensus(path: PathLike) -> Iterator[Profile]:
    """One profile for each sequence of a FASTA file, whose id is the motif's."""
    certain = np.eye(len(AMINO_ACIDS) + 1, len(AMINO_ACIDS), dtype=np.float32)
    # A short consensus can be all of the letters of DNA.
    for protein in read_proteins(path, allow_dna=True):
        if protein.sequence:
            motif = motif_named(protein.id, description=protein.description)
            yield Profile(motif, certain[to_letters(protein.sequence)], is_consensus=True)


READERS: dict[str, Callable[[PathLike], Iterator[Profile]]] = {"hmm": read_hmms, "consensus": read_consensus}
SOURCES = {"hmm": "HMM", "consensus": "consensus"}  # what `info` says that a motif was made from


class Entry(NamedTuple):
    """What is held of a profile while the others are read."""

    motif: Motif
    checksum: str
    sequences: int
    columns: int = 0
    gathering: Gathering | None = None


@dataclass(frozen=True)
class ProfileFile:
    """The profiles that are wanted of a file, which is read again for their emissions."""

    kind: str
    path: PathLike
    entries: list[Entry]

    def profiles(self, checksums: Iterable[str]) -> Iterator[Profile]:
        """Those with these checksums, which come in the order of the file."""
        stream = READERS[self.kind](self.path)
        for checksum in checksums:
            if not (found := next((each for each in stream if each.checksum == checksum), None)):
                raise InputError("the file changed while it was read; run the command again", self.path)
            yield found

    def only(self, name: str) -> "ProfileFile":
        """The profiles of this name or accession or, if the file has only one, that one under the name."""
        wanted = motif_named(name)
        if picked := [each for each in self.entries if wanted.id in (each.motif.id, each.motif.name)]:
            return replace(self, entries=picked)
        if len(self.entries) > 1:
            raise UsageError(f"{self.path} has no profile {name!r}; its first is {self.entries[0].motif.id}")
        renamed = replace(self.entries[0].motif, id=wanted.id, name=wanted.name)
        return replace(self, entries=[self.entries[0]._replace(motif=renamed)])


def _gathering(profile: Profile, thresholds: tuple[float, float] | None, path: PathLike) -> Gathering | None:
    try:
        return profile.gathering(thresholds) if thresholds else None
    except ValueError:
        raise InputError(f"{profile.motif.id} is damaged: a column does not have 7 transitions", path) from None


def list_profiles(
    kind: str,
    path: PathLike,
    known: Mapping[str, Motif] | None = None,
    progress: Callable[[], object] | None = None,
    thresholds: Mapping[str, tuple[float, float]] | None = None,
) -> ProfileFile:
    """`known` holds the motifs of a clans file. Without it, Pfam's families take their clans from the package.

    `thresholds`, by id, take the place of the profiles' own. `progress` is called after each profile.
    """
    entries: dict[str, Entry] = {}
    seen, listed, copies, renamed = set(), [], [], list[str]()
    for profile in READERS[kind](path):
        motif, checksum = profile.motif, profile.checksum
        if progress:
            progress()
        if (length := len(profile.emissions)) > MAX_COLUMNS:
            over = f"{length:,} columns, over the limit of {MAX_COLUMNS:,}"
            log.warning("%s: skipped %s, which has %s", path, motif.id, over)
        elif (motif.id, checksum) in seen:
            copies.append(motif.id)
        else:
            seen.add((motif.id, checksum))
            motif = known.get(motif.id, motif) if known else replace(motif, clan=packaged_clans().get(motif.id, ""))
            motif = with_facts(motif, packaged_facts()) if motif.id.startswith("PF") else motif
            gathering = _gathering(profile, (thresholds or {}).get(motif.id, profile.thresholds), path)
            motif = replace(motif, source=SOURCES[kind])
            listed.append(Entry(motif, checksum, profile.sequences, length, gathering))
    names: dict[str, set[str]] = {}
    for entry in listed:
        names.setdefault(entry.motif.id, set()).add(entry.motif.name)
    for entry in listed:
        # Where an accession does not tell profiles apart their names do, which every table of their hits has too.
        own = motif_named(entry.motif.name).id if len(names[entry.motif.id]) > 1 else entry.motif.id
        free = next(name for name in chain([own], (f"{own}_{number}" for number in count(2))) if name not in entries)
        renamed += [free] * (free != entry.motif.id)
        entries[free] = entry._replace(motif=replace(entry.motif, id=free))
    for ids, what in ((copies, "left out exact copies of"), (renamed, "different profiles share an id, and so became")):
        if ids:
            log.warning("%s: %s %s%s", path, what, ", ".join(ids[:5]), f" and {len(ids) - 5:,} more" * (len(ids) > 5))
    if not entries:
        raise InputError("holds no profile that a motif can be made from", path)
    return ProfileFile(kind, path, [*entries.values()])
