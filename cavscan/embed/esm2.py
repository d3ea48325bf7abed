"""ESM-2's vocabulary and weights, as both runtimes need them."""

import json
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError

from cavscan.embed.models import DEFAULT_MODEL, PACKAGED, Weights
from cavscan.embed.tensors import read_tensor
from cavscan.errors import ModelError
from cavscan.native.transformer import Block, Pair
from cavscan.records import Floats, to_letters

START, PADDING, END = 0, 1, 2
_FIRST_LETTER = 4  # the amino acids follow in order, and then X; in ESM-C too
MAX_TOKENS = 1024


def tokenize(sequence: str) -> NDArray[np.int64]:
    """One token a residue between START and END. Anything but the twenty amino acids is X."""
    return np.concatenate([[START], to_letters(sequence) + _FIRST_LETTER, [END]], dtype=np.int64)


class Checkpoint:
    """Reads an ESM-2 model in the layout that transformers saves."""

    def __init__(self, weights: Weights) -> None:
        config = weights.config
        if config.get("position_embedding_type") != "rotary":
            raise ModelError(f"{weights.folder} holds neither ESM-2 nor ESM-C")
        self._path = weights.file
        self.heads: int = config.get("num_attention_heads", 0)
        self.depth = weights.depth
        # ESM-2 scales embeddings as if 12% of tokens were masked, as they were in training.
        self.embeddings = self._read("embeddings.word_embeddings.weight") * np.float32(
            0.88 if config.get("token_dropout") else 1
        )
        self.width: int = self.embeddings.shape[1]
        size = self.width // self.heads if type(self.heads) is int and self.heads > 0 else 0
        if self.width % 32 or size % 8 or not 0 < size <= 128 or size * self.heads != self.width:
            raise ModelError(f"{weights.folder}: {self.heads!r:.30} heads in a width of {self.width} are not ESM-2's")
        # [layer, head]: how many tokens far the kernels let each head look. recipes/attention_reach.py measures it.
        self.reach = np.full((self.depth, self.heads), MAX_TOKENS, np.int32)
        if weights.model.id == DEFAULT_MODEL:
            self.reach[:] = json.loads((PACKAGED / "reach.json").read_bytes())
        self.final_norm = self._pair("encoder.emb_layer_norm_after")
        # The published models hold, and were trained with, frequencies rounded to 16 bits.
        frequencies = (10000.0 ** (-np.arange(0, size, 2) / size)).astype(np.float16)
        angles = np.outer(np.arange(MAX_TOKENS), frequencies.astype(np.float64))
        self.rotary: Floats = np.hstack([np.cos(angles), np.sin(angles)]).astype(np.float32)  # [position, size]

    def _read(self, name: str) -> Floats:
        try:
            return read_tensor(self._path, f"esm.{name}")
        except (SafetensorError, TypeError, AttributeError) as error:  # The last two are for types that numpy lacks.
            raise ModelError(f"{self._path} is damaged or is not ESM-2: {error}") from None

    def _pair(self, name: str) -> Pair:
        return self._read(f"{name}.weight"), self._read(f"{name}.bias")

    def blocks(self, count: int) -> Iterator[Block]:
        for number in range(count):
            name = f"encoder.layer.{number}"
            weights, biases = zip(
                *(self._pair(f"{name}.attention.self.{part}") for part in ("query", "key", "value")), strict=True
            )
            yield Block(
                (np.concatenate(weights), np.concatenate(biases)),
                *(self._pair(f"{name}.{part}.dense") for part in ("attention.output", "intermediate", "output")),
                *(self._pair(f"{name}.{part}") for part in ("attention.LayerNorm", "LayerNorm")),
            )
