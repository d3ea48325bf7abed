"""Sequence logos."""

from xml.etree import ElementTree

import numpy as np
import pytest

from cavscan import Trainer
from cavscan.core import AMINO_ACIDS
from cavscan.dictionary.columns import letter_frequencies
from cavscan.errors import InputError
from cavscan.read.profiles import list_profiles
from cavscan.records import FEATURES, USUAL_SHARES, to_columns
from cavscan.report.logo import logo_svg

SVG = "{http://www.w3.org/2000/svg}"


def letters_in(svg: str, colour: str) -> int:
    return sum(f"fill: {colour}" in path.get("style", "") for path in ElementTree.fromstring(svg).iter(f"{SVG}path"))


def test_conserved_letters_are_drawn_and_a_column_of_gaps_is_empty():
    svg = logo_svg(["KD-E", "Kd-E", "KD-E"])
    assert (letters_in(svg, "#0969da"), letters_in(svg, "#cf222e"), letters_in(svg, "#1f2328")) == (1, 2, 0)


def test_a_stack_keeps_the_height_of_its_rare_letters(monkeypatch):
    drawn = []
    monkeypatch.setattr(
        "cavscan.report.logo.rendered", lambda figure, _: drawn.extend(figure.axes[0].patches) or b"<svg"
    )
    column = 0.5 * np.eye(len(AMINO_ACIDS))[[AMINO_ACIDS.index("W")]] + 0.5 * USUAL_SHARES
    logo_svg(column)
    top = max(each.get_path().get_extents(each.get_patch_transform()).y1 for each in drawn)
    assert top == pytest.approx((column * np.log2(column / USUAL_SHARES)).sum(), rel=0.03)


def stored(frequencies):
    return to_columns(np.zeros((len(frequencies), FEATURES)), np.log2(frequencies / USUAL_SHARES))


@pytest.mark.parametrize("share", [0.5, 0.7, 0.9])
def test_a_letter_past_the_highest_level_keeps_its_frequency(share):
    rare = [AMINO_ACIDS.index(letter) for letter in "WCHMYF"]
    true = share * np.eye(len(AMINO_ACIDS))[rare] + (1 - share) * USUAL_SHARES
    np.testing.assert_allclose(letter_frequencies(stored(true)), true, atol=0.05)


def test_a_dictionary_gives_back_the_frequencies_of_a_real_profile(data):
    listed = list_profiles("hmm", data / "two.hmm")
    dictionary = Trainer().import_hmms(data / "two.hmm", "two")
    for profile in listed.profiles([entry.checksum for entry in listed.entries]):
        found = dictionary.frequencies(profile.motif.id)
        np.testing.assert_allclose(found.sum(axis=1), 1, atol=1e-5)
        assert abs(found - profile.emissions).max() < 0.15
        assert profile.emissions[:, [AMINO_ACIDS.index(letter) for letter in "WCHMYF"]].max() > 0.5


def test_a_title_stays_text():
    title = "<script>$x^$</script>"
    assert title in [text.text for text in ElementTree.fromstring(logo_svg(["KDEL"], title)).iter(f"{SVG}text")]


@pytest.mark.parametrize("segments", [[], [""], ["KDEL", "KDE"]])
def test_segments_that_are_not_aligned_are_refused(segments):
    with pytest.raises(InputError, match="a logo needs"):
        logo_svg(segments)
