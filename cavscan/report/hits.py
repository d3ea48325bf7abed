"""The page of a search."""

from collections.abc import Sequence
from dataclasses import replace

from cavscan.core import SIGNIFICANT, Hit
from cavscan.formats import hits
from cavscan.formats.aligned import member
from cavscan.ranking import COLUMNS, Ranking
from cavscan.report.aligned import Group, Kind, Row, write_aligned_report
from cavscan.report.numbers import EVALUE, IDENTITY, SCORE
from cavscan.system.files import PathLike

MAX_HITS = 200_000  # on one page, unless more are significant
_WORDS = {"call": "hit", "calls": "hits", "motif": "query", "motifs": "queries", "only": "Significant only"}
_KEY = f"""An E-value counts the unrelated proteins that would score as well in this search. A hit is significant, and
its bar is solid, if that is at most {SIGNIFICANT}."""
SEARCH = Kind("search", _WORDS, "query", (EVALUE, SCORE, IDENTITY), hits.HEADER, _KEY)


def row_of(hit: Hit, marks: Sequence[str]) -> Row:
    """A hit with marks is pale."""
    tsv = hits.tsv(Ranking(hit.motif, hit.consensus, (hit,)))
    fields = dict(zip(COLUMNS, tsv.split("\t"), strict=True))
    cells, texts = (fields["evalue"], fields["score"], f"{hit.identity:.1%}"), (tsv, member(hit))
    return Row(hit.protein, hit.start, hit.end, (hit.motif_start, hit.motif_end), cells, marks, bool(marks), *texts)


def _group(ranking: Ranking) -> Group:
    rows = [row_of(hit, ["not significant"] * (not hit.significant)) for hit in ranking.hits]
    best = min(zip(ranking.hits, rows, strict=True), key=lambda each: each[0].evalue)[1] if rows else None
    facts = {"Significant": str(sum(not row.pale for row in rows)), "Best hit": best.protein.id if best else ""}
    return Group(ranking.motif, ranking.consensus, rows, facts | {"Best E-value": best.cells[0] if best else ""})


def write_hits_report(rankings: Sequence[Ranking], path: PathLike, title: str = "", all_queries: bool = True) -> None:
    """Unless `all_queries` says that those without a hit are among them, the page does not count the queries."""
    evalues, found = sorted(hit.evalue for each in rankings for hit in each.hits), sum(bool(r.hits) for r in rankings)
    totals = {"queries": len(rankings), "with a hit": found} if all_queries else {"queries with a hit": found}
    totals |= {"hits": len(evalues), "significant": sum(evalue <= SIGNIFICANT for evalue in evalues)}
    notes = [("", "A table names no query without a hit. To list those, give --queries.")] * (not all_queries)
    if len(evalues) > MAX_HITS and (cut := max(evalues[MAX_HITS], SIGNIFICANT)) < evalues[-1]:
        rankings = [replace(each, hits=tuple(hit for hit in each.hits if hit.evalue <= cut)) for each in rankings]
        notes.append(("warning", f"The page leaves out the hits with an E-value over {cut:.2g}. None is significant."))
    write_aligned_report(path, SEARCH, title, [*map(_group, rankings)], totals, notes)
