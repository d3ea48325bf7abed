"""The page of a training: what was measured of each motif, under its logo."""

import base64
from collections.abc import Sequence
from html import escape
from string import Template

from cavscan import __version__
from cavscan.dictionary import Dictionary
from cavscan.report.logo import logo_svg
from cavscan.report.page import asset, inline
from cavscan.system.files import PathLike, text_output

MAX_COLUMNS = 2000  # in all the logos of a page, which take about a second for each hundred


def write_training_report(dictionary: Dictionary, described: Sequence[Sequence[str]], path: PathLike) -> None:
    """`described` has the lines of each motif, of which the first is its heading."""
    sections, drawn = [], 0
    for motif, length, (heading, *lines) in zip(dictionary.motifs, dictionary.stats.length, described, strict=True):
        logo = ""
        if dictionary.projection and drawn >= MAX_COLUMNS:
            logo = "<p>The page has no room for more logos. <code>cavscan plot --motif</code> draws this one.</p>"
        elif dictionary.projection:
            svg, drawn = logo_svg(dictionary.frequencies(motif.id)), drawn + length
            source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
            logo = f'<div class="scroll"><img alt="The logo of {escape(motif.id)}" src="{source}"></div>'
        items = "".join(f"<li>{escape(line.strip())}</li>" for line in lines)
        sections.append(f"<section><h2>{escape(heading)}</h2>{logo}<ul>{items}</ul></section>")
    style, style_hash = inline("report.css")
    page = Template(asset("training.html")).substitute(
        policy=f"default-src 'none'; img-src data:; style-src {style_hash}",
        style=style,
        title=escape(dictionary.name),
        sections="\n".join(sections),
        version=__version__,
    )
    with text_output(path) as handle:
        handle.write(page.encode("ascii", "xmlcharrefreplace").decode())
