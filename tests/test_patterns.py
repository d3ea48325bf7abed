"""Patterns of ELM and PROSITE."""

import re

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from cavscan.align.pattern import parse_pattern
from cavscan.align.sites import Stretch
from cavscan.errors import UsageError
from cavscan.records import to_letters

ATOMS = st.sampled_from(["K", "D", ".", "[KL]", "[^D]", "(KD|L)", "(K|$)", "(^|D)", "((L)|K.?D)"])
PIECES = st.builds(str.__add__, ATOMS, st.sampled_from(["", "", "?", "{2}", "{0,2}"]))
PATTERNS = st.builds(lambda a, b: f"{a}W{b}", *[st.lists(PIECES, max_size=2).map("".join)] * 2)


@given(PATTERNS, st.text("KDLWWX", max_size=12))
@settings(derandomize=True, max_examples=150, deadline=None)
def test_matches_are_those_of_pythons_regular_expressions(pattern, sequence):
    try:
        starts, ends = parse_pattern(pattern).matches(to_letters(sequence), 3)
    except UsageError as error:
        assert "which is the limit" in str(error)
        reject()
    assert starts.tolist() == [found.start() for found in re.finditer(f"(?={pattern})", sequence)]
    for start, end in zip(starts, ends, strict=True):
        assert re.compile(f"{pattern}(?=.{{{len(sequence) - end}}}$)").match(sequence, start)


@pytest.mark.parametrize(
    ("prosite", "elm"),
    [
        ("N-{P}-[ST]-{P}.", "N[^P][ST][^P]"),
        ("<M-x(2,4)-[ST](2)", "^M.{2,4}[ST][ST]"),
        ("[KRHQSA]-[DENQ]-E-L>.", "[KRHQSA][DENQ]EL$"),
        ("F-[GSTV]-P-R-L-[G>]", "F[GSTV]PRL(G|$)"),
        ("Q - x(2) - I", "QxxI"),
        ("Cx(2)C", "C..C"),
    ],
)
def test_prosite_says_the_same_as_elm(prosite, elm):
    assert parse_pattern(prosite).forms == parse_pattern(elm).forms


def test_no_match_runs_from_one_protein_into_the_next():
    stretch = Stretch(["AKD", "ELKDEL", "KDELA"])
    for pattern, owners in ("KDEL", [1, 2]), ("KDEL$", [1]), ("^KD", [2]), ("D.{0,30}EL", [1, 2]):
        assert stretch.owners(parse_pattern(pattern).matches(stretch.letters, 4)[0]).tolist() == owners


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("(A+)+$", "no upper bound"),
        ("A{2,}", "no upper bound"),
        ("(A|C|.){30}W", "more than 2,000 ways"),
        ("((.?){100}){100}", "which is the limit"),
        ("A{99999999999999999999}", "limit of 100 residues"),
        (".{60}A.{60}", "limit of 100 residues"),
        ("(" * 200 + "A" + ")" * 200, "nested"),
        ("A" * 501, "limit of 500 characters"),
        ("A{3,1}", "backwards"),
        ("(KDEL", "not closed"),
        ("KDEL)", "closes nothing"),
        ("[KR", "must be followed"),
        ("kdel", "upper case"),
        (r"(A)\1", "out of place"),
        ("(?=A)", "out of place"),
        ("[^P]{1,40}.{1,9}", "limits nothing"),
        ("A?", "no residue"),
        ("A$A", "nothing can match"),
        ("K-D-e", "PROSITE"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_or_slow_pattern_is_refused_with_its_cause(pattern, cause):
    with pytest.raises(UsageError, match=cause):
        parse_pattern(pattern)
