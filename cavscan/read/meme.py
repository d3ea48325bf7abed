"""MEME's motifs as text: the minimal format, and the reports of MEME and STREME."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from cavscan.core import AMINO_ACIDS, Example
from cavscan.errors import InputError
from cavscan.read.names import motif_of_profile
from cavscan.read.sites import MOST_SITES, as_examples, dealt
from cavscan.records import MAX_COLUMNS
from cavscan.system.files import PathLike, numbered_lines

SOURCE = "MEME"
USUAL_SITES = 20  # what the format means where it gives no number

_SETTING = re.compile(r"(\w+)\s*=\s*(\S+)")
_SITE = re.compile(r"\S+\s*\(\s*[0-9]+\)\s+([A-Z]+)\s+[0-9.]+")  # in the report's section "in BLOCKS format"
_NUMBERS = re.compile(r"[-+]?\.?[0-9][0-9.eE+\-\s]*")


@dataclass
class _Block:
    """What stands under one MOTIF line."""

    line: int
    names: list[str]
    settings: dict[str, str] | None = None
    rows: list[list[str]] = field(default_factory=list)
    sites: list[str] = field(default_factory=list)


def _blocks(path: PathLike) -> Iterator[tuple[_Block, str]]:
    """Each with the file's alphabet."""
    block, alphabet, in_matrix = None, "".join(sorted(AMINO_ACIDS)), False
    for number, text in numbered_lines(path, "replace"):
        if not (line := text.strip()):
            continue
        if block and in_matrix and _NUMBERS.fullmatch(line):
            block.rows.append(line.split())
            continue
        in_matrix = False
        if line.split()[0] == "MOTIF":
            if block:
                yield block, alphabet
            block = _Block(number, re.split(r"\s+width\s*=", line)[0].split()[1:])
        elif found := re.match(r"ALPHABET\s*=\s*([A-Za-z]+)", line):
            alphabet = found[1].upper()
        elif re.match(r"ALPHABET\b.*[DR]NA-LIKE", line):
            alphabet = "ACGT"
        elif line.startswith("letter-probability matrix"):
            if not block or block.settings is not None:
                raise InputError("this matrix has no MOTIF line of its own", path, number)
            block.settings, in_matrix = dict(_SETTING.findall(line)), True
        elif block and (found := _SITE.fullmatch(line)):
            block.sites.append(found[1])
    if block:
        yield block, alphabet


def _sites(block: _Block, alphabet: str) -> list[str]:
    """Raises ValueError with the cause."""
    if block.settings is None:
        raise ValueError("has no letter-probability matrix; is the file cut short?")
    if not set(AMINO_ACIDS) <= set(alphabet) or {len(row) for row in block.rows} == {4}:
        raise ValueError("is of DNA, RNA or another alphabet; cavscan takes motifs of proteins")
    if not block.rows or block.settings.get("w", str(len(block.rows))) != str(len(block.rows)):
        raise ValueError(f"has {len(block.rows):,} rows, which is not its width; is the file cut short?")
    if len(block.rows) > MAX_COLUMNS:
        raise ValueError(f"is over the limit of {MAX_COLUMNS:,} columns")
    try:
        table = np.array(block.rows, np.float64).reshape(len(block.rows), len(alphabet))
        count = min(max(round(float(block.settings.get("nsites", 0))), 0) or USUAL_SITES, MOST_SITES)
    except (ValueError, OverflowError):
        raise ValueError(f"needs {len(alphabet)} numbers in each row, and one for nsites") from None
    shares = table[:, [alphabet.index(letter) for letter in AMINO_ACIDS]]
    if not (((table >= 0) & (table <= 1)).all() and (abs(table.sum(axis=1) - 1) < 0.05).all() and shares.any(1).all()):
        raise ValueError("has a row whose shares do not add up to 1")
    return [site for site in block.sites if len(site) == len(table)] or dealt(shares, count)


def read_meme(path: PathLike) -> list[Example]:
    """Each motif's sites, where the file lists them, and else made-up ones with the letters of its matrix."""
    examples, first = [], dict[str, int]()
    for block, alphabet in _blocks(path):
        if not block.names:
            raise InputError("this motif has no name", path, block.line)
        motif = replace(motif_of_profile("".join(block.names[1:2]), block.names[0]), source=SOURCE)
        try:
            if (line := first.setdefault(motif.id, block.line)) != block.line:
                raise ValueError(f"is also the name of the motif on line {line}; rename one")
            examples += as_examples(_sites(block, alphabet), motif)
        except ValueError as error:
            raise InputError(f"{motif.id[:40]} {error}", path, block.line) from None
    if not examples:
        raise InputError("holds no motif", path)
    return examples
