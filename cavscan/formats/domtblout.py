"""HMMER's --domtblout: 22 fields and a description, for programs that were written for hmmsearch or hmmscan."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from cavscan.core import Hit, Result
from cavscan.ranking import Ranking

_TITLES = (
    "# target name        accession   tlen query name           accession   qlen   E-value  score  bias   #  of"
    "  c-Evalue  i-Evalue  score  bias  from    to  from    to  from    to  acc description of target\n"
)


class Side(NamedTuple):
    name: str
    accession: str
    length: int
    description: str = ""


def header(program: str) -> str:
    """Readers tell by the program's name which side the protein is on."""
    return f"# Program:         {program}\n# Written by cavscan in that program's layout.\n{_TITLES}"


def footer(program: str) -> str:
    """HMMER's ten closing lines, which scripts skip by their number. Ours do not change from run to run."""
    fields = {
        "Program": program,
        "Version": "cavscan",
        "Pipeline mode": program.removeprefix("hmm").upper(),
        **dict.fromkeys(["Query file", "Target file", "Option settings", "Current dir", "Date"], "-"),
    }
    return "#\n" + "".join(f"# {name + ':':<16} {value}\n" for name, value in fields.items()) + "# [ok]\n"


def _lines(target: Side, query: Side, hits: Sequence[Hit], reported: int) -> Iterator[str]:
    """One target's hits. A conditional E-value is for the `reported` targets alone."""
    sides = " ".join(f"{side.name:<20} {side.accession or '-':<10} {side.length:5}" for side in (target, query))
    best = max(hits, key=lambda hit: hit.score)
    for number, hit in enumerate(sorted(hits, key=lambda hit: hit.start), 1):
        whole = f"{best.evalue:9.2g} {best.score:6.1f}   0.0 {number:3} {len(hits):3}"
        own = f"{reported * 2**-hit.score:9.2g} {hit.evalue:9.2g} {hit.score:6.1f}   0.0"
        places = f"{hit.motif_start + 1:5} {hit.motif_end:5}" + f" {hit.start + 1:5} {hit.end:5}" * 2
        yield f"{sides} {whole} {own} {places} 1.00 {' '.join(target.description.split()) or '-'}\n"


def _sides(hit: Hit) -> tuple[Side, Side]:
    motif, protein = hit.motif, hit.protein
    name = "_".join(motif.name.split())
    return (
        Side(name or motif.id, motif.id if name else "", len(hit.consensus), motif.description),
        Side(protein.id, "", len(protein.sequence), protein.description),
    )


def of_search(ranking: Ranking) -> Iterator[str]:
    proteins = [[*hits] for _, hits in groupby(ranking.hits, lambda hit: hit.protein)]
    for hits in proteins:
        motif, protein = _sides(hits[0])
        yield from _lines(protein, motif, hits, len(proteins))


def of_scan(result: Result) -> str:
    """The best motif comes first."""
    motifs: dict[str, list[Hit]] = {}
    for hit in sorted(result.alignments, key=lambda hit: -hit.score):
        motifs.setdefault(hit.motif.id, []).append(hit)
    return "".join(line for hits in motifs.values() for line in _lines(*_sides(hits[0]), hits, len(motifs)))
