"""The judging of a protein as a whole, on made-up hits."""

import itertools
import random

import numpy as np
import pytest

from cavscan.bundle import bundles
from cavscan.core import AMINO_ACIDS, Motif, Protein
from cavscan.judge.calling import Caller, Limits
from cavscan.judge.competition import best_set
from cavscan.judge.evidence import ProfileJudge
from cavscan.records import Hits, MotifStats

BUNDLE = bundles()["small"]
JUDGE = ProfileJudge(BUNDLE.null_curve, BUNDLE.regressions)
PROTEIN = Protein("p", "".join(random.Random(0).choices(AMINO_ACIDS, k=1200)))


def made(*rows):
    """Whole instances, from each one's motif, start, end, and bits of letters a residue."""
    motif, start, end, letters = np.array(rows).T
    size = end - start
    scores = {"score": size * (3 + 3 * letters), "letter_score": size * letters}
    scores |= {"letter_sum": size * letters, "margin": size * (1 + 3 * letters), "rivals": size * 2}
    return Hits.zeros(len(rows), motif=motif, start=start, end=end, end_column=size, matched=size, **scores)


def known(*lengths, share=1e-3):
    return MotifStats([(length, 20, 10, 0.5, share, 5, 3) for length in lengths])


def called(motifs, stats, hits, **options):
    return [(call.motif.id, call.start, call.end) for call in Caller(motifs, stats, JUDGE, **options)(PROTEIN, hits)]


def crowd(seed):
    """Long motifs and short ones, rare and common, of a few clans, some in arrays and some only in part."""
    generator, rows = random.Random(seed), []
    lengths = [generator.choice([25, 40, 80, 150, 300, 600, 1000]) for _ in range(14)]
    motifs = [Motif(f"m{n}", clan=generator.choice(["", "A", "A", "B"])) for n in range(len(lengths))]
    stats = MotifStats(
        [
            (n, generator.randint(1, 40), 5, generator.uniform(0.3, 0.7), 10 ** -generator.uniform(1, 6), 5, 3)
            for n in lengths
        ]
    )
    for motif, length in enumerate(lengths):
        start, size = generator.randrange(1201 - length), generator.choice([length, length, max(20, length // 3)])
        for _ in range(generator.choice([1, 1, 2, 8])):
            if start + size <= 1200:
                rows.append((motif, start, start + size, generator.uniform(0.05, 1.6)))
            start += size + generator.choice([0, 5, 100])
    return motifs, stats, made(*rows)


@pytest.mark.parametrize("seed", range(30))
def test_the_best_set_is_the_best_of_all(seed):
    generator, rivals = random.Random(seed), {hit: [] for hit in range(11)}
    for one, other in itertools.combinations(rivals, 2):
        if generator.random() < 0.8 / (other - one):
            rivals[one].append(other), rivals[other].append(one)
    weights, candidates = [generator.randint(1, 50) for _ in rivals], sorted(generator.sample([*rivals], 9))
    sets = [each for size in range(10) for each in itertools.combinations(candidates, size)]
    totals = {each: sum(weights[n] for n in each) for each in sets if not any({*rivals[n]} & {*each} for n in each)}
    assert totals[tuple(best_set(candidates, weights, rivals))] == max(totals.values())


def test_no_hit_loses_to_a_rival_that_it_covers_and_beats_by_thirty_orders():
    contests = 0
    for seed in range(300):
        motifs, stats, hits = crowd(seed)
        calls = Caller(motifs, stats, JUDGE, keep_losers=True)(PROTEIN, hits)
        for strong, weak in itertools.permutations(calls, 2):
            if strong.start <= weak.start and weak.end <= strong.end and strong.score - weak.score >= 30 * np.log2(10):
                copies = hits[hits.motif == motifs.index(weak.motif)]
                shared = (np.minimum(copies.end, strong.end) - np.maximum(copies.start, strong.start)).clip(0)
                if np.count_nonzero(shared) == 1 or 2 * shared.sum() <= strong.end - strong.start:
                    contests += 1
                    assert strong.lost_to != weak.motif.id or weak.lost, (seed, strong, weak)
    assert contests > 1000


def test_a_rare_whole_beats_common_pieces_of_it():
    motifs, stats = [Motif(name, clan="RND") for name in ("whole", "piece", "other")], known(1000, 330, 150, share=1e-2)
    stats.share[0], stats.examples[0] = 1e-6, 2
    pieces = (1, 20, 350, 0.2), (2, 300, 450, 0.4), (2, 850, 1000, 0.4)
    assert called(motifs, stats, made((0, 0, 1000, 1), *pieces)) == [("whole", 0, 1000)]


@pytest.mark.parametrize(("letters", "names"), [(0.2, ["unit"] * 10), (3, ["array"])])
def test_copies_beat_a_motif_of_several_only_if_they_add_up_to_more(letters, names):
    motifs, copies = (
        [Motif(name, clan="TPR") for name in ("array", "unit")],
        [(1, n, n + 35, 1) for n in range(0, 350, 35)],
    )
    assert [name for name, *_ in called(motifs, known(350, 35), made((0, 0, 350, letters), *copies))] == names


def test_the_copies_of_an_array_get_one_name():
    motifs, starts = [Motif(name, clan="TPR") for name in "ab"], range(0, 350, 35)
    first, second = [(0, n, n + 34, 1.1) for n in starts], [(1, n, n + 34, 1.15 if n == 140 else 0.9) for n in starts]
    assert called(motifs, known(34, 34), made(first[4], second[4])) == [("b", 140, 174)]
    assert called(motifs, known(34, 34), made(*first, *second)) == [("a", n, n + 34) for n in starts]


def test_copies_support_a_weak_one():
    def presence(*others):
        return JUDGE.weigh(made((0, 128, 151, 0.8), *others), known(23)[[0] * (1 + len(others))]).presence[0]

    assert presence((0, 100, 123, 1.4), (0, 156, 179, 1.4)) > 2 * presence()


def test_a_row_of_short_weak_copies_is_called_where_one_alone_is_not():
    """They are like divergent zinc fingers, each with about 17 bits."""
    motifs, row = [Motif("finger")], made(*((0, n, n + 23, 0.8) for n in range(100, 240, 28)))
    stats = known(23, share=0.02)
    assert (len(called(motifs, stats, row)), called(motifs, stats, row[:1])) == (5, [])


def test_a_hit_that_would_do_as_well_in_other_columns_counts_for_less():
    hits = made((0, 0, 100, 0.2), (1, 200, 300, 0.2))
    hits.margin[1] = 10
    distinct, vague = JUDGE.weigh(hits, known(100, 100)).rows
    assert distinct["bits"] > vague["bits"] + 5 and distinct["presence"] > 2 * vague["presence"]


def test_a_call_that_runs_into_a_sure_neighbour_is_trimmed():
    motifs, hits = [Motif("long", clan="A"), Motif("short", clan="B")], made((0, 0, 300, 0.5), (1, 260, 340, 1.5))
    long, short = Caller(motifs, known(300, 80), JUDGE)(PROTEIN, hits)
    assert (long.start, long.end, long.motif_end, short.start, short.end) == (0, 260, 260, 260, 340)


def test_an_array_does_not_nest_in_a_hit_of_another_clan_that_it_fills():
    motifs, fingers = [Motif("long"), Motif("finger", clan="A")], [(1, n, n + 23, 1.5) for n in range(0, 280, 28)]
    assert {name for name, *_ in called(motifs, known(280, 23), made((0, 0, 280, 0.25), *fingers))} == {"finger"}
    assert len(called(motifs, known(280, 23), made((0, 0, 280, 0.25), fingers[4]))) == 2


def test_two_motifs_of_one_id_are_one_family():
    twins, hits = [Motif("L3"), Motif("L3")], made((0, 0, 200, 0.9), (1, 5, 205, 1))
    caller = Caller(twins, known(200, 200), JUDGE, keep_losers=True)
    assert caller(PROTEIN, hits) == caller(PROTEIN, hits[1:]) != []


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("field", ["score", "letter_score", "letter_sum", "margin"])
def test_a_better_score_lowers_nothing(seed, field):
    _, stats, hits = crowd(seed)
    stats = stats[hits.motif]
    for index in range(0, len(hits), 3):
        steps = []
        for _ in range(12):
            steps.append(JUDGE.weigh(hits, stats).rows[index].item())
            hits.rows[field][index] *= 1.3
        assert (np.diff(steps, axis=0) >= 0).all() and steps[-1][0] > steps[0][0]


def test_a_protein_is_judged_in_a_batch_as_it_is_alone():
    motifs, stats, hits = crowd(0)
    proteins = [Protein(str(n), PROTEIN.sequence + "A" * n) for n in range(8)]
    found = [hits[np.random.default_rng(n).random(len(hits)) < n / 7] for n in range(8)]
    caller = Caller(motifs, stats, JUDGE, keep_losers=True)
    assert caller.batch(proteins, found) == [*map(caller, proteins, found)] != [[]] * 8


@pytest.mark.parametrize("seed", range(10))
def test_a_lower_presence_takes_no_call_away(seed):
    motifs, stats, hits = crowd(seed)
    assert {*called(motifs, stats, hits, limits=Limits(presence=0, evalue=1e9))} >= {*called(motifs, stats, hits)}


def test_the_score_is_the_bits_of_the_p_value():
    motifs, stats, hits = crowd(1)
    hits.score[::2] /= 20
    hits.letter_score[::2] /= 20
    calls = Caller(motifs, stats, JUDGE, Limits(presence=0, evalue=np.inf), keep_losers=True)(PROTEIN, hits)
    calls = [call for call in calls if call.score < 900]
    assert 0 <= min(call.score for call in calls) < 5 and max(call.score for call in calls) > 100
    p_values = [-np.expm1(-call.evalue / len(motifs)) for call in calls]
    assert [call.score for call in calls] == pytest.approx(-np.log2(p_values), abs=0.08)
