"""The report of a search: each query's hits drawn along it, each opening to its alignment. It needs no script."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from html import escape

from cavscan.formats.aligned import blocks
from cavscan.formats.hits import Listed
from cavscan.report.frame import text_table, write_page
from cavscan.report.layout import shorten
from cavscan.system.files import PathLike

log = logging.getLogger(__name__)

MAX_HITS = 10_000  # on one page
PLAIN_ROWS = 500
_TITLES = "Protein", "Residues", "E-value", "Score", "Identity", "Along the query", "Description"
_KEY = """Click a hit to see its alignment. Positions are 1-based and inclusive. An E-value counts the unrelated
proteins that would score as well in this search. A blue bar is significant, with an E-value of at most 0.01, and a grey
one is not."""


def _cells(hit: Listed) -> list[str]:
    identity = sum(map(str.__eq__, *hit.rows)) / len(hit.rows[0])
    return [
        shorten(hit.protein, 60),
        f"{hit.start + 1}-{hit.end}",
        f"{hit.evalue:.2g}",
        f"{hit.score:.1f}",
        f"{identity:.0%}",
    ]


def _entry(hit: Listed) -> str:
    cells = "".join(f"<span>{escape(cell)}</span> " for cell in _cells(hit))
    columns, width = f"{hit.query_start + 1}-{hit.query_end}", hit.query_end - hit.query_start
    bar = (
        f'<svg viewBox="0 0 {hit.query_length} 1" preserveAspectRatio="none" role="img" aria-label="columns {columns}">'
        f'<rect x="{hit.query_start}" width="{width}" height="1"></rect></svg>'
    )
    about = (
        f"{hit.protein} {hit.description}".rstrip() + f"\nResidues {hit.start + 1}-{hit.end} of {hit.protein_length}, "
        f"with {columns} of the query's {hit.query_length}; {'' if hit.significant else 'not '}significant\n\n"
    )
    aligned = blocks(hit.rows, (hit.query, hit.protein), (hit.query_start, hit.start))
    return (
        f'<details class="{"significant" if hit.significant else "weak"}"><summary class="hit">{cells}{bar}'
        f"<span>{escape(shorten(hit.description, 200))}</span></summary>"
        f"<pre>{escape(about + aligned.rstrip())}</pre></details>"
    )


def _section(number: int, hits: Sequence[Listed], most: int) -> Iterator[str]:
    significant, first = sum(hit.significant for hit in hits), hits[0]
    yield f'<section id="query-{number}"><h2>{escape(first.query)}</h2>'
    yield f"<p>Length {first.query_length:,}. Hits: {len(hits):,}, of which significant: {significant:,}."
    yield f" The first {most:,} are shown.</p>" if len(hits) > most else "</p>"
    yield '<div class="scroll"><div class="hit titles">' + "".join(f"<b>{title}</b> " for title in _TITLES) + "</div>"
    yield from map(_entry, hits[:most])
    yield "</div></section>"


def _plain(hits: Sequence[Listed]) -> str:
    """What Galaxy shows of a page."""
    rows = [["Query", *_TITLES[:5]], *([shorten(hit.query, 60), *_cells(hit)] for hit in hits[:PLAIN_ROWS])]
    count = f"Hits: {len(hits):,}" + f", of which the first {PLAIN_ROWS} follow" * (len(hits) > PLAIN_ROWS)
    return f"{count}\n\n{text_table(rows)}"


def write_hits_report(hits: Sequence[Listed], path: PathLike, title: str = "") -> None:
    """Hits keep their table's order. Of too many, each query shows its first."""
    queries = defaultdict(list)
    for hit in hits:
        queries[hit.query].append(hit)
    most = len(hits) if len(hits) <= MAX_HITS else max(MAX_HITS // len(queries), 1)
    if any(len(own) > most for own in queries.values()):
        log.warning("the table has over %s hits, so the page shows the first %s of each query", f"{MAX_HITS:,}", most)
    links = (f'<a href="#query-{number}">{escape(shorten(query, 60))}</a>' for number, query in enumerate(queries, 1))
    sections = (part for number, own in enumerate(queries.values(), 1) for part in _section(number, own, most))
    body = f"<nav>{' '.join(links)}</nav>\n" * (len(queries) > 1)
    body += "\n".join(sections) or "<section><p>The search found no hits.</p></section>"
    write_page(path, title, _plain(hits), ["hits.css"], command="search", body=body, key=_KEY)
