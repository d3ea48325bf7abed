"""A tally and its tests as tab-separated text."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import pandas as pd

from cavscan.formats.headed import cell
from cavscan.tally import Tally


def _line(cells: Iterable[object]) -> str:
    spelled = (f"{each:.7g}" if isinstance(each, float) else cell(str(each)) for each in cells)
    return "\t".join({"nan": "NA", "inf": "Inf"}.get(each, each) for each in spelled)  # as R and pandas both read them


def count_lines(tally: Tally) -> Iterator[str]:
    yield _line([tally.by, *tally.labels, *tally.genomes]) + "\n"
    matrix = tally.matrix
    for labels, (first, end) in zip(tally.labels.itertuples(), pairwise(matrix.indptr), strict=True):
        cells = ["0"] * len(tally.genomes)
        for column, value in zip(matrix.indices[first:end].tolist(), matrix.data[first:end].tolist(), strict=True):
            cells[column] = str(value)
        yield "\t".join([*map(cell, labels), *cells]) + "\n"


def enrichment_lines(tested: pd.DataFrame) -> Iterator[str]:
    for row in ([tested.index.name, *tested], *tested.itertuples()):
        yield _line(row) + "\n"
