"""The tensors of the profiles that have a gathering threshold, which a scan scores letters with."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cavscan.core import Motif
from cavscan.dictionary import Dictionary
from cavscan.native.forward import NODE, Gathering
from cavscan.records import MAX_COLUMNS


def pack(dictionary: Dictionary) -> dict[str, NDArray[Any]]:
    numbers = {motif.id: number for number, motif in enumerate(dictionary.motifs) if motif.id in dictionary.gathering}
    if not (held := [dictionary.gathering[name] for name in numbers]):
        return {}
    return {
        "gathering.motifs": np.array([*numbers.values()], np.int32),
        "gathering.bits": np.array([each[:2] for each in held], np.float64),
        "gathering.sizes": np.array([len(each.nodes) for each in held], np.int32),
        "gathering.nodes": np.concatenate([each.nodes for each in held]),
    }


def unpack(tensors: Mapping[str, NDArray[Any]], motifs: Sequence[Motif]) -> dict[str, Gathering]:
    """Raises ValueError, TypeError or LookupError for what `pack` would not have written."""
    if "gathering.nodes" not in tensors:
        return {}
    sizes = tensors["gathering.sizes"].astype(np.int64, casting="safe")
    if sizes.min() < 2 or sizes.max() > MAX_COLUMNS + 1:
        raise ValueError("a profile's size is out of range")
    nodes = tensors["gathering.nodes"].astype(np.uint8, casting="safe", copy=False).reshape(sizes.sum(), NODE)
    bits, ends = tensors["gathering.bits"].reshape(len(sizes), 2).tolist(), np.cumsum(sizes).tolist()
    rows = zip(tensors["gathering.motifs"].tolist(), bits, sizes.tolist(), ends, strict=True)
    return {motifs[n].id: Gathering(whole, one, nodes[end - size : end]) for n, (whole, one), size, end in rows}
