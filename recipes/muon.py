"""The optimiser of the encoders: Muon (Jordan and others, 2024) for the matrices, and Adam for the rest."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor
from trainable import is_matrix


def _orthogonal(updates: Tensor) -> Tensor:
    """For each of [matrix, row, column], the nearest orthogonal matrix, at the size of one of Adam's steps."""
    x = updates if updates.shape[1] <= updates.shape[2] else updates.mT
    x = (x / (x.norm(dim=(1, 2), keepdim=True) + 1e-12)).to(torch.bfloat16 if x.is_cuda else x.dtype)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return (x if x.shape == updates.shape else x.mT).float() * (0.2 * x.shape[2] ** 0.5)


class Muon:
    """Matrices of one shape take their step together."""

    def __init__(self, parameters: Iterable[Tensor], momentum: float, decay: float = 0.0) -> None:
        self._parameters, self._momentum, self._decay = list(parameters), momentum, decay
        matrices, others = ([p for p in self._parameters if is_matrix(p) == kind] for kind in (True, False))
        self._groups = [[m for m in matrices if m.shape == shape] for shape in sorted({m.shape for m in matrices})]
        self._momenta = [group[0].new_zeros(len(group), *group[0].shape) for group in self._groups]
        self._adam = torch.optim.AdamW([{"params": others}], betas=(0.9, 0.98), weight_decay=0)

    def step(self, rate: float, spread: Callable = map) -> None:
        """It uses the gradients up. `spread` can be the `map` of a pool of threads."""

        @torch.no_grad()
        def descend(group: list[Tensor], momentum: Tensor) -> None:
            gradients = torch.stack([matrix.grad for matrix in group])
            updates = _orthogonal(gradients.lerp(momentum.lerp_(gradients, 1 - self._momentum), self._momentum))
            for matrix, update in zip(group, updates, strict=True):
                matrix.mul_(1 - rate * self._decay).sub_(update, alpha=rate)

        torch.nn.utils.clip_grad_norm_(self._parameters, 1.0)
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()
        list(spread(descend, self._groups, self._momenta))
        for parameter in self._parameters:
            parameter.grad = None

    def state_dict(self) -> dict[str, Any]:
        return {"adam": self._adam.state_dict(), "momenta": self._momenta}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._adam.load_state_dict(state["adam"])
        for own, saved in zip(self._momenta, state["momenta"], strict=True):
            own.copy_(saved)
