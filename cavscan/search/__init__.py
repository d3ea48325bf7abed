"""Finding hits of a dictionary's motifs, by either method."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Protocol

from cavscan.alignment import Hits
from cavscan.native import Floats
from cavscan.system.parallel import Workers


class Search(Protocol):
    """Motifs are numbered through all of a scan's dictionaries."""

    def embed(self, sequences: Iterable[str], workers: Workers) -> Iterator[Any]:
        """For each sequence, what the other two methods need of the model."""

    def hits(self, embedded: Sequence[Any]) -> list[Hits]:
        """For each sequence, its hits before they compete."""

    def track(self, embedded: Any, motif: int) -> Floats:
        """One value a residue."""
