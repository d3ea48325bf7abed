"""The numbers of a call that the report shows, sorts by and filters by, spelled as the TSV spells them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import isnan
from typing import Literal

from cavscan.core import Call, Protein, Result
from cavscan.formats import tsv


@dataclass(frozen=True, slots=True)
class Number:
    column: str
    """One of `tsv.COLUMNS`."""
    heading: str
    better: Literal["higher", "lower"]
    """The side of a limit that the filter keeps."""
    example: str
    """A limit, shown in the empty filter."""
    share: bool = False
    """Whether it lies between 0 and 1."""


SCORE = Number("score", "Score", "higher", "50")
EVALUE = Number("evalue", "E-value", "lower", "1e-5")
IDENTITY = Number("identity", "Identity", "higher", "30%", share=True)
NUMBERS = SCORE, EVALUE, *(Number(name, name.title(), "higher", "0.9", True) for name in ("probability", "presence"))


def are_whole(results: Iterable[Result]) -> bool:
    """Whether the calls came with all their fields. Those from BED have only a scaled score."""
    return not any(isnan(call.evalue) for result in results for call in result.calls)


def known_numbers(results: Iterable[Result]) -> Sequence[Number]:
    return NUMBERS if are_whole(results) else (SCORE,)


def cells(call: Call, numbers: Iterable[Number]) -> list[str]:
    row = tsv.text(Result(Protein(call.protein, ""), (call,))).removesuffix("\n").split("\t")
    return [row[tsv.COLUMNS.index(number.column)] for number in numbers]
