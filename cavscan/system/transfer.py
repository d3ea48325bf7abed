"""Large files from the web, resumed and checked, and the folder in which a user's downloads lie."""

import hashlib
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.client import HTTPException, IncompleteRead
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_chain, wait_fixed

from cavscan import __version__
from cavscan.errors import InputError, OutputError
from cavscan.system.files import PathLike
from cavscan.system.outputs import staging

log = logging.getLogger(__name__)

TIMEOUT = 60  # seconds
PAUSES = (2, 5, 15, 30)  # seconds before each further attempt
MAX_LISTING = 1 << 22  # bytes
_HEADERS = {"User-Agent": f"cavscan/{__version__}"}

Progress = Callable[[str, int, int | None], object]
"""Told the unit of a step's work, such as "byte", how many are done, and how many there are if that is known."""


def data_folder() -> Path:
    """Where `cavscan download` puts what commands then find by themselves. It may not exist."""
    shared = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    return Path(os.environ.get("CAVSCAN_DATA") or os.path.join(shared, "cavscan"))


@contextmanager
def installing(folder: PathLike | None, name: str) -> Iterator[Path]:
    """The folder to install in, by default the user's. One run at a time installs what has this name there."""
    target = data_folder() if folder is None else Path(folder)
    if folder is None and target.parts[0] == "~":
        raise OutputError("there is no home folder to install in; give --to, or set CAVSCAN_DATA")
    if target.exists() and not target.is_dir():
        raise OutputError(f"cannot install in {target}: it is not a folder")
    target.mkdir(parents=True, exist_ok=True)
    with staging(target / f"{name}-download"):
        yield target


class _ConnectionError(Exception):
    """A fault of the network or the server, as opposed to one of the disk."""


@contextmanager
def _network() -> Iterator[None]:
    try:
        yield
    except (OSError, HTTPException, ValueError) as error:
        raise _ConnectionError(str(getattr(error, "reason", "") or error)) from error


def _is_passing(error: BaseException) -> bool:
    """A wrong address stays wrong."""
    if isinstance(cause := error.__cause__, HTTPError):
        return cause.code >= 500 or cause.code in (408, 429)
    return isinstance(error, _ConnectionError) and not isinstance(cause, ValueError)


def _persisting(url: str, attempt: Callable[[], bytes | None]) -> bytes:
    retrying = Retrying(
        retry=retry_if_exception(_is_passing),
        wait=wait_chain(*map(wait_fixed, PAUSES)),
        stop=stop_after_attempt(len(PAUSES) + 1),
        before_sleep=lambda state: log.info(
            "%s; trying again in %d s", state.outcome and state.outcome.exception(), state.upcoming_sleep
        ),
        reraise=True,
    )
    try:
        return retrying(attempt) or b""
    except _ConnectionError as error:
        raise InputError(f"cannot be downloaded: {error}", url) from None


def fetch_text(url: str) -> str:
    """A small file, such as a list of checksums."""

    def attempt() -> bytes:
        with _network(), urlopen(Request(url, headers=_HEADERS), timeout=TIMEOUT) as reply:
            return bytes(reply.read(MAX_LISTING))

    return _persisting(url, attempt).decode(errors="replace")


def _append(url: str, part: Path, progress: Progress | None) -> None:
    held = part.stat().st_size if part.exists() else 0
    with _network():
        try:
            reply = urlopen(
                Request(url, headers=_HEADERS | ({"Range": f"bytes={held}-"} if held else {})), None, TIMEOUT
            )
        except HTTPError as error:
            if held and error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                return  # All of it is here.
            raise
    held *= reply.status == HTTPStatus.PARTIAL_CONTENT  # A server may ignore the range.
    total = held + int(length) if (length := reply.headers.get("Content-Length", "")).isdecimal() else None
    with reply, open(part, "ab" if held else "wb") as file:
        while True:
            with _network():
                if not (piece := reply.read1(1 << 20)) and total and held < total:
                    raise IncompleteRead(b"", total - held)
            if not piece:
                return
            held += file.write(piece)
            if progress:
                progress("byte", held, total)


def md5_of(path: PathLike) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def fetch_file(url: str, path: Path, md5: str, progress: Progress | None = None) -> Path:
    """Download a file unless it is there, going on from what an earlier run got. Only a whole one gets the name.

    MD5 is what Pfam and UniProt publish. It shows damage, and a release that changed midway.
    """
    if path.is_file() and md5_of(path) == md5:
        return path
    part = path.with_name(f".{path.name}.{md5[:12]}.partial")
    for other in {*path.parent.glob(f".{path.name}.*.partial")} - {part}:  # of an earlier release
        other.unlink()
    _persisting(url, lambda: _append(url, part, progress))
    if (found := md5_of(part)) != md5:
        part.unlink()
        raise InputError(f"arrived with MD5 {found}, not the published {md5}; run the command again", url)
    return part.replace(path)
