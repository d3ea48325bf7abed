"""The prefilter on a torch device. It finds the same chains as the compiled one."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from cavscan.align.prefilter import LINK_COST, SHIFT_COST, block_starts, pool_residues
from cavscan.native.blocks import BLOCK
from cavscan.native.torch_device import Device
from cavscan.records import FEATURES, Columns, Features, Floats

MOTIFS = 4096  # chained at once: the work space is a few arrays of [block of residues, MOTIFS]
_REACH = 3  # the longest step of a chain, in half blocks


class TorchPrefilter:
    """Step n extends the chains of all motifs by their nth block, along all the stretches of a batch."""

    def __init__(self, columns: Columns, starts: NDArray[np.int64], ends: NDArray[np.int64], device: Device) -> None:
        self._device = device
        # With the longest first, the motifs that have an nth block are always the first of their group.
        order = np.argsort(starts - ends, kind="stable")
        self._places = np.argsort(order)
        groups = [order[first : first + MOTIFS] for first in range(0, len(order), MOTIFS)]
        with device.loading("the dictionary"):
            self._groups = [self._steps(columns, starts[group], ends[group]) for group in groups]

    def _steps(self, columns: Columns, starts: NDArray[np.int64], ends: NDArray[np.int64]) -> list[Tensor]:
        """For each step, [motif, feature]: the sum of the signs of a block."""
        firsts, owners = block_starts(starts, ends)
        steps = np.arange(len(owners)) - np.searchsorted(owners, owners)
        firsts = firsts[np.argsort(steps, kind="stable")]
        sums = np.full((len(firsts), FEATURES), -BLOCK, np.int8)
        for column in range(BLOCK):
            sums += 2 * np.unpackbits(columns["signs"][firsts + column], axis=1, bitorder="little").view(np.int8)
        return list(self._device.put(sums).split(np.bincount(steps, minlength=1).tolist()))

    def chains(self, stretches: Sequence[Features]) -> Floats:
        rows = self._device.map(self._chain_batch, stretches)
        return np.array(rows, np.float32).reshape(len(stretches), len(self._places))

    def _chain_batch(self, stretches: Sequence[Features]) -> list[Floats]:
        # Before each stretch stands a wall, too thick for a chain to step over and with an infinite cost.
        parts = [np.pad(pool_residues(features), ((_REACH, 0), (0, 0))) for features in stretches]
        costs = np.concatenate([np.where(np.arange(len(part)) < _REACH, np.inf, LINK_COST) for part in parts])
        owners = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        put = self._device.put
        blocks, gains, rows = put(np.concatenate(parts)).float(), put(-costs, torch.float32), put(owners)
        best = blocks.new_zeros(len(stretches), len(self._places))
        for number, steps in enumerate(self._groups):
            peak = _peaks(steps, blocks, gains[:, None])
            found = best.new_zeros(len(best), peak.shape[1])
            found.scatter_reduce_(0, rows[:, None].expand_as(peak), peak, "amax")
            best[:, number * MOTIFS : number * MOTIFS + peak.shape[1]] = found
        return list(best.cpu().numpy()[:, self._places])


def _peaks(steps: Sequence[Tensor], blocks: Tensor, gains: Tensor) -> Tensor:
    """[block of residues, motif]: the best chain that ends there."""
    peak = blocks.new_zeros(len(blocks), len(steps[0]))
    chain = torch.zeros_like(peak)
    for sums in steps:
        directions = torch.nn.functional.normalize(sums.float(), dim=1, eps=1.0)
        before, chain = chain[:, : len(sums)], torch.addmm(gains, blocks, directions.T)
        shifted = torch.maximum(before[2:-1], before[:-3]).sub_(SHIFT_COST)
        # Not clamp_, which on MPS has given wrong values for strided tensors without an error.
        chain[_REACH:] += torch.maximum(shifted, before[1:-2])
        peak[:, : len(sums)] = torch.maximum(peak[:, : len(sums)], chain.relu_())
    return peak
