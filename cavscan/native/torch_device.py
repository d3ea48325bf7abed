"""A torch device: its arithmetic, and batches that shrink until they fit in its memory."""

import logging
import re
import threading
from collections.abc import Callable, Iterator, Sequence, Sized
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any, TypeVar

import torch
from numpy.typing import NDArray
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import linear, scaled_dot_product_attention

from cavscan.errors import CavscanError
from cavscan.native.devices import GPU_BATCH
from cavscan.system.parallel import batched

log = logging.getLogger(__name__)

_TURN = threading.Lock()  # the threads of a run share one GPU
# Only CUDA's allocator has an exception of its own; cuBLAS, Metal and the processor's raise RuntimeError.
_NO_MEMORY = re.compile("out of memory|ALLOC_FAILED|can't allocate memory")
# Not cuDNN's, which torch prefers on recent GPUs: it builds a plan for every new shape, and few of ours come twice.
_CUDA_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]

Item = TypeVar("Item", bound=Sized)
Done = TypeVar("Done")


def has_bfloat16(device: str) -> bool:
    """In hardware: emulated, it is slower than float32."""
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class Device:
    """Threads take turns with batches on a GPU. On the processor they work side by side, one tile each."""

    def __init__(self, name: str, dtype: torch.dtype | None = None, batch_residues: int | None = None) -> None:
        torch.set_num_threads(1)  # the callers are already one thread a core
        self.name = name
        self.dtype = dtype or (torch.bfloat16 if has_bfloat16(name) else torch.float32)
        self.batch_residues = batch_residues or (1 if name == "cpu" else GPU_BATCH)
        self._turn = _TURN if self.batch_residues > 1 else nullcontext()

    def put(self, array: NDArray[Any], dtype: torch.dtype | None = None) -> torch.Tensor:
        return torch.tensor(array, dtype=dtype, device=self.name)

    @contextmanager
    def fast_products(self) -> Iterator[None]:
        """Within it, linear layers and attention work in `dtype`."""
        with ExitStack() as stack:
            if self.dtype != torch.float32:
                stack.enter_context(torch.autocast(self.name, self.dtype))
            if self.name == "cuda":
                stack.enter_context(sdpa_kernel(_CUDA_ATTENTION))
            yield

    def rehearse(self) -> None:
        """Raise if the device cannot make a scan's calls. torch also lists a GPU that is busy or too old for it."""
        with self._turn, torch.inference_mode():
            x = torch.ones(1, 1, 8, 8, device=self.name)
            with self.fast_products():
                mixed = scaled_dot_product_attention(linear(x, x[0, 0]), x, x, x[:, :, :1] > 0).float()
            found = torch.zeros_like(x).scatter_reduce_(2, torch.zeros_like(x, dtype=torch.int64), mixed, "amax")
            if not abs(found.sum().item() - 8) < 0.1:
                raise RuntimeError("its arithmetic is wrong")

    @contextmanager
    def loading(self, what: str) -> Iterator[None]:
        """For putting things on the device that cannot be made smaller."""
        try:
            with self._turn:
                yield
        except RuntimeError as error:
            if not _NO_MEMORY.search(str(error)):
                raise
            raise self._too_large(what) from None

    def map(self, work: Callable[[Sequence[Item]], Sequence[Done]], items: Sequence[Item]) -> list[Done]:
        """One result an item, whose length is in residues. `work` takes a batch, and leaves nothing on the device."""
        done: list[Done] = []
        while len(done) < len(items):
            with self._turn, torch.inference_mode():
                batch = next(batched(items[len(done) :], len, self.batch_residues))
                try:
                    done += work(batch)
                except RuntimeError as error:
                    if not _NO_MEMORY.search(str(error)):
                        raise
                    residues = sum(map(len, batch))
                    if len(batch) == 1:
                        raise self._too_large(f"a single stretch of {residues} residues") from None
                    self.batch_residues = max(1, min(self.batch_residues, residues) // 2)
                    log.info("%s ran out of memory: batches shrink to %d residues", self.name, self.batch_residues)
        return done

    def _too_large(self, what: str) -> CavscanError:
        advice = "use fewer --threads" if self.name == "cpu" else "use --device cpu"
        return CavscanError(f"{self.name} has too little free memory for {what}: free some, or {advice}")
