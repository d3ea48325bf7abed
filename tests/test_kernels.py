"""The bindings refuse what would crash C, and the layers agree with plain numpy. .ci/sanitize runs this too."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.special import erf, softmax

from cavscan import native
from cavscan.native.alignment import Costs, SignedTarget, Target, Tasks, Vectors, align
from cavscan.native.columns import restore_columns
from cavscan.native.features import project, subtract_neighbours
from cavscan.native.transformer import Block, Matrix, PackedBlock, from_panels, normalize, to_panels
from cavscan.records import COLUMN, FEATURES, Residues, to_features

TOLERANCE = 0.03 if native.OPERAND is np.int8 else 1e-4
ROWS, COLUMNS = np.ones((40, FEATURES), np.int8), np.zeros(16, COLUMN)
RESIDUES = Residues(np.zeros((40, 32), np.uint8), np.zeros(40, np.uint8))
TASK = Tasks.zeros(1, count=16, end=40, most=1)


def noise(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).normal(size=shape).astype(np.float32)


def error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


def block(width=64, read=None, reach=(1024,) * 4, embeddings=None):
    shapes = (3 * width, width), (width, width), (4 * width, read or width), (width, 4 * width)
    layers = [(noise(*shape) / width**0.5, noise(shape[0])) for shape in shapes]
    norms = [(1 + noise(width, seed=n) / 4, noise(width, seed=n + 2) / 4) for n in range(2)]
    return PackedBlock(Block(*layers, *norms), np.array(reach, np.int32), embeddings), layers, norms


MISUSES = {
    "an int for a cost": lambda: align(COLUMNS, Target(ROWS), TASK, Costs(gap=7)),
    "a float for an int": lambda: subtract_neighbours(ROWS, 3.0, 0.1),
    "features of another type": lambda: Target(ROWS.astype(np.int16)),
    "features of another width": lambda: Target(ROWS[:, :128].copy()),
    "features with a stride": lambda: Target(ROWS[::2]),
    "a sequence of another length": lambda: Target(ROWS, "MK"),
    "columns of another type": lambda: align(COLUMNS["letters"].copy(), Target(ROWS), TASK),
    "vectors of other columns": lambda: align(COLUMNS, SignedTarget(RESIDUES, Vectors(ROWS[:15])), TASK),
    "too few signs": lambda: SignedTarget(RESIDUES._replace(signs=RESIDUES.signs[:39]), Vectors(ROWS[:16])),
    "a task past the protein": lambda: align(COLUMNS, Target(ROWS[:39]), TASK),
    "too few letters": lambda: restore_columns(np.zeros((2, 32), np.uint8), bytes(15), 2),
    "doubles": lambda: Matrix.of(noise(8, 32)).apply(np.zeros((1, 32))),
    "too few features": lambda: Matrix.of(noise(8, 64)).apply(noise(1, 32)),
    "layers that do not fit": lambda: block(read=32),
    "too few states": lambda: block()[0].run(np.arange(99), to_panels(noise(3, 64)), to_panels(noise(99, 16))),
    "too few angles": lambda: block()[0].run(np.arange(99), to_panels(noise(99, 64)), to_panels(noise(3, 16))),
    "a row past the table": lambda: to_panels(noise(3, 64), np.array([3])),
    "a token past the embeddings": lambda: block(embeddings=noise(2, 64))[0].run(
        np.arange(3), to_panels(noise(3, 64)), to_panels(noise(3, 16))
    ),
    "too few features to project on": lambda: project(Matrix.of(noise(8, 32)), *noise(2, 32), to_panels(noise(1, 32))),
    "a short norm": lambda: normalize(to_panels(noise(3, 64)), (noise(32), noise(32))),
}


@pytest.mark.parametrize("misuse", MISUSES)
def test_a_wrong_argument_is_an_exception(misuse):
    with pytest.raises((TypeError, ValueError)):
        MISUSES[misuse]()


def test_columns_are_restored_from_the_changes_of_their_signs():
    changes, letters = noise(9, 8).view(np.uint8), noise(9, 2).tobytes()
    columns = restore_columns(changes, letters, 9)
    assert (columns["signs"] == np.bitwise_xor.accumulate(changes)).all()
    assert columns["letters"].tobytes() == letters


@pytest.mark.parametrize("count", [1, native.PANEL, 75])
def test_a_linear_layer_is_a_matrix_product(count):
    weights, bias, x = noise(40, 480), noise(40), noise(count, 480)
    assert error(Matrix.of(weights, bias).apply(x), x @ weights.T + bias) < TOLERANCE


@pytest.mark.parametrize("sign", [1, -1])
def test_the_largest_products_do_not_overflow(sign):
    """The rotation makes all of a block's features equal where only its first is not 0."""
    x = np.zeros((8, 1920), np.float32)
    x[:, ::32] = 1
    assert Matrix.of(sign * x).apply(x) == pytest.approx(np.full((8, 8), sign * 60), rel=TOLERANCE)


@pytest.mark.parametrize(("tokens", "size"), [(1, 16), (2, 24), (33, 16), (70, 24), (203, 16), (640, 16), (40, 64)])
def test_a_block_is_attention_and_a_feed_forward_layer(tokens, size):
    width, half = 4 * size, size // 2
    packed, layers, norms = block(width, reach=(reach := (0, 16, 40, 1024)))
    x, angles = noise(tokens, width), np.outer(np.arange(tokens), 0.5 ** np.arange(half)).astype(np.float32)

    def normed(x, norm):
        return (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5) * norm[0] + norm[1]

    def linear(x, number):
        return x @ layers[number][0].T + layers[number][1]

    q, k, v = linear(normed(x, norms[0]), 0).reshape(tokens, 3, 4, size).transpose(1, 2, 0, 3)
    q, k = ((each[..., :half] + 1j * each[..., half:]) * np.exp(1j * angles) for each in (q, k))
    keys = np.arange(tokens)
    panels, far = keys[:, None] // native.PANEL * native.PANEL, np.reshape(reach, (4, 1, 1))
    met = (keys >= panels - far) & (keys < panels + native.PANEL + far) | np.isin(keys // 8, [0, (tokens - 1) // 8])
    mixed = softmax(np.where(met, (q @ k.conj().swapaxes(1, 2)).real / size**0.5, -np.inf), axis=2) @ v
    expected = x + linear(mixed.swapaxes(0, 1).reshape(tokens, width), 1)
    wide = linear(normed(expected, norms[1]), 2)
    expected = normed(expected + linear(wide * (1 + erf(wide / 2**0.5)) / 2, 3), norms[0])

    packed.run(keys, states := to_panels(x), to_panels(np.hstack([np.cos(angles), np.sin(angles)])))
    normalize(states, norms[0])
    assert error(from_panels(states)[:tokens], expected) < TOLERANCE


def test_a_first_block_gives_the_same_from_its_table_of_tokens():
    embeddings, tokens = noise(24, 64), np.random.default_rng(0).integers(24, size=45)
    found = [to_panels(embeddings, tokens) for _ in range(2)]
    for states, given in zip(found, (None, embeddings), strict=True):
        block(embeddings=given)[0].run(tokens, states, to_panels(noise(45, 16)))
    assert from_panels(found[1])[:45] == pytest.approx(from_panels(found[0])[:45], abs=1e-4)
    assert error(from_panels(found[0])[:45], embeddings[tokens]) > 0.5


@pytest.mark.parametrize("size", [16, 24, 64, 128])
def test_the_largest_products_of_queries_and_keys_do_not_overflow(size):
    """Each token's query is its key, with features of one size, so it attends to itself and gets its own value."""
    signs = np.sign(noise(9, size))
    signs[:2] = [[1], [-1]]
    x, same = np.hstack([signs, -signs] * 2), np.eye(4 * size, dtype=np.float32)
    zeros = [np.zeros(n * size, np.float32) for n in (12, 4, 16)]
    attention = (np.vstack([4 * same, 4 * same, same]), zeros[0]), (same, zeros[1])
    feed = (
        (np.zeros((16 * size, 4 * size), np.float32), zeros[2]),
        (np.zeros((4 * size, 16 * size), np.float32), zeros[1]),
    )
    packed = PackedBlock(Block(*attention, *feed, *[(zeros[1] + 1, zeros[1])] * 2), np.full(4, 1024, np.int32))
    unturned = np.repeat([[1.0, 0.0]], size // 2, axis=1).repeat(9, axis=0)
    packed.run(np.arange(9), states := to_panels(x), to_panels(unturned))
    assert error(from_panels(states)[:9], 2 * x) < TOLERANCE


def test_features_are_the_direction_of_a_projection():
    weights, mean, scale, hidden = noise(FEATURES, 96), noise(96), 1 + noise(96, seed=1) ** 2, noise(21, 96)
    found = project(Matrix.of(weights), mean, scale, to_panels(hidden))[:21]
    assert error(found.astype(float), to_features((hidden - mean) / scale @ weights.T)) < max(TOLERANCE, 0.002)


@pytest.mark.parametrize("count", [0, 1, 4, 30])
def test_neighbours_are_subtracted_up_to_the_ends(count):
    rows, near = to_features(noise(count, FEATURES)), abs(np.subtract.outer(np.arange(count), np.arange(count))) <= 3
    expected = to_features(rows - 0.1 * near @ rows)
    assert subtract_neighbours(rows, 3, 0.1) == pytest.approx(expected.astype(int), abs=1)


@pytest.mark.parametrize("build", [build for build in native.USABLE if build != native.BUILD])
def test_other_builds_pass_the_tests_of_the_kernels(build):
    files = __file__, *map(Path(__file__).with_name, ("test_alignment.py", "test_filter.py"))
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *files, "-k", "not other_builds"]
    subprocess.run(command, env=os.environ | {"CAVSCAN_KERNELS": build}, check=True)
