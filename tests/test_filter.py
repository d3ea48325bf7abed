"""The filter and its kernels, against plain numpy. test_kernels.py and .ci/sanitize run this on every build."""

import numpy as np
import pytest

from cavscan.align.filter import Boxes, Stage
from cavscan.core import AMINO_ACIDS
from cavscan.native import BYTE_LANES
from cavscan.native.chains import FULL_CHAIN, VOTES, Candidates, Mesh, Strips, ballots
from cavscan.native.seeds import Words
from cavscan.records import (
    FEATURES,
    LETTER_BITS,
    column_signs,
    consensus,
    letter_bits,
    to_columns,
    to_features,
    to_letters,
    to_signs,
)

BIAS, GAP = 19, 3
MESHES = [Mesh(1, 1, 1), Mesh(3, 1, 3), Mesh(6, 2, 3), Mesh(4, 2, 4), Mesh(16, 2, 16)]


def noise(count, seed):
    return np.random.default_rng(seed).normal(size=(count, FEATURES)).astype(np.float32)


def spans_of(lengths):
    return np.stack([np.cumsum(lengths) - lengths, np.cumsum(lengths)], axis=1)


def votes_of(blocks, signs):
    """[block, place]"""
    features = blocks[..., :VOTES] // BYTE_LANES
    votes = ((signs[:, features] > 0) == (np.arange(VOTES) >= VOTES // 2)).sum(axis=(2, 3)).T
    return votes if blocks.shape[1] == 1 else (votes - 30).clip(0) // 2


@pytest.mark.parametrize("mesh", MESHES)
def test_a_blocks_lowest_and_highest_features_vote(mesh):
    vectors = to_features(noise(37, 0))
    sums = np.array([vectors[i : i + mesh.width].sum(axis=0) for i in range(0, 37, mesh.step // mesh.rise)])
    order, chosen = np.argsort(sums, kind="stable"), ballots(vectors, mesh)[:, 0] // BYTE_LANES
    assert (chosen[:, :15] == np.sort(order[:, :15])).all()
    assert (chosen[:, 15:VOTES] == np.sort(order[:, -16:])).all()


@pytest.mark.parametrize("near", [False, True])
def test_a_residue_also_scores_the_level_of_its_letter_in_a_column(near):
    random, mesh, sequence = np.random.default_rng(0), Mesh(2, 2, 1), letters(59, 0) + "X"
    levels, vectors, features = random.integers(8, size=(80, 20)), noise(60, 0), noise(80, 1)
    features[20:] += vectors / 5
    columns, blocks = to_columns(features, LETTER_BITS[levels]), ballots(to_features(vectors), mesh, sequence)
    votes = votes_of(blocks, features[::2]) + np.pad(levels, ((0, 0), (0, 1)))[::2, to_letters(sequence)].T
    strips = Strips(column_signs(columns), spans_of([80]), mesh, 200, Candidates.zeros(1) if near else None)
    assert 50 < chained(strips, blocks).best[0] == plain_chains(votes, mesh.rise).max() < FULL_CHAIN


def test_vectors_of_signs_get_as_many_votes_as_whole_ones_and_as_few_by_chance():
    vectors, mesh = noise(200, 0), MESHES[0]
    signs, others = vectors + 2 * noise(200, 1), noise(200, 2)
    whole, flat = (ballots(to_features(each), mesh) for each in (vectors, np.sign(vectors)))
    assert votes_of(flat, signs).diagonal().mean() == pytest.approx(votes_of(whole, signs).diagonal().mean(), abs=1.5)
    assert votes_of(flat, others).mean() == pytest.approx(votes_of(whole, others).mean(), abs=0.5)
    assert votes_of(flat, others).std() == pytest.approx(votes_of(whole, others).std(), rel=0.05)
    best = chained(Strips(to_signs(signs[:12]), spans_of([12]), mesh, 32), flat).best[0]
    assert 30 < best == plain_chains(votes_of(flat, signs[:12]), 1).max()


def test_an_empty_block_favours_no_place():
    assert set(votes_of(ballots(np.zeros((3, FEATURES), np.int8), MESHES[0]), noise(99, 0)).flat) == {15, 16}


def plain_chains(votes, rise, met=lambda place, row: True):
    """[place, row]: the best chain that ends by matching the two."""
    chains = np.zeros((votes.shape[1] + 1, len(votes) + 4), int)
    for place, column in enumerate(votes.T.tolist()):
        before, coming = chains[place].tolist(), 0
        for j, own in enumerate(column, 4):
            if met(place, j - 4):
                coming = max(max(coming, before[j - 1]) - GAP, before[j - rise])
                chains[place + 1, j] = max(min(coming + own, 255) - BIAS, 0)
    return chains[1:, 4:]


def scores_of(blocks, features, mesh):
    pooled = [
        np.sign(features[at : at + (mesh.width - 1 | 1)]).sum(axis=0) for at in range(0, len(features), mesh.step)
    ]
    return votes_of(blocks, np.reshape(pooled, (-1, FEATURES)))


def chained(strips, blocks, needed=255):
    return strips.chains(blocks, BIAS, GAP, np.full(strips.spans, needed, np.uint8))


@pytest.mark.parametrize("mesh", MESHES)
@pytest.mark.parametrize("count", [1, 14, 61])
def test_chains_are_those_of_each_span_alone(mesh, count):
    """There are more spans than lanes, so a lane takes up one after another."""
    vectors, spans = (
        noise(count, 0),
        spans_of([126, 0, 1, 250, 31, *np.random.default_rng(count).integers(9, size=600)]),
    )
    features = noise(spans[-1, 1], 1)
    features[200 : 200 + count] += vectors / 2
    blocks = ballots(to_features(vectors), mesh)
    plain = [plain_chains(scores_of(blocks, features[a:b], mesh), mesh.rise).max(initial=0) for a, b in spans]
    assert chained(Strips(to_signs(features), spans, mesh, 32), blocks).best.tolist() == plain
    assert max(plain) > 0


@pytest.mark.parametrize("mesh", MESHES[2:])
@pytest.mark.parametrize("count", [9, 400])
def test_a_candidate_meets_the_rows_of_its_band_whatever_the_other_lanes_hold(mesh, count):
    random, band = np.random.default_rng(count), 2 * mesh.step
    vectors, spans = noise(count, 0), spans_of(lengths := random.integers(1, 70, 600))
    features, diagonals = noise(spans[-1, 1], 1), random.integers(-lengths, count)
    blocks, rows = ballots(to_features(vectors), mesh), band * mesh.rise // mesh.step
    given = Candidates.zeros(len(spans), owner=range(len(spans)), diagonal=diagonals)
    best = chained(Strips(to_signs(features), spans, mesh, band, given), blocks).best
    for (start, end), diagonal, found in zip(spans[::6], diagonals[::6], best[::6], strict=True):

        def met(place, row, shift=(2 * diagonal + mesh.step) // (2 * mesh.step)):
            middle = (place + shift) * mesh.rise
            return -1 <= place + shift <= len(blocks) // mesh.rise + 1 and -rows <= row - middle <= rows

        assert found == plain_chains(scores_of(blocks, features[start:end], mesh), mesh.rise, met).max()
    assert best.max() > 0


@pytest.mark.parametrize("count", [250, 600, 4000])
def test_a_diagonal_is_found_among_more_rows_than_a_byte_counts(count):
    vectors, mesh = noise(count, 0), MESHES[0]
    strips = Strips(to_signs(vectors[-45:-5] + 2 * noise(40, 1)), spans_of([40]), mesh, 32)
    (diagonal,) = chained(strips, ballots(to_features(vectors), mesh), 100).passed.diagonal
    assert 0 <= count - 45 - diagonal <= count // 128


def test_each_copy_passes_two_stages_on_its_diagonal_and_nothing_else_does():
    """The last span is cut into pieces, and one copy lies across their joint."""
    vectors, features, spans = noise(80, 0), noise(9000, 1), spans_of([300, 700, 1000, 7000])
    starts = np.array([500, 2500, 3500, 4000, 5000, 6000, 7000, 8900])
    for start in starts:
        features[start : start + 80] += vectors
    left = None
    for mesh in MESHES[2:4]:
        strips = Strips(to_signs(features), spans, mesh, 32, left)
        left = chained(strips, ballots(to_features(vectors), mesh), 45).passed
    boxes = Boxes.around(left.owner, left.diagonal, spans, len(vectors)).merged()
    assert boxes.owner.tolist() == [1, *[3] * 7]
    starts -= spans[boxes.owner, 0]
    assert ((boxes.start <= starts) & (starts + 80 <= boxes.end) & (boxes.end - boxes.start < 200)).all()


def test_a_stage_needs_the_chain_that_its_weights_give_but_no_more_than_a_byte_holds():
    stage = Stage(MESHES[0], BIAS, GAP, 0, 0.01, {"constant": np.log(2), "length": 1.0})
    assert stage.needed({"constant": 1.0, "length": np.log([1, 30.2, 1000])}).tolist() == [1, 51, FULL_CHAIN]


def columns_of(sequence):
    bits = np.where(to_letters(sequence)[:, None] == np.arange(20), LETTER_BITS[6], LETTER_BITS[1])
    return to_columns(noise(len(sequence), 0), bits)


def letters(length, seed):
    return "".join(np.random.default_rng(seed).choice([*AMINO_ACIDS], length))


def seeds_in(words, proteins, step, least):
    joined = np.frombuffer("".join(proteins).encode(), np.uint8)
    return words.seeds(joined, spans_of([*map(len, proteins)]), step, least)


@pytest.mark.parametrize(("width", "step"), [(4, 2), (5, 1)])
def test_seeds_are_the_good_stretches_around_shared_words_and_stay_in_their_motif(width, step):
    text = letters(300, 0)
    words = Words(columns_of(text), np.array([0, 100, 100, 300]), width)
    changed = text[120:130] + "X" + text[131:140]
    proteins = ["", "MK", letters(50, 1) + text[90:120], "WWWW" + changed + "WWWW", "WWWWWW" + text[21:27] + "WWWWWW"]
    seeds = seeds_in(words, proteins, step, 20.0)
    assert list(zip(seeds.protein, seeds.motif, seeds.residue - seeds.column, strict=True)) == [
        (2, 0, -40),
        (2, 2, 60),
        (3, 2, -16),
    ]
    assert seeds.bits == pytest.approx(np.array([10, 20, 19]) * LETTER_BITS[6] + [0, 0, LETTER_BITS[2]], abs=1e-3)


@pytest.mark.parametrize("length", [5, 7, 9])
def test_a_whole_peptide_is_a_seed_as_the_motif_and_as_the_protein(length):
    text = letters(2000, length)
    pieces = [text[start : start + length] for start in range(0, 1990, 7)]
    seeds = seeds_in(Words(columns_of(text), np.array([0, 2000]), 4), pieces, 2, 24.0)
    assert {*zip(seeds.protein.tolist(), (seeds.column - seeds.residue).tolist(), strict=True)} >= {
        *enumerate(range(0, 1990, 7))
    }
    seeds = seeds_in(Words(columns_of("".join(pieces)), np.arange(len(pieces) + 1) * length, 4), [text], 2, 24.0)
    assert set(seeds.motif.tolist()) == set(range(len(pieces)))


def test_words_are_those_of_the_consensus_and_there_is_room_for_every_seed():
    columns = to_columns(noise(40, 0), LETTER_BITS[np.random.default_rng(0).integers(8, size=(40, 20))])
    seeds = seeds_in(Words(columns, np.array([0, 40]), 6), [consensus(letter_bits(columns))] * 3000, 1, 30.0)
    assert seeds.protein.tolist() == [*range(3000)]


SIGNS, SPANS = to_signs(noise(50, 0)), np.array([[0, 50]])
BLOCKS = ballots(to_features(noise(10, 0)), MESHES[0])
MISUSES = {
    "a span past the signs": lambda: Strips(SIGNS[:49], SPANS, MESHES[0], 32),
    "a span before them": lambda: Strips(SIGNS, np.array([[-1, 5]]), MESHES[0], 32),
    "a backward span": lambda: Strips(SIGNS, np.array([[9, 5]]), MESHES[0], 32),
    "narrow signs": lambda: Strips(SIGNS[:, :16].copy(), SPANS, MESHES[0], 32),
    "no step": lambda: Strips(SIGNS, SPANS, Mesh(0, 1, 1), 32),
    "too wide a place": lambda: Strips(SIGNS, SPANS, Mesh(1, 1, 17), 32),
    "too steep a rise": lambda: Strips(SIGNS, SPANS, Mesh(5, 5, 1), 32),
    "narrow vectors": lambda: ballots(np.zeros((9, 128), np.int8), MESHES[0]),
    "a feature past the last": lambda: chained(Strips(SIGNS, SPANS, MESHES[0], 32), BLOCKS + 4 * BYTE_LANES),
    "too few thresholds": lambda: Strips(SIGNS, SPANS, MESHES[0], 32).chains(BLOCKS, BIAS, GAP, SIGNS[0, :0]),
    "too narrow a band": lambda: Strips(SIGNS, SPANS, MESHES[2], 5),
    "an owner without a span": lambda: Strips(SIGNS, SPANS, MESHES[0], 32, Candidates.zeros(1, owner=1)),
    "a motif past the columns": lambda: Words(columns_of("MKV"), np.array([0, 4]), 4),
    "too long a word": lambda: Words(columns_of("MKV"), np.array([0, 3]), 8),
    "a protein past the letters": lambda: Words(columns_of("MKV"), np.array([0, 3]), 4).seeds(SIGNS[0], SPANS, 1, 9.0),
}


@pytest.mark.parametrize("misuse", MISUSES)
def test_a_wrong_argument_is_an_exception(misuse):
    with pytest.raises(ValueError):
        MISUSES[misuse]()
