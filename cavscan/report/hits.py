"""The report of a search: each query's hits drawn along it, each opening to its alignment. It needs no script."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from html import escape
from string import Template

from cavscan import __version__
from cavscan.formats.aligned import blocks
from cavscan.formats.hits import Listed
from cavscan.report.layout import shorten
from cavscan.report.page import asset, inline
from cavscan.system.files import PathLike, text_output

log = logging.getLogger(__name__)

MAX_HITS = 10_000  # on one page
PLAIN_ROWS = 500
_TITLES = "Protein", "Residues", "E-value", "Score", "Identity", "Along the query", "Description"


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
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    count = f"Hits: {len(hits):,}" + f", of which the first {PLAIN_ROWS} follow" * (len(hits) > PLAIN_ROWS)
    return "\n".join([count, "", *("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)])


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
    style, style_hash = inline("report.css", "hits.css")
    page = Template(asset("hits.html")).substitute(
        preface=escape(_plain(hits), quote=False),  # so that no name can end the comment
        policy=f"default-src 'none'; img-src data:; style-src {style_hash}",
        style=style,
        title=escape(shorten(title, 100)),
        links=f"<nav>{' '.join(links)}</nav>" * (len(queries) > 1),
        sections="\n".join(sections) or "<section><p>The search found no hits.</p></section>",
        version=__version__,
    )
    with text_output(path) as handle:
        handle.write(page.encode("ascii", "xmlcharrefreplace").decode())
