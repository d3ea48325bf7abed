"""Embeddings kept on disk, a file a motif, so that training resumes."""

import hashlib
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cavscan.errors import InputError
from cavscan.system.files import replacing


def cache_file(folder: Path, setting: str, sequences: Sequence[str]) -> Path:
    return folder / f"{hashlib.sha256(' '.join([setting, *sequences]).encode()).hexdigest()[:32]}.npy"


def _load(file: Path) -> NDArray[Any]:
    try:
        return np.asarray(np.load(file, allow_pickle=False))
    except (ValueError, EOFError):
        raise InputError("these cached embeddings are damaged; delete the file and run again", file) from None


def embed_groups(
    embed: Callable[[Iterable[str]], Iterator[NDArray[Any]]],
    groups: Sequence[Sequence[str]],
    setting: str,
    folder: Path | None,
) -> Iterator[NDArray[Any]]:
    """For each group of sequences, their rows one after another. `setting` names all else that the rows depend on."""
    files = [cache_file(folder, setting, group) if folder else None for group in groups]
    ready = [file is not None and file.is_file() for file in files]
    fresh = embed(sequence for group, done in zip(groups, ready, strict=True) if not done for sequence in group)
    for group, file, done in zip(groups, files, ready, strict=True):
        if file and done:
            yield _load(file)
            continue
        rows = np.vstack([next(fresh) for _ in group])
        if file:
            file.parent.mkdir(parents=True, exist_ok=True)
            np.save(content := io.BytesIO(), rows)  # numpy's own writing hides why it failed
            with replacing(file) as temporary:
                temporary.write_bytes(content.getbuffer())
        yield rows
