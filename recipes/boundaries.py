"""Giving each family the boundaries of the newest release of Pfam that labelled it.

Pfam splits families from release to release, and our labels come from releases 30 to 37.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import median

import numpy as np
from letter_search import Alignment, Match

from cavscan import Example, Protein

Release = Callable[[Protein], str]  # the youngest family that the protein was searched for
Changes = dict[Example, Example | None]  # None drops an example

LONGER, SHORTER = 1.25, 0.65  # older examples disagree if their median length is so many times the newest
WHOLE = 0.6  # the share of Pfam's model that a whole label covers at least
SURE_BITS = 15
SHORTEST_PIECE = 30
COMPARED = 30  # examples


def _length(examples: Iterable[Example]) -> float:
    return median(each.end - each.start for each in examples)


def placed(alignment: Alignment, examples: Sequence[Example], reach: int = 0) -> list[Example | None]:
    """Each example cut or grown to where the alignment lies, within `reach` residues of it."""
    spans = [(max(0, e.start - reach), min(len(e.protein.sequence), e.end + reach)) for e in examples]
    hits = alignment.hits([e.protein.sequence[start:end] for e, (start, end) in zip(examples, spans, strict=True)])
    starts, ends = hits.start - hits.first_column, hits.end + alignment.width - hits.end_column
    sure = (hits.letter_score >= SURE_BITS) & (2 * hits.matched >= alignment.width)
    return [
        replace(each, start=first + max(0, int(start)), end=min(last, first + int(end))) if is_sure else None
        for each, (first, last), start, end, is_sure in zip(examples, spans, starts, ends, sure, strict=True)
    ]


def by_newest(examples: Sequence[Example], release: Release, beside: Callable[[Example], str]) -> Changes:
    """The older releases' examples, marked anew where they disagree in extent with the newest.

    One or two new labels may just be short. So they count only if they are too short for the old model, or if a family
    stands `beside` them that the old release lacked.
    """
    groups: dict[str, list[Example]] = defaultdict(list)
    for example in examples:
        groups[release(example.protein)].append(example)
    newest, changes = groups.pop(max(groups)), Changes()
    length, alignment = _length(newest), None
    for youngest, older in sorted(groups.items(), reverse=True):
        ratio, has_neighbour = _length(older) / length, max(map(beside, newest)) > youngest
        short = np.quantile([len(e.segment) for each in groups if each <= youngest for e in groups[each]], 1 / 3)
        excess = min(short, _length(older)) / np.quantile([len(each.segment) for each in newest], 0.85)
        is_longer = excess > (LONGER if len(newest) > 2 or has_neighbour else 1 / WHOLE)
        if abs(ratio - 1) * length >= 20 and (is_longer or ratio < SHORTER):
            alignment = alignment or Alignment.of([each.segment for each in newest[:COMPARED]])
            anew = placed(alignment, older, 0 if ratio > 1 else int(length - _length(older)))
            found = [(old, new) for old, new in zip(older, anew, strict=True) if new]
            moved = [abs(new.start - old.start) + abs(new.end - old.end) for old, new in found]
            # Relatives also differ in length by insertions, which leave their ends where they are.
            if found and median(moved) >= max(20, 0.15 * length):
                changes |= zip(older, anew, strict=True)
                continue
            if not found and ratio > 1 / WHOLE and has_neighbour:
                changes |= dict.fromkeys(older)
                continue
        if SHORTER <= ratio <= LONGER:
            newest, alignment = newest + older, None
    return changes


def own_piece(alignment: Alignment, inside: Iterable[Match], known: str) -> tuple[int, int] | None:
    """The columns that are left to a family whose motif holds younger ones, or None if it keeps all.

    `known` is its consensus in a newer release, or nothing. Without one, it keeps the longest piece.
    A consensus may run short, so only the younger families say where the family ends.
    """
    free, own = np.ones(alignment.width, bool), np.zeros(alignment.width, bool)
    if known and (hit := alignment.hits([known])).letter_score[0] >= SURE_BITS:
        own[hit.first_column[0] : hit.end_column[0]] = True
    for match in inside:
        if own[match.start : match.end].mean() < 0.3:
            free[max(0, match.start - match.first) : match.end + match.width - match.last] = False
    pieces = np.flatnonzero(np.diff(free | own, prepend=False, append=False)).reshape(-1, 2).tolist()
    start, end = max(pieces, key=lambda each: (own[slice(*each)].sum(), each[1] - each[0]), default=(0, 0))
    least = SHORTEST_PIECE if own.any() else max(2 * SHORTEST_PIECE, alignment.width // 3)
    return (start, end) if least <= end - start <= alignment.width - SHORTEST_PIECE else None


def by_younger(
    examples: Mapping[str, Sequence[Example]],
    alignments: Mapping[str, Alignment],
    matches: Iterable[Match],
    release: Release,
    known: Mapping[str, str],
    clans: Mapping[str, str],
) -> dict[str, Changes]:
    """Examples without the families that Pfam made of their parts after the last release that labelled them.

    `matches` are those of the young families in the consensus of each alignment.
    """
    inside: dict[str, list[Match]] = defaultdict(list)
    for match in matches:
        # A younger sister is more often a kind of the family than a part of it, so it must match closely.
        is_sister = clans.get(match.query, match.query) == clans.get(match.target, match.target)
        is_younger = match.query > max(release(each.protein) for each in examples[match.target])
        is_cut_off = match.last - match.first >= 50 and (
            match.start < 10 or match.end > alignments[match.target].width - 10
        )
        is_sure = match.evalue <= (1e-3 if match.target in known else 1e-6) and (match.coverage >= 0.6 or is_cut_off)
        is_part = not is_sister or (match.target in known and 2 * match.bits >= match.last - match.first)
        if is_younger and is_sure and is_part:
            inside[match.target].append(match)
    changes = {}
    for family, held in inside.items():
        if piece := own_piece(whole := alignments[family], held, known.get(family, "")):
            part = Alignment(whole.rows[:, slice(*piece)], whole.segments)
            if any(anew := placed(part, examples[family])):
                changes[family] = Changes(zip(examples[family], anew, strict=True))
    return changes


def by_model(examples: Sequence[Example], model: Alignment) -> Changes:
    """Examples that are too long for the HMM of a newer release, cut to it."""
    if _length(examples) > model.width / WHOLE and any(anew := placed(model, examples)):
        return Changes(zip(examples, anew, strict=True))
    return {}
