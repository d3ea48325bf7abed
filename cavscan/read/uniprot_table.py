"""The table that UniProt's website exports: a row for each entry, and a column for each type of feature."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from cavscan.formats.tables import MAX_HEADER_ROWS, POSITION_NAME, Faults, Row, cut
from cavscan.read.features import Feature, type_key
from cavscan.read.notes import DOMAIN_KEYS, uniprot_feature
from cavscan.system.files import PathLike, numbered_lines

_IDS = ("entry", "entry name")
_USUAL = {"entry name", "reviewed", "protein names", "length"}
# A place such as P12345-2:5..9 lies in another isoform, and ? marks an end that is unknown or unsure.
_FEATURE = re.compile(
    r"(?P<type>[A-Z_]+) (?P<isoform>[\w-]+:)?(?P<start>[<>?0-9]{1,9})(?:\.\.(?P<end>[<>?0-9]{1,9}))?"
    r'(?P<qualifiers>(?:; ?/\w+="[^"]*")*)(?:; ?|$)'
)


def _holds_domains(title: str) -> bool:
    return type_key(title.removesuffix(" [ft]")) in DOMAIN_KEYS


def find_header(path: PathLike) -> tuple[Row, str] | None:
    """The header, in lower case, and its delimiter, if this is such a table."""
    for number, line in islice(numbered_lines(path), MAX_HEADER_ROWS):
        for delimiter in "\t,;":
            titles = cut(line.lower(), delimiter)
            known = {title for title in titles if title in _USUAL or _holds_domains(title)}
            # ID mapping puts a column From first.
            if known and set(_IDS) & set(titles) and not any(map(POSITION_NAME.fullmatch, titles[1:])):
                return Row(titles, path, number), delimiter
    return None


def _cell(row: Row, column: int, protein: str) -> Iterator[Feature]:
    at = 0
    while match := _FEATURE.match(row[column], at):
        at = match.end()
        ends = [text.lstrip("<>") for text in (match["start"], match["end"] or match["start"])]
        if not match["isoform"] and "?" not in "".join(ends):
            note = re.search(r'/note="([^"]*)"', match["qualifiers"])
            span = Row(ends, row.path, row.line).span(0, 1, first=1)
            yield uniprot_feature(protein, *span, match["type"], note[1] if note else "", row.line)
    if rest := row[column][at:]:
        raise row.error(f'column {column + 1} holds {rest[:30]!r}, not a feature such as DOMAIN 1..58; /note="SH3"')


def read_table(header: Row, delimiter: str, faults: Faults) -> list[Feature]:
    """The features of known position, from every column that holds any."""
    titles, path = header.fields, header.path
    identifier = next(titles.index(title) for title in _IDS if title in titles)
    domains = {column for column, title in enumerate(titles) if _holds_domains(title)}

    def parse(row: Row) -> list[Feature]:
        if not row[identifier]:
            raise row.error(f"the entry (column {identifier + 1}) is missing")
        filled = [column for column, text in enumerate(row) if text not in ("", "NA")]
        columns = [column for column in filled if column in domains or _FEATURE.match(row[column])]
        length = row.integer(titles.index("length"), "length") if columns and "length" in titles else None
        found = (feature for column in columns for feature in _cell(row, column, row[identifier]))
        return [replace(feature, protein_length=length) for feature in found]

    lines = ((number, line) for number, line in numbered_lines(path) if number > header.line and line[:1] != "#")
    table = (
        Row(cut(line, delimiter), path, number) for number, line in lines if cut(line.lower(), delimiter) != titles
    )
    # ID mapping lists an entry once for each id that leads to it.
    features = {(it.region, it.type, it.note): it for found in faults.parse(filter(any, table), parse) for it in found}
    if not features and not domains:
        raise header.error("this table of UniProt entries has no features; export it with a column such as Domain [FT]")
    return list(features.values())
