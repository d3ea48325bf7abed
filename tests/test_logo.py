"""Sequence logos."""

from xml.etree import ElementTree

import pytest

from cavscan.errors import InputError
from cavscan.report.logo import logo_svg

SVG = "{http://www.w3.org/2000/svg}"


def letters_in(svg: str, colour: str) -> int:
    return sum(f"fill: {colour}" in path.get("style", "") for path in ElementTree.fromstring(svg).iter(f"{SVG}path"))


def test_conserved_letters_are_drawn_and_a_column_of_gaps_is_empty():
    svg = logo_svg(["KD-E", "Kd-E", "KD-E"])
    assert (letters_in(svg, "#0969da"), letters_in(svg, "#cf222e"), letters_in(svg, "#1f2328")) == (1, 2, 0)


def test_a_title_stays_text():
    title = "<script>$x^$</script>"
    assert title in [text.text for text in ElementTree.fromstring(logo_svg(["KDEL"], title)).iter(f"{SVG}text")]


@pytest.mark.parametrize("segments", [[], [""], ["KDEL", "KDE"]])
def test_segments_that_are_not_aligned_are_refused(segments):
    with pytest.raises(InputError, match="a logo needs"):
        logo_svg(segments)
