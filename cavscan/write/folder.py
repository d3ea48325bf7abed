"""Replacing the tracks in a folder, and nothing else in it."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from cavscan.errors import OutputError
from cavscan.formats.bedgraph import LENGTHS, MANIFEST, file_name, read_manifest
from cavscan.system.files import PathLike
from cavscan.system.outputs import filling


def check_neighbours(files: Iterable[PathLike | None], folder: PathLike, suffix: str) -> None:
    """Refuse another output that lies in the folder under a name that its tracks could take."""
    for file in filter(None, files):
        place = Path(os.path.realpath(file))
        if place.parent == Path(os.path.realpath(folder)) and (
            place.name in (LENGTHS, MANIFEST) or place.suffix == suffix
        ):
            raise OutputError(f"cannot write {file}: the tracks in {folder} need that name")


def check_folder(folder: PathLike, suffix: str, motifs: Iterable[str], lengths: bool = True) -> None:
    """Refuse a folder where these motifs' tracks would replace a file that no scan put there."""
    folder = Path(folder)
    if folder.is_dir():
        if not lengths and (folder / LENGTHS).exists():
            raise OutputError(f"cannot write tracks of a genome to {folder}, which has a {LENGTHS}; move that away")
        wanted = {file_name(motif, suffix) for motif in motifs} | (set() if (folder / MANIFEST).exists() else {LENGTHS})
        if foreign := sorted(wanted.intersection(os.listdir(folder)).difference(read_manifest(folder))):
            raise OutputError(f"cannot write tracks to {folder}: its {foreign[0]} is not from a scan; move it away")


class Stage(NamedTuple):
    """Where a folder's new files are written."""

    path: Path
    suffix: str
    lengths: Path

    def track(self, motif: str) -> Path:
        if (path := self.path / file_name(motif, self.suffix)).exists():
            raise OutputError(f"{motif} and another motif differ only in case, which this file system ignores")
        return path


def _write_manifest(path: Path, motifs: dict[str, str]) -> Path:
    path.write_text(json.dumps(motifs, indent=0, sort_keys=True) + "\n")
    return path


@contextmanager
def replacing_tracks(folder: PathLike, suffix: str, motifs: Iterable[str], lengths: bool = True) -> Iterator[Stage]:
    """A stage whose files take the place of the folder's earlier tracks at the end of the publication."""
    new = {file_name(motif, suffix): motif for motif in motifs}
    with filling(folder) as files:
        check_folder(folder, suffix, new.values(), lengths)
        yield Stage(stage := files.stage, suffix, stage / LENGTHS)
        _write_manifest(stage / MANIFEST, new)
        if files.target.exists():
            # Without its lengths a folder is unfinished, and the manifest lists all that the next run must clear.
            earlier = read_manifest(files.target)
            files.steps.append((_write_manifest(stage / ".both", earlier | new), MANIFEST))
            files.steps += [(None, name) for name in (LENGTHS, *earlier)]
            files.steps += [(stage / name, name) for name in (*new, MANIFEST, *[LENGTHS] * lengths)]
