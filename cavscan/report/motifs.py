"""The report of a discovery: each motif's support, logo and alignment. It needs no script."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import accumulate

from cavscan.core import Hit
from cavscan.discovered import SharedMotif
from cavscan.formats.aligned import member
from cavscan.formats.motifs import known_text
from cavscan.report.frame import logo_image, text_table, write_page
from cavscan.report.layout import shorten
from cavscan.report.logo import MAX_ROWS, ROW, logo_svg
from cavscan.system.files import PathLike

LOGO_COLUMNS = 5000  # on one page; a hundred take about a second to draw
MAX_INSTANCES = 100  # shown of one motif
_TITLES = "Motif", "Support", "Instances", "Columns", "E-value", "Called", "Known families"
_KEY = """Support counts the proteins that hold a motif. A grey row is near-identical to another protein, and does not
count. Called is the share of the instances' residues that known families cover, and the number after a family counts
instances. An alignment shows the motif's columns under their consensus, and a small letter is followed by an insertion.
Positions are 1-based and inclusive."""


def _cells(shared: SharedMotif) -> list[str]:
    counts = (f"{count:,}" for count in (shared.support, len(shared.hits), len(shared.consensus)))
    return [shared.motif.id, *counts, f"{shared.evalue:.2g}", f"{shared.called:.0%}", known_text(shared) or "none"]


def _overview(motifs: Sequence[SharedMotif]) -> Iterator[str]:
    yield '<section class="scroll"><table><tr>' + "".join(f"<th>{title}</th>" for title in _TITLES) + "</tr>"
    for number, (name, *cells) in enumerate(map(_cells, motifs), 1):
        rest = "".join(f"<td>{escape(cell)}</td>" for cell in cells)
        yield f'<tr><td><a href="#motif-{number}">{escape(name)}</a></td>{rest}</tr>'
    yield "</table></section>"


def _columns(hit: Hit) -> str:
    """A residue that an insertion follows is in lower case."""
    row = member(hit).row
    kept = ((letter, after) for letter, after in zip(row, row[1:] + "-", strict=True) if not letter.islower())
    return "".join(letter.lower() if after.islower() else letter for letter, after in kept)


def _instance(hit: Hit, copy_of: str | None) -> str:
    protein = hit.protein
    name = escape(shorten(protein.id, 40)) + (f" (as {escape(shorten(copy_of, 40))})" if copy_of else "")
    bar = (
        f'<svg viewBox="0 0 {len(protein.sequence)} 1" preserveAspectRatio="none" role="img" '
        f'aria-label="of {len(protein.sequence)} residues">'
        f'<rect x="{hit.start}" width="{hit.end - hit.start}" height="1"></rect></svg>'
    )
    cells = name, f"{hit.start + 1}-{hit.end}", bar, f"{hit.evalue:.2g}", f"<code>{_columns(hit)}</code>"
    row = "".join(f"<td>{cell}</td>" for cell in (*cells, escape(shorten(protein.description, 100))))
    return f'<tr class="copy">{row}</tr>' if copy_of else f"<tr>{row}</tr>"


def _section(number: int, shared: SharedMotif, with_logo: bool) -> Iterator[str]:
    name, hits = escape(shared.motif.id), shared.hits
    yield f'<section id="motif-{number}"><h2>{name}</h2>'
    yield f"<p>In {shared.support:,} of {shared.database_size:,} distinct proteins"
    yield f"and in {len(shared.copies):,} near-identical to those" * bool(shared.copies)
    yield f"with {len(hits):,} instances" + f", of which {MAX_INSTANCES} are shown" * (len(hits) > MAX_INSTANCES) + "."
    yield f"Known families: {escape(known_text(shared))}.</p>" if shared.known else "No known family lies in them.</p>"
    if with_logo:
        counted = [_columns(hit) for hit in hits if hit.protein.id not in shared.copies]
        yield logo_image(logo_svg(counted), shared.motif.id)
    titles = "Protein", "Residues", "Along the protein", "E-value", f"<code>{shared.consensus}</code>", "Description"
    yield '<div class="scroll"><table><tr>' + "".join(f"<th>{title}</th>" for title in titles) + "</tr>"
    yield from (_instance(hit, shared.copies.get(hit.protein.id)) for hit in hits[:MAX_INSTANCES])
    yield "</table></div></section>"


def write_motifs_report(motifs: Sequence[SharedMotif], path: PathLike, title: str = "") -> None:
    spent = accumulate(min(len(each.consensus), ROW * MAX_ROWS) for each in motifs)
    logos = sum(columns <= LOGO_COLUMNS for columns in spent)
    parts = [*_overview(motifs)] if motifs else ["<section><p>These proteins share no motif.</p></section>"]
    if logos < len(motifs):
        parts.append(f"<p>The first {logos:,} motifs have a logo here.</p>")
    parts += (part for number, each in enumerate(motifs, 1) for part in _section(number, each, number <= logos))
    preface = f"Motifs: {len(motifs):,}\n\n{text_table([_TITLES, *map(_cells, motifs)])}"
    write_page(path, title, preface, ["motifs.css"], command="discover", body="\n".join(parts), key=_KEY)
