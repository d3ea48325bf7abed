"""A dictionary's file: safetensors, as docs/dictionaries.md lays it out. Nothing in one is trusted."""

import hashlib
import json
import os
import re
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import asdict, astuple
from functools import reduce
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save
from zlib_ng.zlib_ng import crc32  # several times as fast as that of zlib

from cavscan.core import Motif
from cavscan.dictionary import FORMAT, Dictionary, columns, gathering, linear, windows
from cavscan.embed.models import ModelId
from cavscan.embed.projection import Projection, layers_read
from cavscan.errors import DictionaryError
from cavscan.records import COLUMN, MAX_COLUMNS, MotifStats
from cavscan.system.files import PathLike, is_stream
from cavscan.system.outputs import replacing
from cavscan.system.signatures import INDEX, binary_kind

MAX_BYTES = 1 << 30

Tensors = Mapping[str, NDArray[Any]]
_MALFORMED = SafetensorError, ValueError, TypeError, LookupError, AttributeError, RecursionError, FloatingPointError
_STATS = MotifStats.DTYPE.names or ()
_COUNTS = "length", "examples", "diversity", "share", "spread"
_ID = re.compile(r"[^\s|]+")
_NOT_TEXT = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def _content(header: Mapping[str, Any], tensors: Tensors) -> Iterator[bytes | memoryview]:
    yield json.dumps(header, sort_keys=True).encode()
    for name in sorted(tensors):
        yield f"{name} {tensors[name].dtype.str} {list(tensors[name].shape)}".encode()
        yield tensors[name].reshape(-1).data


def _checksum(header: Mapping[str, Any], tensors: Tensors) -> str:
    digest = hashlib.sha256()
    for part in _content(header, tensors):
        digest.update(part)
    return digest.hexdigest()


def _crc(header: Mapping[str, Any], tensors: Tensors) -> int:
    """This catches damage at about the speed of reading. The checksum only names the content."""
    return reduce(lambda value, part: crc32(part, value), _content(header, tensors), 0)


def _text(value: str) -> str:
    return _NOT_TEXT.sub(" ", value)


def _row(motif: Motif) -> list[str]:
    """Its fields, less the empty ones at the end."""
    names = motif.id, motif.name, motif.description, motif.clan, motif.source
    row = [*map(_text, (*names, motif.type, motif.interpro, motif.interpro_name, " ".join(motif.go_terms)))]
    while len(row) > 1 and not row[-1]:
        row.pop()
    return row


def _motif(row: list[Any]) -> Motif:
    return Motif(*row[:8], *(tuple(terms.split()) for terms in row[8:]))


def write(dictionary: Dictionary, path: PathLike) -> None:
    has_both = dictionary.method == "window" and dictionary.projection
    header = {
        "format": FORMAT,
        "name": _text(dictionary.name),
        "version": _text(dictionary.version),
        "model": asdict(dictionary.weights),
        "layer": dictionary.layer,
        "method": dictionary.method,
        "motifs": [_row(motif) for motif in dictionary.motifs],
    } | ({"based_on": dictionary.based_on} if dictionary.based_on else {})
    tensors = {f"motifs.{name}": dictionary.stats.rows[name] for name in _STATS}
    if dictionary.projection:
        tensors |= dictionary.projection.tensors() | columns.pack(dictionary.vectors) | linear.pack(dictionary)
        tensors |= windows.pack(dictionary) if has_both else gathering.pack(dictionary)
    else:
        tensors["windows"] = dictionary.vectors
    tensors = {name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}
    header["checksum"] = _checksum(header, tensors)
    # One entry, since safetensors writes several in no fixed order.
    text = json.dumps(header | {"crc": _crc(header, tensors)}, separators=(",", ":"))
    try:
        _assemble(header, tensors)
        content = save(tensors, {"cavscan": text})
        _require(len(content) <= MAX_BYTES, f"it is over the limit of {MAX_BYTES >> 30} GiB")
    except ValueError as error:
        raise DictionaryError(f"{path}: not written, since it could not be opened again: {error}") from None
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def read(path: PathLike) -> Dictionary:
    if not os.path.isfile(path):
        cause = "a dictionary cannot come from a pipe" if is_stream(path) else "there is no such dictionary file"
        raise DictionaryError(f"{path}: {cause}")
    if os.path.getsize(path) > MAX_BYTES:
        raise DictionaryError(f"{path}: over the limit of {MAX_BYTES >> 30} GiB for a dictionary")
    try:
        with safe_open(os.fspath(path), "np") as file:
            if "cavscan" not in (file.metadata() or ()):
                raise DictionaryError(f"{path}: a safetensors file, but not a cavscan dictionary")
            header = json.loads(file.metadata()["cavscan"])
            if header["format"] > FORMAT:
                raise DictionaryError(
                    f"{path}: format {header['format']} is newer than this cavscan, which reads up to {FORMAT}; upgrade"
                )
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        key, check = ("checksum", _checksum) if header["format"] == 1 else ("crc", _crc)
        stated = header.pop(key)
        _require(stated == check(header, tensors), "its checksum does not match")
        with np.errstate(over="raise"):  # a finite number can be too large for the type that it is used in
            return _assemble(header | {key: stated}, tensors)
    except (*_MALFORMED, zlib.error) as error:
        if re.search(r"\.(hmm|h3m)(\.\w{2,3})?$", os.fspath(path)):
            raise DictionaryError(f"{path}: not a dictionary; `cavscan train --hmm` makes one from HMMs") from None
        if binary_kind(path) == INDEX:
            raise DictionaryError(f"{path}: an index, not a dictionary") from None
        cause = _text(str(error))[:120]
        raise DictionaryError(f"{path}: damaged, cut short, compressed or not a cavscan dictionary ({cause})") from None


def stated_checksum(path: PathLike) -> str:
    """Of a dictionary that is known to be sound, without reading its tensors."""
    with safe_open(os.fspath(path), "np") as file:
        return str(json.loads(file.metadata()["cavscan"])["checksum"])


def _require(condition: object, cause: str) -> None:
    if not condition:
        raise ValueError(cause)


def _assemble(header: Mapping[str, Any], tensors: Tensors) -> Dictionary:
    """The kernels index by these numbers, so each is checked."""
    motifs, model = [_motif(row) for row in header["motifs"]], ModelId(**header["model"])
    texts = [header["name"], header["version"], header["checksum"], *astuple(model), *map("".join, header["motifs"])]
    _require(not _NOT_TEXT.search("".join(texts)), "a name holds a control character")
    _require(all(_ID.fullmatch(motif.id) for motif in motifs), "a motif's id holds a blank or a pipe")
    runs = [name for name, _ in groupby(motif.id for motif in motifs)]
    _require(len(runs) == len(set(runs)), "motifs of one id lie apart")
    _require(type(header["layer"]) is int and header["layer"] > 0 and model.checksum, "its model is not stated")
    _require(all(t.dtype.kind in "iu" or np.isfinite(t).all() for t in tensors.values()), "a number is not finite")

    stats = MotifStats.zeros(len(motifs))
    for name in _STATS:
        if (tensor := tensors.get(f"motifs.{name}")) is not None:  # an older file lacks the later statistics
            np.copyto(stats.rows[name], tensor.reshape(stats.rows[name].shape), casting="safe")
    _require(all((stats.rows[name] > 0).all() for name in _COUNTS), "a count is 0")
    _require(stats.length.max(initial=0) <= MAX_COLUMNS, f"a motif is over the limit of {MAX_COLUMNS:,} columns")

    projection, has_both = None, header["method"] == "window" and "window_lengths" in tensors
    if header["method"] == "profile" or has_both:
        projection = Projection.from_tensors(tensors)
        _require(projection.layers == layers_read(header["layer"]), "its projection is for other layers")
        _require((projection.scale > 0).all(), "a scale is 0")
        count = int(stats.length.sum())
        vectors = (
            tensors["columns"].view(COLUMN).reshape(count) if header["format"] == 1 else columns.unpack(tensors, count)
        )
    else:
        _require(header["method"] == "window", "its method is unknown")
        vectors = tensors["windows"].astype(np.float32, casting="same_kind")
        vectors = np.stack([vectors] * 2, 1) if vectors.ndim == 2 else vectors  # In format 1, the CAV is its own check.
        _require(vectors.ndim == 3 and vectors.shape[:2] == (len(motifs), 2), "its windows do not add up")
        _require((np.abs(vectors) < 1e20).all(), "its windows would overflow")
    described = header["name"], header["version"], model, header["layer"], header["method"]
    models = linear.unpack(tensors, motifs, stats) if projection and not has_both else {}
    cavs, origin = windows.unpack(tensors, motifs, projection) if projection and has_both else {}, header["checksum"]
    apart = models.keys() | cavs.keys()
    _require(sum(motif.id in apart for motif in motifs) == len(apart), "a linear or window motif is repeated")
    extras = models, cavs, gathering.unpack(tensors, motifs), str(header.get("based_on", ""))
    return Dictionary(*described, motifs, stats, vectors, projection, origin, header["format"], *extras)
