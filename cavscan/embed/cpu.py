"""ESM-2 on the processor: one sequence at a time, in the calling thread, through the compiled kernels."""

import ctypes
import threading
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cavscan import native
from cavscan.align.prefilter import CpuPrefilter
from cavscan.alignment import Columns, Features
from cavscan.embed.esm2 import MAX_TOKENS, Block, Checkpoint, tokenize
from cavscan.embed.projection import Projection
from cavscan.native import Floats, Matrix


class _PackedBlock(ctypes.Structure):
    _fields_ = tuple(
        (name, ctypes.c_void_p)
        for name in ("attention_in", "attention_out", "up", "down", "attention_norm", "feed_norm")
    )

    def __init__(self, block: Block) -> None:
        self.matrices = [Matrix.of(*pair) for pair in (block.attention_in, block.attention_out, block.up, block.down)]
        self.norms = [np.stack(block.attention_norm), np.stack(block.feed_norm)]
        super().__init__(*map(ctypes.addressof, self.matrices), *(norm.ctypes.data for norm in self.norms))


class CpuEncoder:
    """Sequences never meet in a batch, so an embedding is the same to the bit in any company and thread."""

    batch_residues = 1

    def __init__(self, checkpoint: Checkpoint, layers: Sequence[int]) -> None:
        self._checkpoint = checkpoint
        self._layers = layers
        self._blocks = [_PackedBlock(block) for block in checkpoint.blocks(max(layers))]
        self._rotary = native.to_panels(checkpoint.rotary)
        self._thread = threading.local()
        self.width = checkpoint.width * len(layers)

    def embed(self, sequences: Sequence[str]) -> list[Floats]:
        return [self._embed(sequence) for sequence in sequences]

    def features(self, sequences: Sequence[str], projections: Sequence[Projection]) -> list[Features]:
        return [np.hstack([each.apply(hidden) for each in projections]) for hidden in self.embed(sequences)]

    def prefilter(self, columns: Columns, starts: NDArray[np.int64], ends: NDArray[np.int64]) -> CpuPrefilter:
        return CpuPrefilter(columns, starts, ends)

    def _embed(self, sequence: str) -> Floats:
        if not sequence:
            return np.empty((0, self.width), np.float32)
        model, tokens = self._checkpoint, tokenize(sequence)
        if len(tokens) > MAX_TOKENS:
            raise ValueError(f"{len(sequence)} residues do not fit in one tile")
        if not hasattr(self._thread, "work"):
            self._thread.work = native.aligned(native.call("block_work", self._blocks[0], model.heads, MAX_TOKENS))
        x = native.to_panels(model.embeddings[tokens])
        kept = np.empty((len(x), native.PANEL, len(self._layers), model.width), np.float32)
        for layer, block in enumerate(self._blocks, 1):
            native.call("run_block", block, model.heads, len(tokens), x, self._rotary, self._thread.work)
            if layer == model.depth:
                native.call("normalize", x, len(x), model.width, np.stack(model.final_norm))
            if layer in self._layers:
                kept[:, :, self._layers.index(layer)] = x.transpose(0, 2, 1)
        return kept.reshape(-1, self.width)[1 : len(tokens) - 1]
