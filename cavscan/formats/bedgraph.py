"""Tracks as a folder: one bedGraph a motif, and the lengths of the proteins."""

import codecs
import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import quote, unquote

import numpy as np
from numpy.typing import NDArray

from cavscan.core import Result
from cavscan.errors import InputError
from cavscan.system.files import PathLike, numbered_lines
from cavscan.system.text import plain

SUFFIX = ".bedgraph"
LENGTHS = "lengths.tsv"
MANIFEST = ".cavscan-tracks.json"  # by file name, the motif id of each track that cavscan put in the folder
LONGEST_STEM = 200  # bytes; file systems allow 255
HIGHEST = 1e6  # far above any real track; `_numerals` makes a table this long
_BLOCK = re.compile(rb"(\S+).*(?:\s+\1[ \t].*)*+")  # the lines of one protein

Track = NDArray[np.float32]


def file_name(motif_id: str, suffix: str = SUFFIX) -> str:
    """A plain file name for any motif id: percent-encoded, and never hidden or taken for an option."""
    stem = quote(motif_id, safe="")
    if stem.startswith((".", "-", "~")):
        stem = f"%{ord(stem[0]):02X}{stem[1:]}"
    if len(stem) > LONGEST_STEM:
        stem = f"{stem[: LONGEST_STEM - 16]}+{hashlib.sha256(motif_id.encode()).hexdigest()[:16]}"
    return stem + suffix


def thousandths(track: Track) -> NDArray[np.int64]:
    return np.asarray(np.rint(np.asarray_chkfinite(track, np.float64).clip(-HIGHEST, HIGHEST) * 1000), np.int64)


@cache
def _numerals(template: str, bits: int) -> NDArray[np.bytes_]:
    return np.array([template.format(number) for number in range(1 << bits)], np.bytes_)


def _spelled(template: str, numbers: NDArray[np.int64]) -> NDArray[np.bytes_]:
    return _numerals(template, int(numbers.max(initial=0)).bit_length())[numbers]


def track_lines(protein: str, track: Track) -> bytes:
    """A protein's block of a bedGraph. Numbers are looked up in NUL-padded tables, which beats formatting each."""
    rounded = thousandths(track)
    starts = np.flatnonzero(np.diff(rounded, prepend=rounded[:1] + 1))
    ends, values = np.append(starts, len(rounded))[1:], rounded[starts]
    whole, fraction = np.divmod(np.abs(values), 1000)
    columns = [
        np.full(len(starts), protein.encode()),
        _spelled("\t{}", starts),
        _spelled("\t{}", ends),
        np.where(values < 0, b"\t-", b"\t"),
        _spelled("{}.", whole),
        _spelled("{:03}\n", fraction),
    ]
    return np.rec.fromarrays(columns).tobytes().translate(None, b"\0")


def length_line(result: Result) -> str:
    """bedtools refuses a length of 0, so an empty protein has no line."""
    protein = result.protein
    return f"{protein.id}\t{len(protein.sequence)}\n" if protein.sequence else ""


def track_files(folder: PathLike, suffix: str = SUFFIX) -> dict[str, Path]:
    """By motif id, the tracks of a finished folder. One that was copied without its manifest is read by file name."""
    folder = Path(folder)
    if not (folder / LENGTHS).is_file():
        raise InputError(f"not a finished folder of tracks: it has no {LENGTHS}", folder)
    if (folder / MANIFEST).exists():
        motifs = read_manifest(folder)
    else:
        found = sorted([*folder.glob(f"*{SUFFIX}*"), *folder.glob("*.bw")])
        own = [path for path in found if path.name.endswith(suffix)]
        motifs = {path.name: plain(unquote(path.stem)) for path in own or found}
    if other := [name for name in motifs if not name.endswith(suffix)]:
        raise InputError(f"the tracks in this folder are not {suffix} files: it has {other[0]}", folder)
    return {motif: folder / name for name, motif in motifs.items()}


def track_paths(folder: PathLike | None) -> list[Path]:
    """Every file that is read from a folder of bedGraphs."""
    return [*track_files(folder).values(), Path(folder, LENGTHS), Path(folder, MANIFEST)] if folder else []


def read_manifest(folder: Path) -> dict[str, str]:
    with suppress(ValueError, TypeError, AttributeError, RecursionError):
        motifs: dict[str, str] = json.loads((folder / MANIFEST).read_bytes()) if (folder / MANIFEST).exists() else {}
        if all(name in (file_name(motif), file_name(motif, ".bw")) for name, motif in motifs.items()):
            return motifs
    raise InputError("the list of tracks is damaged", folder / MANIFEST)


def read_lengths(folder: PathLike) -> dict[str, int]:
    path, lengths = Path(folder) / LENGTHS, {}
    for number, line in numbered_lines(path):
        match line.split():
            case [protein, length] if length.isdecimal() and len(length) <= 7:  # A track of this length is allocated.
                lengths[protein] = int(length)
            case [_, *_]:
                raise InputError("expected a protein's id and its length", path, number)
    return lengths


def read_bedgraph(path: PathLike, lengths: dict[str, int], protein: str | None = None) -> Iterator[tuple[str, Track]]:
    """Each protein's id and track, in the file's order. A track has to cover its protein, as a scan's does."""
    try:
        content = Path(path).read_bytes().removeprefix(codecs.BOM_UTF8)
    except OSError as error:
        raise InputError(f"the folder lists this track, but it cannot be read: {error.strerror}", path) from None
    if protein and protein.encode() not in content:
        return

    def fault(cause: str, block: re.Match[bytes]) -> InputError:
        return InputError(cause, path, content.count(b"\n", 0, block.start()) + 1)

    for block in _BLOCK.finditer(content):
        name = block[1].decode(errors="replace")
        if protein in (None, name):
            try:
                if not (text := block[0].decode().strip()):  # blanks that are not ASCII
                    continue
                table = np.loadtxt(text.splitlines(), "U1,f8,f8,f8", comments=None, ndmin=1)
            except ValueError:
                raise fault(f"the lines of {name} are not: id, start, end, value", block) from None
            starts, ends, values = table["f1"], table["f2"], table["f3"]
            if not (np.abs(values) <= np.finfo(np.float32).max).all():
                raise fault(f"the track of {name} has a value that is not a finite number", block)
            if name not in lengths:
                raise fault(f"{name} is not in {LENGTHS}", block)
            if not np.array_equal(np.append(starts, lengths[name]), np.append(0, ends)) or (ends <= starts).any():
                raise fault(f"the track of {name} does not cover its {lengths[name]} residues", block)
            yield name, np.repeat(values.astype(np.float32), (ends - starts).astype(np.int64))


def read_tracks(folder: PathLike, protein: str | None = None) -> dict[str, dict[str, Track]]:
    """By protein and motif id, one value a residue: for every protein in the folder, or for the one named."""
    paths, lengths = track_files(folder), read_lengths(folder)
    tracks: dict[str, dict[str, Track]] = {}
    for motif, path in paths.items():
        for name, track in read_bedgraph(path, lengths, protein):
            tracks.setdefault(name, {})[motif] = track
    return tracks
