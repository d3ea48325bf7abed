"""What a method provides. The packages `profile` and `window` each fill this in."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from cavscan.align.sites import LinearMotif
from cavscan.core import Call, Example, Motif, Protein
from cavscan.dictionary import Dictionary, Window
from cavscan.dictionary.selection import Selection
from cavscan.embed.embedder import Embedder
from cavscan.embed.models import Weights
from cavscan.judge.calling import Judge
from cavscan.records import ColumnPath, Embedded, Features, Floats, Hits, MotifStats, Numbers
from cavscan.system.files import PathLike
from cavscan.system.parallel import Workers


class Finder(Protocol):
    """Motifs are numbered through all of a scan's dictionaries."""

    embedders: list[Embedder]
    judge: Judge

    def embed(self, proteins: Iterable[Protein], workers: Workers) -> Iterator[Embedded]: ...

    def hits(self, batch: Sequence[Embedded]) -> list[Hits]:
        """For each protein, its hits before they compete."""

    def track(self, embedded: Embedded, motif: int) -> Floats:
        """One value a residue."""


class Matcher(Protocol):
    """One way to find some motifs of a dictionary of the profile method. They go by their numbers there."""

    def hits(self, sequences: Sequence[str], features: Sequence[Features]) -> list[Hits]: ...

    def path(self, motif: int, sequence: str, hits: Hits, call: Call) -> ColumnPath:
        """The call is one of these hits of the motif, perhaps trimmed."""

    def track(self, motif: int, sequence: str, features: Features) -> Floats: ...

    def expected(self, sequence: str, features: Features, p_values: Numbers) -> Iterator[tuple[int, float]]:
        """Each motif that gives candidates, and how many up to its P-value chance gives to this protein."""


class Setting(NamedTuple):
    """What a learner works with. Trainer describes these."""

    weights: Weights
    layer: int
    negatives: Sequence[str]
    threads: int | None
    device: str
    cache: Path | None


class Fit(NamedTuple):
    """One motif's rows of a dictionary, and its one row of statistics."""

    rows: NDArray[Any]
    stats: MotifStats
    linear: LinearMotif | None = None
    window: Window | None = None


class HeldOut(NamedTuple):
    """An example, and what a motif that was trained without its group makes of it. None if groups are too few."""

    example: Example
    row: str
    """A capital or a dash for each column of the motif, and small letters for insertions, as in A3M."""
    score: float | None
    found: bool | None


@dataclass(frozen=True)
class Assessment:
    """How well a motif's examples predict one another."""

    motif: Motif
    trained: int
    groups: int
    """Of near duplicates."""
    found: int | None
    """Examples called at the default thresholds by a motif trained without their group. None if groups are too few."""
    outliers: Sequence[Example]
    nearest: Sequence[Motif] | None
    """Those of the shipped motifs that it resembles. None if they are for another model or layer."""
    examples: Sequence[HeldOut]

    @property
    def failed(self) -> bool:
        """Whether most examples are missed when they are held out."""
        return self.found is not None and 2 * self.found < self.trained


class Learner(Protocol):
    judge: Judge

    @property
    def embedder(self) -> Embedder: ...

    def fits(self, chosen: Sequence[Sequence[Example]], workers: Workers) -> Iterator[Fit]:
        """One for each motif's examples."""

    def assess(self, dictionary: Dictionary, selection: Selection) -> list[Assessment]:
        """One for each motif that was trained on the selection, or none if the method cannot tell."""


class Method(NamedTuple):
    finder: Callable[[Sequence[Dictionary], PathLike | None, str, bool], Finder]
    """From dictionaries, a folder with their weights, a device, and whether to skip any filter."""
    learner: Callable[[Setting], Learner]
