"""A dictionary: motifs, their CAVs and their calibration, for one model and layer."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavscan.align.sites import LinearMotif
from cavscan.core import Motif
from cavscan.dictionary.columns import letter_frequencies
from cavscan.embed.embedder import FeatureSpace
from cavscan.embed.models import ModelId
from cavscan.embed.projection import Projection
from cavscan.errors import DictionaryError, UsageError
from cavscan.formats.meme import meme_lines
from cavscan.native.forward import Gathering
from cavscan.records import Floats, MotifStats
from cavscan.system.files import PathLike

log = logging.getLogger(__name__)

DEFAULT_DICTIONARY = Path(__file__).parent.parent / "data" / "pfam.cavs"
WORDS = DEFAULT_NAME, COMPLETE_NAME = "pfam", "pfam-a"  # for the shipped dictionary, and for all of Pfam
FORMAT = 4

MethodName = Literal["profile", "window"]


class Window(NamedTuple):
    """The CAV is divided by the scale of each feature, and ends with an offset."""

    length: int
    cav: Floats


@dataclass(frozen=True, eq=False)
class Dictionary:
    """`vectors` holds each motif's rows in turn. A family too diverse for one motif has several in a row, of one id.

    A row is a records.COLUMN. But a window motif of format 1 or 2 has no projection and one row, which holds
    two vectors like that of a `Window`: the CAV, and the check that judges its peaks.
    """

    name: str
    version: str
    weights: ModelId
    layer: int
    method: MethodName
    motifs: Sequence[Motif] = field(repr=False)
    stats: MotifStats = field(repr=False)
    vectors: NDArray[Any] = field(repr=False)
    projection: Projection | None = field(default=None, repr=False)
    checksum: str = ""
    """The SHA-256 of the content, if it was read from a file."""
    format: int = FORMAT
    """Of that file. A dictionary is always saved in the newest."""
    linear: Mapping[str, LinearMotif] = field(default_factory=dict, repr=False)
    """By id, what scores the sites of the linear motifs. A scan uses it in place of their rows."""
    windows: Mapping[str, Window] = field(default_factory=dict, repr=False)
    """By id, what scores the windows of the window method. The motif's rows are the profile that judges them."""
    gathering: Mapping[str, Gathering] = field(default_factory=dict, repr=False)
    """By id, the HMMs that have a gathering threshold. Their columns need not be the motifs'."""
    based_on: str = field(default="", repr=False)
    """The checksum of the shipped dictionary, if this one was made by completing it."""

    @property
    def model(self) -> str:
        return self.weights.id

    @property
    def ids(self) -> list[str]:
        """Each once."""
        return list(dict.fromkeys(motif.id for motif in self.motifs))

    @property
    def space(self) -> FeatureSpace:
        if self.projection:
            return FeatureSpace(self.weights, self.projection.layers, (self.projection,))
        return FeatureSpace(self.weights, (self.layer,))

    @property
    def bounds(self) -> NDArray[np.int64]:
        """Motif m has rows bounds[m] to bounds[m + 1]."""
        rows = self.stats.length if self.projection else np.ones(len(self.motifs), np.int64)
        return np.concatenate([[0], np.cumsum(rows, dtype=np.int64)])

    def columns_of(self, number: int) -> NDArray[Any]:
        return self.vectors[self.bounds[number] : self.bounds[number + 1]]

    @staticmethod
    def load(path: PathLike | None = None) -> "Dictionary":
        """Read a dictionary. The word `pfam` is the shipped one, and `pfam-a` what `cavscan download pfam` made.

        None is the second if it is installed, and otherwise the first.
        """
        from cavscan.dictionary.default import load

        return load(path)

    def save(self, path: PathLike) -> None:
        from cavscan.dictionary.file import write

        write(self, path)

    def frequencies(self, name: str) -> Floats:
        """[column, amino acid] for the motif of this accession or name, in the order of AMINO_ACIDS."""
        if len(ids := (one := self.subset([name])).ids) > 1:
            raise UsageError(f"{name} stands for {len(ids)} motifs; name one, such as {ids[0]}")
        return one._frequencies()[0]

    def meme(self) -> str:
        """The motifs' letters in MEME's minimal format."""
        return "".join(meme_lines(zip(self.motifs, self._frequencies(), self.stats.examples.tolist(), strict=True)))

    def _frequencies(self) -> list[Floats]:
        if not self.projection:
            raise UsageError("a window motif of format 1 or 2 has no columns, and so no letters")
        return [
            self.linear[motif.id].frequencies
            if motif.id in self.linear
            else letter_frequencies(self.vectors[start:end])
            for motif, (start, end) in zip(self.motifs, pairwise(self.bounds), strict=True)
        ]

    def subset(self, names: Iterable[str]) -> "Dictionary":
        """The motifs with these accessions or names, or of these clans."""
        wanted = find_motifs(self.motifs, names)
        kept = [index for index, motif in enumerate(self.motifs) if motif.id in wanted]
        return replace(
            self,
            motifs=[self.motifs[index] for index in kept],
            stats=self.stats[kept],
            vectors=np.concatenate([self.vectors[:0], *map(self.columns_of, kept)]),
            checksum="",
            linear={name: each for name, each in self.linear.items() if name in wanted},
            windows={name: each for name, each in self.windows.items() if name in wanted},
            gathering={name: each for name, each in self.gathering.items() if name in wanted},
        )


def name_of_file(path: PathLike) -> str:
    """The name of a dictionary that nothing else names."""
    return Path(path).stem


def find_motifs(motifs: Sequence[Motif], names: Iterable[str]) -> set[str]:
    """The ids of the motifs that have these accessions, names or clans. Case counts only where it must."""
    ids, found = {motif.id for motif in motifs}, set()
    for name in [names] if isinstance(names, str) else names:
        plain = name.casefold().partition(".")[0] if name[:2].upper() == "PF" else name.casefold()
        matches = (
            ([name] if name in ids else [])
            or [motif.id for motif in motifs if name in (motif.name, motif.clan)]
            or [m.id for m in motifs if plain in (m.id.casefold(), m.name.casefold(), m.clan.casefold())]
        )
        if not (name and matches):
            close = get_close_matches(name, [motif.name or motif.id for motif in motifs])
            hint = f"did you mean {', '.join(close)}?" if close else "`cavscan info --search` looks for one"
            raise UsageError(f"the dictionary has no motif {name!r}; {hint}")
        found.update(matches)
    return found


def _check_alike(dictionaries: Sequence[Dictionary], trait: Callable[[Dictionary], str], remedy: str) -> None:
    first = dictionaries[0]
    for other in dictionaries[1:]:
        if trait(first) != trait(other):
            raise DictionaryError(f"{first.name} has {trait(first)}, but {other.name} has {trait(other)}: {remedy}")


def check_one_encoder(dictionaries: Sequence[Dictionary], remedy: str) -> None:
    names = {each.weights.checksum: each.model for each in reversed(dictionaries)}  # a folder's name is no part of it
    _check_alike(dictionaries, lambda each: f"model {names[each.weights.checksum]}", remedy)
    _check_alike(dictionaries, lambda each: f"weights {each.weights.checksum[:12]}", remedy)
    _check_alike(dictionaries, lambda each: f"layer {each.layer}", remedy)


def together(dictionaries: Sequence[Dictionary]) -> list[Dictionary]:
    """Dictionaries as one scan uses them: of two that hold one id, the later wins. One that loses all is left out."""
    _check_alike(dictionaries, lambda each: f"method {each.method}", "scan for each by itself")
    kept: list[Dictionary] = []
    for later in dictionaries:
        ids = set(later.ids)
        for place, earlier in enumerate(kept):
            if lost := [name for name in earlier.ids if name in ids]:
                what = lost[0] if len(lost) == 1 else f"{len(lost):,} motifs, such as {lost[0]},"
                log.info("%s replaces %s of %s", later.name, what, earlier.name)
                kept[place] = earlier.subset(set(earlier.ids) - ids)
        kept = [*(each for each in kept if each.motifs), later]
    return kept


def merge(dictionaries: Sequence[Dictionary], name: str, version: str = "1") -> Dictionary:
    """One dictionary with the motifs of all. Of two that hold one id, the later wins."""
    check_one_encoder(dictionaries, "they cannot be merged, though one scan can take both if they are profiles")
    dictionaries = together(dictionaries)
    if len({each.projection and each.projection.checksum for each in dictionaries}) > 1:
        names = " and ".join(each.name for each in dictionaries)
        raise DictionaryError(f"{names} have different projections: give each to one scan, or train them together")
    return replace(
        dictionaries[0],
        name=name,
        version=version,
        motifs=[motif for each in dictionaries for motif in each.motifs],
        stats=MotifStats.join(each.stats for each in dictionaries),
        vectors=np.concatenate([each.vectors for each in dictionaries]),
        checksum="",
        linear={motif: model for each in dictionaries for motif, model in each.linear.items()},
        windows={motif: window for each in dictionaries for motif, window in each.windows.items()},
        gathering={motif: profile for each in dictionaries for motif, profile in each.gathering.items()},
    )
