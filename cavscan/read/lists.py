"""Lists of proteins or genomes: a table's column, FASTA headers or a tree's leaves. And the groups of genomes."""

import io
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from cavscan.errors import InputError, UsageError
from cavscan.formats.headed import uncell
from cavscan.formats.tables import MAX_HEADER_ROWS, cut
from cavscan.read import sniff
from cavscan.read.names import match_ids
from cavscan.system.files import PathLike, numbered_lines, numbered_pieces, rereadable
from cavscan.system.outputs import COMPRESSED
from cavscan.system.text import plain

_DELIMITERS = "\t", ",", ";", " "
# R heads a vector with x or V1. The earlier kind of title wins, as a table of proteins may name their genes too.
_TITLES = [
    re.compile(rf"#? ?(?:(?:{words})s?(?:[ _.]?(?:ids?|accessions?|names?))?)", re.IGNORECASE)
    for words in ("protein", "id|identifier|accession|entry|locus[ _.]?tag", "gene|genome|sample|name|leaf|tip|x|V1")
]
_NO_GROUP = "", "NA", "N/A", "-"


@dataclass(frozen=True)
class Listed:
    names: list[str]
    branches: Sequence[tuple[tuple[float, float], tuple[float, float]]] = ()
    """The lines that draw a tree, between points of a depth and a place among the names."""


def _cells(line: str, delimiter: str) -> list[str]:
    return [uncell(cell) for cell in cut(" ".join(line.split()) if delimiter == " " else line, delimiter)]


def _split(line: str) -> list[str]:
    """A name can hold blanks, so they part cells only between R's quotes."""
    return _cells(line, next((each[-1] for each in ("\t", '" ', ";", ",") if each in line), "\t"))


def _column(lines: list[str]) -> list[str]:
    """The column of ids that a header names, or else the first. A single line is a list in itself."""
    table = [_split(line) for line in lines if line.strip(',;" \t')]
    for place, titles in enumerate(table[: MAX_HEADER_ROWS + 1]):
        if re.fullmatch(r"(?!0$|V1$)[^\s#]*\d\S*", titles[0]):  # an id, so whatever follows is no header
            break
        below = [row for row in table[place + 1 :] if row != titles and not row[0].startswith("#")]
        # R has no title above the names of rows, which are numbers unless they are the ids.
        shifted = bool(below) and all(len(row) == len(titles) + 1 for row in below)
        if named := [column for title in _TITLES for column, cell in enumerate(titles) if title.fullmatch(cell)]:
            column = named[0] + (shifted and all(row[0].isdecimal() for row in below))
        elif place == 0 and (not titles[0] or titles == ["0"] or (shifted and len(below) > 1)):
            column = int(titles[:2] == ["", "0"])  # pandas' header
        else:
            continue
        return [row[column] for row in below if column < len(row)]
    table = [row for row in table if not row[0].startswith("#")]
    alone = len(table) == 1 and "\t" not in "".join(lines)
    return " ".join(table[0]).split() if alone else [row[0] for row in table]


def _tree(text: str, kind: str, path: PathLike) -> Listed:
    from Bio import Phylo

    try:
        tree = next(Phylo.parse(io.StringIO(text), kind))  # type: ignore[attr-defined, no-untyped-call]
    except Exception as error:  # Biopython's parsers meet bad text with errors of any class.
        raise InputError(f"not a tree in {kind.title()}'s format ({plain(str(error))[:80]})", path) from None
    clades, waiting = [], [tree.root]  # Biopython's own walks are recursive, and a ladder of 1,000 leaves is too deep.
    while waiting:
        clades.append(clade := waiting.pop())
        waiting += reversed(clade.clades)
    measured = any(clade.branch_length for clade in clades[1:])
    depth = {id(tree.root): 0.0}
    for clade in clades:
        for child in clade.clades:
            depth[id(child)] = depth[id(clade)] + (max(child.branch_length or 0, 0) if measured else 1)
    leaves = [clade for clade in clades if not clade.clades]
    place = {id(leaf): float(row) for row, leaf in enumerate(leaves)}
    branches = []
    for clade in (clade for clade in reversed(clades) if clade.clades):
        here, rows = depth[id(clade)], [place[id(child)] for child in clade.clades]
        place[id(clade)] = (rows[0] + rows[-1]) / 2
        branches.append(((here, rows[0]), (here, rows[-1])))
        branches += [((here, row), (depth[id(child)], row)) for child, row in zip(clade.clades, rows, strict=True)]
    if not all(leaf.name for leaf in leaves) or not sum(depth.values()) < 1e100:
        raise InputError("the tree has a leaf without a name, or an endless branch", path)
    return Listed([plain(leaf.name).strip("'") for leaf in leaves], branches)


def read_list(path: PathLike) -> Listed:
    """The names in a list, a table, a FASTA file or a Newick or NEXUS tree, in their order."""
    with rereadable(path) as source:
        found = sniff.format_of_file(source)
        pieces = (piece for _, piece in numbered_pieces(source))
        opening = next(filter(None, (piece.strip() for _, piece in numbered_pieces(source))), "")
        if found == sniff.NEXUS:
            return _tree("\n".join(pieces), "nexus", path)
        if re.match(r"(\[[^]]*\] *)?\(", opening):
            return _tree("".join(pieces), "newick", path)
        if found == sniff.FASTA:
            names = [word for piece in pieces if piece.startswith(">") for word in plain(piece[1:]).split()[:1]]
        elif found in ("", sniff.TABLE):
            names = _column([line for _, line in numbered_lines(source)])
        else:
            raise InputError(f"this looks like {found}, not a list, a FASTA file or a tree", path)
    if not any(names):
        raise InputError("lists no name", path)
    return Listed([*filter(None, names)])


def find_listed(names: Iterable[str], ids: Collection[str]) -> dict[str, str]:
    """For each name the id that it stands for, if there is just one.

    A name may have a description or a range such as /20-90 after it, and `_` for what a tree cannot hold.
    """

    def safe(name: str) -> str:
        return re.sub(r"\W", "_", name)

    names = list(names)
    bare = {name: re.sub(r"/\d+-\d+$", "", "".join(name.split()[:1])) for name in names}
    matched = match_ids({*names, *bare.values()}, ids)
    spellings = Counter(map(safe, ids))
    respelled = {safe(each): each for each in ids if spellings[safe(each)] == 1}
    found = {name: matched.get(name) or respelled.get(safe(name)) or matched.get(bare[name]) for name in names}
    return {name: each for name, each in found.items() if each}


def _without_suffix(name: str) -> str:
    """The version in GCF_000005845.2 is no suffix."""
    name = next((name.removesuffix(each) for each in COMPRESSED if name.endswith(each)), name)
    return re.sub(r"(?<=[^/])\.[A-Za-z]\w*$", "", name)


def genome_names(paths: Sequence[PathLike]) -> list[str]:
    """Each file's name without its suffix. If those are not distinct, the parts of the paths that differ."""
    whole = [os.path.abspath(path) for path in paths]
    if twice := [path for path, times in Counter(whole).items() if times > 1]:
        raise UsageError(f"{twice[0]} is given twice")
    bare = [*map(_without_suffix, whole)]
    names = [Path(each).name for each in bare]
    if len(set(names)) < len(names):
        shared = len(Path(os.path.commonpath(whole)).parts)
        parts = [Path(each).parts for each in (bare if len(set(bare)) == len(bare) else whole)]
        last = -1 if len({each[-1] for each in parts}) == 1 and all(len(each) > shared + 1 for each in parts) else None
        names = ["/".join(each[shared:last] or each[-1:]) for each in parts]
    return [*map(plain, names)]


def find_genomes(names: Iterable[str], genomes: Collection[str]) -> dict[str, str]:
    """As `find_listed`. A genome may also go by the name of any of its files, such as its assembly."""
    stems = Counter(map(_without_suffix, genomes))
    known = {stem: each for each in genomes if stems[stem := _without_suffix(each)] == 1}
    known |= {each: each for each in genomes}
    known = {name.replace(" ", "_"): each for name, each in known.items()} | known
    found = {}
    for name in names:
        spellings = name, name.replace(" ", "_"), _without_suffix(name), _without_suffix(os.path.basename(name))
        if genome := next(filter(None, map(known.get, spellings)), None):
            found[name] = genome
    return found


def _grouped(table: Sequence[tuple[int, list[str]]], genomes: Collection[str]) -> list[tuple[int, str, str]]:
    """The line, genome and group of each row that has both."""
    found = find_genomes({cell for _, row in table for cell in row if cell}, genomes)
    matches = {(column, found[cell]) for _, row in table for column, cell in enumerate(row) if cell in found}
    if not (columns := Counter(column for column, _ in sorted(matches))):
        return []
    named = columns.most_common(1)[0][0]
    rows = [(number, dict(enumerate(row))) for number, row in table if row[named:] and row[named] in found]
    filled = sorted({column for _, row in rows for column, cell in row.items() if cell} - {named})
    width = len(rows[0][1])
    # R has no title above the names of rows.
    headers = ([""] * (len(row) == width - 1) + row for number, row in table if number < rows[0][0])
    titled = [column for row in headers for column, cell in enumerate(row) if cell.lower() in ("group", "groups")]
    column = next(iter([*titled, *(each for each in filled if each > named), *filled[::-1]]), -1)
    return [(number, found[row[named]], row[column]) for number, row in rows if row.get(column, "") not in _NO_GROUP]


def read_groups(path: PathLike, genomes: Collection[str]) -> dict[str, str]:
    """Each genome's group: in the column of that title, or else beside its name. Other rows are passed over."""
    lines = [*numbered_lines(path)]
    tables = ([(number, _cells(line, delimiter)) for number, line in lines] for delimiter in _DELIMITERS)
    groups: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for number, genome, spelled in max((_grouped(table, genomes) for table in tables), key=len):
        group = spellings.setdefault(unicodedata.normalize("NFKC", spelled).casefold(), spelled)
        if groups.setdefault(genome, group) != group:
            raise InputError(f"{genome} is in two groups, {groups[genome]} and {group}", path, number)
    if missing := [genome for genome in genomes if genome not in groups]:
        more = f" and {len(missing) - 1:,} more" * (len(missing) > 1)
        raise InputError(f"no group for {missing[0]}{more}; a row holds a genome's name, then its group", path)
    return groups
