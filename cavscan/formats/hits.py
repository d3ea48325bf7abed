"""A search's hits as tables: cavscan's own, BLAST's, BED and GFF3."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from cavscan.cds import COLUMNS as ON_CONTIG
from cavscan.core import SIGNIFICANT, Hit
from cavscan.formats import bed, gff3
from cavscan.formats.headed import Layout, cell, uncell
from cavscan.formats.tables import Row
from cavscan.formats.tsv import spelled
from cavscan.headers import named
from cavscan.ranking import COLUMNS, Ranking
from cavscan.system.files import PathLike, numbered_pieces

HEADER = "\t".join(COLUMNS) + "\n"
_NAMED = "protein_name", "organism"
_ALIGNED = "query_aligned", "protein_aligned"
_LAYOUT = Layout("a table of hits", COLUMNS, "significant", ("yes", "no"), ("description", *_NAMED), _NAMED)


def _evalue(hit: Hit) -> str:
    """Rounding never takes a hit across the line of significance."""
    return f"{hit.evalue if hit.significant else max(hit.evalue, 1.1 * SIGNIFICANT):.2g}"


def _row(hit: Hit) -> str:
    protein = hit.protein
    return (
        f"{cell(hit.motif.id)}\t{cell(protein.id)}\t{hit.start + 1}\t{hit.end}\t{hit.motif_start + 1}\t"
        f"{hit.motif_end}\t{hit.score:.1f}\t{_evalue(hit)}\t{'yes' if hit.significant else 'no'}\t"
        f"{hit.identity:.3f}\t{hit.motif_coverage:.3f}\t{hit.protein_coverage:.3f}\t{len(hit.consensus)}\t"
        f"{len(protein.sequence)}\t{cell(protein.description)}\t"
    ) + "\t".join([*hit.rows(), *map(cell, named(protein.id, protein.description))])


def tsv(ranking: Ranking) -> str:
    return "".join(f"{_row(hit)}\n" for hit in ranking.hits)


def tsv_on_contigs(ranking: Ranking) -> Iterator[str]:
    """With the further columns that `cds.COLUMNS` names."""
    for hit in ranking.hits:
        place = hit.protein.place(hit.start, hit.end)
        yield "\t".join([_row(hit), *(spelled(name, place.get(name)) for name in ON_CONTIG)]) + "\n"


def blast_tab(ranking: Ranking) -> str:
    return "".join(
        f"{cell(hit.motif.id)}\t{cell(hit.protein.id)}\t{100 * hit.identity:.3f}\t{hit.length}\t"
        f"{hit.matched - hit.identical}\t{hit.gaps}\t{hit.motif_start + 1}\t{hit.motif_end}\t{hit.start + 1}\t"
        f"{hit.end}\t{hit.evalue:.3g}\t{hit.score:.1f}\n"
        for hit in ranking.hits
    )


def colour(hit: Hit) -> str:
    """A hit that is not significant is grey, and drawn thin, as a scan's losers are."""
    return "0,114,178" if hit.significant else bed.LOSER_COLOUR


def bed_line(hit: Hit) -> str:
    thick = hit.end if hit.significant else hit.start
    label = f"{bed.bed_name(hit.motif)}\t{bed.bed_score(hit.score)}"
    return f"{hit.protein.id}\t{hit.start}\t{hit.end}\t{label}\t.\t{hit.start}\t{thick}\t{colour(hit)}\n"


def gff3_region(hit: Hit) -> str:
    return f"##sequence-region {gff3.escape_seqid(hit.protein.id)} 1 {len(hit.protein.sequence)}\n"


def attributes(hit: Hit) -> tuple[dict[str, str], str]:
    """For GFF3: those that are still to be escaped, and `Target`, which says which part of the query it is."""
    judged = {"evalue": _evalue(hit), "significant": str(hit.significant).lower()}
    values = {
        "Name": hit.motif.name or hit.motif.id,
        "motif": hit.motif.id,
        **judged,
        "identity": f"{hit.identity:.3f}",
    }
    return values, f"Target={gff3.escape_seqid(hit.motif.id)} {hit.motif_start + 1} {hit.motif_end}"


def gff3_line(hit: Hit) -> str:
    values, target = attributes(hit)
    place = f"{gff3.escape_seqid(hit.protein.id)}\tcavscan\tpolypeptide_region\t{hit.start + 1}\t{hit.end}"
    return f"{place}\t{hit.score:.1f}\t.\t.\t{gff3.column9(values)};{target}\n"


class Listed(NamedTuple):
    """A hit as its table has it. Positions are 0-based and half-open again."""

    query: str
    protein: str
    start: int
    end: int
    query_start: int
    query_end: int
    score: float
    evalue: float
    significant: bool
    query_length: int
    protein_length: int
    description: str
    rows: tuple[str, str]


def is_table_of_hits(path: PathLike) -> bool:
    """By its header, wherever sorting has left that."""
    return any(all(name in line for name in _ALIGNED) for _, line in numbered_pieces(path, "replace"))


def is_of_hits(row: Row) -> bool:
    """Whether this is the header of a table of hits, or a row that sorting has put before that."""
    return set(_ALIGNED) <= set(map(str.lower, row)) or (row.is_integer(2, 3, 4, 5, 12, 13) and row[8] in _LAYOUT.words)


def _listed(row: Row, at: Mapping[str, int]) -> Listed:
    start, end = row.span(at["start"], at["end"], first=1)
    first, last = row.span(at["query_start"], at["query_end"], first=1)
    columns, length = (row.integer(at[name], name) for name in ("query_length", "protein_length"))
    upper, lower = row[at["query_aligned"]], row[at["protein_aligned"]]
    if last > columns or end > length:
        raise row.error("the hit ends past the query's or the protein's length")
    if (len(upper), len(upper.replace("-", "")), len(lower.replace("-", ""))) != (
        len(lower),
        last - first,
        end - start,
    ):
        raise row.error("the aligned letters do not fit the positions; is the file cut short?")
    query, protein, description = (uncell(row[at[name]]) for name in ("query", "protein", "description"))
    judged = row.number(at["score"], "score"), row.number(at["evalue"], "evalue"), row[at["significant"]] == "yes"
    return Listed(query, protein, start, end, first, last, *judged, columns, length, description, (upper, lower))


def read_hits(path: PathLike) -> list[Listed]:
    return _LAYOUT.read(path, _listed)
