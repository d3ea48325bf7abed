"""Fitting a linear motif. Its letters and its context are weighed by how well each predicts held-out examples."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavscan.align.pattern import OUTSIDE, UNKNOWN, Places
from cavscan.align.sites import FLANK, REACH, LinearMotif, Scoring, Stretch, tempered
from cavscan.builder.fitting import Crop, blosum, fit_profile
from cavscan.core import AMINO_ACIDS, Example
from cavscan.dictionary.selection import FEWEST_GROUPS, linked_groups, near_duplicate_groups, shared_words, surroundings
from cavscan.judge.calling import SIGNIFICANT_SITE
from cavscan.judge.regression import SHORTEST
from cavscan.judge.significance import STANDARD_LENGTH
from cavscan.methods.linear.chance import Chance
from cavscan.methods.linear.letters import counted, log_odds
from cavscan.records import FEATURES, USUAL_SHARES, Features, Floats, Numbers

LONGEST = 40  # residues in a linear motif without a pattern
UNLIKE = 0.27  # the likeness under which examples of SHORTEST residues or more share no fold
RELATED = 0.15  # the share of three-letter words in the surroundings of homologous examples; about 50% identity
# The usual weights of the letters' log-odds, and of a standard deviation of the columns' CAVs and of the surroundings'.
USUAL_WEIGHTS, WEIGHT_SPREAD = np.array([0.7, 0.6, 0.4]), 0.12
RECOVERED = 0.9  # the share of held-out examples that sets the default threshold
_MOST = 0.75  # the share of held-out examples for which it may pass LOOSE
LOOSE, UNMEASURED = 1.5e-3, 1e-4  # P-values: that which a default is drawn towards, and that of too few examples
_TERMINAL = 2.5  # the log-odds, over chance, that show examples to lie at a terminus


class LinearFit(NamedTuple):
    motif: LinearMotif
    sums: Floats
    """Of each column's features; with `bits`, they make the rows that searches and alignments use."""
    bits: Floats
    diversity: float
    groups: list[list[int]]
    """Of related examples."""
    held_out: Numbers
    """Each example's P-value under a motif made without it and its relatives."""
    rows: list[str]
    """Each example's letters in the motif's columns."""


def is_linear(examples: Sequence[Example], crops: Sequence[Crop], features: Sequence[Features]) -> bool:
    """Whether these are short, or are rather short and plainly no domain."""
    length = np.median([example.end - example.start for example in examples])
    if not SHORTEST <= length <= LONGEST:
        return bool(length < SHORTEST)
    firsts = [group[0] for group in near_duplicate_groups([each.segment for each in crops])]
    if len(firsts) < FEWEST_GROUPS or not all(map(surroundings, examples)):
        return False
    return fit_profile([crops[n] for n in firsts], [features[n] for n in firsts])[2] < UNLIKE


class _Kin(NamedTuple):
    """How the examples are related, which their surroundings tell. Bare segments are all taken as unrelated."""

    placed: NDArray[np.bool_]
    """Whether each has surroundings."""
    weights: Numbers
    others: Numbers
    """[held-out example, example]: the weights without that one's relatives."""
    groups: list[list[int]]


class _Term(NamedTuple):
    """One kind of evidence: of each example when it is held out, and at each place of the background's pieces."""

    held_out: Numbers
    background: Numbers
    scale: float = 1.0


def fit_linear(
    examples: Sequence[Example], crops: Sequence[Crop], features: Sequence[Features], pattern: str, chance: Chance
) -> LinearFit:
    kin, lengths = _kin(examples), np.array([each.end - each.start for each in crops])
    width = int(_quantile(lengths, kin.weights, 0.5))
    stretch = Stretch([each.sequence for each in crops], features, width)
    given = stretch.starts + [each.start for each in crops]
    starts = _line_up(stretch, given, lengths, width, kin)
    windows = stretch.letters[starts[:, None] + np.arange(-FLANK, width + FLANK)]
    around = starts[:, None] + np.arange(-REACH, width + REACH)
    rows = (stretch.features[around] - chance.whitening[0]) * (stretch.letters[around] != OUTSIDE)[..., None]

    table, columns = log_odds(counted(windows, kin.weights)), np.arange(width + 2 * FLANK)
    own = [
        log_odds(counted(windows, rest))[columns, each].sum() for each, rest in zip(windows, kin.others, strict=True)
    ]
    terms = [_Term(np.array(own, np.float64), chance.pieces.letter_sums(table).astype(np.float64))]
    cavs, mix = np.zeros((len(columns) + 1, FEATURES), np.int8), np.ones(1)
    if kin.placed.mean() >= 0.5:
        cavs, context = _context(rows, kin, chance)
        mix = _weigh(terms := terms + context, kin, chance.pieces.windows(width))
    held_out, _, scales = (np.array(part) for part in zip(*terms, strict=True))

    sizes, before = np.array([[len(example.protein.sequence), example.start] for example in examples]).T
    before = before if pattern else before + starts - given
    distances, placed = (before, sizes - before - (lengths if pattern else width)), kin.placed
    termini = [_terminus(each[placed], (sizes - lengths)[placed], kin.weights[placed]) for each in distances]
    weights = np.pad((mix * scales)[1:], (0, 3 - len(mix))).astype(np.float32)
    scoring = Scoring(table * np.float32(mix[0]), cavs, weights, np.array(termini, np.float32), pattern)

    plain = mix[0] * held_out[0] + np.where(placed, scoring.gains(*distances), 0)
    null, *kinds = chance.null(scoring, mix[0] * held_out[0])
    counts = counted(windows[:, FLANK:-FLANK], kin.weights) + 0.1 * USUAL_SHARES
    motif = LinearMotif(scoring, (counts / counts.sum(axis=1, keepdims=True)).astype(np.float32), null, 1.0, *kinds)
    p_values = motif.p_values(plain + tempered(mix[1:] @ held_out[1:]))
    sums, bits = (
        np.tensordot(kin.weights, rows[:, REACH:-REACH], 1),
        table[FLANK:-FLANK, :UNKNOWN] / np.log(np.float32(2)),
    )
    motif = replace(motif, threshold=_threshold(motif, p_values, kin))
    letters = ["".join(f"{AMINO_ACIDS}X-"[place] for place in each[FLANK:-FLANK]) for each in windows]
    return LinearFit(motif, sums.astype(np.float32), bits, kin.weights.sum(), kin.groups, p_values, letters)


def _kin(examples: Sequence[Example]) -> _Kin:
    around = [surroundings(example) for example in examples]
    placed, alike = np.array([*map(bool, around)]), shared_words(around).astype(np.float64)
    alike = np.where((alike > RELATED) & placed & placed[:, None], alike, np.eye(len(examples)))
    weights = 1 / alike.sum(axis=1)
    return _Kin(placed, weights, weights * (alike == 0), linked_groups(alike > 0))


def _quantile(values: NDArray[Any], weights: Numbers, share: float) -> float:
    order = np.argsort(values)
    return float(values[order][np.cumsum(weights[order]).searchsorted(share * weights.sum() - 1e-9)])


def _context(rows: Floats, kin: _Kin, chance: Chance) -> tuple[NDArray[np.int8], list[_Term]]:
    """The CAVs of the columns and of the surroundings, and the term of each, in standard deviations of the background.

    `rows` are [example, residue, feature]. The surroundings are not whitened, since what varies most between regions,
    such as their disorder, is what they are there to tell.
    """
    whitening, inside = chance.whitening[1], chance.pieces.letters != OUTSIDE
    parts: list[NDArray[Any]] = [rows[:, REACH - FLANK : FLANK - REACH] @ whitening, rows.sum(axis=1, keepdims=True)]
    directions = [np.tensordot(kin.weights * kin.placed, part, 1) for part in parts]
    vectors = directions[0] @ whitening.T, directions[1]
    units = [127 / (np.abs(vector).max() + 1e-9) for vector in vectors]
    cavs, terms = np.rint(np.concatenate([vectors[0] * units[0], vectors[1] * units[1]])).astype(np.int8), []
    for part, direction, unit, track in zip(parts, directions, units, chance.pieces.context_sums(cavs), strict=True):
        held = _held_out(part.reshape(len(part), -1), kin.others * kin.placed) * np.linalg.norm(direction) * unit
        held, scale = np.where(kin.placed, held, np.median(held[kin.placed])), 1 / (track[inside].std() + 1e-9)
        terms.append(_Term((held + track[inside].mean()) * scale, track * scale, scale))
    return cavs, terms


def _line_up(stretch: Stretch, starts: Places, lengths: Places, width: int, kin: _Kin) -> Places:
    """Where the motif starts in each example. One of another length is shifted to suit the unrelated examples."""
    slack, (usual, substitutes) = lengths - width, blosum()
    lowest, columns = starts + np.minimum(slack, 0), np.arange(width)

    def lined_up(places: Places) -> Places:
        for _ in range(3):
            for number in np.flatnonzero(slack):
                counts = counted(stretch.letters[places[:, None] + columns], kin.others[number])
                table = np.zeros((width, OUTSIDE + 1))
                table[:, :UNKNOWN] = (
                    counts + 3 * usual + 2 * counts @ substitutes / max(1, kin.others[number].sum())
                ) / usual
                table[:, UNKNOWN:] = 3
                choices = lowest[number] + np.arange(abs(slack[number]) + 1)
                places[number] = choices[
                    np.log(table)[columns, stretch.letters[choices[:, None] + columns]].sum(axis=1).argmax()
                ]
        return places

    def merit(places: Places) -> float:
        counts = counted(stretch.letters[places[:, None] + np.arange(-FLANK, width + FLANK)], kin.weights)
        return float((log_odds(counts)[:, :UNKNOWN] * counts)[FLANK:-FLANK].sum())

    if not slack.any():
        return starts
    return max((lined_up(places) for places in (starts + slack // 2, starts.copy(), starts + slack)), key=merit)


def _held_out(vectors: Floats, others: Numbers) -> Numbers:
    """The length of each example's vector along the direction of the others' sum."""
    products = (vectors @ vectors.T).astype(np.float64)
    return np.asarray((others * products).sum(axis=1) / np.sqrt((others @ products * others).sum(axis=1) + 1e-9))


def _weigh(evidence: Sequence[_Term], kin: _Kin, places: Places) -> Numbers:
    """The terms' weights in a logistic regression of examples against background sites, held near the usual ones."""
    if not (tested := kin.others.any(axis=1)).any():
        return USUAL_WEIGHTS
    examples = np.transpose([term.held_out[tested] for term in evidence])
    sites = np.transpose([term.background[places] for term in evidence])
    # The sites that score best tell the most, so one in sixty stands for the rest.
    order = np.argsort(-(scores := sites @ USUAL_WEIGHTS))
    best, rest = order[:1500], order[1500::60]
    terms = np.pad(np.concatenate([examples, sites[best], sites[rest]]), ((0, 0), (0, 1)), constant_values=1)
    counts = np.concatenate([kin.weights[tested], np.ones(len(best)), np.full(len(rest), 60)])
    terms[len(examples) :] *= -1
    usual, stiffness = np.append(USUAL_WEIGHTS, -scores[order[10]]), np.append(np.full(3, WEIGHT_SPREAD**-2), 1e-4)

    def loss(fit: Numbers) -> float:
        return float(counts @ np.logaddexp(0, -terms @ fit) + stiffness @ (fit - usual) ** 2 / 2)

    fit = usual
    for _ in range(8):  # of Newton's method
        wrong = np.exp(-np.logaddexp(0, terms @ fit))
        curvature = terms.T * (counts * wrong * (1 - wrong)) @ terms + np.diag(stiffness)
        step = np.linalg.solve(curvature, terms.T @ (counts * wrong) - stiffness * (fit - usual))
        fit = min((fit + step * size for size in (1, 0.25, 0.02)), key=loss)
    return np.asarray(np.maximum(fit[:-1], 0.05))


def _terminus(distances: Places, rooms: Places, weights: Numbers) -> tuple[float, float]:
    """How near to one terminus the examples crowd, and the log-odds of a site there. Both are 0 if they do not."""
    total, found = weights.sum(), [(_TERMINAL, 0, 0.0)]
    for reach in 1, 2, 4, 8, 16, 32, 64:
        near, expected = weights[distances < reach].sum(), weights @ np.minimum(reach / (rooms + 1), 1)
        if expected < min(near, total / 3):
            far = max(total - near, 1e-9)
            evidence = (
                near * np.log(near / expected) + far * np.log(far / (total - expected)) - np.log(total / expected) / 2
            )
            found.append((evidence, reach, np.log(near / (far + 0.3) * STANDARD_LENGTH / reach)))
    return max(found)[1:]


def _threshold(motif: LinearMotif, held_out: Numbers, kin: _Kin) -> float:
    loose = motif.highest if motif.scoring.pattern else LOOSE
    if len(kin.groups) < FEWEST_GROUPS:
        return min(motif.highest, loose if motif.scoring.pattern else UNMEASURED)
    # Known examples are more alike than all the instances are, so it lies halfway to the loose one, on a log scale.
    halfway = math.sqrt(loose * _quantile(held_out, kin.weights, RECOVERED))
    # It passes the loose one for a motif that is weak throughout, but not for a few outliers.
    return min(motif.highest, max(halfway, SIGNIFICANT_SITE), max(loose, _quantile(held_out, kin.weights, _MOST)))
