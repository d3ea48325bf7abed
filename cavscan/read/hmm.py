"""HMMER3's text format for profiles, read one profile at a time."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from hashlib import sha256
from itertools import chain
from pathlib import Path

import numpy as np

from cavscan.core import AMINO_ACIDS, Motif
from cavscan.errors import InputError
from cavscan.native.forward import NODE, Gathering, to_nodes
from cavscan.read.names import motif_of_profile
from cavscan.read.sniff import format_of_line
from cavscan.records import Floats
from cavscan.system.files import PathLike, numbered_pieces
from cavscan.system.text import plain

_LETTERS = sorted(AMINO_ACIDS)  # as the file orders them
_ORDER = [_LETTERS.index(letter) for letter in AMINO_ACIDS]
_PRESSED = re.compile(rb"[\xb0-\xbf]\xed\xed\xe8|.[\xe6\xf0]\xe6\xb3|\xd3\xd3\xc9\xb3", re.DOTALL)
_SUFFIX = re.compile(r"\.hmm3?(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)
_CUT = "the file is cut short: its last profile does not end with //; copy or download it again"

_Lines = Iterator[tuple[int, str]]


@dataclass(frozen=True, eq=False)
class Profile:
    """What a motif is made from where it has no examples."""

    motif: Motif
    emissions: Floats = field(repr=False)
    """[column, amino acid] of chances, in the order of AMINO_ACIDS."""
    sequences: int = 1
    """In the alignment that it was built from."""
    is_consensus: bool = False
    """Whether only the likeliest letter of each column is known. A column without one has no emissions."""
    thresholds: tuple[float, float] | None = None
    """The gathering thresholds of a protein and of a domain, in bits."""
    moves: Sequence[str] = field(default=(), repr=False)
    """An HMM's lines of transitions, out of its start and out of each column. Few uses need them as numbers."""

    def gathering(self, thresholds: tuple[float, float]) -> Gathering:
        """Raises ValueError if the transitions are damaged."""
        nats = np.zeros((len(self.emissions) + 1, NODE))
        nats[1:, : len(_LETTERS)] = -np.log(self.emissions.clip(1e-9))
        moves = np.array(" ".join(self.moves).replace("*", "99").split(), np.float64).reshape(len(nats), 7)
        if not (moves >= -1e-3).all():
            raise ValueError
        nats[:, len(_LETTERS) :] = moves.clip(max=99)
        return Gathering(*thresholds, to_nodes(nats))

    @property
    def checksum(self) -> str:
        """Of all but its names."""
        return sha256(self.emissions.tobytes() + f"{self.sequences} {self.is_consensus}".encode()).hexdigest()


def _is_of_profiles(file: Path) -> bool:
    """Databases keep lists, alignments and the files of hmmpress beside their profiles."""
    if file.name.startswith(".") or not file.is_file():
        return False
    with file.open("rb") as content:
        return bool(_SUFFIX.search(file.name)) or content.read(5) == b"HMMER"


def read_hmms(path: PathLike) -> Iterator[Profile]:
    """The protein profiles of a file, plain or compressed, or of all such files in a folder and under it."""
    if os.path.isdir(path):
        if not (files := sorted(filter(_is_of_profiles, Path(path).rglob("*")))):
            raise InputError("this folder holds no file of HMMER3 profiles", path)
        yield from chain.from_iterable(map(read_hmms, files))
        return
    lines, count = numbered_pieces(path, "replace"), 0
    try:
        for number, line in lines:
            if not line.strip() or line.startswith("#"):
                continue
            if not line.startswith("HMMER3"):
                raise InputError(_foreign(line, count), path, number)
            yield _profile(lines, path)
            count += 1
    except InputError:
        if not count and (cause := _binary(path)):
            raise InputError(cause, path) from None
        raise
    if not count:
        raise InputError("holds no profile", path)


def _foreign(line: str, count: int) -> str:
    if line.startswith("HMMER2"):
        return "a profile of HMMER2; convert the file with HMMER3's hmmconvert"
    if line.startswith("HHsearch"):
        return "a profile of HH-suite, not of HMMER; give its alignment as --fasta"
    if line.startswith("*****"):
        return "not a file of HMMER3 profiles; if it is a report of MEME, give it as --meme"
    if line.startswith("INFERNAL"):
        return "an RNA model of Infernal; cavscan takes profiles of proteins"
    if count:
        return _CUT if "HMMER3".startswith(line) else f"expected HMMER3 to open the next profile, not {_quote(line)}"
    return f"not a file of HMMER3 profiles: it starts like {format_of_line(line) or _quote(line)}"


def _quote(line: str) -> str:
    return repr(line.strip()[:30])


def _binary(path: PathLike) -> str:
    """Why a file that is not text cannot be read, if that is known."""
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                if _PRESSED.match(file.read(4)):
                    return "a binary file of hmmpress; give the text file, or make that from the .h3m with hmmconvert"
            if re.search(r"\.(tgz|tar(\.\w+)?)$", str(path)):
                return "an archive; unpack its profiles into one file with `tar -xOf ARCHIVE > all.hmm`"
    return ""


def _profile(lines: _Lines, path: PathLike) -> Profile:
    """From the line after the one that opens a profile, to its //."""
    header: dict[str, str] = {}
    for number, line in lines:
        key, *value = plain(line).split(None, 1) or [""]
        if key.startswith("HMMER"):
            raise InputError("a profile is cut short: the next one starts within it", path, number)
        if key == "HMM":
            break
        header[key] = "".join(value).strip()
    else:
        raise InputError(_CUT, path)
    name, length, sequences = header.get("NAME"), header.get("LENG", ""), header.get("NSEQ", "1")
    if not name or not re.fullmatch(r"[1-9][0-9]{0,8}", length):
        raise InputError("the profile's header lacks its NAME or its LENG", path, number)
    if (alphabet := header.get("ALPH", "amino")).lower() != "amino":
        raise InputError(f"{name} is a profile of {alphabet[:20]}; cavscan takes profiles of proteins", path, number)
    emissions, moves = _columns(chain([(number, line)], lines), int(length), name, path)
    count = int(sequences) if re.fullmatch(r"[1-9][0-9]{0,8}", sequences) else 1
    # The line may end with a semicolon. One number stands for both.
    bits = [float(each) for each in re.findall(r"-?[0-9]{1,9}(?:\.[0-9]+)?", header.get("GA", ""))[:2]]
    return Profile(_motif(header), emissions, count, thresholds=(bits[0], bits[-1]) if bits else None, moves=moves)


def _columns(lines: _Lines, length: int, name: str, path: PathLike) -> tuple[Floats, list[str]]:
    """The emissions, and the lines of transitions. A chance is written as its negative log.

    A column takes three lines. The first opens with its number, and the last has its transitions.
    """
    rows: list[list[str]] = []
    wanted, previous, moves = "1", "", []
    for number, line in lines:
        if line.startswith("//"):
            break
        if "HMMER" in line:
            raise InputError(f"{name} is cut short: the next profile starts within it", path, number)
        if (fields := line.split(None, 1)) and fields[0] == wanted:
            rows.append(line.replace("*", "inf").split()[1:21])
            wanted = str(len(rows) + 1)
            moves.append(previous)
        previous = line if fields else previous
    else:
        raise InputError(_CUT, path)
    if len(rows) != length:
        raise InputError(f"{name} is damaged: its LENG is {length:,}, but it has {len(rows):,} columns", path, number)
    with suppress(ValueError), np.errstate(all="ignore"):
        chances = np.exp(-np.array(rows, np.float64).reshape(length, len(_LETTERS)))[:, _ORDER]
        if (np.abs((sums := chances.sum(axis=1, keepdims=True)) - 1) < 0.05).all():
            return np.asarray(chances / sums, np.float32), [*moves, previous]
    raise InputError(f"{name} is damaged: a column does not have 20 chances that add up to 1", path, number)


def _motif(header: dict[str, str]) -> Motif:
    motif = motif_of_profile(header["NAME"], header.get("ACC", ""), header.get("DESC", ""))
    return replace(motif, name=motif.name or motif.id)
