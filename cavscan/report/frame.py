"""What all pages share, and the frame of those that run no script: of a search, a discovery or a training."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from string import Template

from cavscan import __version__
from cavscan.report.layout import shorten
from cavscan.system.files import PathLike, text_output


def _asset(name: str) -> str:
    return (files("cavscan.report") / "assets" / name).read_text("ascii")


def _inline(names: Iterable[str]) -> tuple[str, str]:
    """The assets as an element's text, and the hash by which the page's policy lets that text run.

    Browsers skip `<!--` and `-->` in scripts and styles. Galaxy's sanitiser, which would show the code as text, takes
    them for a comment and drops it.
    """
    code = "\n".join(["<!--", *map(_asset, names), "-->"])
    return code, f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"


def text_table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def logo_image(svg: str, motif: str) -> str:
    address = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    return f'<div class="scroll"><img alt="The logo of {escape(motif)}" src="{address}"></div>'


def write_page(
    path: PathLike, title: str, preface: str, assets: Sequence[str] = (), template: str = "plain.html", **markup: str
) -> None:
    """`assets` are further styles and scripts. The source opens with the text `preface`, which is what Galaxy shows."""
    style, style_hash = _inline(["report.css", *(name for name in assets if name.endswith(".css"))])
    script, script_hash = _inline(scripts := [name for name in assets if name.endswith(".js")])
    page = Template(_asset(template)).substitute(
        markup,
        preface=escape(preface, quote=False),  # so that no name can end the comment
        policy=f"default-src 'none'; img-src data:; style-src {style_hash}"
        + f"; script-src {script_hash}" * bool(scripts),
        title=escape(shorten(title, 100)),
        style=style,
        script=script,
        version=__version__,
    )
    with text_output(path) as handle:
        # ASCII, since a sanitiser drops the tag that names the encoding.
        handle.write(page.encode("ascii", "xmlcharrefreplace").decode())
