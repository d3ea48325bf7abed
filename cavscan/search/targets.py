"""The proteins that a `Searcher` looks through: all of them, each once, in whichever feature space a search needs."""

import os
import pickle
import weakref
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any, TypeGuard

from cavscan.core import Protein
from cavscan.embed.embedder import FeatureSpace, SpaceId
from cavscan.errors import UsageError
from cavscan.index import Index
from cavscan.index.file import is_index, is_swissprot
from cavscan.index.space import bundled
from cavscan.read.fasta import read_proteins
from cavscan.read.given import as_proteins
from cavscan.search.shards import check_distinct, warn_of_missing
from cavscan.system.files import PathLike


def _is_path(value: object) -> TypeGuard[PathLike]:
    is_file = isinstance(value, str) and len(value) < 4096 and os.path.isfile(value)
    return is_file or isinstance(value, os.PathLike) or is_swissprot(value)


class _Kept:
    """A stream can be read only once, so it is copied whole before any of it is used. Its error is kept too."""

    def __init__(self, proteins: Iterator[Protein]) -> None:
        self._proteins, self._count = proteins, -1
        self._error: Exception | None = None

    def _copy(self) -> None:
        self._error = UsageError("the reading of the targets was interrupted; give them to a new Searcher")
        self._file, count = TemporaryFile(prefix="cavscan-"), 0  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        try:
            for protein in self._proteins:
                pickle.dump(protein, self._file)
                count += 1
        except Exception as error:
            self._error = error
        else:
            self._error, self._count = None, count

    def __iter__(self) -> Iterator[Protein]:
        if self._count < 0 and not self._error:
            self._copy()
        if self._error:
            raise self._error
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._count))


class Targets:
    """`given` is as `Searcher` takes it. Unless they are `whole`, they are known to be a part of a database."""

    def __init__(self, given: object, whole: bool) -> None:
        listed: list[Any] = list(given) if isinstance(given, list | tuple) else [given]
        self.indexes: list[Index] = []
        self._embedded: dict[SpaceId, Index] = {}
        self._proteins: Iterable[Protein] = ()
        if len(listed) == 1 and _is_path(listed[0]) and not is_index(listed[0]):
            self._proteins = _Kept(read_proteins(listed[0]))
        elif all(isinstance(each, Index) or _is_path(each) for each in listed):
            self.indexes = [each if isinstance(each, Index) else Index(each) for each in listed]
            check_distinct(self.indexes)
            if whole:
                warn_of_missing(self.indexes)
        else:
            self._proteins = _Kept(as_proteins(given))

    @property
    def held(self) -> list[Index]:
        """In whichever space. It is empty until what is no index has been embedded."""
        return self.indexes or [*self._embedded.values()][:1]

    def in_space(self, space: FeatureSpace, progress: Callable[[int], object], **runtime: Any) -> list[Index]:
        """`runtime` is for `Index.build`, in case they must be embedded."""
        lacking = [index for index in self.indexes if not index.serves(space)]
        if self.indexes and not lacking:
            return self.indexes
        if space.id not in self._embedded:
            for index in lacking:
                if not (bundled(index.space) and bundled(space.id)):
                    index.check_space(space)
            if lacking:
                lacking[0].warn_of_embedding(space)
            proteins = chain.from_iterable(self.held) if self.held else iter(self._proteins)
            if (first := next(proteins, None)) is None:
                return []
            with TemporaryDirectory(prefix="cavscan-") as folder:  # The mapping outlives the file's name.
                self._embedded[space.id] = Index.build(
                    chain([first], proteins),
                    Path(folder, "targets"),
                    space=space,
                    progress=lambda residues, earlier: progress(residues),
                    **runtime,
                )
        return [self._embedded[space.id]]
