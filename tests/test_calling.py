import random

import numpy as np
import pytest

from cavscan.bundle import bundles
from cavscan.core import AMINO_ACIDS, Motif, Protein
from cavscan.judge.calling import Caller, Limits
from cavscan.judge.evidence import ProfileJudge
from cavscan.methods.window.judge import JUDGE as WINDOWS
from cavscan.methods.window.judge import Peaks
from cavscan.records import PIECE, Hits, MotifStats

BUNDLE = bundles()["small"]
PROTEIN = Protein("p", "".join(random.Random(0).choices(AMINO_ACIDS, k=400)))
MOTIFS = [Motif("a", clan="C"), Motif("b", clan="C"), Motif("c")]
KNOWN = MotifStats([(100, 20, 10, 0.55, 1 / 3, 5, 3)] * 3)


def hit(motif, start, end, strength=1.0, columns=(0, 100), insertion=(0, 0)):
    matched = columns[1] - columns[0]
    places = {"start": start, "end": end, "first_column": columns[0], "end_column": columns[1], "matched": matched}
    scores = {"score": 7 * matched * strength, "letter_score": 1.2 * matched * strength**2}
    scores |= {"letter_sum": scores["letter_score"], "margin": 4 * matched * strength**2, "rivals": 2 * matched}
    return Hits.zeros(1, motif=motif, insertions=[insertion, (0, 0), (0, 0)], **places, **scores)


def calls(*hits, protein=PROTEIN, keep_losers=False, **limits):
    return Caller(MOTIFS, KNOWN, ProfileJudge(BUNDLE.null_curve, BUNDLE.regressions), Limits(**limits), keep_losers)(
        protein, Hits.join(hits)
    )


def test_one_sister_wins_and_the_loser_is_kept_only_on_request():
    sisters = hit(0, 10, 110, 0.8), hit(1, 12, 112)
    assert [call.motif.id for call in calls(*sisters)] == ["b"]
    assert [(call.motif.id, call.lost_to) for call in calls(*sisters, keep_losers=True)] == [("a", "b"), ("b", "")]


def test_a_domain_nests_in_the_insertion_of_a_split_one():
    found = calls(hit(0, 10, 220, insertion=(60, 170)), hit(2, 65, 165))
    assert [(call.motif.id, call.nested_in) for call in found] == [("a", ""), ("c", "a")]


@pytest.mark.parametrize("strength", [0.9, 1.3])
def test_a_domain_of_another_clan_nests_in_one_whose_motif_has_columns_for_it(strength):
    def outcome(*inner, **options):
        found = calls(hit(0, 10, 200), *inner, **options)
        return [(call.motif.id, call.nested_in, call.lost_to) for call in found]

    guest = hit(2, 60, 160, strength)
    assert outcome(guest) == [("a", "", ""), ("c", "a", "")]
    assert [call.probability for call in calls(hit(0, 10, 200), guest)] == [
        calls(each)[0].probability for each in (hit(0, 10, 200), guest)
    ]
    assert len(outcome(hit(1, 60, 160, strength))) == 1  # a sister
    assert len(outcome(hit(2, 20, 120, strength))) == 1  # at the host's edge
    assert len(outcome(hit(2, 60, 130, 0.45, (10, 80)), presence=0, evalue=1e9)) == 1  # too weak


def test_a_guest_that_fills_most_of_its_host_lets_in_no_second_host():
    found = calls(hit(0, 10, 300), hit(1, 10, 300, 0.9), hit(2, 35, 275, 1.3))
    assert [call.motif.id for call in found] == ["a", "c"]


def test_neighbours_may_share_a_few_residues():
    assert len(calls(hit(0, 0, 100), hit(2, 95, 195))) == 2


def test_missing_ends_are_marked():
    found = calls(
        hit(0, 0, 70, columns=(30, 100)), hit(1, 100, 170, columns=(0, 70)), hit(2, 200, 295, columns=(5, 100))
    )
    assert [call.partial for call in found] == ["N", "C", ""]


def test_a_distant_relative_is_reported_only_on_request_and_as_its_clan():
    assert calls(hit(0, 0, 70, 0.45, (10, 80))) == []
    remote = calls(hit(0, 0, 70, 0.45, (10, 80)), hit(1, 200, 300), probability=0)
    assert [call.level for call in remote] == ["clan", "family"]


def test_evalue_is_a_further_limit():
    (call,) = calls(hit(0, 0, 100))
    assert calls(hit(0, 0, 100), evalue=call.evalue * 1.1) == [call]
    assert calls(hit(0, 0, 100), evalue=call.evalue / 1.1) == []


@pytest.mark.parametrize("word", ["Q", "RS", "GGGGS", "X"])
def test_a_run_of_one_word_is_called_only_by_letters_that_composition_does_not_explain(word):
    run = hit(0, 0, 100)
    for bias, expected in ((0, 1), (60, 0)):
        run.bias = bias
        assert len(calls(run, protein=Protein("p", word * 100))) == expected


def test_the_calibrated_curve_passes_through_the_two_quantiles_of_the_background():
    rates = 2 ** -BUNDLE.null_curve(np.array([5.0 - 3, 5.0]), KNOWN[[0]])
    assert np.exp(-rates * PIECE / 400) == pytest.approx([0.5, 0.95])


@pytest.mark.parametrize(("letters", "called"), [("QNGS", 0), ("QQQQQQQQQQQNGSYAPDE", 0), ("QQQNNGGYYSAP", 1)])
def test_a_window_of_a_few_letters_is_not_called_but_a_prion_like_one_is(letters, called):
    protein = Protein("p", "".join(random.Random(0).choices(letters, k=100)))
    peak = Peaks.zeros(1, end=100, end_column=100, score=9, bits=30, presence=1)
    assert len(Caller(MOTIFS, KNOWN, WINDOWS)(protein, peak)) == called


def test_the_evalue_counts_this_protein_and_every_motif_of_the_scan():
    def evalue(copies, length):
        judge, motifs = ProfileJudge(BUNDLE.null_curve, BUNDLE.regressions), [Motif(str(n)) for n in range(copies)]
        protein = Protein("p", (PROTEIN.sequence * 9)[:length])
        return Caller(motifs, KNOWN[[0] * copies], judge)(protein, hit(0, 0, 100))[0].evalue

    assert evalue(1, 400) < 1e-20
    assert evalue(1000, 800) == pytest.approx(2000 * evalue(1, 400), rel=0.1, abs=0)


def test_a_motif_without_a_clan_is_not_at_the_family_level_when_it_is_unlikely():
    (call,) = calls(hit(2, 0, 100, 0.2), presence=0, evalue=1)
    assert (call.motif.clan, call.level) == ("", "clan")
    assert call.probability <= call.presence < 0.5


def scene(seed):
    """Made-up hits of twelve motifs, short ones too, crowded onto one protein."""
    generator = random.Random(seed)
    lengths = [generator.choice([8, 30, 60, 100, 200]) for _ in range(12)]
    stats = MotifStats([(n, generator.randint(1, 40), 5, 0.55, 10 ** -generator.uniform(0, 4), 5, 3) for n in lengths])
    starts = [
        (m, generator.randrange(200) + 200 * half)
        for m in range(12)
        for half in range(2)
        if lengths[m] < 200 or not half
    ]
    hits = [
        hit(m, at, min(400, at + lengths[m]), generator.uniform(0.2, 1.4), (0, min(400 - at, lengths[m])))
        for m, at in starts
    ]
    return stats, Hits.join(hits)


def judged(stats, hits, numbers, **options):
    """With the motifs of these numbers in this order. One that comes again is a copy."""
    motifs = [Motif(f"{m}{'+' * numbers[:n].count(m)}") for n, m in enumerate(numbers)]
    parts = [hits[hits.motif == m] for m in numbers]
    for place, part in enumerate(parts):
        part.motif = place
    judge = ProfileJudge(BUNDLE.null_curve, BUNDLE.regressions)
    return Caller(motifs, stats[numbers], judge, **options)(PROTEIN, Hits.join(parts))


@pytest.mark.parametrize("seed", range(40))
def test_more_motifs_uncall_no_region_and_change_no_presence(seed):
    (stats, hits), generator = scene(seed), random.Random(seed)
    few = generator.sample(range(12), 4)
    before, after = judged(stats, hits, few), judged(stats, hits, [*range(12), *few], keep_losers=True)
    presences = {(call.motif.id, call.start): call.presence for call in after}
    for call in before:
        assert any(min(call.end, other.end) > max(call.start, other.start) for other in after if not other.lost)
        assert presences.get((call.motif.id, call.start), call.presence) == call.presence
    assert len(before) <= 1 or any((call.motif.id, call.start) in presences for call in before)


@pytest.mark.parametrize("seed", range(40))
def test_a_motif_that_claims_nothing_changes_no_probability(seed):
    stats, hits = scene(seed)
    weak = hits.motif >= 6
    hits.score[weak], hits.letter_score[weak], hits.letter_sum[weak], hits.margin[weak] = 9, 2, 2, 5
    assert not judged(stats, hits, [*range(6, 12)])
    before, after = ([(c.motif, c.start, c.probability) for c in judged(stats, hits, [*range(n)])] for n in (6, 12))
    assert before == after != []


@pytest.mark.parametrize("seed", range(40))
def test_the_order_of_the_motifs_changes_nothing_even_among_copies(seed):
    (stats, hits), numbers = scene(seed), [*range(12), 0, 1, 2]
    expected = judged(stats, hits, numbers, keep_losers=True)
    random.Random(seed).shuffle(numbers)
    assert judged(stats, hits, numbers, keep_losers=True) == expected != []
