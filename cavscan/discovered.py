"""What discovery returns for a motif."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field

from cavscan.core import Motif
from cavscan.ranking import Ranking


@dataclass(frozen=True, eq=False)
class SharedMotif(Ranking):
    """A region that several proteins share. Its instances are the `hits`."""

    _: KW_ONLY
    support: int
    """The proteins that hold it, of which near-identical ones count once."""
    evalue: float
    """Roughly how many motifs as good these proteins would give if they were unrelated."""
    copies: Mapping[str, str] = field(repr=False)
    """For each holder that does not count, the id of the near-identical one that does."""
    known: tuple[tuple[Motif, int], ...]
    """The families that are called in its instances, each with the number of those. The commonest is first."""
    called: float
    """The share of its instances' residues that lie in those calls."""
