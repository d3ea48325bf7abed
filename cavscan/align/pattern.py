"""Patterns in the syntax of ELM or of PROSITE.

A pattern is written out as all its forms of one length, and there is a limit to those. So matching never backtracks,
and its time is bounded whatever the pattern.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavscan.core import AMINO_ACIDS
from cavscan.errors import UsageError
from cavscan.records import USUAL_SHARES, Numbers

Places = NDArray[np.int64]

MAX_TEXT, MAX_FORMS, MAX_LENGTH = 500, 2000, 100  # characters, forms, and residues in a match
MAX_SIZE = 30_000  # residues in all the forms, which bounds the work at each residue of a protein
_MAX_DEPTH = 20
UNKNOWN, OUTSIDE = len(AMINO_ACIDS), len(AMINO_ACIDS) + 1  # beside the places of `to_letters`
_ANY, _EDGE = (1 << OUTSIDE) - 1, 1 << OUTSIDE
_PROSITE = re.compile(r"(<)?(x|[A-Z]|\[<?[A-Z]+>?\]|\{[A-Z]+\})(?:\((\d+(?:,\d+)?)\))?(>)?")
_TOKEN = re.compile(r"\[\^?[A-Z]+\]|\{\d+(?:,\d*)?\}|\(\?:|.", re.DOTALL | re.ASCII)


class Form(NamedTuple):
    """For each residue a set of letters, one bit each, and whether it must touch the protein's ends."""

    sets: tuple[int, ...] = ()
    at_start: bool = False
    at_end: bool = False


@dataclass(frozen=True, eq=False)
class Pattern:
    forms: tuple[Form, ...]

    @cached_property
    def _checks(self) -> list[tuple[int, list[tuple[int, int]]]]:
        """For each form its length, and its offsets with their sets, the narrowest first."""
        found = []
        for sets, at_start, at_end in self.forms:
            checks = [*enumerate(sets), *[(-1, _EDGE)] * at_start, *[(len(sets), _EDGE)] * at_end]
            found.append((len(sets), sorted(checks, key=lambda check: check[1].bit_count())))
        return found

    def matches(self, letters: NDArray[np.uint8], length: int) -> tuple[Places, Places]:
        """The starts and ends of matches, which may overlap. Of those with one start, it is the nearest to `length`.

        The letters may be those of many proteins, with OUTSIDE between them.
        """
        margin, lengths = MAX_LENGTH + 1, np.zeros(len(letters), np.int64)
        bits = 1 << np.pad(letters, margin, constant_values=OUTSIDE).astype(np.int32)
        places = cache(lambda allowed: np.flatnonzero(bits & allowed))
        for size, ((offset, allowed), *others) in sorted(self._checks, key=lambda form: -abs(form[0] - length - 0.1)):
            starts = places(allowed) - offset
            starts = starts[slice(*starts.searchsorted([margin, margin + len(letters)]))]
            for offset, allowed in others:
                if not len(starts := starts[bits[starts + offset] & allowed > 0]):
                    break
            lengths[starts - margin] = size
        starts = np.flatnonzero(lengths)
        return starts, starts + lengths[starts]

    def chance(self, protein_length: int = 400, letters: Numbers = USUAL_SHARES) -> float:
        """About how often a match starts at a residue of random proteins of these letters, which all begin with M."""
        share = cache(lambda allowed: float(letters @ (allowed >> np.arange(UNKNOWN) & 1)))
        return sum(
            math.prod(map(share, sets[at_start and sets[0] == 1 << AMINO_ACIDS.index("M") :]))
            / protein_length ** (at_start + at_end)
            for sets, at_start, at_end in self.forms
        )


@lru_cache(maxsize=1024)
def parse_pattern(text: str) -> Pattern:
    try:
        if len(text) > MAX_TEXT:
            raise ValueError(f"it is over the limit of {MAX_TEXT} characters")
        plain = "".join(text.split())
        tokens = _TOKEN.findall(_from_prosite(plain) if _is_prosite(plain) else plain)[::-1]
        forms = _alternatives(tokens, 0)
        if tokens:
            raise ValueError("a ) closes nothing")
        if sum(len(form.sets) for form in forms) > MAX_SIZE:
            raise ValueError(f"the ways in which it can match add up to over {MAX_SIZE:,} residues, which is the limit")
        if not (forms and all(form.sets for form in forms)):
            raise ValueError("it matches even where there is no residue" if forms else "nothing can match it")
        if (pattern := Pattern(tuple(sorted(forms)))).chance() > 1:
            raise ValueError("it matches more than once at each residue, and so limits nothing")
    except ValueError as error:
        shown = text if len(text) <= 60 else f"{text[:57]}..."
        raise UsageError(f"the pattern {shown!r} cannot be used: {error}") from None
    return pattern


def _is_prosite(text: str) -> bool:
    return bool(re.search(r"[<>]|\{[A-Z]|\(\d|-", re.sub(r"\[[^]]*\]", "", text)))


def _from_prosite(text: str) -> str:
    """The same in ELM's syntax. As in ScanProsite, the dashes may be left out."""
    rest, parts = text.removesuffix(".").replace("-", ""), []
    while rest:
        if not (found := _PROSITE.match(rest)):
            raise ValueError(f"{rest[:10]!r} is not PROSITE's syntax")
        start, element, count, end = found.groups()
        letters = element.strip("[]{}<>")
        letters = f"[^{letters}]" if element[0] == "{" else f"[{letters}]" if element[0] == "[" else letters
        atom = f"({'^|' * ('<' in element)}{letters}{'|$' * ('>' in element)})"
        parts += ["^" * bool(start), atom, f"{{{count}}}" if count else "", "$" * bool(end)]
        rest = rest[found.end() :]
    return "".join(parts)


def _limited(forms: Iterator[Form]) -> set[Form]:
    kept = set()
    for form in forms:
        kept.add(form)
        if len(form.sets) > MAX_LENGTH:
            raise ValueError(f"a match could be over the limit of {MAX_LENGTH} residues")
        if len(kept) > MAX_FORMS:
            raise ValueError(f"its choices and ranges combine in more than {MAX_FORMS:,} ways, which is the limit")
    return kept


def _joined(heads: set[Form], tails: set[Form]) -> set[Form]:
    if len(heads) * len(tails) > 2 * MAX_FORMS:
        raise ValueError(f"its choices and ranges combine in more than {MAX_FORMS:,} ways, which is the limit")
    return _limited(
        Form(head.sets + tail.sets, head.at_start or tail.at_start, head.at_end or tail.at_end)
        for head in heads
        for tail in tails
        if not ((head.at_end and tail.sets) or (head.sets and tail.at_start))
    )


def _alternatives(tokens: list[str], depth: int) -> set[Form]:
    """Uses up tokens, from the list's end, as far as a closing bracket."""
    if depth > _MAX_DEPTH:
        raise ValueError(f"its brackets are nested more than {_MAX_DEPTH} deep")
    done: set[Form] = set()
    forms = {Form()}
    while tokens and tokens[-1] != ")":
        if (token := tokens.pop()) == "|":
            done, forms = _limited(iter(done | forms)), {Form()}
        else:
            forms = _joined(forms, _repeated(_atom(token, tokens, depth), tokens))
    return _limited(iter(done | forms))


def _atom(token: str, tokens: list[str], depth: int) -> set[Form]:
    if token in ("(", "(?:"):
        forms = _alternatives(tokens, depth + 1)
        if not tokens:
            raise ValueError("a ( is not closed")
        tokens.pop()
        return forms
    if token in ("^", "$"):
        return {Form((), token == "^", token == "$")}
    if token in (".", "x", "X"):
        return {Form((_ANY,))}
    letters = token.strip("[^]") if len(token) > 1 and token[0] == "[" else token
    if token == "[":
        raise ValueError("a [ must be followed by upper-case amino acids and a ]")
    if odd := [letter for letter in letters if letter not in AMINO_ACIDS]:
        raise ValueError(f"{odd[0]!r} is out of place, or is not one of the twenty amino acids in upper case")
    allowed = sum(1 << AMINO_ACIDS.index(letter) for letter in set(letters))
    return {Form((_ANY & ~allowed if token.startswith("[^") else allowed,))}


def _repeated(atom: set[Form], tokens: list[str]) -> set[Form]:
    token = tokens[-1] if tokens else ""
    if token in ("*", "+") or token.endswith(",}"):
        raise ValueError(f"{token} has no upper bound; give one, as in .{{0,10}}")
    if not (token == "?" or (token.startswith("{") and len(token) > 1)):
        return atom
    counts = [0, 1] if tokens.pop() == "?" else [int(count) for count in token[1:-1].split(",")]
    if not counts[0] <= counts[-1] <= MAX_LENGTH:
        raise ValueError(f"the range {token} runs backwards, or past the limit of {MAX_LENGTH} residues")
    forms: set[Form] = set()
    run = {Form()}
    for count in range(counts[-1] + 1):
        run = _joined(run, atom) if count else run
        if count >= counts[0]:
            forms = _limited(iter(forms | run))
    return forms
