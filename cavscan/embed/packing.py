"""Sequences laid end to end, so that linear layers meet no padding, and attention within each of them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from cavscan.embed.esm2 import MAX_TOKENS, tokenize
from cavscan.native.torch_device import Device

SIMILAR = 0.85  # a sequence shares a call of attention with a longer one if it has this much of its length


def rotate(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    """Gives queries or keys, as [token, head, size], their positions."""
    first, second = x.chunk(2, -1)
    return torch.cat([first * cos - second * sin, second * cos + first * sin], -1)


class _Group(NamedTuple):
    """Sequences of similar length, as a rectangle."""

    tokens: Tensor  # [sequence, position]: places in the pack
    real: Tensor | None  # [sequence, 1, 1, position], if any is padded
    kept: Tensor  # the real places in the flattened rectangle


class Pack:
    """Tokens, the longest sequence first. `rotary` is [position, cosines then sines]."""

    def __init__(self, sequences: Sequence[str], rotary: Tensor, device: Device) -> None:
        self._order = sorted(range(len(sequences)), key=lambda n: -len(sequences[n]))
        tokens = [tokenize(sequences[n]) for n in self._order]
        lengths = np.array([len(each) for each in tokens])
        if lengths[0] > MAX_TOKENS:
            raise ValueError(f"{lengths[0] - 2} residues do not fit in one tile")
        self._ends = np.cumsum(lengths)
        starts = self._ends - lengths
        self.tokens = device.put(np.concatenate(tokens))
        positions = np.arange(self._ends[-1]) - np.repeat(starts, lengths)
        self._cos, self._sin = rotary[device.put(positions), None].chunk(2, -1)  # [token, 1, half a head]
        self._groups = []
        while len(lengths):
            count = np.count_nonzero(lengths >= SIMILAR * lengths[0])
            places = np.arange(lengths[0])
            real = places < lengths[:count, None]
            mask = None if real.all() else device.put(real[:, None, None])
            rectangle = starts[:count, None] + places * real
            self._groups.append(_Group(device.put(rectangle), mask, device.put(np.flatnonzero(real))))
            starts, lengths = starts[count:], lengths[count:]

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        """Attention with rotary positions. Each argument, and the result, is [token, width]."""
        heads = (-1, 2 * self._cos.shape[-1])
        rotated = (rotate(x.unflatten(1, heads), self._cos, self._sin).to(values.dtype) for x in (queries, keys))
        inputs = (*rotated, values.unflatten(1, heads))
        parts = []
        for group in self._groups:
            q, k, v = (x[group.tokens].transpose(1, 2) for x in inputs)  # [sequence, head, position, size]
            mixed = scaled_dot_product_attention(q, k, v, group.real)
            parts.append(mixed.transpose(1, 2).reshape(-1, values.shape[1])[group.kept])
        return torch.cat(parts)

    def unpack(self, rows: Tensor) -> list[NDArray[Any]]:
        """From one row a token to one row a residue for each sequence, in the order given."""
        parts = np.split(rows.cpu().numpy(), self._ends[:-1])
        return [parts[place][1:-1] for place in np.argsort(self._order)]
