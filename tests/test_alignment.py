import numpy as np
import pytest
from made_columns import from_signs

from cavscan.align.aligner import Aligner
from cavscan.builder.lineup import line_up
from cavscan.bundle import bundles
from cavscan.core import AMINO_ACIDS
from cavscan.embed.projection import sharpen
from cavscan.native.alignment import SCANNING, Costs, SignedTarget, Target, Tasks, Vectors, align, column_scores, whole
from cavscan.records import (
    FEATURES,
    LETTER_BITS,
    Hits,
    MotifStats,
    Residues,
    to_columns,
    to_features,
    to_letters,
    to_signs,
)

# A score is a sum of 64 rounded entries, whose errors have a deviation of 0.07 points. The tests compare some 30,000
# scores, of which the worst is expected at 4.3 deviations, and the vectors' scales differ by a fifth.
ROUNDING = 0.4


def noise(count, seed):
    return np.random.default_rng(seed).normal(size=(count, FEATURES)).astype(np.float32)


def search(columns, vectors, sequence="", least=30):
    target = Target(to_features(vectors), sequence)
    return np.sort(align(columns, target, whole(columns, target, 50, least)).rows, order="start")


def slowly(scores):
    """The best alignment's score, by the textbook recurrence."""
    gap, extend, end, end_limit = SCANNING.gap, SCANNING.extend, SCANNING.end, SCANNING.end_limit
    count, length = scores.shape
    best, inserting, deleting = np.full((3, count + 1, length + 1), -np.inf)
    top = -np.inf
    for j in range(1, count + 1):
        for i in range(1, length + 1):
            match = scores[j - 1, i - 1] + max(best[j - 1, i - 1], -min((j - 1) * end, end_limit))
            inserting[j, i] = max(best[j, i - 1] - gap, inserting[j, i - 1]) - extend
            deleting[j, i] = max(best[j - 1, i] - gap, deleting[j - 1, i]) - extend
            best[j, i] = max(match, inserting[j, i], deleting[j, i])
            top = max(top, match - min((count - j) * end, end_limit))
    return top


@pytest.mark.parametrize("seed", range(25))
def test_the_kernel_finds_the_best_alignment(seed):
    random = np.random.default_rng(seed)
    motif = noise(random.integers(1, 40), seed)
    copy = np.insert(motif[random.random(len(motif)) < 0.8], 0, noise(random.integers(1, 35), seed + 50), axis=0)
    copy = np.insert(copy, len(copy) * 3 // 4, noise(random.integers(20), seed + 100), axis=0)
    vectors, columns = copy + noise(len(copy), seed + 150), to_columns(motif)
    scores = column_scores(columns, Target(to_features(vectors)))
    assert scores == pytest.approx(
        (20 * from_signs(columns) @ to_features(vectors).T / 8192 - 4).clip(-3), abs=ROUNDING
    )
    assert search(columns, vectors, least=-99)["score"].max() == pytest.approx(slowly(scores), abs=0.05)


def signed(vectors, sequence, columns):
    return SignedTarget(
        Residues(to_signs(vectors), np.frombuffer(sequence.encode(), "u1")), Vectors(to_features(columns))
    )


@pytest.mark.parametrize("seed", range(12))
def test_signs_on_either_side_give_the_same_scores_and_hits_whose_paths_earn_them(seed):
    """With vectors that are their own signs, a scan's way of scoring and a search's differ only by rounding."""
    random, costs = np.random.default_rng(seed), Costs(letter_weight=0.5)
    motif = np.sign(noise(count := int(random.choice([9, 40, 131, 300])), seed))
    copy = np.insert(motif[random.random(count) < 0.95], count // 2, noise(5, seed + 1), axis=0)
    vectors = np.vstack([noise(random.integers(40), seed + 2), copy, noise(30, seed + 3), motif])
    vectors = np.sign(vectors + noise(len(vectors), seed + 4))
    sequence = "".join(random.choice([*AMINO_ACIDS, "U"], len(vectors)))
    columns = to_columns(motif, bits := LETTER_BITS[random.integers(8, size=(count, 20))])
    targets = Target(to_features(vectors), sequence), signed(vectors, sequence, motif)
    scanned, searched = (column_scores(columns, each, costs) for each in targets)
    assert searched == pytest.approx(scanned, abs=0.01)
    hits = align(columns, targets[1], whole(columns, targets[1], 9, count), costs)
    assert len(hits) == 2 and hits.score.max() == pytest.approx(slowly(searched), abs=0.3)
    for number, hit in enumerate(hits.rows):
        path = hits.path_of(number)
        residues, at = hit["start"] + np.flatnonzero(path >= 0), path[path >= 0].astype(int)
        skips = np.array([np.diff(residues), np.diff(at)]) - 1
        ends = np.minimum(np.array([at[0], count - 1 - at[-1]]) * costs.end, costs.end_limit).sum()
        earned = searched[at, residues].sum() - costs.gap * (skips > 0).sum() - costs.extend * skips.sum() - ends
        assert hit["score"] == pytest.approx(earned, abs=0.1)
        assert hit["penalties"] == pytest.approx(searched[at, residues].sum() - earned, abs=0.1)
        others = np.where(np.arange(count)[:, None] == at, costs.floor, searched[:, residues]).max(axis=0)
        assert hit["rivals"] == pytest.approx(others.sum(), abs=0.1)
        assert hit["margin"] == pytest.approx((searched[at, residues] - others).clip(0).sum(), abs=0.1)
        assert hit[["first_column", "end_column", "matched"]].tolist() == (at[0], at[-1] + 1, len(at))
        own, run, top = np.pad(bits, ((0, 0), (0, 1)))[at, to_letters(sequence)[residues]], 0, 0
        for gained, skipped in zip(own, [0, *skips.sum(axis=0)], strict=True):
            top = max(top, run := max(run - (4 + skipped / 2) * (skipped > 0), 0) + gained)
        assert (hit["letter_score"], hit["letter_sum"]) == pytest.approx((top, own.sum()), abs=0.01)


@pytest.mark.parametrize("letter", "X*")
def test_an_unknown_residue_matches_nothing_whatever_its_features(letter):
    motif, sequence = noise(30, 0), "A" * 10 + letter * 20
    for target in (Target(to_features(motif), sequence), signed(motif, sequence, motif)):
        assert (column_scores(to_columns(motif), target)[:, 10:] == SCANNING.floor).all()


def test_hits_keep_their_paths_when_they_are_picked_and_joined():
    motif = noise(30, 0)
    vectors = np.vstack([motif, motif[5:], np.insert(motif, 15, noise(3, 1), axis=0)])
    hits = align(columns := to_columns(motif), target := Target(to_features(vectors)), whole(columns, target, 9, 30))
    joined = Hits.join([hits[[2]].compact(), Hits(), hits[:2]])
    assert [joined.path_of(n).tolist() for n in range(3)] == [hits.path_of(n).tolist() for n in (2, 0, 1)]
    assert sorted(map(len, map(hits.path_of, range(3)))) == [25, 30, 33]


@pytest.mark.parametrize("count", [63, 129, 300])
def test_a_deletion_runs_through_the_columns_of_several_lanes(count):
    motif = noise(count, 0)
    vectors, columns = np.vstack([motif[:22], motif[-23:]]), to_columns(motif)
    (hit,) = search(columns, vectors)
    assert (hit["first_column"], hit["end_column"], hit["matched"]) == (0, count, 45)
    assert hit["score"] == pytest.approx(slowly(column_scores(columns, Target(to_features(vectors)))), abs=0.3)


def test_no_score_wraps_round_and_rounding_has_no_drift():
    """Each residue agrees in every sign with one column, and in none with another."""
    features = to_features(np.vstack([noise(40, 0), np.ones((1, FEATURES)), noise(9, 1) * (np.arange(FEATURES) < 64)]))
    columns = to_columns(np.vstack([features, -features]))
    scores = column_scores(columns, Target(features), Costs(floor=-99.0))
    error = scores - (20 * from_signs(columns) @ features.T / 8192 - 4)
    assert np.abs(error).max() < 1.5
    assert error[:, :40].std() < 0.1
    assert abs(error.mean()) < 0.01


def test_touching_repeats_are_separate_hits():
    motif = noise(23, 0)
    hits = search(to_columns(motif), np.vstack([noise(7, 1), *[motif] * 5, noise(9, 2)]))
    assert hits[["start", "end"]].tolist() == [(7 + 23 * n, 30 + 23 * n) for n in range(5)]


def test_a_split_domain_is_one_hit_with_a_long_insertion():
    motif = noise(80, 0)
    (hit,) = search(to_columns(motif), np.vstack([noise(5, 1), motif[:40], noise(100, 2), motif[40:]]))
    assert (hit["start"], hit["end"], hit["matched"], hit["insertions"][0].tolist()) == (5, 185, 80, [45, 145])


def test_letters_are_scored_in_their_columns():
    motif, bits = noise(10, 0), np.full((10, 20), -3, np.float32)
    bits[np.arange(10), to_letters("ACDEFGHIKL")] = 3.6
    (hit,) = search(to_columns(motif, bits), motif, "ACDEWGHIXL")
    assert hit["letter_score"] == pytest.approx(8 * LETTER_BITS[7] + LETTER_BITS[0])


def test_weighted_letters_align_where_the_features_say_nothing():
    motif, bits = "ACDEFGHIKLMNPQRSTVWY", np.full((20, 20), -3, np.float32)
    bits[np.arange(20), to_letters(motif)] = LETTER_BITS[6]
    target, costs = Target(to_features(noise(26, 1)), f"WWW{motif}XXX"), Costs(gain=0.0, bias=0.0, letter_weight=2.0)
    hits = align(to_columns(noise(20, 0), bits), target, Tasks.zeros(1, count=20, end=26, most=1), costs)
    assert (hits.start[0], hits.end[0], hits.score[0]) == pytest.approx((3, 23, 2 * 20 * LETTER_BITS[6]), abs=0.3)


@pytest.mark.parametrize(("length", "bias"), [(4, 0), (20, 20 * LETTER_BITS[7])])
def test_composition_is_held_against_long_motifs_only(length, bias):
    motif, bits = noise(length, 0), np.full((length, 20), -3, np.float32)
    bits[:, to_letters("K")] = 3.6
    assert search(to_columns(motif, bits), motif, "K" * length)["bias"] == pytest.approx([bias])


def test_a_task_outside_the_columns_never_reaches_the_kernel():
    with pytest.raises(ValueError, match="outside"):
        align(to_columns(noise(5, 0)), Target(to_features(noise(9, 1))), Tasks.zeros(1, first=3, count=5, end=9))


def aligner_of(vectors, lengths, name="small", share=1e-5):
    """The statistics are those of a usual motif of Pfam."""
    stats = MotifStats.zeros(len(lengths), length=lengths, share=share, location=14, spread=7, likeness=0.6)
    return Aligner(to_columns(vectors[: sum(lengths)]), stats, bundles()[name].scan)


def test_the_filter_passes_planted_motifs_and_those_too_short_or_too_common_for_it():
    lengths, vectors = np.where(np.arange(50) == 49, 7, 60), noise(50 * 60, 0)
    protein = np.vstack([noise(13, 1), vectors[420:480], noise(30, 2), vectors[2880:2940]])
    aligner = aligner_of(vectors, lengths, share=np.where(np.arange(50) == 30, 0.1, 1e-5))
    assert aligner.candidates("", to_features(protein + noise(163, 3))).merged().owner.tolist() == [7, 30, 48, 49]


@pytest.mark.parametrize(("motifs", "length"), [(0, 30), (2, 0), (2, 1)])
def test_no_motif_or_hardly_a_residue_gives_no_hit(motifs, length):
    aligner = aligner_of(noise(50 * motifs, 0), [50] * motifs)
    assert [len(hits) for hits in aligner.hits(["A" * length], [to_features(noise(length, 1))])] == [0]


def test_a_fragment_of_a_long_motif_passes_the_filter():
    """The first stage pools neighbours. Those of real proteins have a cosine of about 0.2, as these do."""
    vectors = sum(np.roll(noise(900, 0), step, axis=0) * (0.16 if step else 1) for step in range(5))
    assert aligner_of(vectors, [900]).candidates("", to_features(vectors[500:545] + noise(45, 1))).owner.tolist() == [0]


@pytest.mark.parametrize("name", bundles())
@pytest.mark.parametrize("length", [100, 400, 1500])
def test_a_whole_copy_passes_the_filter_without_its_letters(name, length):
    aligner = aligner_of(vectors := noise(length, 0), [length], name)
    assert aligner.candidates("", to_features(vectors)).owner.tolist() == [0]
    assert aligner.candidates("", to_features(noise(length, 1))).owner.tolist() == []


def test_sharpening_survives_sums_that_wrap():
    features = to_features(noise(3000, 0) + 2 * noise(1, 1))
    expected = features[2500] - 0.9 * features[2485:2516].mean(axis=0)
    assert np.abs(sharpen(features)[2500] - 512 * expected / np.linalg.norm(expected)).max() <= 0.51


def test_examples_line_up_across_gaps_and_an_odd_insertion_gets_no_columns():
    motif = noise(30, 0)
    examples = [motif, motif, np.delete(motif, [10, 11], axis=0), np.insert(motif, 20, noise(4, 1), axis=0), motif[3:]]
    lineup = line_up([to_features(e + 0.5 * noise(len(e), 2 + n)) for n, e in enumerate(examples)], np.ones(5, "f4"))
    assert lineup.width == 30
    assert lineup.paths[2].tolist() == [*range(10), *range(12, 30)]
    assert lineup.paths[3].tolist() == [*range(20), *[-1] * 4, *range(20, 30)]


def test_two_copies_are_not_joined_over_a_long_insertion():
    """The first copy fits best at its start and the second at its end, so one alignment would take those halves."""
    motif = noise(80, 0)
    copies = np.vstack([motif, motif])
    copies[40:120] += 1.2 * noise(80, 1)
    assert search(to_columns(motif), copies)[["start", "end"]].tolist() == [(0, 80), (80, 160)]
