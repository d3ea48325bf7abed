"""A search's final motifs as a dictionary."""

from dataclasses import replace

import numpy as np

from cavscan.align.sites import LinearMotif
from cavscan.core import Motif
from cavscan.dictionary import Dictionary
from cavscan.errors import UsageError
from cavscan.records import COLUMN, Columns, MotifStats, to_columns
from cavscan.search.query import Query
from cavscan.search.reference import Reference


class Motifs:
    """Gathers motifs in the small form that a dictionary keeps. With a reference, there need be none."""

    def __init__(self, reference: Reference | None = None) -> None:
        self._fits: dict[str, tuple[Motif, Columns, MotifStats]] = {}
        self._linear: dict[str, LinearMotif] = {}
        self._reference = reference

    def add(self, query: Query, reference: Reference) -> None:
        """A motif's id holds no pipe, and is given once."""
        if not query.consensus:
            return
        name = query.motif.id.replace("|", "_")
        while name in self._fits:
            name += "_"
        columns = to_columns(query.vectors, query.letter_bits)
        stats = MotifStats.zeros(1, length=len(columns), examples=query.examples, diversity=query.diversity)
        stats.likeness, (stats.location, stats.spread) = query.likeness, reference.calibrator(columns)
        self._fits[name], self._reference = (replace(query.motif, id=name), columns, stats), reference
        if query.linear:
            self._linear[name] = query.linear

    def dictionary(self, name: str) -> Dictionary:
        if not self._reference:
            raise UsageError("there is no query to make a motif of")
        motifs, columns, each = zip(*self._fits.values(), strict=True) if self._fits else ((), (), ())
        space, stats = self._reference.embedder.space, MotifStats.join(each)
        rows = np.concatenate([np.zeros(0, COLUMN), *columns])
        stats.share = stats.examples / stats.examples.sum()
        model, projection = (space.weights, space.layers[-1]), space.projections[0]
        return Dictionary(name, "1", *model, "profile", motifs, stats, rows, projection, linear=dict(self._linear))
