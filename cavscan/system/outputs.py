"""Writing outputs so that nothing half-written looks finished."""

import fcntl
import io
import os
import secrets
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from xopen import xopen

from cavscan.errors import OutputError
from cavscan.system.files import DESCRIPTOR, PathLike, is_stream, named_errors
from cavscan.system.publication import keep_access, publishing, refuse_text_input

COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_STDOUT = ("-", "/dev/stdout")


def _check_writable(path: PathLike, folder: bool) -> None:
    if not folder and DESCRIPTOR.fullmatch(os.fspath(path)):
        return
    target = Path(os.path.realpath(path))
    try:
        os.stat(target)
    except FileNotFoundError:
        if not target.parent.is_dir():
            raise OutputError(f"cannot write {path}: the folder {target.parent} does not exist") from None
        if not folder and os.fspath(path).endswith(os.sep):
            raise OutputError(f"cannot write {path}: it names a folder, not a file") from None
        try:
            tempfile.TemporaryFile(dir=target.parent).close()
        except OSError as error:
            raise OutputError(f"cannot write {path}: {error.strerror} in {target.parent}") from None
        return
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror}") from None
    if target.is_dir() != folder:
        raise OutputError(f"cannot write {path}: it is {'not ' if folder else ''}a folder")
    if not os.access(target, os.W_OK):
        raise OutputError(f"cannot write {path}: it is read-only")


def check_outputs(
    outputs: Iterable[PathLike | None], inputs: Iterable[PathLike | None], folders: Iterable[PathLike | None] = ()
) -> None:
    """Refuse, before any work is done, an output that is an input or another output, or that cannot be written.

    `outputs` are files and `folders` are output folders. None stands for an option that was not given.
    The open publication remembers the inputs, so that no file that is named later can replace one either.
    """
    with publishing() as publication:
        for given in filter(None, inputs):
            publication.reads(given)
        taken: dict[object, PathLike] = {}
        for path, folder in [(path, False) for path in outputs] + [(path, True) for path in folders]:
            if path is None:
                continue
            if not os.fspath(path):
                raise OutputError("the name of an output is empty")
            if (identity := publication.writes(path)) is not None and identity in taken:
                raise OutputError(f"cannot write {path}: it is also the output {taken[identity]}")
            taken[identity] = path
            _check_writable(path, folder)


def hidden_path(output: PathLike, ending: str) -> Path:
    """A place for an output's unfinished work, on its file system: beside it, or inside a folder that exists."""
    target = Path(os.path.realpath(output))
    beside = target.parent / f".{target.name[:50]}.cavscan-{ending}"
    if len(target.name) > 50:
        beside = beside.with_suffix(f".{zlib.crc32(os.fsencode(target.name)):08x}{beside.suffix}")
    return target / f".cavscan-{ending}" if target.is_dir() and not beside.exists() else beside


@contextmanager
def staging(output: PathLike, wait: bool = False) -> Iterator[Path]:
    """An empty hidden folder for an output's new files, which one run at a time can use.

    Its name is the same in every run, so the next one clears what a killed run has left.
    """
    with named_errors(output), ExitStack() as stack:
        while True:
            with suppress(FileExistsError):  # exist_ok would fail if the folder went between its two looks
                (path := hidden_path(output, "partial")).mkdir()
            with suppress(FileNotFoundError):  # The run that held the lock has removed or renamed the folder.
                stack.callback(os.close, descriptor := os.open(path, os.O_RDONLY | os.O_NOFOLLOW))
                try:
                    fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
                except BlockingIOError:
                    raise OutputError(f"another scan or command is writing to {output}") from None
                except OSError:
                    pass  # Some file systems of clusters have no locks.
                if os.path.samestat(path.stat(), os.fstat(descriptor)):
                    break
        stack.callback(shutil.rmtree, path, ignore_errors=True)
        for left in path.iterdir():
            left.unlink()
        yield path


def _send(finished: Path, path: PathLike) -> None:
    with named_errors(path), open(finished, "rb") as source, ExitStack() as stack:
        if os.fspath(path) in _STDOUT:
            sys.stdout.flush()
            sink = sys.stdout.buffer
        else:
            sink = stack.enter_context(open(path, "ab" if is_stream(path) else "wb"))
        shutil.copyfileobj(source, sink)
        sink.flush()


def sync(path: Path) -> None:
    """A full disk shows now at the latest, and a crash after the rename leaves no empty file."""
    with open(path, "rb") as file:
        os.fsync(file.fileno())


@contextmanager
def _staged(path: PathLike) -> Iterator[Path]:
    target = Path(os.path.realpath(path))
    in_place = is_stream(path) or (target.exists() and not os.access(target.parent, os.W_OK))
    with publishing() as publication, named_errors(path):
        publication.writes(path)
        if target not in publication.stages:
            if in_place:
                folder = Path(publication.stack.enter_context(tempfile.TemporaryDirectory(prefix="cavscan-")))
            else:
                folder = publication.stack.enter_context(staging(path, wait=True))
            publication.stages[target] = folder
        # Where locks do not reach other machines, a name of its own keeps a run from publishing another's half.
        (temporary := publication.stages[target] / f"{secrets.token_hex(4)}.partial").touch()
        if not in_place and os.access(target, os.R_OK | os.W_OK):
            keep_access(target, temporary)
        yield temporary
        if in_place:
            publication.send(lambda: _send(temporary, path))
        else:
            sync(temporary)
            publication.put(temporary.parent, temporary, target)


def replacing(path: PathLike) -> AbstractContextManager[Path]:
    """A temporary path to write a binary file to, which takes the place of `path` at the end of the publication.

    A link is written through. A stream, or a file in a read-only folder, is sent the finished bytes.
    """
    refuse_text_input(path)
    return _staged(path)


@contextmanager
def text_output(path: PathLike) -> Iterator[TextIO]:
    """A UTF-8 handle. A file is published as by `replacing`, compressed if its suffix asks; a stream is live."""
    with named_errors(path), ExitStack() as stack:
        if os.fspath(path) in _STDOUT:
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(encoding="utf-8")
            yield sys.stdout
            sys.stdout.flush()
        elif is_stream(path):
            yield stack.enter_context(open(path, "a", encoding="utf-8", newline=""))
        else:
            suffix = Path(path).suffix
            compression = suffix[1:] if suffix in COMPRESSED else None
            temporary = stack.enter_context(_staged(path))
            yield stack.enter_context(xopen(temporary, "wt", newline="", threads=0, format=compression))


@dataclass
class Filling:
    """The new files of an output folder. `steps` is the order in which they take their places."""

    stage: Path
    target: Path
    steps: list[tuple[Path | None, str]]

    def file(self, name: str) -> Path:
        """Where to write the file of this name."""
        with publishing() as publication:
            publication.writes(self.target / name)
        if (path := self.stage / name).exists():
            raise OutputError(f"cannot write {self.target / name} twice; this file system may ignore case")
        self.steps.append((path, name))
        return path


@contextmanager
def filling(folder: PathLike) -> Iterator[Filling]:
    """Add files to a folder, which is made if need be. A step without a file removes the file of that name."""
    with publishing() as publication, named_errors(folder):
        new = Filling(publication.stack.enter_context(staging(folder)), Path(os.path.realpath(folder)), [])
        yield new
        if not new.target.exists():
            publication.put(new.stage, new.stage, new.target)
            return
        for staged, name in new.steps:
            publication.put(new.stage, staged, new.target / name)
