"""A tally and its tests as tab-separated text."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from cavscan.formats.headed import cell
from cavscan.tally import Tally


def _line(cells: Iterable[object]) -> str:
    spelled = (f"{each:.7g}" if isinstance(each, float) else cell(str(each)) for each in cells)
    return "\t".join({"nan": "NA", "inf": "Inf"}.get(each, each) for each in spelled)  # as R and pandas both read them


def count_lines(tally: Tally) -> Iterator[str]:
    yield _line([tally.by, *tally.labels, *tally.counts]) + "\n"
    counts = tally.counts.to_numpy()
    for labels, row in zip(tally.labels.itertuples(), counts, strict=True):
        # Most cells of a large table are 0, and str() of each would take longer than all the counting.
        cells, held = ["0"] * len(row), np.flatnonzero(row)
        for column, value in zip(held.tolist(), row[held].tolist(), strict=True):
            cells[column] = str(value)
        yield "\t".join([*map(cell, labels), *cells]) + "\n"


def enrichment_lines(tested: pd.DataFrame) -> Iterator[str]:
    for row in ([tested.index.name, *tested], *tested.itertuples()):
        yield _line(row) + "\n"
