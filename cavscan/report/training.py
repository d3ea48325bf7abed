"""The page of a training: what was measured of each motif, under its logo."""

from collections.abc import Sequence
from html import escape

from cavscan.dictionary import Dictionary
from cavscan.report.frame import logo_image, write_page
from cavscan.report.logo import logo_svg
from cavscan.system.files import PathLike

MAX_COLUMNS = 2000  # in all the logos of a page, which take about a second for each hundred
_KEY = "In a logo, a stack is as tall as its column differs from usual proteins, in bits."


def write_training_report(dictionary: Dictionary, described: Sequence[Sequence[str]], path: PathLike) -> None:
    """`described` has the lines of each motif, of which the first is its heading."""
    sections, drawn = [], 0
    for motif, length, (heading, *lines) in zip(dictionary.motifs, dictionary.stats.length, described, strict=True):
        logo = ""
        if dictionary.projection and drawn >= MAX_COLUMNS:
            logo = "<p>The page has no room for more logos. <code>cavscan plot --motif</code> draws this one.</p>"
        elif dictionary.projection:
            logo, drawn = logo_image(logo_svg(dictionary.frequencies(motif.id)), motif.id), drawn + length
        items = "".join(f"<li>{escape(line.strip())}</li>" for line in lines)
        sections.append(f"<section><h2>{escape(heading)}</h2>{logo}<ul>{items}</ul></section>")
    preface = "\n".join(line for lines in described for line in lines)
    write_page(path, dictionary.name, preface, command="train", body="\n".join(sections), key=_KEY * bool(drawn))
