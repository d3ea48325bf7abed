"""What a search returns for a query."""

from dataclasses import dataclass, field

from cavscan.core import Hit, Motif
from cavscan.headers import named

COLUMNS = (
    *("query", "protein", "start", "end", "query_start", "query_end", "score", "evalue", "significant", "identity"),
    *("query_coverage", "protein_coverage", "query_length", "protein_length", "description"),
    *("query_aligned", "protein_aligned", "protein_name", "organism"),
)


def _record(hit: Hit) -> dict[str, object]:
    """The columns of a search's TSV. Positions are 1-based and inclusive, as they are there."""
    places = hit.start + 1, hit.end, hit.motif_start + 1, hit.motif_end
    shares = hit.identity, hit.motif_coverage, hit.protein_coverage
    lengths = len(hit.consensus), len(hit.protein.sequence)
    judged = hit.score, hit.evalue, hit.significant
    values = hit.motif.id, hit.protein.id, *places, *judged, *shares, *lengths, hit.protein.description
    own = zip(COLUMNS, (*values, *hit.rows(), *named(hit.protein.id, hit.protein.description)), strict=True)
    return dict(own) | hit.protein.place(hit.start, hit.end)


@dataclass(frozen=True, eq=False)
class Ranking:
    """A query's hits. Proteins come in the order of their best hits, and a protein's hits lie together, best first."""

    motif: Motif
    consensus: str = field(repr=False)
    hits: tuple[Hit, ...] = field(repr=False)
    database_size: int = 0
    """The number of proteins that the E-values are for."""
    rounds: int = 1
    converged: bool = False
    """Whether the last round brought in no new protein."""

    def records(self) -> list[dict[str, object]]:
        """One flat row a hit, with the TSV's columns, as `pandas.DataFrame` takes them."""
        return [_record(hit) for hit in self.hits]
