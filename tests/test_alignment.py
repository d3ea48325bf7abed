import numpy as np
import pytest
from made_columns import from_signs

from cavscan.align.aligner import Aligner
from cavscan.align.prefilter import LENIENT, Prefilter
from cavscan.bundle import bundles
from cavscan.embed.projection import sharpen
from cavscan.methods.profile.lineup import line_up
from cavscan.native.alignment import SCANNING, Costs, Target, Tasks, align, column_scores
from cavscan.native.prefilter import MotifLetters, block_tables
from cavscan.native.search import make_tables
from cavscan.records import FEATURES, LETTER_BITS, to_columns, to_features, to_letters


def noise(count, seed):
    return np.random.default_rng(seed).normal(size=(count, FEATURES)).astype(np.float32)


def search(columns, vectors, sequence="", least=30):
    task = Tasks([(0, 0, len(columns), 0, len(vectors), 50, least)])
    return np.sort(align(columns, Target(to_features(vectors), sequence), task).rows, order="start")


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
    assert scores == pytest.approx((20 * from_signs(columns) @ to_features(vectors).T / 8192 - 4).clip(-3), abs=0.4)
    assert search(columns, vectors, least=-99)["score"].max() == pytest.approx(slowly(scores), abs=0.05)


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
    hits = align(to_columns(noise(20, 0), bits), target, Tasks([(0, 0, 20, 0, 26, 1, 0)]), costs)
    assert (hits.start[0], hits.end[0], hits.score[0]) == pytest.approx((3, 23, 2 * 20 * LETTER_BITS[6]), abs=0.3)


@pytest.mark.parametrize(("length", "bias"), [(4, 0), (20, 20 * LETTER_BITS[7])])
def test_composition_is_held_against_long_motifs_only(length, bias):
    motif, bits = noise(length, 0), np.full((length, 20), -3, np.float32)
    bits[:, to_letters("K")] = 3.6
    assert search(to_columns(motif, bits), motif, "K" * length)["bias"] == pytest.approx([bias])


def test_a_task_outside_the_columns_never_reaches_the_kernel():
    with pytest.raises(ValueError, match="outside"):
        align(to_columns(noise(5, 0)), Target(to_features(noise(9, 1))), Tasks([(0, 3, 5, 0, 9, 1, 0)]))


def test_the_prefilter_passes_planted_motifs_and_those_that_it_does_not_filter():
    vectors, spans = noise(50 * 60, 0), np.arange(50)[:, None] * 60 + [0, 60]
    spans[3, 1], letters = (
        spans[3, 0] + LENIENT.fine.shortest - 1,
        np.where(np.arange(50) == 20, 33, 10).astype(np.float32),
    )
    protein = np.vstack([noise(13, 1), vectors[420:480], noise(30, 2), vectors[2940:]])
    prefilter = Prefilter(to_columns(vectors), spans, unfiltered=np.arange(50) == 30)
    assert prefilter.candidates(to_features(protein + noise(163, 3)), letters).tolist() == [3, 7, 20, 30, 49]


@pytest.mark.parametrize(("motifs", "length"), [(0, 30), (2, 0), (2, 1)])
def test_no_motif_or_hardly_a_residue_gives_no_hit(motifs, length):
    aligner = Aligner(to_columns(noise(50 * motifs, 0)), np.arange(motifs + 1) * 50, SCANNING)
    assert [len(hits) for hits in aligner.hits(["A" * length], [to_features(noise(length, 1))])] == [0]


def test_a_fragment_of_a_long_motif_passes_the_prefilter():
    vectors, letters = noise(900, 0), np.zeros(1, np.float32)
    fragment = to_features(vectors[500:545] + noise(45, 1))
    assert Prefilter(to_columns(vectors), np.array([[0, 900]])).candidates(fragment, letters).tolist() == [0]


@pytest.mark.parametrize("name", bundles())
@pytest.mark.parametrize("length", [100, 400, 1500])
def test_a_whole_copy_passes_the_prefilter_without_its_letters(name, length):
    vectors, letters = noise(length, 0), np.zeros(1, np.float32)
    prefilter = Prefilter(to_columns(vectors), np.array([[0, length]]), passes=bundles()[name].passes)
    assert prefilter.candidates(to_features(vectors), letters).tolist() == [0]
    assert prefilter.candidates(to_features(noise(length, 1)), letters).tolist() == []


@pytest.mark.parametrize("each", LENIENT)
def test_a_block_of_residues_has_the_tables_of_its_direction(each):
    features, step = to_features(noise(37, 0)), each.block // 2
    sums = np.array([features[i : i + each.block, : each.features].sum(axis=0) for i in range(0, 37, step)], "f4")
    expected = make_tables(sums / np.linalg.norm(sums, axis=1, keepdims=True), np.zeros((len(sums), 20), "f4"), 3.0)
    tables = block_tables(features, step, each.block, each.features, 3.0)
    assert np.abs((tables - expected).view(np.int8)[:, 2:]).mean() < 0.001
    assert (tables[:, :2, 0] == expected[:, :2, 0]).all()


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


def test_stretches_of_letters_are_the_best_diagonals():
    random = np.random.default_rng(0)
    counts = np.array([1, 11, 14, 150, *random.integers(1, 30, 66)])
    levels = random.integers(8, size=(counts.sum(), 20)).clip(0, random.integers(5, 8, (counts.sum(), 1)))
    sequences = ["".join(random.choice(list("ACDEFGHIKLMNPQRSTVWYX"), length)) for length in (63, 0, 1, 200, 20)]
    levels[np.arange(26, 89), to_letters(sequences[0]) % 20] = 7  # more than a byte can count
    halves = np.pad(np.array([-6, -4, -2, -1, 1, 3, 5, 7])[levels], ((0, 0), (0, 1)), constant_values=-4)
    expected = np.zeros((len(sequences), len(counts)))
    for number, sequence in enumerate(sequences):
        for motif, rows in enumerate(np.split(halves[:, to_letters(sequence)], counts.cumsum()[:-1])):
            sums = np.zeros(len(sequence) + 1)
            for row in rows:
                sums[1:] = (sums[:-1] + row).clip(0, 255)
                expected[number, motif] = max(expected[number, motif], sums.max() / 2)
    columns, ends = to_columns(noise(counts.sum(), 0), LETTER_BITS[levels]), counts.cumsum()
    assert expected.max() == 127.5
    assert (MotifLetters(columns, np.column_stack([ends - counts, ends])).stretches(sequences) == expected).all()
