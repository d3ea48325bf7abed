"""HMMER in the language model's place: phmmer compares the proteins, and hmmbuild with hmmsearch grows the motifs."""

import math
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from pyhmmer import easel, plan7

from cavscan import Protein
from cavscan.discover.alignment import FOLDS, Alignment, Links, Match

AMINO = easel.Alphabet.amino()
BACKGROUND = plan7.Background(AMINO)
# As --max, for every target whose Forward score has a P-value of 0.05. The other filters need no calibration.
UNFILTERED = {"bias_filter": False, "F1": 1.0, "F2": 1.0, "F3": 0.05, "E": 1e9, "domE": 1e9}
FORWARD_ONLY = {"EmN": 5, "EvN": 5}


class HmmerEngine:
    """`bonus` is added to every hit's bits, which loosens all the procedure's thresholds at once."""

    def __init__(self, proteins: Sequence[Protein]) -> None:
        self.letters, self.bonus = "".join(protein.sequence for protein in proteins), 0.0
        self._ends = np.cumsum([len(protein.sequence) for protein in proteins])
        self._pipeline, self._hits = plan7.Pipeline(AMINO, BACKGROUND, **UNFILTERED), cache(self._search)

    def _digital(self, start: int, end: int) -> easel.DigitalSequence:
        return easel.TextSequence(name=str(start), sequence=self.letters[start:end]).digitize(AMINO)

    def _row(self, row: Match, width: int) -> str:
        """Without its insertions."""
        letters = np.full(width + 1, "-")
        letters[row.path] = [*self.letters[row.start : row.end]]
        return "".join(letters[:width])

    def _search(self, rows: tuple[str, ...], targets: tuple[tuple[int, int], ...]) -> list[Match]:
        if len(rows) == 1 and "-" not in rows[0]:
            query = easel.TextSequence(name="query", sequence=rows[0]).digitize(AMINO)
            model = plan7.Builder(AMINO, **FORWARD_ONLY).build(query, BACKGROUND)[0]
        else:
            sequences = [easel.TextSequence(name=str(n), sequence=row) for n, row in enumerate(rows)]
            msa = easel.TextMSA(name="motif", sequences=sequences)
            msa.reference = "x" * len(rows[0])
            builder = plan7.Builder(AMINO, architecture="hand", **FORWARD_ONLY)
            model = builder.build_msa(msa.digitize(AMINO), BACKGROUND)[0]
        block = easel.DigitalSequenceBlock(AMINO, [self._digital(*span) for span in targets])
        self._pipeline.clear()
        return [
            self._match(domain, int(hit.name))
            for hit in self._pipeline.search_hmm(model, block)
            for domain in hit.domains
        ]

    def _match(self, domain: plan7.Domain, first: int) -> Match:
        aligned = domain.alignment
        inserted, present = np.array([*aligned.hmm_sequence]) == ".", np.array([*aligned.target_sequence]) != "-"
        path = np.where(inserted, -1, aligned.hmm_from - 2 + np.cumsum(~inserted))[present].astype(np.int16)
        protein = int(np.searchsorted(self._ends, first, "right"))
        return Match(-math.log2(max(domain.pvalue, 1e-300)), protein, first + aligned.target_from - 1, path)

    def _found(self, rows: Sequence[str], targets: np.ndarray) -> Iterator[Match]:
        for match in self._hits(tuple(rows), tuple(map(tuple, targets.tolist()))):
            yield match._replace(surprise=match.surprise + self.bonus)

    def links(self, queries: np.ndarray, targets: np.ndarray, least: float) -> Links:
        """Every target also gets a link without a vote, so that each motif is searched for in all the proteins."""
        rows = []
        for start, end in queries.tolist():
            others = targets[(targets[:, 0] > start) | (targets[:, 1] < end)]
            rows += [(start, end, *other, least) for other in others.tolist()]
            for hit in self._found([self.letters[start:end]], others):
                rows.append((start + hit.path.item(0), start + hit.path.item(-1) + 1, hit.start, hit.end, hit.surprise))
        return Links(rows)

    def search(self, alignment: Alignment, targets: np.ndarray) -> list[Match]:
        distinct = [*dict.fromkeys(row.protein for row in alignment.rows)]
        fold = {protein: n % FOLDS for n, protein in enumerate(distinct) if len(distinct) > 1}
        folds = np.array([fold.get(owner, -1) for owner in np.searchsorted(self._ends, targets[:, 0], "right")])
        return [
            match
            for left in np.unique(folds)
            for match in self._found(
                [self._row(row, alignment.width) for row in alignment.rows if fold.get(row.protein) != left],
                targets[folds == left],
            )
        ]

    def conservation(self, alignment: Alignment) -> np.ndarray:
        """Local alignments end where the likeness does, so a column counts by the pairs of rows that hold it."""
        return alignment.occupancy**2
