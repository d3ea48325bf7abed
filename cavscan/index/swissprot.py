"""Swiss-Prot as an index in the user's data folder, where the word `swissprot` finds it."""

import json
import logging
import re
import shutil
import time
from contextlib import suppress
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from cavscan.embed.embedder import Embedder, FeatureSpace, embedders_for
from cavscan.errors import InputError, OutputError, UsageError
from cavscan.index import Index
from cavscan.index.file import SIGN_BYTES, SWISSPROT
from cavscan.index.space import default_space
from cavscan.read.fasta import check_proteins, read_proteins
from cavscan.system.files import PathLike, is_stream
from cavscan.system.outputs import hidden_path, text_output
from cavscan.system.parallel import Workers
from cavscan.system.publication import publishing
from cavscan.system.transfer import Progress, fetch_file, fetch_text, installing, md5_of

log = logging.getLogger(__name__)

SITE = "https://ftp.uniprot.org/pub/databases/uniprot/current_release/knowledgebase/complete"
FILE, LISTING = "uniprot_sprot.fasta.gz", "RELEASE.metalink"
RESIDUES_A_BYTE = 2.25  # of that file

_SAMPLE = Path(__file__).parents[1] / "data" / "human.faa"
_TIMED, _TYPICAL = 8, 360  # proteins that each thread embeds for the estimate, and their residues at most
_BYTES_A_RESIDUE = SIGN_BYTES + 2  # of the index, and as many again of its checkpoint


class Release(NamedTuple):
    name: str
    md5: str


def _published(site: str) -> tuple[Release, int]:
    """And the bytes of its file."""
    url = f"{site}/{LISTING}"
    with suppress(ElementTree.ParseError):
        listing = ElementTree.fromstring(fetch_text(url))
        paths = "{*}version", *(f".//{{*}}file[@name='{FILE}']//{{*}}{tag}" for tag in ("hash[@type='md5']", "size"))
        stated = " ".join(listing.findtext(path, "").strip() for path in paths)
        if found := re.fullmatch(r"(\w{1,20}) ([0-9a-fA-F]{32}) ([0-9]{1,15})", stated):
            return Release(found[1], found[2].lower()), int(found[3])
    raise InputError(f"does not give the release, and the size and MD5 of {FILE}; is this UniProt's folder?", url)


def _speed(embedder: Embedder, threads: int | None) -> float:
    """Residues a second on this machine."""
    proteins = [replace(each, sequence=each.sequence[:_TYPICAL]) for each in islice(read_proteins(_SAMPLE), 50)]
    with Workers(threads) as workers:
        [*embedder.embed(proteins[:1], workers)]  # This loads the model.
        started, sample = time.perf_counter(), islice(cycle(proteins), _TIMED * workers.threads)
        residues = sum(len(each.features) for each in embedder.embed(sample, workers))
    return residues / (time.perf_counter() - started)


def _duration(seconds: float) -> str:
    if seconds < 90:
        return "a minute"
    return f"{seconds / 60:.0f} minutes" if seconds < 5400 else f"{seconds / 3600:,.0f} hours"


def _announce(residues: int, path: Path, embedder: Embedder, threads: int | None) -> None:
    """Say what the index will cost, and refuse now if it will not fit."""
    checkpoint = hidden_path(path, "checkpoint")
    size, held = residues * _BYTES_A_RESIDUE, checkpoint.stat().st_size if checkpoint.exists() else 0
    if (needed := 2 * size - held) > (free := shutil.disk_usage(path.parent).free):
        cause = f"indexing needs {needed / 1e9:.1f} GB in {path.parent}, which has {free / 1e9:.1f} GB free"
        raise OutputError(f"{cause}; make room, or set CAVSCAN_DATA to another folder")
    left = _duration(max(size - held, 0) / _BYTES_A_RESIDUE / _speed(embedder, threads))
    log.info(
        "indexing will take about %s here, and the index %.1f GB; you can stop it, and the same command goes on",
        *(left, size / 1e9),
    )


def _recorded(record: Path) -> Release | None:
    with suppress(OSError, ValueError, TypeError):
        return Release(**json.loads(record.read_bytes()))
    return None


def _record(release: Release, record: Path) -> None:
    with publishing(alone=True), text_output(record) as handle:
        json.dump(release._asdict(), handle)


def _usable(path: Path, space: FeatureSpace) -> Index | None:
    with suppress(InputError):
        return index if (index := Index(path)).serves(space) else None
    return None


def download_swissprot(
    to: PathLike | None = None,
    *,
    source: PathLike | None = None,
    site: str | None = None,
    model: PathLike | None = None,
    threads: int | None = None,
    device: str = "auto",
    restart: bool = False,
    progress: Progress = lambda unit, done, total: None,
) -> tuple[Index, str]:
    """Fetch the current Swiss-Prot and index it, unless that is done. A call that was stopped goes on when repeated.

    Returns the index and its release, such as 2026_01, which is empty if the sequences came from a file.

    to: the folder, if not the user's data folder. The word `swissprot` names only the index in that one.
    source: a copy of uniprot_sprot.fasta.gz, which spares the download.
    site: the address of a mirror's folder that holds that file and RELEASE.metalink.
    restart: drop what a stopped call has indexed, and take the current release.
    """
    if source is not None and is_stream(source):
        raise UsageError("Swiss-Prot is read more than once, so it cannot come from a pipe")
    space, site = default_space(model), (site or SITE).rstrip("/")
    (embedder,) = embedders_for([space], model, device)
    with installing(to, SWISSPROT) as folder:
        path, fetched = folder / f"{SWISSPROT}.cavi", folder / f".{SWISSPROT}.faa.gz"
        finished, begun = folder / f"{SWISSPROT}.json", folder / f".{SWISSPROT}-begun.json"
        size, stopped = 0, None if restart else _recorded(begun)
        if source is not None:
            release = Release("", md5_of(source))
        elif stopped and fetched.is_file() and md5_of(fetched) == stopped.md5:
            release = stopped  # Hours of work on it are not lost to a release that came out meanwhile.
        else:
            release, size = _published(site)
        if (known := _recorded(finished)) and known.md5 == release.md5 and (index := _usable(path, space)):
            log.info("%s is up to date", path)
            return index, known.name
        if size:
            _announce(round(size * RESIDUES_A_BYTE), path, embedder, threads)
            _record(release, begun)
            fetch_file(f"{site}/{FILE}", fetched, release.md5, progress)
        fasta = fetched if source is None else source
        if not (residues := check_proteins(fasta).residues):
            raise InputError("holds no proteins", fasta)
        if not size:
            _announce(residues, path, embedder, threads)
        done = 0

        def advance(more: int, earlier: bool) -> None:
            nonlocal done
            progress("residue", done := done + more, residues)

        proteins = read_proteins(fasta, checked=True)
        index = Index.build(
            proteins, path, space=space, model=model, threads=threads, device=device, restart=restart, progress=advance
        )
        _record(release, finished)
        fetched.unlink(missing_ok=True)
        begun.unlink(missing_ok=True)
    return index, release.name
