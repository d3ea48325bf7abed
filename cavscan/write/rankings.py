"""The outputs of a search. Each file appears whole or not at all, and a stream is written as the queries finish."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, groupby, islice

from cavscan.core import Hit
from cavscan.formats import aligned, domtblout, gff3, hits
from cavscan.ranking import Ranking
from cavscan.system.files import PathLike, is_stream
from cavscan.system.outputs import text_output


@dataclass(frozen=True)
class RankingKind:
    """An output is each query's `text` in turn, or each hit's `rows` by name and place, or else a family."""

    help: str
    header: str = ""
    text: Callable[[Ranking], Iterable[str]] | None = None
    rows: Callable[[Hit], Iterable[tuple[str, int, str]]] | None = None
    preamble: Callable[[Hit], str] | None = None
    """A line for the hit's protein, which goes before all rows."""
    footer: str = ""


def _on_protein(line: Callable[[Hit], str]) -> Callable[[Hit], list[tuple[str, int, str]]]:
    return lambda hit: [(hit.protein.id, hit.start, line(hit))]


def _pairs(ranking: Ranking) -> Iterator[str]:
    yield f"Query: {ranking.motif.id} {ranking.motif.description}".rstrip() + f"\nHits: {len(ranking.hits)}\n\n"
    yield from map(aligned.pair, ranking.hits)


KINDS = {
    "tsv": RankingKind("hits as a table, with every field", hits.HEADER, lambda each: [hits.tsv(each)]),
    "blast-tab": RankingKind("hits in BLAST's 12 columns", text=lambda each: [hits.blast_tab(each)]),
    "domtblout": RankingKind(
        "hits in the layout of hmmsearch's",
        domtblout.header("hmmsearch"),
        domtblout.of_search,
        footer=domtblout.footer("hmmsearch"),
    ),
    "bed": RankingKind("hits as BED", rows=_on_protein(hits.bed_line)),
    "gff3": RankingKind("hits as GFF3", gff3.HEADER, rows=_on_protein(hits.gff3_line), preamble=hits.gff3_region),
    "pairs": RankingKind("each hit's alignment, to read", text=_pairs),
    "a3m": RankingKind("each query with its significant hits, as A3M; a folder gets one file a query"),
    "stockholm": RankingKind("each query with its significant hits, as Stockholm"),
}


def write_rankings(
    rankings: Iterable[Ranking],
    outputs: Mapping[str, PathLike],
    kinds: Mapping[str, RankingKind] = KINDS,
    aligned_evalue: float = math.inf,
) -> None:
    """A3M and Stockholm hold the hits up to `aligned_evalue`."""
    rankings = iter(rankings)
    # A search that fails at once sends no header, which would pass for a result without hits.
    first = list(islice(rankings, 1))
    # These bring numpy, which `search --help` should not wait for.
    from cavscan.write.families import family_writer
    from cavscan.write.spool import open_spool

    with ExitStack() as stack:
        spool = stack.enter_context(open_spool(None))
        families = [
            stack.enter_context(family_writer(kind, outputs[kind])) for kind in aligned.FORMS if kind in outputs
        ]
        handles = {
            kind: stack.enter_context(text_output(outputs[kind])) for kind in outputs if kind not in aligned.FORMS
        }
        for kind, handle in handles.items():
            handle.write(kinds[kind].header)
        for ranking in chain(first, rankings):
            for write in families if ranking.consensus else ():
                members = [aligned.member(hit) for hit in ranking.hits if hit.evalue <= aligned_evalue]
                write(ranking.motif, ranking.consensus, members)
            for kind, handle in handles.items():
                if text := kinds[kind].text:
                    handle.writelines(text(ranking))
                if rows := kinds[kind].rows:
                    for row in chain.from_iterable(map(rows, ranking.hits)):
                        spool.add_sorted(kind, *row)
                if preamble := kinds[kind].preamble:
                    for hit in ranking.hits:
                        spool.add_sorted(f"{kind} preamble", hit.protein.id, 0, preamble(hit))
        for kind, handle in handles.items():
            handle.writelines(line for line, _ in groupby(spool.sorted_texts(f"{kind} preamble")))
            handle.writelines(chain(spool.sorted_texts(kind), [kinds[kind].footer]))
            # A full disk is met now, before any file takes its place.
            (handle.flush if is_stream(outputs[kind]) else handle.close)()
