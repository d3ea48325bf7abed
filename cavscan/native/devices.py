"""Where the arithmetic is done: by our kernels, or by torch on a GPU."""

import importlib.util
import logging
import os
import platform
from functools import cache

from cavscan import native
from cavscan.errors import MissingExtraError, UsageError

log = logging.getLogger(__name__)

GPU_BATCH = 16384  # residues
_DRIVERS = "/dev/nvidiactl", "/dev/kfd", "/dev/dxg"


def _fault(device: str) -> str | None:
    """Why torch cannot work on this device, or nothing if it can. None if it finds no such device."""
    try:
        import torch

        if not {"cuda": torch.cuda, "mps": torch.backends.mps}[device].is_available():
            return None
        from cavscan.native.torch_device import Device

        Device(device).rehearse()
    except Exception as error:  # Drivers, broken installs and old releases of torch each raise their own kinds.
        return f"{type(error).__name__}: {error}".splitlines()[0]
    return ""


@cache
def _best_device() -> str:
    """Importing torch takes seconds, so it is asked only on a machine that seems to have a GPU."""
    device = "mps" if platform.system() == "Darwin" else "cuda"
    if not importlib.util.find_spec("torch") or (device == "cuda" and not any(map(os.path.exists, _DRIVERS))):
        return "cpu"
    if fault := _fault(device):
        log.warning("using the processor, since %s does not work here (%s)", device, fault)
    return device if fault == "" else "cpu"


def choose_device(device: str) -> str:
    """Settle `auto`, and refuse a device that does not work."""
    if device in ("auto", "cpu"):
        return _best_device() if device == "auto" else device
    if importlib.util.find_spec("torch") is None:
        raise MissingExtraError(f"--device {device}", "torch")
    if (fault := _fault(device) if device in ("cuda", "mps") else None) is None:
        raise UsageError(f"--device {device}: torch finds no such device here")
    if fault:
        raise UsageError(f"--device {device} does not work here ({fault}); it needs torch 2.11 or later, built for it")
    return device


def arithmetic(device: str, needs_torch: bool = False) -> str:
    """Names all that the last bits of a result depend on. ESM-C needs torch on the processor too."""
    if device == "cpu" and not (needs_torch and all(map(importlib.util.find_spec, ("esm", "torch")))):
        return f"{device}, {native.BUILD} kernels"
    from cavscan.native.torch_device import Device

    return f"{device}, {native.BUILD} kernels, {Device(device).dtype}"
