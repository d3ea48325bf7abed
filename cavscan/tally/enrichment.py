"""Fisher's exact test of two sides, for every row of a tally."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import false_discovery_control, fisher_exact


def enrichment(
    labels: pd.DataFrame, sides: Sequence[str], holders: NDArray[np.int64], sizes: Sequence[int]
) -> pd.DataFrame:
    """`holders` is [row, side]: how many of a side's members have the row's family. The lowest P-value comes first."""
    tables = np.stack([holders, np.array(sizes) - holders], axis=2)  # [row, side, with or without]
    distinct, which = np.unique(tables, axis=0, return_inverse=True)
    ratio, p = np.array([[*fisher_exact(table)] for table in distinct]).reshape(-1, 2)[which.ravel()].T
    lead = holders[:, 0] * sizes[1] - holders[:, 1] * sizes[0]
    columns = {
        f"{side}_{kind}": tables[:, row, column]
        for row, side in enumerate(sides)
        for column, kind in enumerate(("with", "without"))
    }
    judged = {"odds_ratio": ratio, "commoner_in": np.array(["", *sides])[np.sign(lead)], "p_value": p}
    tested = labels.assign(**columns, **judged, q_value=false_discovery_control(p) if len(p) else p)
    return tested.iloc[np.lexsort((-abs(lead), p))]
