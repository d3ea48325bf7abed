"""What all pages share: one HTML file that holds its style, scripts and data."""

import base64
import hashlib
from collections.abc import Iterable
from html import escape
from importlib.resources import files
from string import Template

from cavscan import __version__
from cavscan.report.layout import shorten
from cavscan.system.files import PathLike
from cavscan.system.outputs import text_output

_SCRIPTS = ("dom", "data", "address", "search", "filter", "downloads", "table", "views")


def _asset(name: str) -> str:
    return (files("cavscan.report") / "assets" / name).read_text("ascii")


def _inline(names: Iterable[str]) -> tuple[str, str]:
    """The assets as an element's text, and the hash by which the page's policy lets that text run.

    Browsers skip `<!--` and `-->` in scripts and styles. Galaxy's sanitiser, which would show the code as text, takes
    them for a comment and drops it.
    """
    code = "\n".join(["<!--", *map(_asset, names), "-->"])
    return code, f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"


def write_page(path: PathLike, command: str, title: str, viewer: str, preface: str, **markup: str) -> None:
    """`viewer` is the script that shows a row. The source opens with the text `preface`, which is what Galaxy shows."""
    style, style_hash = _inline(["report.css"])
    script, script_hash = _inline([*(f"{name}.js" for name in _SCRIPTS), viewer, "main.js"])
    page = Template(_asset("page.html")).substitute(
        markup,
        command=command,
        preface=escape(preface, quote=False),  # so that no name can end the comment
        policy=f"default-src 'none'; img-src data:; style-src {style_hash}; script-src {script_hash}",
        title=escape(shorten(title, 100)),
        style=style,
        script=script,
        version=__version__,
    )
    with text_output(path) as handle:
        # ASCII, since a sanitiser drops the tag that names the encoding.
        handle.write(page.encode("ascii", "xmlcharrefreplace").decode())
