"""What the pages of a search, a training and a discovery share: queries or motifs, each with its aligned rows."""

import base64
import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from html import escape
from typing import NamedTuple

from cavscan.core import Motif, Protein
from cavscan.formats.aligned import Member, a3m
from cavscan.read.fasta import write_proteins
from cavscan.records import Floats
from cavscan.report import static
from cavscan.report.frame import write_page
from cavscan.report.layout import PALETTE
from cavscan.report.numbers import Number
from cavscan.report.packing import download, json_element, text_elements
from cavscan.system.files import PathLike

LOGO_COLUMNS = 5000  # on one page
_KEY = """ In an alignment, dark letters are those of the top row and light ones are similar. A small letter comes
after an insertion: click a row to see all of it."""
_LOGO_KEY = " A logo's stack is as tall as its column differs from usual proteins. Its grey foot is its rare letters."


class Kind(NamedTuple):
    command: str
    words: Mapping[str, str]
    """What the page calls a `call`, `calls`, a `motif` and `motifs`, and the box that keeps `only` the solid rows."""
    along: str
    """What each row is drawn along: the `query` or the `protein`."""
    numbers: Sequence[Number]
    header: str
    """Of the TSV."""
    key: str


class Row(NamedTuple):
    protein: Protein
    start: int
    end: int
    columns: tuple[int, int]
    cells: Sequence[str]
    """One for each of the kind's numbers."""
    marks: Sequence[str]
    pale: bool
    tsv: str
    member: Member


class Group(NamedTuple):
    motif: Motif
    consensus: str
    rows: Sequence[Row]
    facts: Mapping[str, str]
    """By heading, further cells for the table of motifs."""
    lines: Sequence[str] = ()
    logo: Sequence[str] | Floats | None = None


def _abouts(groups: Sequence[Group]) -> Iterator[str]:
    drawn = 0
    for number, (motif, consensus, _, _, lines, source) in enumerate(groups):
        name, logo = escape(motif.id), ""
        if source is not None and drawn > LOGO_COLUMNS:
            logo = "<p>The page has no room for more logos. <code>cavscan plot --motif</code> draws this one.</p>"
        elif source is not None:
            from cavscan.report.logo import logo_svg  # a search has none, and need not wait for matplotlib

            image, drawn = base64.b64encode(logo_svg(source).encode()).decode(), drawn + len(consensus)
            logo = f'<img alt="The logo of {name}" src="data:image/svg+xml;base64,{image}">'
        if items := "".join(f"<li>{escape(line)}</li>" for line in lines):
            yield f'<section><h2>{name}</h2><div id="about-{number}"><ul>{items}</ul>{logo}</div></section>\n'


def _texts(row: Row) -> list[str]:
    name, description, _ = row.member
    write_proteins([Protein(name, row.protein.sequence[row.start : row.end], description)], fasta := io.StringIO())
    return [row.tsv, fasta.getvalue(), [*a3m(Motif(""), "", [row.member])][1]]


def write_aligned_report(
    path: PathLike, kind: Kind, title: str, groups: Sequence[Group], totals: Mapping[str, int], notes: static.Notes
) -> None:
    rows, calls = [(group.motif.id, row) for group in groups for row in group.rows], kind.words["calls"]
    proteins = {row.protein.id: row.protein for _, row in rows}
    places = {name: place for place, name in enumerate(proteins)}
    files = ("TSV", f"{calls}.tsv", kind.header), ("FASTA", f"{calls}.faa", ""), ("A3M", f"{calls}.a3m", None)
    index = {
        "words": kind.words,
        "along": kind.along,
        "numbers": [*map(asdict, kind.numbers)],
        "downloads": [download("texts", *each) for each in files],
        "proteins": [{"id": p.id, "description": p.description, "length": len(p.sequence)} for p in proteins.values()],
        "motifs": [
            {"id": motif.id, "label": motif.id, "description": motif.description, "length": len(consensus)}
            | {"colour": PALETTE[n % len(PALETTE)], "facts": facts, "header": next(a3m(motif, consensus, []))}
            for n, (motif, consensus, _, facts, *_) in enumerate(groups)
        ],
        "calls": [
            {"protein": places[row.protein.id], "motif": motif, "start": row.start, "end": row.end, "cells": row.cells}
            | {"columns": row.columns, "marks": row.marks, "look": "pale" if row.pale else "solid"}
            for motif, row in rows
        ],
    }
    headings = [number.heading for number in kind.numbers]
    columns = [kind.words["motif"].title(), "Protein", "Start", "End", *headings, "Notes", "Description"]
    table = [
        [motif, row.protein.id, row.start + 1, row.end, *row.cells, ", ".join(row.marks), row.protein.description]
        for motif, row in rows
    ]
    said = ["\n  ".join([each.motif.id, *each.lines]) for each in groups if each.lines]
    write_page(
        path,
        kind.command,
        title,
        "alignments.js",
        preface="\n".join([*(text for _, text in notes), *said, static.plain(calls.title(), columns, table)]),
        summary=static.summary(totals, notes),
        key=kind.key + _KEY + _LOGO_KEY * bool(said),
        tables="".join(_abouts(groups)) + static.table(calls.title(), columns, table),
        data="".join([*text_elements("texts", (_texts(row) for _, row in rows)), json_element("index", index)]),
    )
