"""Families as alignments of their letters, and a search for them with MMseqs2."""

import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from cavscan.builder.fitting import LEAST_BITS, log_odds, segment_weights
from cavscan.builder.lineup import Rows, line_up_letters
from cavscan.core import AMINO_ACIDS
from cavscan.records import Floats, Hits, consensus, to_letters

_TEXT = np.frombuffer(f"{AMINO_ACIDS}-".encode(), np.uint8)


class Alignment:
    """`rows` hold the letters of `segments` that lie in columns."""

    def __init__(self, rows: Rows, segments: Sequence[str]) -> None:
        self.rows, self.segments, self.width = rows, list(segments), rows.shape[1]

    @staticmethod
    def of(segments: Sequence[str]) -> "Alignment":
        """In the columns of a typical segment. Its close relatives join first, and help to place the others."""
        weights, lengths = segment_weights(segments), np.log([len(each) for each in segments])
        typical = int((np.log(weights) + 4 * np.abs(lengths - np.quantile(lengths, 0.6))).argmin())
        first = Alignment(to_letters(segments[typical])[None], [segments[typical]])
        rest = [each for n, each in enumerate(segments) if n != typical]
        close = first.joined(rest, 0.5 * first.width)
        return close.joined([each for each in rest if each not in close.segments])

    @cached_property
    def bits(self) -> Floats:
        return log_odds(self.rows, segment_weights(self.segments))

    def hits(self, segments: Sequence[str]) -> Hits:
        return line_up_letters(self.bits, segments)[1]

    def joined(self, segments: Sequence[str], least: float = LEAST_BITS) -> "Alignment":
        if not segments:
            return self
        rows, hits = line_up_letters(self.bits, segments)
        kept = np.flatnonzero(hits.letter_score >= max(least, LEAST_BITS))
        return Alignment(np.vstack([self.rows, rows[kept]]), self.segments + [segments[n] for n in kept])

    @property
    def consensus(self) -> str:
        return consensus(self.bits)

    def stockholm(self) -> str:
        """MMseqs2 takes its columns from the first row, so that one has no gap."""
        rows = [self.consensus, *(_TEXT[row].tobytes().decode() for row in self.rows)]
        return "".join(f"row{number} {row}\n" for number, row in enumerate(rows))


class Match(NamedTuple):
    """Columns `first` to `last` of a query's `width` lie at `start` to `end` of a target. Ends are exclusive."""

    query: str
    target: str
    first: int
    last: int
    width: int
    start: int
    end: int
    bits: float
    evalue: float

    @property
    def coverage(self) -> float:
        return (self.last - self.first) / self.width


def search(
    queries: Iterable[tuple[str, Alignment]], targets: Mapping[str, str], table: Path, sensitivity: float, threads: int
) -> Iterator[Match]:
    """The matches are kept in `table`, and nothing is read of `queries` if it exists."""
    if not table.exists():
        with TemporaryDirectory(dir=table.parent) as folder:

            def mmseqs(line: str) -> None:
                subprocess.run(["mmseqs", *line.split(), "-v", "1"], cwd=folder, check=True)

            with Path(folder, "queries.sto").open("w") as file:
                file.writelines(f"# STOCKHOLM 1.0\n#=GF AC {name}\n{each.stockholm()}//\n" for name, each in queries)
            Path(folder, "targets.faa").write_text(
                "".join(f">{n}\n{each}\n" for n, each in enumerate(targets.values()))
            )
            mmseqs("createdb targets.faa targets --dbtype 1")
            mmseqs("convertmsa queries.sto alignments")
            mmseqs(f"msa2profile alignments queries --match-mode 0 --threads {threads}")
            limits = "--max-seqs 3000 --max-rejected 25 -e 1e-3 --alignment-mode 2"
            mmseqs(f"search queries targets matches work -s {sensitivity} {limits} --threads {threads}")
            fields = "query,target,qstart,qend,qlen,tstart,tend,bits,evalue"
            mmseqs(f"convertalis queries targets matches table --format-output {fields} --threads {threads}")
            Path(folder, "table").rename(table)
    names = list(targets)
    for line in table.read_text().splitlines():
        query, *numbers, bits, evalue = line.split("\t")
        target, first, last, width, start, end = map(int, numbers)
        yield Match(query, names[target], first - 1, last, width, start - 1, end, float(bits), float(evalue))
