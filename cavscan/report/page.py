"""The report: one HTML file that holds its style, scripts and data."""

import base64
import hashlib
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from string import Template

from cavscan import __version__
from cavscan.analysis.comparison import Pair
from cavscan.core import Result
from cavscan.report import layout, static
from cavscan.report.payload import data_elements
from cavscan.system.files import PathLike, text_output

_SCRIPTS = ("dom", "data", "filter", "table", "views", "downloads", "viewer", "address", "main")


def asset(name: str) -> str:
    return (files("cavscan.report") / "assets" / name).read_text("ascii")


def inline(*names: str) -> tuple[str, str]:
    """The assets as an element's text, and the hash by which the page's policy lets that text run.

    Browsers skip `<!--` and `-->` in scripts and styles. Galaxy's sanitiser, which would show the code as text, takes
    them for a comment and drops it.
    """
    code = "\n".join(["<!--", *map(asset, names), "-->"])
    return code, f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"


def write_report(
    results: Sequence[Result], path: PathLike, *, pairs: Sequence[Pair] = (), other_tool: str = "", title: str = ""
) -> None:
    """Write the page. `other_tool` renames the other side of `pairs`, and `title` goes under the heading."""
    other_tool = other_tool or ", ".join(sorted({pair.other_tool for pair in pairs} - {""}))
    other_tool = layout.shorten(other_tool, 40).strip() or "another tool"
    style, style_hash = inline("report.css")
    script, script_hash = inline(*(f"{name}.js" for name in _SCRIPTS))
    page = Template(asset("page.html")).substitute(
        policy=f"default-src 'none'; img-src data:; style-src {style_hash}; script-src {script_hash}",
        title=escape(layout.shorten(title, 100)),
        style=style,
        version=__version__,
        data="\n".join(data_elements(results, pairs, other_tool)),
        script=script,
        **static.parts(results, pairs, other_tool),
    )
    with text_output(path) as handle:
        # ASCII, since a sanitiser drops the tag that names the encoding.
        handle.write(page.encode("ascii", "xmlcharrefreplace").decode())
