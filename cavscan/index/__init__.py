"""An index: proteins with one sign of each feature, on disk. What follows the model can start from here."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import overload

import numpy as np
from numpy.typing import NDArray

from cavscan.core import Protein
from cavscan.embed.embedder import FeatureSpace, SpaceId, embedders_for
from cavscan.embed.models import model_files
from cavscan.errors import InputError
from cavscan.formats.labels import labelled
from cavscan.index.building import write_index
from cavscan.index.file import located, map_file
from cavscan.index.space import default_space, require_projection, size_of
from cavscan.read.given import as_proteins
from cavscan.records import Residues, Spans
from cavscan.system.files import PathLike
from cavscan.system.outputs import check_outputs
from cavscan.system.publication import publishing, refuse_text_input
from cavscan.system.text import plain

log = logging.getLogger(__name__)

_RESIDUES = re.sub(rb"[^A-Z*]", b"X", bytes(range(256)))


def _part(ends: NDArray[np.int64], number: int) -> slice:
    return slice(ends.item(number - 1) if number else 0, ends.item(number))


def _remedy(space: FeatureSpace) -> str:
    option = f"--model {size}" if (size := size_of(space.id)) else "--dictionary FILE"
    return f"make an index with `cavscan index {option}`"


class Index:
    """The file is checked when it is opened, and then mapped into memory. It is a sequence of its proteins."""

    def __init__(self, path: PathLike) -> None:
        self.path = path = located(path)
        self._header, (signs, self._ends, self._name_ends, letters, self._names) = map_file(path)
        self.residues = Residues(signs, letters)

    @classmethod
    def build(
        cls,
        proteins: object,
        path: PathLike,
        *,
        space: FeatureSpace | None = None,
        model: PathLike | None = None,
        threads: int | None = None,
        device: str = "auto",
        restart: bool = False,
        progress: Callable[[int, bool], object] = lambda residues, earlier: None,
        source: PathLike | None = None,
    ) -> "Index":
        """Embed proteins, given as `Scanner.scan` takes them. A call that was stopped goes on when it is repeated.

        space: a dictionary's `space`, if that is not the default one.
        progress: is told residues as they are done, and whether an earlier call did them.
        source: the file that the proteins come from. If `split` made it, the index records which part it is.
        """
        space = space or default_space(model)
        require_projection(space)
        (embedder,) = embedders_for([space], model, device)
        with publishing(alone=True):
            check_outputs([path], [source, getattr(proteins, "path", None), *model_files(model)])
            refuse_text_input(path)
            write_index(as_proteins(proteins), path, embedder, threads, restart, progress, source)
        return cls(path)

    @property
    def space(self) -> SpaceId:
        return SpaceId.read(plain(self._header.space))

    @property
    def part(self) -> tuple[int, int, str] | None:
        """If its proteins are a part that `split` made: which, of how many, and a mark of that split."""
        words = self._header.part.split()
        return (int(words[0]), int(words[1]), words[2]) if words else None

    @property
    def digest(self) -> str:
        return repr(self._header)

    @property
    def from_dna(self) -> bool:
        """Whether its proteins know their places on contigs."""
        return len(self) > 0 and self[0].cds is not None

    def serves(self, *spaces: FeatureSpace) -> bool:
        """Whether it has the features of all of these."""
        return all(self.space == space.id for space in spaces)

    def check_space(self, space: FeatureSpace) -> None:
        require_projection(space)
        if not self.serves(space):
            raise InputError(f"{self._lack(space)}; {_remedy(space)}", self.path)

    def warn_of_embedding(self, *spaces: FeatureSpace) -> None:
        """For one who is about to embed its proteins again, in these spaces."""
        needed = next(space for space in spaces if not self.serves(space))
        cost = "so its proteins are embedded again, which takes as long as for FASTA"
        remedy = f"; to spare that, {_remedy(needed)}" * (len(spaces) == len(needed.projections) == 1)
        log.warning("%s: %s, %s%s", self.path, self._lack(needed), cost, remedy)

    def _lack(self, space: FeatureSpace) -> str:
        theirs, ours = (
            size_of(each) or re.sub(r"([0-9a-f]{8})[0-9a-f]{56}", r"\1", str(each)) for each in (self.space, space.id)
        )
        return f"the index has the features of {theirs}, but those of {ours} are needed"

    def __len__(self) -> int:
        return self._header.proteins

    @overload
    def __getitem__(self, number: int) -> Protein: ...

    @overload
    def __getitem__(self, number: slice) -> list[Protein]: ...

    def __getitem__(self, number: int | slice) -> Protein | list[Protein]:
        if isinstance(number, slice):
            return [self[each] for each in range(len(self))[number]]
        number = range(len(self))[number]
        name = self._names[_part(self._name_ends, number)].tobytes()
        letters = self.residues.letters[_part(self._ends, number)]
        return labelled(name.decode(errors="replace"), letters.tobytes().translate(_RESIDUES).decode())

    def __iter__(self) -> Iterator[Protein]:
        return map(self.__getitem__, range(len(self)))

    def signs(self, number: int) -> NDArray[np.uint8]:
        """A protein's, as [residue, byte]."""
        return self.residues.signs[_part(self._ends, number)]

    def spans(self, numbers: Sequence[int]) -> Spans:
        """Where these proteins lie among `residues`."""
        which = np.arange(numbers.start, numbers.stop) if isinstance(numbers, range) else np.array(numbers)
        return np.stack([np.where(which > 0, self._ends[which - 1], 0), self._ends[which]], axis=1)

    def chunks(self, residues: int) -> list[range]:
        """The proteins in runs of about so many residues."""
        cuts = np.searchsorted(self._ends, np.arange(residues, self._header.residues, residues)).tolist()
        return [range(*pair) for pair in pairwise(sorted({0, *cuts, len(self)}))]
