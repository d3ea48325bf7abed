"""The loss on pairs of relatives. It sees what cavscan sees: features on one side, and signs on the other."""

import torch
from distil_batches import ANCHORS
from distil_corpus import UNKNOWN
from distil_run import Tensors
from torch import Tensor
from torch.nn.functional import normalize, softplus
from trainable import compiled, robust_mean

from cavscan.records import FEATURES

PARTS = "residues", "stretches", "long ones", "chance"
SEGMENT = 12  # residues of a diagonal that is scored as one


def pair_losses(features: Tensor, batch: Tensors, step: int | None = None) -> Tensor:
    """One for each of PARTS. At every third step only the first half of the features count, to learn to serve alone."""
    count = FEATURES // 2 if step is not None and step % 3 == 2 else FEATURES
    used = (torch.arange(FEATURES, device=features.device) < count).float()
    labels = (batch[name] for name in ("anchors", "anchor_clans", "clans", "stretches"))
    return compiled(_losses, features.is_cuda and step is not None)(features, used, *labels)


def _losses(features: Tensor, used: Tensor, anchors: Tensor, own_clans: Tensor, clans: Tensor, where: Tensor) -> Tensor:
    """A residue, and 12 and 48 in a row, should pick out their relative's signs among those of other clans.

    Last, no long diagonal of another clan should reach the cosine at which an alignment gains.
    """
    quick = torch.bfloat16 if features.is_cuda else torch.float32
    floats = normalize(features * used, dim=1)
    signs = floats + (floats.sign() / used.sum().sqrt() - floats).detach()  # with the gradient of the floats
    matches = anchors.view(-1, 2, ANCHORS).flip(1).flatten(0, 1)
    own = floats[anchors]  # [window, anchor, feature]
    right = (own * signs[matches]).sum(2)
    count = len(features) * 5 // 8  # the pairs' windows come first, and are the rivals
    rivals, clans, where = signs[: count + SEGMENT].to(quick), clans[:count], where[:count]
    numbers = torch.arange(len(anchors), device=features.device)[:, None]
    partner = where == numbers ^ 1
    foreign = (clans != own_clans[:, None]) & (clans != UNKNOWN) & (where != numbers) & ~partner

    cosines = (own[:, ::6].to(quick) @ rivals[:count].T).float()
    wrong = (foreign | partner)[:, None] & (torch.arange(count, device=features.device) != matches[:, ::6, None])
    residues = softplus(torch.where(wrong, 25 * cosines, -100).logsumexp(2) - 25 * right[:, ::6] + 1)

    segments = ANCHORS // SEGMENT
    diagonals = torch.cat([rivals[n : n + count] for n in range(SEGMENT)], 1)
    short = (own.to(quick).reshape(len(own), segments, -1) @ diagonals.T).float() / SEGMENT
    short = torch.where((foreign & foreign.roll(1 - SEGMENT, 1))[:, None], short, 0)
    long = sum(short[:, n, n * SEGMENT : count - ANCHORS + n * SEGMENT] for n in range(segments)) / segments
    parts = (
        residues,
        softplus((35 * short).logsumexp(2) - 35 * (right.unflatten(1, (-1, SEGMENT)).mean(2) - 0.06)),
        softplus((55 * long).logsumexp(1) - 55 * (right.mean(1) - 0.08)),
        softplus((80 * (long - 0.17)).logsumexp(1)),
    )
    return torch.stack([robust_mean(each) for each in parts])


def in_words(losses: Tensor) -> str:
    return ", ".join(f"{name} {value:.3f}" for name, value in zip(PARTS, losses.tolist(), strict=True))
