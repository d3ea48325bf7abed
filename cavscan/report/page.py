"""The report: one HTML file that holds its style, scripts and data."""

from collections.abc import Sequence

from cavscan.analysis.comparison import Pair
from cavscan.core import Result
from cavscan.report import layout, static
from cavscan.report.frame import write_page
from cavscan.report.payload import data_elements
from cavscan.system.files import PathLike

_SCRIPTS = ("dom", "data", "filter", "table", "views", "downloads", "viewer", "address", "main")


def write_report(
    results: Sequence[Result],
    path: PathLike,
    *,
    pairs: Sequence[Pair] = (),
    other_tool: str = "",
    title: str = "",
    all_scanned: bool = True,
) -> None:
    """Write the page. `other_tool` renames the other side of `pairs`, and `title` goes under the heading.

    Unless `all_scanned` says that the results are those of every protein of the scan, the page does not count them.
    """
    other_tool = other_tool or ", ".join(sorted({pair.other_tool for pair in pairs} - {""}))
    other_tool = layout.shorten(other_tool, 40).strip() or "another tool"
    parts = static.parts(results, pairs, other_tool, all_scanned)
    data = "\n".join(data_elements(results, pairs, other_tool, all_scanned))
    write_page(path, title, parts.pop("preface"), [f"{name}.js" for name in _SCRIPTS], "page.html", data=data, **parts)
