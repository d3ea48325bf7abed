"""The page of a scan."""

from collections.abc import Sequence

from cavscan.analysis.comparison import Pair
from cavscan.core import Result
from cavscan.report import layout, static
from cavscan.report.frame import write_page
from cavscan.report.payload import data_elements
from cavscan.system.files import PathLike

_KEY = """An E-value counts the chance hits this good to expect in the protein.
A probability is the chance that a curated annotation would put this family here, and a presence that it would put this
family or a relative here. For a candidate of a linear motif, both only restate how rare the site is by chance; under
0.5 it is weak, and may well be chance. No call does not mean no domain: a scan finds only the motifs in its dictionary.
A jagged end marks a partial call, a pale box a call at clan level or a weak candidate, and a dashed box a loser."""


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
    data = "".join(data_elements(results, pairs, other_tool, all_scanned))
    write_page(path, "report", title, "viewer.js", data=data, key=_KEY, **parts)
