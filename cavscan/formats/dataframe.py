"""Results as a pandas DataFrame."""

from collections.abc import Iterable

import pandas as pd

from cavscan import ranking
from cavscan.cds import COLUMNS as ON_CONTIG
from cavscan.core import Result
from cavscan.errors import UsageError
from cavscan.formats import tsv
from cavscan.ranking import Ranking

_CAN_BE_UNKNOWN = "motif_start", "motif_end", "protein_length", "contig_start", "contig_end"


def to_dataframe(results: Iterable[Result | Ranking] | Result | Ranking) -> pd.DataFrame:
    """A row for each call of a scan or each hit of a search, with the TSV's columns and its 1-based positions."""
    records, searched = [], set()
    for each in results if isinstance(results, Iterable) else [results]:
        if not isinstance(each, Result | Ranking):
            raise UsageError("to_dataframe takes what Scanner.scan or Searcher.search yields")
        searched.add(isinstance(each, Ranking))
        records += each.records()
    if len(searched) > 1:
        raise UsageError("a scan and a search have different columns; make a DataFrame of each")
    places = ON_CONTIG if any(ON_CONTIG[0] in record for record in records) else ()
    frame = pd.DataFrame(records, columns=[*(ranking.COLUMNS if any(searched) else tsv.COLUMNS), *places])
    return frame.astype({name: "Int64" for name in _CAN_BE_UNKNOWN if name in frame})
