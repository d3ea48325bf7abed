"""The search's kernels against plain numpy. test_kernels.py runs this on every build, and so does .ci/sanitize."""

import numpy as np
import pytest

from cavscan.core import AMINO_ACIDS
from cavscan.native.search import (
    CHAIN_FEATURES,
    CHAIN_STEPS,
    GAIN,
    STEPS,
    Letters,
    PairAligner,
    PairCosts,
    Residues,
    Strips,
    make_tables,
)

COSTS = PairCosts(gap=4.0, extend=0.4, end=0.5, end_limit=12.0, least=20.0)
EVEN = 112


class Case:
    """A query, and residues that hold noisy copies of it with an insertion and a deletion."""

    def __init__(self, columns, lengths, seed=0):
        rng = np.random.default_rng([seed, columns])
        self.vectors = rng.normal(size=(columns, 256)).astype(np.float32) / 16
        self.bits = rng.uniform(-2, 2, (columns, 20)).astype(np.float32)
        self.sequence = "".join(rng.choice([*AMINO_ACIDS], columns))
        copy = np.insert(
            np.delete(np.arange(columns), slice(columns // 4, columns // 4 + columns // 9)), columns // 2, [-1] * 5
        )
        features = rng.normal(size=(sum(lengths), 256))
        self.letters = rng.choice(np.frombuffer(f"{AMINO_ACIDS}XZ*".encode(), np.uint8), sum(lengths))
        for start in range(3, len(features) - len(copy), 2 * len(copy) + 20):
            features[start + np.flatnonzero(copy >= 0)] += 8 * self.vectors[copy[copy >= 0]]
        self.signs = np.where(features > 0, 1, -1)
        self.residues = Residues(np.packbits(features > 0, axis=1, bitorder="little"), self.letters)
        self.spans = np.stack([np.cumsum(lengths) - lengths, np.cumsum(lengths)], axis=1)
        self.tables = make_tables(self.vectors, 0.3 * self.bits, 2.0)

    def scores(self, signs, letters, count=66):
        """[column, residue], by looking each plane up."""
        fours = (signs > 0).reshape(len(signs), 64, 4) @ [1, 2, 4, 8]
        codes = np.minimum(letters - np.uint8(ord("A")), 26).astype(int)
        planes = np.column_stack([np.minimum(codes, 15), np.maximum(codes - 14, 0), fours])
        return self.tables[:, np.arange(count), planes[:, :count]].sum(axis=2, dtype=np.uint8).astype(int)

    def letter_bits(self, letters):
        return np.pad(self.bits, ((0, 0), (0, 1)))[:, [AMINO_ACIDS.find(chr(letter)) for letter in letters]]


def test_tables_add_up_to_the_cosine_and_the_letter():
    case = Case(40, [300])
    exact = GAIN * case.vectors @ case.signs.T / 16 + 0.3 * case.letter_bits(case.letters) - 2
    assert np.abs((case.scores(case.signs, case.letters) - EVEN) / STEPS - exact).max() < 2


def plain_chains(scores, rise, gap, extend):
    matched, gapped = np.zeros((2, len(scores) + 4, scores.shape[1] + 2), int)
    for j, row in enumerate(scores // 4 - EVEN // 4, 4):
        opened = np.maximum(matched[j - 1, 1:-1], matched[j - 1, :-2]) - gap
        gapped[j, 2:] = np.maximum(opened, np.maximum(gapped[j - 1, 2:], gapped[j - 1, :-2]) - extend).clip(0)
        matched[j, 2:] = (np.maximum(matched[j - rise, 1:-1], gapped[j, 2:]) + row).clip(0, 255)
    return matched[:, 2:].max(axis=0, initial=0)


@pytest.mark.parametrize(("step", "width", "rise"), [(1, 1, 1), (3, 3, 1), (6, 3, 2), (2, 8, 4), (1, 15, 1)])
@pytest.mark.parametrize("columns", [1, 14, 61])
def test_chains_are_those_of_each_span_alone(step, width, rise, columns):
    case = Case(columns, [126, 0, 1, 900, 31, 128])
    strips = Strips(case.residues, case.spans, step, width)
    case.tables = make_tables(case.vectors[:, :CHAIN_FEATURES] * 2**0.5, 0.3 * case.bits, 2.0)
    peaks = strips.chains(case.tables, rise, 5 / CHAIN_STEPS, 1 / CHAIN_STEPS)
    for (start, end), first, places in zip(case.spans, strips.firsts, strips.places, strict=True):
        pooled = np.array([case.signs[at : min(at + width, end)].sum(axis=0) for at in range(start, end, step)])
        scores = case.scores(pooled.reshape(-1, 256), case.letters[start:end:step], 2 + CHAIN_FEATURES // 4)
        assert peaks[first : first + places].tolist() == [*plain_chains(scores, rise, 5, 1), 0, 0]
    assert peaks.max() > 0


def plain_best(scores):
    """The best score of an alignment, cell by cell."""
    gap, extend, end, limit = (round(cost * STEPS) for cost in (COSTS.gap, COSTS.extend, COSTS.end, COSTS.end_limit))
    above, deleting, best = *np.full((2, scores.shape[1] + 1), -(10**6)), -(10**6)
    for j, row in enumerate(scores):
        match = row + np.maximum(above[:-1], -min(j * end, limit))
        best = max(best, match.max(initial=best) - min((len(scores) - 1 - j) * end, limit))
        deleting = np.maximum(above - gap, deleting) - extend
        above, inserting = np.maximum(np.append(-(10**6), match), deleting), -(10**6)
        for i in range(1, len(above)):
            inserting = max(above[i - 1] - gap, inserting) - extend
            above[i] = max(above[i], inserting)
    return best


@pytest.mark.parametrize("columns", [9, 40, 131])
def test_pairs_are_the_best_alignments_and_their_paths_earn_their_scores(columns):
    case = Case(columns, [0, 1, 127, 700, 64, 129])
    pairs, paths = PairAligner(case.tables, Letters(case.sequence, case.bits), COSTS)(case.residues, case.spans)
    gap, extend, end, limit = (round(cost * STEPS) for cost in (COSTS.gap, COSTS.extend, COSTS.end, COSTS.end_limit))
    assert (pairs.span == 3).sum() > 1 and (columns < 40 or pairs.gaps.max() >= 2)
    for number, (start, stop) in enumerate(case.spans):
        scores = case.scores(case.signs[start:stop], case.letters[start:stop])[:columns] - EVEN
        own, best = pairs[pairs.span == number], plain_best(scores)
        assert own.score[:1].tolist() == [best] * int(best >= COSTS.least * STEPS)
        assert (np.sort(own.start)[1:] >= np.sort(own.end)[:-1]).all()
        for pair in own.rows:
            path = paths[pair["path"] :][: pair["end"] - pair["start"]]
            residues, at = pair["start"] + np.flatnonzero(path >= 0), path[path >= 0].astype(int)
            skips = np.array([np.diff(residues), np.diff(at)]) - 1
            ends = min(at[0] * end, limit) + min((columns - 1 - at[-1]) * end, limit)
            assert pair["score"] == scores[at, residues].sum() - gap * (skips > 0).sum() - extend * skips.sum() - ends
            letters = case.letters[start + residues]
            identical = sum(chr(letter) == case.sequence[j] for letter, j in zip(letters, at, strict=True))
            counted = pair[["first_column", "end_column", "matched", "identical", "gaps"]].tolist()
            assert counted == (at[0], at[-1] + 1, len(at), identical, (skips > 0).sum())
            bits, run, top = case.letter_bits(letters)[at], 0, 0
            for gained, skipped in zip(bits.diagonal(), [0, *skips.sum(axis=0)], strict=True):
                top = max(top, run := max(run - (4 + skipped / 2) * (skipped > 0), 0) + gained)
            assert [pair["letter_score"], pair["bias"]] == pytest.approx(
                [top, np.log2(np.exp2(bits).mean(axis=0)).sum()], abs=0.01
            )


@pytest.mark.parametrize("columns", [3, 12, 200])
def test_seeds_are_the_good_stretches_around_shared_words(columns):
    case = Case(columns, [0, 3, 500, 40, 300])
    own = np.frombuffer(case.sequence.encode(), np.uint8)
    for at, piece in ((3, own[:30]), (250, own[-9:]), (495, own[:20]), (843 - len(own[-25:]), own[-25:])):
        case.letters[at : at + len(piece)] = piece
    case.bits = np.where([[a == b for a in AMINO_ACIDS] for b in case.sequence], 2, -1.5).astype(np.float32)
    bits, expected = case.letter_bits(case.letters), []

    def extended(scores):
        runs = np.cumsum([0, *scores])
        runs = runs[: np.append(runs <= np.maximum.accumulate(runs) - 8, True).argmax() + 1]
        return runs.max(), runs.argmax()

    for number, (start, end) in enumerate(case.spans):
        done = start
        for i in range(start, end - 3, 2):
            if i >= done and (j := case.sequence.rfind(case.letters[i : i + 4].tobytes().decode())) >= 0:
                right, taken = extended(bits[j:, i:end].diagonal())
                if right + extended(bits[:j, start:i][::-1, ::-1].diagonal())[0] >= 17:
                    expected.append([number, (done := i + taken) - start])
    assert Letters(case.sequence, case.bits).seeds(case.residues, case.spans, 17.0).tolist() == expected
    assert len(expected) >= 3 * (columns > 3)


CASE = Case(10, [50])
MISUSES = {
    "a span past the residues": lambda: Strips(CASE.residues, np.array([[0, 51]]), 1, 1),
    "a span before them": lambda: Strips(CASE.residues, np.array([[-1, 5]]), 1, 1),
    "a backward span": lambda: Strips(CASE.residues, np.array([[9, 5]]), 1, 1),
    "too few signs": lambda: Strips(Residues(CASE.residues.signs[:49], CASE.letters), CASE.spans, 1, 1),
    "no step": lambda: Strips(CASE.residues, CASE.spans, 0, 1),
    "too wide a place": lambda: Strips(CASE.residues, CASE.spans, 1, 16),
    "too steep a rise": lambda: Strips(CASE.residues, CASE.spans, 1, 1).chains(CASE.tables, 5, 1.0, 1.0),
    "an odd number of tables": lambda: Strips(CASE.residues, CASE.spans, 1, 1).chains(CASE.tables[:9], 1, 1.0, 1.0),
    "tables of another query": lambda: PairAligner(CASE.tables[:8], Letters(CASE.sequence, CASE.bits), COSTS),
    "log-odds of another query": lambda: Letters(CASE.sequence, CASE.bits[:9]),
}


@pytest.mark.parametrize("misuse", MISUSES)
def test_a_wrong_argument_is_an_exception(misuse):
    with pytest.raises(ValueError):
        MISUSES[misuse]()
