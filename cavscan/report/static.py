"""What the report shows where its scripts do not run. Its size is bounded, whatever the input.

An older Galaxy strips scripts and styles, but keeps tables and their old attributes. Galaxy 26 shows the page's source
instead, so that opens with the calls as plain text.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape
from math import isnan

from cavscan.analysis.comparison import Pair, count
from cavscan.core import Call, Region, Result
from cavscan.report.layout import label, marks, shorten

MAX_ROWS = 500
MAX_MOTIFS = 15
_CALL_COLUMNS = ("Protein", "Start", "End", "Motif", "Id", "Score", "E-value", "Probability", "Notes", "Description")


def _place(region: Region | None) -> list[object]:
    return [region.start + 1, region.end, label(region.motif)] if region else [""] * 3


def _call_row(call: Call) -> list[object]:
    chances = ["", ""] if isnan(call.evalue) else [f"{call.evalue:.2g}", f"{call.probability:.3f}"]
    notes = ", ".join(marks(call))
    return [call.protein, *_place(call), call.motif.id, f"{call.score:.1f}", *chances, notes, call.motif.description]


def _table(title: str, columns: Sequence[str], rows: Sequence[Iterable[object]], limit: int = MAX_ROWS) -> str:
    def line(tag: str, row: Iterable[object]) -> str:
        return "".join(f'<{tag} align="left" nowrap>{escape(shorten(str(cell), 100))}</{tag}>' for cell in row)

    note = f"<p>The first {limit} of {len(rows):,}.</p>" * (len(rows) > limit)
    body = "".join(f"<tr>{line('td', row)}</tr>\n" for row in rows[:limit])
    table = f'<table class="rows" cellpadding="4"><tr bgcolor="#e3e6ea">{line("th", columns)}</tr>\n{body}</table>'
    return f'<section class="scroll"><h2>{title}</h2>{note}\n{table}</section>' if rows else ""


def _figures(numbers: dict[str, int]) -> str:
    names = (name.removesuffix("s") if n == 1 else name for name, n in numbers.items())
    cells = (f"<td><big><b>{n:,}</b></big><br>{name}</td>" for name, n in zip(names, numbers.values(), strict=True))
    return f'<table cellpadding="8"><tr>{"".join(cells)}</tr></table>'


def parts(results: Sequence[Result], pairs: Sequence[Pair]) -> dict[str, str]:
    """The markup for page.html's `preface`, `summary` and `tables`."""
    calls = [call for result in results for call in result.winners]
    called, rows = len({call.protein for call in calls}), [_call_row(call) for call in calls]
    motifs = {call.motif.id: call.motif for call in calls}
    counts = Counter(call.motif.id for call in calls).most_common()
    commonest = [[label(motifs[motif]), motif, number, motifs[motif].description] for motif, number in counts]
    totals = {"proteins": len(results), "with a call": called, "calls": len(calls), "motifs": len(motifs)}
    marked = {
        "partial": sum(bool(call.partial) for call in calls),
        "at clan level": sum(call.level == "clan" for call in calls),
        "nested": sum(bool(call.nested_in) for call in calls),
        "losers": sum(call.lost for result in results for call in result.calls),
    }
    verdicts = {verdict.replace("_", " "): number for verdict, number in count(pairs).items() if pairs}
    unlike = (pair for pair in pairs if pair.verdict != "agreed")
    differences = [[p.protein, p.verdict.replace("_", " "), *_place(p.ours), *_place(p.theirs)] for p in unlike]
    text = [[shorten(str(cell), 60) for cell in row[:-1]] for row in [_CALL_COLUMNS, *rows[:MAX_ROWS]]]
    widths = [max(map(len, column)) for column in zip(*text, strict=True)]
    preface = [
        f"Proteins: {len(results):,}, of which with a call: {called:,}",
        f"Calls: {len(calls):,}" + f", of which the first {MAX_ROWS} follow" * (len(calls) > MAX_ROWS) + "\n",
        *("  ".join(map(str.ljust, row, widths)).rstrip() for row in text),
    ]
    return {
        "preface": escape("\n".join(preface), quote=False),  # so that no name can end the comment
        "summary": _figures(totals | {name: n for name, n in marked.items() if n}) + _figures(verdicts),
        "tables": _table("Commonest motifs", ("Motif", "Id", "Calls", "Description"), commonest, MAX_MOTIFS)
        + _table("Calls", _CALL_COLUMNS, rows)
        + _table("Differences", ("Protein", "Verdict", "Start", "End", "Ours", "Start", "End", "Theirs"), differences),
    }
