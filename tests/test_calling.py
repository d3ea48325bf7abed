import random

import numpy as np
import pytest

from cavscan.bundle import bundle_for
from cavscan.core import AMINO_ACIDS, Motif, Protein
from cavscan.embed.models import KNOWN as MODELS
from cavscan.judge.calling import Caller, Judge
from cavscan.methods.window.judge import JUDGE as WINDOWS
from cavscan.records import Hits, MotifStats

BUNDLE = bundle_for(MODELS["35M"], 12)
PROTEIN = Protein("p", "".join(random.Random(0).choices(AMINO_ACIDS, k=400)))
MOTIFS = [Motif("a", clan="C"), Motif("b", clan="C"), Motif("c")]
KNOWN = MotifStats([(100, 20, 10, 0.55, 1 / 3, 5, 3)] * 3)


def hit(motif, start, end, strength=1.0, columns=(0, 100), hole=(0, 0)):
    matched = columns[1] - columns[0]
    scores = 7 * matched * strength, 1.2 * matched * strength**2, 0
    return (motif, start, end, *columns, matched, [hole, (0, 0), (0, 0)], *scores)


def calls(*hits, protein=PROTEIN, **options):
    return Caller(MOTIFS, KNOWN, Judge(BUNDLE.null_curve, BUNDLE.regressions), **options)(protein, Hits(list(hits)))


def test_one_sister_wins_and_the_loser_is_kept_only_on_request():
    sisters = hit(0, 10, 110, 0.8), hit(1, 12, 112)
    assert [call.motif.id for call in calls(*sisters)] == ["b"]
    assert [(call.motif.id, call.lost_to) for call in calls(*sisters, keep_losers=True)] == [("a", "b"), ("b", "")]


def test_a_domain_nests_in_the_hole_of_a_split_one():
    found = calls(hit(0, 10, 220, hole=(60, 170)), hit(2, 65, 165))
    assert [(call.motif.id, call.nested_in) for call in found] == [("a", ""), ("c", "a")]


def test_neighbours_may_share_a_few_residues():
    assert len(calls(hit(0, 0, 100), hit(2, 95, 195))) == 2


def test_missing_ends_are_marked():
    found = calls(
        hit(0, 0, 70, columns=(30, 100)), hit(1, 100, 170, columns=(0, 70)), hit(2, 200, 295, columns=(5, 100))
    )
    assert [call.partial for call in found] == ["N", "C", ""]


def test_a_distant_relative_is_reported_only_on_request_and_as_its_clan():
    assert calls(hit(0, 0, 100, 0.25)) == []
    assert [call.level for call in calls(hit(0, 0, 100, 0.25), hit(1, 200, 300), probability=0)] == ["clan", "family"]


def test_evalue_is_a_further_limit():
    (call,) = calls(hit(0, 0, 100))
    assert calls(hit(0, 0, 100), evalue=call.evalue * 1.1) == [call]
    assert calls(hit(0, 0, 100), evalue=call.evalue / 1.1) == []


@pytest.mark.parametrize("word", ["Q", "RS", "GGGGS", "X"])
def test_no_score_makes_a_call_in_a_run_of_one_word(word):
    assert calls(hit(0, 0, 100), protein=Protein("p", word * 100)) == []


def test_the_calibrated_curve_passes_through_its_points():
    curve, stats = BUNDLE.null_curve, KNOWN[[0]]
    stats.location, stats.spread = curve.through((10, 0.3), (40, 1e-4))
    assert curve.rates(np.array([10.0, 40.0]), stats) == pytest.approx([0.3, 1e-4], rel=1e-4)
    assert stats.location + stats.spread * curve.spreads(1e-4) == pytest.approx([40], rel=1e-4)


@pytest.mark.parametrize(("letters", "called"), [("QNGS", 0), ("QQQQQQQQQQQNGSYAPDE", 0), ("QQQNNGGYYSAP", 1)])
def test_a_window_of_a_few_letters_is_not_called_but_a_prion_like_one_is(letters, called):
    protein = Protein("p", "".join(random.Random(0).choices(letters, k=100)))
    assert len(Caller(MOTIFS, KNOWN, WINDOWS)(protein, Hits([hit(0, 0, 100)]))) == called
