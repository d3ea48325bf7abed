"""Reading a model's tensors as float32."""

import json
from pathlib import Path

import numpy as np
from safetensors import safe_open

from cavscan.records import Floats


def _bfloat16(path: Path, name: str) -> Floats:
    """numpy has no such type. It is the upper half of a float32."""
    with path.open("rb") as file:
        entry = json.loads(file.read(int.from_bytes(file.read(8), "little")))[name]
        start, end = entry["data_offsets"]
        halves = np.fromfile(file, "<u2", (end - start) // 2, offset=start)
    return (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def read_tensor(path: Path, name: str) -> Floats:
    """Opening the file for each tensor lets go of the pages already read."""
    with safe_open(path, "np") as file:  # This checks the header against the file.
        in_halves = file.get_slice(name).get_dtype() == "BF16"
        tensor = _bfloat16(path, name) if in_halves else np.asarray(file.get_tensor(name), np.float32)
        # The packaged encoder's matrices are bytes, with a scale for each row.
        return tensor * file.get_tensor(scale) if (scale := f"{name}.scale") in file.keys() else tensor  # noqa: SIM118
