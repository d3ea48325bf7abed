"""The filter and its kernels, against plain numpy. test_kernels.py and .ci/sanitize run this on every build."""

import numpy as np
import pytest

from cavscan.align.filter import Side, Stage
from cavscan.core import AMINO_ACIDS
from cavscan.native.chains import CHAIN_STEPS, GAIN, STEPS, Mesh, Strips, block_tables
from cavscan.native.seeds import Words
from cavscan.records import FEATURES, LETTER_BITS, consensus, letter_bits, to_columns, to_features, to_letters, to_signs

EVEN = 112
MESHES = [Mesh(1, 1, 1, 128), Mesh(3, 1, 3, 128), Mesh(6, 2, 3, 128), Mesh(4, 2, 4, 256), Mesh(16, 2, 16, 64)]


def noise(count, seed):
    return np.random.default_rng(seed).normal(size=(count, FEATURES)).astype(np.float32)


def spans_of(lengths):
    return np.stack([np.cumsum(lengths) - lengths, np.cumsum(lengths)], axis=1)


def looked_up(tables, signs, features):
    """[block, place]"""
    fours = (signs[:, :features] > 0).reshape(len(signs), features // 4, 4) @ [1, 2, 4, 8]
    return tables[:, np.arange(features // 4), fours].sum(axis=2, dtype=np.uint8).astype(int)


@pytest.mark.parametrize("mesh", MESHES)
def test_tables_add_up_to_the_cosine_with_a_block(mesh):
    vectors, signs = to_features(noise(37, 0)), np.sign(noise(90, 1))
    sums = np.array(
        [vectors[i : i + mesh.width, : mesh.features].sum(axis=0) for i in range(0, 37, mesh.step // mesh.rise)]
    )
    cosines = sums / np.linalg.norm(sums, axis=1, keepdims=True) @ signs[:, : mesh.features].T / mesh.features**0.5
    scores = looked_up(block_tables(vectors, mesh, 3.0), signs, mesh.features)[: len(sums)]
    assert np.abs((scores - EVEN) / STEPS - (GAIN * cosines - 3)).max() < 2


def plain_chains(scores, rise, gap, extend):
    matched, gapped = np.zeros((2, len(scores) + 4, scores.shape[1] + 2), int)
    for j, row in enumerate(scores // 4 - EVEN // 4, 4):
        opened = np.maximum(matched[j - 1, 1:-1], matched[j - 1, :-2]) - gap
        gapped[j, 2:] = np.maximum(opened, np.maximum(gapped[j - 1, 2:], gapped[j - 1, :-2]) - extend).clip(0)
        matched[j, 2:] = (np.maximum(matched[j - rise, 1:-1], gapped[j, 2:]) + row).clip(0, 255)
    return matched[4:, 2:]


@pytest.mark.parametrize("mesh", MESHES)
@pytest.mark.parametrize("count", [1, 14, 61, 600])
def test_chains_are_those_of_each_span_alone(mesh, count):
    vectors, spans = noise(count, 0), spans_of([126, 0, 1, 900, 31, 128])
    features = noise(spans[-1, 1], 1)
    features[200 : 200 + count] += vectors
    strips, tables = Strips(to_signs(features), spans, mesh), block_tables(to_features(vectors), mesh, 2.0)
    chains, voters = strips.chains(tables, 5 / CHAIN_STEPS, 1 / CHAIN_STEPS), mesh.width - 1 | 1
    for (start, end), first, places in zip(spans, strips.firsts, strips.places, strict=True):
        pooled = [np.sign(features[at : min(at + voters, end)]).sum(axis=0) for at in range(start, end, mesh.step)]
        plain = plain_chains(looked_up(tables, np.reshape(pooled, (-1, FEATURES)), mesh.features), mesh.rise, 5, 1)
        assert chains.peaks[first : first + places].tolist() == [*plain.max(axis=0), 0, 0]
        ends = plain.argmax(axis=0) * (mesh.step // mesh.rise) // chains.unit
        assert chains.ends[first : first + places - 2].tolist() == ends.tolist()
    assert chains.peaks.max() > 0


@pytest.mark.parametrize("seed", range(5))
def test_a_band_holds_the_chain_that_lies_in_it_and_no_chain_grows_by_it(seed):
    random, mesh = np.random.default_rng(seed), MESHES[3]
    vectors, lengths = noise(1500, seed), random.integers(30, 700, 20)
    bands = random.integers(0, 1500 - lengths)[:, None] + np.stack([0 * lengths, lengths], axis=1)
    signs = to_signs(np.vstack([vectors[start:end] + 3 * noise(end - start, end) for start, end in bands]))
    strips, tables = Strips(signs, spans_of(lengths), mesh), block_tables(to_features(vectors), mesh, 3.0)
    whole, banded = (strips.chains(tables, 3.0, 1.0, each).peaks for each in (None, bands + np.array([-9, 9])))
    assert (banded <= whole).all()
    assert (np.maximum.reduceat(banded, strips.firsts) >= 0.9 * np.maximum.reduceat(whole, strips.firsts)).all()


def test_a_stage_keeps_a_box_around_each_copy_and_nothing_else():
    vectors, features, stage = noise(80, 0), noise(4000, 1), Stage(MESHES[2], 2.0, 3.0, 0.7, 0, 0.01, {})
    for start in (500, 2500, 3300):
        features[start : start + 80] += vectors
    side = Side(to_signs(features), spans_of([300, 700, 1000, 2000]), len(vectors))
    boxes = side.passed(stage, stage.tables(to_features(vectors)), side.whole(np.arange(4)), np.full(4, 60, "u1"), None)
    assert boxes.owner.tolist() == [1, 3, 3]
    starts = np.array([200, 500, 1300])
    assert ((boxes.start <= starts) & (starts + 80 <= boxes.end) & (boxes.end - boxes.start < 300)).all()


def test_a_stage_needs_the_chain_that_its_weights_give_but_no_more_than_a_byte_holds():
    stage = Stage(MESHES[0], 2.0, 3.0, 0.7, 0, 0.01, {"constant": np.log(2), "length": 1.0})
    assert stage.needed({"constant": 1.0, "length": np.log([1, 30.2, 1000])}).tolist() == [1, 51, 255]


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
TABLES = block_tables(to_features(noise(10, 0)), MESHES[0], 2.0)
MISUSES = {
    "a span past the signs": lambda: Strips(SIGNS[:49], SPANS, MESHES[0]),
    "a span before them": lambda: Strips(SIGNS, np.array([[-1, 5]]), MESHES[0]),
    "a backward span": lambda: Strips(SIGNS, np.array([[9, 5]]), MESHES[0]),
    "narrow signs": lambda: Strips(SIGNS[:, :16].copy(), SPANS, MESHES[0]),
    "no step": lambda: Strips(SIGNS, SPANS, Mesh(0, 1, 1, 128)),
    "too wide a place": lambda: Strips(SIGNS, SPANS, Mesh(1, 1, 17, 128)),
    "too steep a rise": lambda: Strips(SIGNS, SPANS, Mesh(5, 5, 1, 128)),
    "too many features": lambda: block_tables(to_features(noise(9, 0)), Mesh(4, 2, 4, 512), 3.0),
    "narrow vectors": lambda: block_tables(np.zeros((9, 128), np.int8), MESHES[0], 3.0),
    "an odd number of tables": lambda: Strips(SIGNS, SPANS, MESHES[0]).chains(TABLES[:9], 1.0, 1.0),
    "a motif past the columns": lambda: Words(columns_of("MKV"), np.array([0, 4]), 4),
    "too long a word": lambda: Words(columns_of("MKV"), np.array([0, 3]), 8),
    "a protein past the letters": lambda: Words(columns_of("MKV"), np.array([0, 3]), 4).seeds(SIGNS[0], SPANS, 1, 9.0),
}


@pytest.mark.parametrize("misuse", MISUSES)
def test_a_wrong_argument_is_an_exception(misuse):
    with pytest.raises(ValueError):
        MISUSES[misuse]()
