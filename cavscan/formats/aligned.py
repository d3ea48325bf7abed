"""Alignments as text: pairs for people to read, and all hits of a motif as A3M or Stockholm."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from cavscan.core import Hit, Motif

WIDTH = 60
QUERY_MARK = re.compile(r"columns=\d+(?: |$)")
"""In A3M, which has no line between two alignments, a query's description starts with this."""
_INSERTIONS = re.compile(r"([a-z]*)([A-Z-]|$)")


@cache
def _marks() -> dict[tuple[str, str], str]:
    from Bio.Align import substitution_matrices

    scores = substitution_matrices.load("BLOSUM62")
    return {(a, b): a if a == b else "+" for a in scores.alphabet for b in scores.alphabet if scores[a][b] > 0}


def blocks(rows: tuple[str, str], names: tuple[str, str], starts: tuple[int, int]) -> str:
    """As in BLAST, the line between two rows repeats identical letters and marks similar ones with +."""
    marks, lines, done = _marks(), [], list(starts)
    names = names[0][:30], names[1][:30]
    named, digits = max(map(len, names)), len(str(max(starts) + len(rows[0])))
    for first in range(0, len(rows[0]), WIDTH):
        parts, block = [row[first : first + WIDTH] for row in rows], []
        for side, part in enumerate(parts):
            count = len(part.replace("-", ""))
            block.append(f"  {names[side]:<{named}} {done[side] + bool(count):>{digits}} {part} {done[side] + count}")
            done[side] += count
        between = " " * (named + digits + 4) + "".join(marks.get(pair, " ") for pair in zip(*parts, strict=True))
        lines += [block[0], between.rstrip(), block[1], ""]
    return "\n".join(lines) + "\n"


def pair(hit: Hit) -> str:
    protein, motif = hit.protein, hit.motif
    verdict = "significant" if hit.significant else "not significant"
    return (
        f"> {protein.id} {protein.description}".rstrip() + "\n"
        f"  residues {hit.start + 1}-{hit.end} of {len(protein.sequence)} with {motif.id}, columns "
        f"{hit.motif_start + 1}-{hit.motif_end} of {len(hit.consensus)}\n"
        f"  {hit.score:.1f} bits, E-value {hit.evalue:.2g}, identity {hit.identity:.0%}, {verdict}\n\n"
    ) + blocks(hit.rows(), (motif.name or motif.id, protein.id), (hit.motif_start, hit.start))


class Member(NamedTuple):
    """`row` has a capital or a dash for each column, and small letters for insertions."""

    name: str
    description: str
    row: str


def member(hit: Hit) -> Member:
    row = "".join(letter.lower() if above == "-" else letter for above, letter in zip(*_plain(hit.rows()), strict=True))
    description = f"bits={hit.score:.1f} evalue={hit.evalue:.2g} {hit.protein.description}".rstrip()
    whole = ("-" * hit.motif_start + row) + "-" * (len(hit.consensus) - hit.motif_end)
    return Member(f"{hit.protein.id}/{hit.start + 1}-{hit.end}", description, whole)


def _plain(rows: Iterable[str]) -> list[str]:
    """A stop is no residue to these formats, and in A2M nor is O."""
    return [row.replace("*", "X").replace("O", "X") for row in rows]


def _with_query(motif: Motif, consensus: str, members: Sequence[Member]) -> list[Member]:
    name = f"{motif.id}/query" if any(each.name == motif.id for each in members) else motif.id
    return [Member(name, motif.description, *_plain([consensus])), *members]


def a3m(motif: Motif, consensus: str, members: Sequence[Member]) -> Iterator[str]:
    query, *others = _with_query(motif, consensus, members)
    for each in [query._replace(description=f"columns={len(consensus)} {query.description}"), *others]:
        yield f">{each.name} {each.description}".rstrip() + f"\n{each.row}\n"


def stockholm(motif: Motif, consensus: str, members: Sequence[Member]) -> Iterator[str]:
    """Rows are capitals and dashes, as in jackhmmer. The RF line marks the motif's columns, for `hmmbuild --hand`."""
    members, widths = _with_query(motif, consensus, members), [0] * (len(consensus) + 1)
    for each in members:
        widths = [
            max(width, len(inserted))
            for width, (inserted, _) in zip(widths, _INSERTIONS.findall(each.row), strict=False)
        ]

    def padded(row: str) -> str:
        cells = zip(widths, _INSERTIONS.findall(row), strict=False)
        return "".join(inserted.upper().ljust(width, "-") + letter for width, (inserted, letter) in cells)

    # A line that starts with # is markup, and one that starts with // ends the alignment.
    names = [f"_{each.name}" if each.name.startswith(("#", "//")) else each.name for each in members]
    named = max(len("#=GC RF"), *map(len, names))
    yield f"# STOCKHOLM 1.0\n#=GF ID {motif.id}\n"
    yield from (
        f"#=GS {name} DE {each.description}\n" for name, each in zip(names, members, strict=True) if each.description
    )
    yield from (f"{name:<{named}} {padded(each.row)}\n" for name, each in zip(names, members, strict=True))
    yield f"{'#=GC RF':<{named}} {padded('X' * len(consensus)).lower().replace('-', '.')}\n//\n"


FORMS = {"a3m": a3m, "stockholm": stockholm}
