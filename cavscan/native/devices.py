"""Where the arithmetic is done: by our kernels, or by torch on a GPU."""

import importlib.util
import os
import platform

from cavscan import native
from cavscan.errors import MissingExtraError, UsageError

GPU_BATCH = 16384  # residues


def choose_device(device: str) -> str:
    """Settle `auto`. Importing torch takes seconds, so it is asked only on a machine that seems to have a GPU."""
    if device == "cpu":
        return device
    if importlib.util.find_spec("torch") is None:
        if device == "auto":
            return "cpu"
        raise MissingExtraError(f"--device {device}", "torch")
    drivers = any(map(os.path.exists, ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")))
    if device == "auto" and not drivers and platform.system() != "Darwin":
        return "cpu"
    import torch

    usable = [name for name, kind in (("cuda", torch.cuda), ("mps", torch.backends.mps)) if kind.is_available()]
    if device == "auto":
        return usable[0] if usable else "cpu"
    if device not in usable:
        raise UsageError(f"--device {device}: torch {torch.__version__} finds no such device here")
    return device


def arithmetic(device: str, needs_torch: bool = False) -> str:
    """Names all that the last bits of a result depend on. ESM-C needs torch on the processor too."""
    if device == "cpu" and not (needs_torch and importlib.util.find_spec("torch")):
        return f"{device}, {native.BUILD} kernels"
    from cavscan.native.torch_device import Device

    return f"{device}, {native.BUILD} kernels, {Device(device).dtype}"
