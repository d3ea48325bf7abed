"""The part of the report that needs no script. Its size is bounded, whatever the input.

An older Galaxy strips scripts, styles and SVG, but keeps tables and their old attributes (`bgcolor`, `width`), so these
draw it. Galaxy 26 shows the page's source instead, so that opens with the calls as plain text.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from itertools import islice
from math import isnan

from cavscan.analysis.comparison import Pair, count
from cavscan.core import Call, Motif, Region, Result
from cavscan.report import layout
from cavscan.report.links import entry_url, protein_url

MAX_ROWS = 500
MAX_MOTIFS = 15
_BAR = 160  # pixels
_NUMBERS = {"Start", "End", "Score", "E-value", "Probability", "Calls", "Proteins"}


def _text(text: str, url: str = "") -> str:
    markup = escape(layout.shorten(text, 100))
    return f'<a href="{url}" target="_blank" rel="noreferrer">{markup}</a>' if url else markup


def _bar(start: int, end: int, length: int, colour: str) -> str:
    left = min(round(_BAR * start / length), _BAR - 2)
    right = max(round(_BAR * end / length), left + 2)
    parts = ((left, "#e3e6ea"), (right - left, colour), (_BAR - right, "#e3e6ea"))
    cells = "".join(f'<td width="{width}" height="10" bgcolor="{fill}"></td>' for width, fill in parts if width)
    return f'<table width="{_BAR}" cellpadding="0" cellspacing="0"><tr>{cells}</tr></table>'


def _section(title: str, total: int, columns: Sequence[str], rows: Iterable[Sequence[str]], limit: int) -> str:
    if not total:
        return ""
    aligns = ["right" if column in _NUMBERS else "left" for column in columns]

    def line(tag: str, cells: Sequence[str], colour: str) -> str:
        row = "".join(
            f'<{tag} align="{align}" nowrap>{cell}</{tag}>' for align, cell in zip(aligns, cells, strict=True)
        )
        return f'<tr bgcolor="{colour}">{row}</tr>\n'

    head = line("th", columns, "#e3e6ea")
    body = "".join(line("td", row, "#f4f6f8" if i % 2 else "#ffffff") for i, row in enumerate(islice(rows, limit)))
    note = f"<p>The first {limit} of {total:,}.</p>"
    return (
        f'<section class="scroll"><h2>{title}</h2>{note if total > limit else ""}\n'
        f'<table class="rows" cellpadding="4" cellspacing="0">\n{head}{body}</table></section>'
    )


def _figure(name: str, number: int) -> str:
    if number == 1 and name in ("proteins", "calls", "motifs", "losers"):
        name = name.removesuffix("s")
    return f"<td><big><b>{number:,}</b></big><br>{name}</td>"


def preface(results: Sequence[Result]) -> str:
    """The text of a comment. It is escaped, so that no name can end the comment."""
    calls = [call for result in results for call in result.calls if not layout.lost(call)]
    rows = [["Protein", "Start", "End", "Motif", "Id", "Score", "Notes"]]
    for call in calls[:MAX_ROWS]:
        cells = [call.protein, call.start + 1, call.end, layout.label(call.motif), call.motif.id, f"{call.score:.1f}"]
        rows.append([layout.shorten(str(cell), 60) for cell in (*cells, ", ".join(layout.marks(call)))])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "cavscan report. To see it drawn, download this file and open it in a web browser.",
        "",
        f"Proteins: {len(results):,}, of which with a call: {len({call.protein for call in calls}):,}",
        f"Calls: {len(calls):,}" + f", of which the first {MAX_ROWS} follow" * (len(calls) > MAX_ROWS),
        "",
        *("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows),
    ]
    return escape("\n".join(lines), quote=False)


def summary(results: Sequence[Result], pairs: Sequence[Pair]) -> str:
    winners = [call for result in results for call in result.calls if not layout.lost(call)]
    losers = sum(len(result.calls) for result in results) - len(winners)
    totals = {
        "proteins": len(results),
        "with a call": len({call.protein for call in winners}),
        "calls": len(winners),
        "motifs": len({call.motif.id for call in winners}),
    }
    marked = {
        "partial": sum(bool(call.partial) for call in winners),
        "at clan level": sum(map(layout.clan_level, winners)),
        "nested": sum(bool(call.nested_in) for call in winners),
        "losers": losers,
    }
    rows = [totals | {name: number for name, number in marked.items() if number}]
    if pairs:
        rows.append({layout.spoken(verdict): number for verdict, number in count(pairs).items()})
    tables = ("".join(_figure(*item) for item in row.items()) for row in rows)
    return "".join(f'<table cellpadding="8"><tr>{row}</tr></table>' for row in tables)


def tables(
    results: Sequence[Result], pairs: Sequence[Pair], motifs: Mapping[str, Motif], colours: Mapping[str, str]
) -> str:
    lengths = {result.protein.id: len(result.protein.sequence) for result in results}
    calls = [call for result in results for call in result.calls]
    winners = [call for call in calls if not layout.lost(call)]
    counts = Counter(call.motif.id for call in winners).most_common()
    proteins = Counter(motif for motif, _ in {(call.motif.id, call.protein) for call in winners})
    verdicts = layout.verdicts(pairs)
    differences = [pair for pair in pairs if pair.verdict != "agreed"]

    def names(motif: Motif) -> list[str]:
        return [_text(layout.label(motif)), _text(motif.id, entry_url(motif.id))]

    def position(region: Region) -> list[str]:
        bar = _bar(region.start, region.end, lengths[region.protein], colours[region.motif.id])
        return [str(region.start + 1), str(region.end), bar]

    def motif_row(motif: Motif, number: int) -> list[str]:
        bar = _bar(0, number, counts[0][1], colours[motif.id])
        return [*names(motif), f"{proteins[motif.id]:,}", f"{number:,}", bar, _text(motif.description)]

    def call_row(call: Call) -> list[str]:
        notes = ", ".join(filter(None, [verdicts.get(layout.place(call)), *layout.marks(call)]))
        return [
            _text(call.protein, protein_url(call.protein)),
            *position(call),
            *names(call.motif),
            f"{call.score:.1f}",
            "" if isnan(call.evalue) else f"{call.evalue:.2g}",
            "" if isnan(call.probability) else f"{call.probability:.3f}",
            _text(notes),
            _text(call.motif.description),
        ]

    def pair_row(pair: Pair) -> list[str]:
        row = [_text(pair.protein, protein_url(pair.protein)), layout.spoken(pair.verdict)]
        for side in (pair.ours, pair.theirs):
            row += [names(motifs[side.motif.id])[0], *position(side)] if side else [""] * 4
        return row

    where = ("Start", "End", "Position")
    motif_columns = ("Motif", "Id", "Proteins", "Calls", "", "Description")
    call_columns = ("Protein", *where, "Motif", "Id", "Score", "E-value", "Probability", "Notes", "Description")
    pair_columns = ("Protein", "Verdict", "Ours", *where, "Theirs", *where)
    motif_rows = (motif_row(motifs[motif], number) for motif, number in counts)
    return (
        _section("Commonest motifs", len(counts), motif_columns, motif_rows, MAX_MOTIFS)
        + _section("Calls", len(calls), call_columns, map(call_row, calls), MAX_ROWS)
        + _section("Where the two sides differ", len(differences), pair_columns, map(pair_row, differences), MAX_ROWS)
    )
