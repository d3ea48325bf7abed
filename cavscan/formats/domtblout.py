"""HMMER's --domtblout: 22 fields and a description, for programs that were written for hmmsearch or hmmscan."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from cavscan.alignments import HMMER_BITS, Ranking

_TITLES = (
    "# target name        accession   tlen query name           accession   qlen   E-value  score  bias   #  of"
    "  c-Evalue  i-Evalue  score  bias  from    to  from    to  from    to  acc description of target\n"
)


class Side(NamedTuple):
    name: str
    accession: str
    length: int
    description: str = ""


class Domain(NamedTuple):
    """Positions are 0-based and half-open."""

    start: int
    end: int
    motif_start: int
    motif_end: int
    score: float  # bits
    accuracy: float = 1.0


def header(program: str) -> str:
    """Readers tell by the program's name which side the protein is on."""
    return f"# Program:         {program}\n# Written by cavscan in that program's layout.\n{_TITLES}"


def to_bits(chance: float) -> float:
    """The score at which HMMER has this P-value."""
    return -math.log2(max(chance, 1e-300)) - HMMER_BITS


def lines(target: Side, query: Side, domains: Sequence[Domain], targets: int, reported: int) -> Iterator[str]:
    """One target's domains. E-values are for all `targets`, and conditional ones for the `reported` among them."""

    def evalue(score: float, count: int) -> str:
        return f"{count * 2 ** -(score + HMMER_BITS):9.2g}"

    sides = " ".join(f"{side.name:<20} {side.accession or '-':<10} {side.length:5}" for side in (target, query))
    best = max(domain.score for domain in domains)
    for number, each in enumerate(sorted(domains), 1):
        whole = f"{evalue(best, targets)} {best:6.1f}   0.0 {number:3} {len(domains):3}"
        own = f"{evalue(each.score, reported)} {evalue(each.score, targets)} {each.score:6.1f}   0.0"
        places = f"{each.motif_start + 1:5} {each.motif_end:5}" + f" {each.start + 1:5} {each.end:5}" * 2
        yield f"{sides} {whole} {own} {places} {each.accuracy:4.2f} {target.description or '-'}\n"


def of_search(ranking: Ranking) -> Iterator[str]:
    motif = ranking.motif
    query = Side(*(("_".join(motif.name.split()), motif.id) if motif.name else (motif.id, "")), len(ranking.consensus))
    proteins = [(protein, [*hits]) for protein, hits in groupby(ranking.hits, lambda hit: hit.protein)]
    for protein, hits in proteins:
        target = Side(protein.id, "", len(protein.sequence), protein.description)
        domains = [Domain(hit.start, hit.end, hit.motif_start, hit.motif_end, hit.score) for hit in hits]
        yield from lines(target, query, domains, ranking.database_size, len(proteins))
