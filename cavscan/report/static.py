"""What the report shows where its scripts do not run. Its size is bounded, whatever the input.

An older Galaxy strips scripts and styles, but keeps tables and their old attributes. Galaxy 26 shows the page's source
instead, so that opens with the calls as plain text.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from html import escape

from cavscan.analysis.comparison import Pair, count
from cavscan.core import Region, Result
from cavscan.report.layout import is_weak, label, marks, shorten, spoken
from cavscan.report.numbers import cells, known_numbers

MAX_ROWS = 500
MAX_MOTIFS = 15
_PLURAL = re.compile(r"^(protein|call|motif|loser|weak candidate|hit|instance|example)s\b")

Notes = Sequence[tuple[str, str]]
"""Paragraphs, each with its class: `verdict`, `warning` or none."""


def _place(region: Region | None) -> list[object]:
    return [region.start + 1, region.end, label(region.motif)] if region else [""] * 3


def table(title: str, columns: Sequence[str], rows: Sequence[Iterable[object]], limit: int = MAX_ROWS) -> str:
    def line(tag: str, row: Iterable[object]) -> str:
        return "".join(f'<{tag} align="left" nowrap>{escape(shorten(str(cell), 100))}</{tag}>' for cell in row)

    note = f"<p>The first {limit} of {len(rows):,}.</p>" * (len(rows) > limit)
    body = "".join(f"<tr>{line('td', row)}</tr>\n" for row in rows[:limit])
    table = f'<table class="rows" cellpadding="4"><tr bgcolor="#e3e6ea">{line("th", columns)}</tr>\n{body}</table>'
    return f'<section class="scroll"><h2>{title}</h2>{note}\n{table}</section>' if rows else ""


def plain(title: str, columns: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """A table as text, without any cells past its columns."""
    texts = [[shorten(str(cell), 60) for cell in row[: len(columns)]] for row in [columns, *rows[:MAX_ROWS]]]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    heading = f"{title}: {len(rows):,}" + f", of which the first {MAX_ROWS} follow" * (len(rows) > MAX_ROWS)
    return "\n".join([heading, "", *("  ".join(map(str.ljust, row, widths)).rstrip() for row in texts)])


def summary(numbers: Mapping[str, int], notes: Notes = ()) -> str:
    def tile(name: str, number: int) -> str:
        name = _PLURAL.sub(r"\1", name).replace("queries", "query") if number == 1 else name
        return f"<td><big><b>{number:,}</b></big><br>{escape(name)}</td>"

    said = "".join(f'<p class="{kind}">{escape(text)}</p>\n' for kind, text in notes)
    return f'{said}<table cellpadding="8"><tr>{"".join(map(tile, numbers, numbers.values()))}</tr></table>'


def _comparison(pairs: Sequence[Pair], tool: str) -> tuple[str, str]:
    """The counts of verdicts, and the table of differences."""
    if not pairs:
        return "", ""
    key = (
        f"<p>This compares cavscan with {escape(tool)}. Where both have a region, the two name one family (agreed), "
        "two families of one clan (same clan) or unrelated families (conflicting).</p>"
    )
    rows = [
        [p.protein, spoken(p.verdict, tool), *_place(p.ours), *_place(p.theirs)] for p in pairs if p.verdict != "agreed"
    ]
    return (
        key + summary({spoken(verdict, tool): number for verdict, number in count(pairs).items()}),
        table("Differences", ("Protein", "Verdict", "Start", "End", "cavscan", "Start", "End", tool), rows),
    )


def _unlisted(results: Sequence[Result]) -> str:
    """What can be said of the proteins without a call, when no file tells whether they were scanned."""
    if not (others := sum(not (result.calls or result.tracks) for result in results)):
        return ""
    return (
        f"<p>The FASTA file has {others:,} other protein{'s' * (others > 1)}. A file of calls does not tell what else "
        "was scanned: to count the proteins without a call, make the report with the scan's summary.</p>"
    )


def parts(results: Sequence[Result], pairs: Sequence[Pair], other_tool: str, all_scanned: bool) -> dict[str, str]:
    """The text of page.html's `preface`, and the markup of its `summary` and `tables`."""
    calls, numbers = [call for result in results for call in result.winners], known_numbers(results)
    columns = ["Protein", "Start", "End", "Motif", "Id", *(each.heading for each in numbers), "Notes", "Description"]
    rows: list[Sequence[object]] = [
        [c.protein, *_place(c), c.motif.id, *cells(c, numbers), ", ".join(marks(c)), c.motif.description] for c in calls
    ]
    motifs, called = {call.motif.id: call.motif for call in calls}, len({call.protein for call in calls})
    counts = Counter(call.motif.id for call in calls).most_common()
    commonest = [[label(motifs[motif]), motif, number, motifs[motif].description] for motif, number in counts]
    proteins = {"proteins": len(results), "with a call": called} if all_scanned else {"proteins with a call": called}
    totals = proteins | {"calls": len(calls), "motifs": len(motifs)}
    marked = {
        "partial": sum(bool(call.partial) for call in calls),
        "at clan level": sum(call.level == "clan" for call in calls),
        "weak candidates": sum(map(is_weak, calls)),
        "nested": sum(bool(call.nested_in) for call in calls),
        "losers": sum(call.lost for result in results for call in result.calls),
    }
    verdicts, differences = _comparison(pairs, other_tool)
    made = [("", f"Scanned with {each.scanned_with}.") for each in results[:1] if each.scanned_with]
    unlisted = "" if all_scanned else _unlisted(results)
    preface = "Proteins" + f": {len(results):,}, of which" * all_scanned + f" with a call: {called:,}\n"
    return {
        "preface": preface + plain("Calls", columns[:-1], rows),
        "summary": summary(totals | {name: n for name, n in marked.items() if n}, made) + unlisted + verdicts,
        "tables": table("Commonest motifs", ("Motif", "Id", "Calls", "Description"), commonest, MAX_MOTIFS)
        + table("Calls", columns, rows)
        + differences,
    }
