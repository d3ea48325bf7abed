"""ESM-2 on the processor: one sequence at a time, in the calling thread, through the compiled kernels."""

from collections.abc import Sequence
from itertools import chain, repeat

import numpy as np

from cavscan.embed.esm2 import MAX_TOKENS, Checkpoint, tokenize
from cavscan.embed.projection import Projection
from cavscan.native import PANEL
from cavscan.native.transformer import PackedBlock, from_panels, normalize, to_panels
from cavscan.records import Features, Floats


class CpuEncoder:
    """Sequences never meet in a batch, so an embedding is the same to the bit in any company and thread."""

    batch_residues = 1

    def __init__(self, checkpoint: Checkpoint, layers: Sequence[int]) -> None:
        self._checkpoint = checkpoint
        self._layers = layers
        first = chain([checkpoint.embeddings], repeat(None))
        self._blocks = [*map(PackedBlock, checkpoint.blocks(max(layers)), checkpoint.reach, first)]
        self._rotary = to_panels(checkpoint.rotary)
        self.width = checkpoint.width * len(layers)

    def embed(self, sequences: Sequence[str]) -> list[Floats]:
        return [from_panels(self._panels(each))[1 : len(each) + 1] for each in sequences]

    def features(self, sequences: Sequence[str], projections: Sequence[Projection]) -> list[Features]:
        return [
            np.hstack([each.of_panels(hidden)[1 : len(sequence) + 1] for each in projections])
            for sequence, hidden in zip(sequences, map(self._panels, sequences), strict=True)
        ]

    def _panels(self, sequence: str) -> Floats:
        """The hidden states of all tokens, with the layers side by side."""
        model, tokens = self._checkpoint, tokenize(sequence)
        if len(tokens) > MAX_TOKENS:
            raise ValueError(f"{len(sequence)} residues do not fit in one tile")
        x = to_panels(model.embeddings, tokens)
        kept = np.empty((len(x), len(self._layers), model.width, PANEL), np.float32)
        for layer, block in enumerate(self._blocks, 1):
            block.run(tokens, x, self._rotary)
            if layer == model.depth:
                normalize(x, model.final_norm)
            if layer in self._layers:
                kept[:, self._layers.index(layer)] = x
        return kept.reshape(-1, self.width, PANEL)
