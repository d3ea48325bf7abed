"""The one way in which outputs take their places: all together or not at all, and never in the place of an input.

`cli.main` opens a publication around every command, and each writer of `system.outputs` joins the one that is open.
"""

import os
import shutil
import stat
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from cavscan.errors import OutputError

_open: "ContextVar[Publication | None]" = ContextVar("publication", default=None)
_ever_read: set[Hashable] = set()


def _identity(path: str | os.PathLike[str], dash: int) -> Hashable:
    """Equal for all names of one file, links included. None for devices and sockets, which can be shared."""
    try:
        status = os.stat(dash if os.fspath(path) == "-" else path)
    except OSError:
        return os.path.realpath(path)
    return None if stat.S_ISCHR(status.st_mode) or stat.S_ISSOCK(status.st_mode) else (status.st_dev, status.st_ino)


def _edition(status: os.stat_result) -> Hashable:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


def keep_access(earlier: Path, new: Path) -> None:
    """Give a file the group and mode of the one that it replaces, if there is one."""
    with suppress(OSError):
        os.chown(new, -1, earlier.stat().st_gid)
    with suppress(OSError):
        shutil.copymode(earlier, new)


class Publication:
    """What a piece of work reads, and the finished files that wait in hidden stages for its end."""

    def __init__(self, outer: "Publication | None") -> None:
        self._inputs: dict[Hashable, object] = outer._inputs if outer else {}
        self._outputs: dict[Hashable, object] = {}
        self.stack = ExitStack()
        """Holds the stages, and their locks."""
        self.stages: dict[Path, Path] = {}
        self._sends: list[Callable[[], object]] = []
        self._steps: list[tuple[Path, Path | None, Path]] = []
        self._stage_of: dict[Path, Path] = {}

    def reads(self, path: str | os.PathLike[str]) -> None:
        if (identity := _identity(path, dash=0)) is not None:
            self._inputs.setdefault(identity, path)
            if identity in self._outputs:
                raise OutputError(f"cannot write {self._outputs[identity]}: it is also the input {path}")

    def writes(self, path: str | os.PathLike[str]) -> Hashable:
        """Returns what all the names of that file have in common."""
        if (identity := _identity(path, dash=1)) in self._inputs:
            raise OutputError(f"cannot write {path}: it is also the input {self._inputs[identity]}")
        self._outputs[identity] = path
        return identity

    def send(self, action: Callable[[], object]) -> None:
        """A write that cannot be taken back, such as to a pipe. These come first, since they are what can fail."""
        self._sends.append(action)

    def put(self, stage: Path, staged: Path | None, target: Path) -> None:
        """At the end, and in this order, `staged` takes the place of `target`. With None, `target` is removed."""
        self.writes(target)
        if self._stage_of.setdefault(target, stage) != stage:
            raise OutputError(f"cannot write {target}: two outputs need that name")
        if staged and staged.is_file():
            keep_access(target, staged)
        self._steps.append((stage, staged, target))

    def publish(self) -> None:
        for action in self._sends:
            action()
        with ExitStack() as undo:
            for number, (stage, staged, target) in enumerate(self._steps):
                if os.path.lexists(target):
                    with suppress(OSError):  # A file system without hard links cannot undo.
                        os.link(target, earlier := stage / f".{number}.earlier", follow_symlinks=False)
                        undo.callback(_move_back, earlier, target)
                elif staged:
                    undo.callback(_move_back, target, staged)
                try:
                    staged.replace(target) if staged else target.unlink(missing_ok=True)
                except OSError as error:
                    raise OutputError(f"cannot write {target}: {error.strerror}") from None
            undo.pop_all()


def _move_back(source: Path, target: Path) -> None:
    with suppress(OSError):
        source.replace(target)


@contextmanager
def publishing(*, alone: bool = False) -> Iterator[Publication]:
    """Files that are written in this block take their places when the outermost such block ends without an error.

    With `alone` they do so at the end of this one, for work that goes on to use them.
    """
    if (outer := _open.get()) and not alone:
        yield outer
        return
    token = _open.set(publication := Publication(outer))
    try:
        with publication.stack:
            yield publication
            publication.publish()
    finally:
        _open.reset(token)


def note_input(path: str | os.PathLike[str]) -> None:
    """Every text file that is opened passes here, so that no caller has to remember to name it."""
    if publication := _open.get():
        publication.reads(path)
    with suppress(OSError):
        _ever_read.add(_edition(os.stat(path)))


def refuse_text_input(path: str | os.PathLike[str]) -> None:
    """A program may have read its input long before it writes, but no binary output belongs in a text's place."""
    if os.path.isfile(path) and _edition(os.stat(path)) in _ever_read:
        raise OutputError(f"cannot write {path}: it is also the input that was read before")
