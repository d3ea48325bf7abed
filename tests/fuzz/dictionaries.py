"""Dictionaries made from a text plan. Damage to the plan gets a right checksum, and so reaches the checks behind it."""

import json
import math
import re
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import save

from cavscan.align.sites import Stretch
from cavscan.dictionary import Dictionary
from cavscan.dictionary.file import _checksum, _crc
from cavscan.errors import DictionaryError
from cavscan.methods.linear.matcher import LinearMatcher
from cavscan.records import COLUMN, FEATURES

# A line is a key of the header and its JSON, or a tensor's name, type, shape and values, which repeat to fill it.
_BOTH = """format 1
name "mine"
version "1.0"
model {"id": "a/b", "revision": "", "checksum": "0f"}
layer 12
motifs [["PF00018", "SH3_1", "SH3 domain", "CL0010"], ["loop", "", "", ""]]
motifs.length i4 [2] 3 2
motifs.examples i4 [2] 8 1
motifs.diversity f4 [2] 4 1
motifs.likeness f4 [2] 0.5 0
motifs.share f4 [2] 0.9 0.1
motifs.location f4 [2] 8 9
motifs.spread f4 [2] 2 3
"""
_LETTERS = zlib.compress(bytes(range(40)))
PROFILE = f"""{_BOTH}method "profile"
columns u1 [5,{COLUMN.itemsize}] 7 200 31
projection.layers i8 [3] 4 9 12
projection.mean f4 [2] 0 1
projection.scale f4 [2] 1 2
projection.weights f2 [{FEATURES},2] 0.5 -1 2
"""
PACKED = f"""{PROFILE}format 2
sign_changes u1 [5,{FEATURES // 8}] 7 200 31
letters u1 [{len(_LETTERS)}] {" ".join(map(str, _LETTERS))}
"""
LINEAR = f"""{PACKED}linear.1.letters f4 [10,22] 0.5 -1 2
linear.1.cavs i1 [11,{FEATURES}] 7 -20 31
linear.1.weights f4 [2] 0.001 0.002
linear.1.termini f4 [2,2] 0 0 1 5
linear.1.pattern u1 [6] {" ".join(map(str, b"K.?[L]"))}
linear.1.frequencies f4 [2,20] 0.05
linear.1.null f8 [2,3] 1 2 4 -2 -3 -4
linear.1.threshold f8 [1] 0.001
linear.1.bounds f8 [2] -1 1
linear.1.leanings f8 [4,3] 0.5 1 2
"""
WINDOW = f"""{_BOTH}method "window"
windows f4 [2,3] 0.5 -1 2
"""
PROFILED_WINDOW = f"""{PACKED}format 3
method "window"
projection.mean f4 [3] 0 1
projection.scale f4 [3] 1 2
projection.weights f2 [{FEATURES},3] 0.5 -1 2
window_lengths i4 [2] 13 12
windows f4 [2,2] 0.5 -1 2
"""


def _tensor(kind: str, shape: str, *values: str) -> np.ndarray:
    sizes = json.loads(shape)
    if not 0 <= math.prod(map(int, sizes)) < 100_000 or not re.fullmatch(r"[biuf][1248]", kind):
        raise ValueError
    with np.errstate(all="ignore"):
        return np.resize(np.array(values, float), sizes).astype(kind)


def build(plan: str) -> bytes:
    """A line that makes no sense is left out."""
    header, tensors = {}, {}
    for line in plan.splitlines():
        key, _, rest = line.partition(" ")
        with suppress(ValueError, TypeError, OverflowError, SyntaxError, RecursionError, SafetensorError):
            try:
                header[key] = json.loads(rest)
            except ValueError:
                tensor = _tensor(*rest.split())
                save({key: tensor})
                tensors[key] = tensor
    header["checksum"] = _checksum(header, tensors)
    return save(
        tensors, {"cavscan": json.dumps(header | ({"crc": _crc(header, tensors)} if header.get("format") != 1 else {}))}
    )


def use(path: Path) -> None:
    whole = Dictionary.load(path)
    assert whole.layer > 0 and whole.bounds[-1] == len(whole.vectors)
    assert all(np.isfinite(whole.stats.rows[name]).all() for name in whole.stats.DTYPE.names)
    if whole.projection:
        assert all(np.isfinite(tensor).all() for tensor in whole.projection.tensors().values())
        assert whole.projection.scale.all()
    else:
        assert np.isfinite(whole.vectors).all()
    if sites := {n: whole.linear[motif.id] for n, motif in enumerate(whole.motifs) if motif.id in whole.linear}:
        (hits,) = LinearMatcher(whole, [*sites], False).hits(["MKDLKL"], [np.ones((6, FEATURES), np.int8)])
        assert np.isfinite(hits.score).all() and (hits.start >= 0).all() and (hits.end <= 6).all()
        stretch = Stretch(["MKDLKL"], [np.ones((6, FEATURES), np.int8)])
        assert all(0 <= each.expected(stretch, np.array([each.threshold]))[0] < np.inf for each in sites.values())
    whole.subset([motif.id for motif in whole.motifs[-1:]]).save(path.with_name("subset"))
    try:
        assert Dictionary.load(path.with_name("subset")).motifs == whole.motifs[-1:]
    except DictionaryError as error:
        raise AssertionError("the subset of a good dictionary is refused") from error


def use_plan(path: Path) -> None:
    path.with_name("built").write_bytes(build(path.read_text(errors="replace")))
    use(path.with_name("built"))
