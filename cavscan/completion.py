"""Completing the shipped dictionary from a release of Pfam."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from cavscan.dictionary import COMPLETE_NAME, DEFAULT_NAME, Dictionary, merge
from cavscan.dictionary.default import COMPLETE_FILE
from cavscan.embed.store import folder_beside
from cavscan.errors import InputError
from cavscan.methods.profile.importing import instances
from cavscan.read import pfam_release
from cavscan.read.pfam_release import CHECKSUMS, FAMILIES, HMMS, VERSION, Release
from cavscan.read.profiles import SOURCES, Entry, ProfileFile, list_profiles
from cavscan.system.files import PathLike, is_stream, rereadable
from cavscan.system.outputs import check_outputs
from cavscan.system.publication import publishing
from cavscan.system.transfer import Progress, fetch_file, fetch_text, installing, md5_of
from cavscan.train import Trainer

log = logging.getLogger(__name__)

SITE = "https://ftp.ebi.ac.uk/pub/databases/Pfam/current_release"
# A family has other boundaries if its motif and its HMM differ in length by both this factor and so many columns.
# Insertions alone make a typical instance up to a third longer than the HMM.
RESIZED, LEAST_CHANGE = 1.4, 20


def download_pfam(
    source: PathLike | None = None,
    to: PathLike | None = None,
    *,
    site: str = SITE,
    threads: int | None = None,
    device: str = "auto",
    progress: Progress | None = None,
) -> tuple[Path, Dictionary]:
    """Make a dictionary of all of Pfam, which is the default from then on unless it goes `to` another folder.

    source: a Pfam-A.hmm, plain or compressed, in place of a download. The release's small files are read if they lie
        beside it.
    site: the address of a release's folder.
    """
    with installing(to, COMPLETE_NAME) as target, ExitStack() as stack:
        check_outputs([out := target / COMPLETE_FILE], [source])
        work = stack.enter_context(folder_beside(out))
        hmms = _fetched(site, work, progress) if source is None else _checked(source)
        families, version = (_beside(hmms, name) for name in (FAMILIES, VERSION))
        known = pfam_release.read_families(families) if families else None
        release = pfam_release.read_release(version) if version else None
        tick = count(1)

        def read_one() -> None:
            if progress:
                progress("profile", next(tick), release.families if release else None)

        file = list_profiles("hmm", stack.enter_context(rereadable(hmms)), known, read_one)
        dictionary = _completed(Dictionary.load(DEFAULT_NAME), file, release, work, threads, device, progress)
        with publishing(alone=True):
            dictionary.save(out)
    return out, dictionary


def _fetched(site: str, work: Path, progress: Progress | None) -> Path:
    site = site.rstrip("/")
    published = pfam_release.parse_checksums(fetch_text(f"{site}/{CHECKSUMS}"))
    if HMMS not in published:
        raise InputError(f"lists no {HMMS}, so this is not the folder of a release of Pfam", f"{site}/{CHECKSUMS}")
    for name in (VERSION, FAMILIES, HMMS):
        if name in published:
            log.info("downloading %s/%s", site, name)
            fetch_file(f"{site}/{name}", work / name, published[name], progress)
        else:
            (work / name).unlink(missing_ok=True)  # of an earlier release
    return work / HMMS


def _beside(hmms: PathLike, name: str) -> Path | None:
    """Another file of the release, which may have been unpacked."""
    paths = () if is_stream(hmms) else (Path(hmms).with_name(each) for each in (name, name.removesuffix(".gz")))
    return next((path for path in paths if path.is_file()), None)


def _checked(source: PathLike) -> PathLike:
    if Path(source).is_file() and (listing := _beside(source, CHECKSUMS)):
        published = pfam_release.parse_checksums(listing.read_text(errors="replace")).get(Path(source).name)
        if published and published != md5_of(source):
            raise InputError(f"does not have the MD5 that {listing} gives; download both again", source)
    return source


def _to_import(shipped: Dictionary, entries: Iterable[Entry]) -> tuple[list[Entry], list[Entry]]:
    """The families that it lacks, or has only as one consensus sequence, and those with other boundaries."""
    lengths = defaultdict(list)
    for motif, length in zip(shipped.motifs, shipped.stats.length.tolist(), strict=True):
        if motif.source != SOURCES["consensus"]:
            lengths[motif.id].append(length)
    lacking, changed = [], []
    for entry in entries:
        pairs = (sorted((length, entry.columns)) for length in lengths.get(entry.motif.id, ()))
        if entry.motif.id not in lengths:
            lacking.append(entry)
        elif all(longer > max(shorter * RESIZED, shorter + LEAST_CHANGE) for shorter, longer in pairs):
            changed.append(entry)
    return lacking, changed


def _retired(shipped: Dictionary, entries: Sequence[Entry], release: Release | None) -> set[str]:
    """Only a whole release tells that a family is gone, and only of those that are older than its youngest."""
    if not release:
        return set()
    if len(entries) < 0.99 * release.families:  # A few may be too long to be listed.
        log.warning("the file has only %s of the %s families of Pfam %s", len(entries), *release[::-1])
        return set()
    ids = {entry.motif.id for entry in entries}
    youngest = max(ids)
    return {name for name in shipped.ids if name not in ids and name < youngest}


def _completed(
    shipped: Dictionary,
    file: ProfileFile,
    release: Release | None,
    cache: Path,
    threads: int | None,
    device: str,
    progress: Progress | None,
) -> Dictionary:
    if foreign := [each.motif.id for each in file.entries if not re.fullmatch(r"PF[0-9]{5,}", each.motif.id)]:
        cause = f"{foreign[0]} is not a family of Pfam; `cavscan train --hmm` imports other profiles"
        raise InputError(cause, file.path)
    (lacking, changed), retired = _to_import(shipped, file.entries), _retired(shipped, file.entries, release)
    counts = (f"{len(each):,}" for each in (file.entries, lacking, changed, retired))
    log.info("of %s families, importing %s that are missing and %s with other boundaries; dropping %s retired", *counts)
    wanted = {entry.motif.id for entry in (*lacking, *changed)}
    parts = [shipped.subset(set(shipped.ids) - wanted - retired)]
    if entries := [entry for entry in file.entries if entry.motif.id in wanted]:
        trainer, made = Trainer(shipped.model, shipped.layer, threads=threads, device=device, cache=cache), count(1)
        told = (lambda: progress("motif", next(made), len(entries))) if progress else None
        parts.append(trainer.train_selection([], progress=told, profiles=[replace(file, entries=entries)]))
        parts[-1].stats.share = np.array(instances(entries)) * shipped.stats.share.min()
    joined = merge(parts, COMPLETE_NAME, release.number if release else "unknown")
    listed = {entry.motif.id: entry.motif for entry in file.entries}
    # The motifs that stay get the names and clans of the release.
    motifs = [replace(listed.get(motif.id, motif), source=motif.source) for motif in joined.motifs]
    gathering = {entry.motif.id: entry.gathering for entry in file.entries if entry.gathering}
    return replace(joined, motifs=motifs, gathering=gathering, based_on=shipped.checksum)
