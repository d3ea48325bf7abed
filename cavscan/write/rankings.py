"""The outputs of a search. Each file appears whole or not at all, and a stream is written as the queries finish."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path

from cavscan.alignments import Hit, Ranking
from cavscan.core import Motif
from cavscan.formats import aligned, domtblout, gff3, hits
from cavscan.formats.bedgraph import file_name
from cavscan.system.files import PathLike, check_outputs, is_stream, text_output
from cavscan.write.spool import open_spool


@dataclass(frozen=True)
class RankingKind:
    """An output is each query's `text` in turn, or else each hit's `line`, sorted by protein and start."""

    help: str
    header: str = ""
    text: Callable[[Ranking], Iterable[str]] | None = None
    line: Callable[[Hit], str] | None = None


def _pairs(ranking: Ranking) -> Iterator[str]:
    yield f"Query: {ranking.motif.id} {ranking.motif.description}".rstrip() + f"\nHits: {len(ranking.hits)}\n\n"
    yield from (aligned.pair(hit, "significant" if hit.significant else "not significant") for hit in ranking.hits)


def _together(
    form: Callable[[Motif, str, Sequence[aligned.Member]], Iterator[str]],
) -> Callable[[Ranking], Iterable[str]]:
    return lambda each: form(each.motif, each.consensus, [*map(aligned.member, each.hits)]) if each.consensus else ()


KINDS = {
    "tsv": RankingKind("hits as a table, with every field", hits.HEADER, lambda each: [hits.tsv(each)]),
    "blast-tab": RankingKind("hits in BLAST's 12 columns", text=lambda each: [hits.blast_tab(each)]),
    "domtblout": RankingKind("hits in the layout of hmmsearch's", domtblout.header("hmmsearch"), domtblout.of_search),
    "bed": RankingKind("hits as BED", line=hits.bed_line),
    "gff3": RankingKind("hits as GFF3", gff3.HEADER, line=hits.gff3_line),
    "pairs": RankingKind("each hit's alignment, to read", text=_pairs),
    "a3m": RankingKind("each query with its hits, as A3M; a folder gets one file a query", text=_together(aligned.a3m)),
    "stockholm": RankingKind("each query with its hits, as Stockholm", text=_together(aligned.stockholm)),
}


def _a3m_folder(outputs: Mapping[str, PathLike]) -> PathLike | None:
    """HH-suite reads one alignment a file."""
    path = outputs.get("a3m", "")
    return path if os.path.isdir(path) or os.fspath(path).endswith(os.sep) else None


def check_rankings(
    outputs: Mapping[str, PathLike], others: Iterable[PathLike | None], inputs: Iterable[PathLike]
) -> None:
    folder = _a3m_folder(outputs)
    check_outputs([*(path for kind, path in outputs.items() if kind != "a3m" or not folder), *others], inputs, [folder])


def write_rankings(
    rankings: Iterable[Ranking], outputs: Mapping[str, PathLike], inputs: Sequence[PathLike] = ()
) -> None:
    rankings, folder = iter(rankings), _a3m_folder(outputs)
    # A search that fails at once sends no header, which would pass for a result without hits.
    first = [*filter(None, [next(rankings, None)])]
    with ExitStack() as stack:
        spool = stack.enter_context(open_spool(None))
        handles = {kind: stack.enter_context(text_output(path)) for kind, path in outputs.items() if path is not folder}
        for kind, handle in handles.items():
            handle.write(KINDS[kind].header)
        for ranking in chain(first, rankings):
            for kind in outputs:
                if line := KINDS[kind].line:
                    for hit in ranking.hits:
                        spool.add_sorted(kind, hit.protein.id, hit.start, line(hit))
                elif (text := KINDS[kind].text) and kind in handles:
                    handles[kind].writelines(text(ranking))
                elif text and folder:
                    Path(folder).mkdir(exist_ok=True)
                    check_outputs([path := Path(folder, file_name(ranking.motif.id, ".a3m"))], inputs)
                    with text_output(path) as handle:
                        handle.writelines(text(ranking))
            for hit in ranking.hits if "gff3" in outputs else ():
                spool.add_sorted("regions", hit.protein.id, 0, hits.gff3_region(hit))
        if "gff3" in handles:
            handles["gff3"].writelines(line for line, _ in groupby(spool.sorted_texts("regions")))
        for kind, handle in handles.items():
            handle.writelines(spool.sorted_texts(kind))
            # A full disk is met now, before any file takes its place.
            (handle.flush if is_stream(outputs[kind]) else handle.close)()
