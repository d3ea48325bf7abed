"""Measure how far each attention head of the packaged encoder looks, so that the kernels can skip the keys beyond.

python recipes/attention_reach.py DATA --out cavscan/data/small/reach.json

A head's reach is about twice the distance beyond which it puts under UNSEEN of its weights, the two end tokens aside.
The features then move no more than they do by rounding to 8 bits. The proteins are unlabelled ones that fill a tile.
It needs torch.
"""

import argparse
import json
import random
from pathlib import Path

import numpy as np
import torch

from cavscan import read_proteins
from cavscan.embed.esm2 import MAX_TOKENS, Checkpoint
from cavscan.embed.models import find_weights
from cavscan.embed.packing import Pack, rotate
from cavscan.embed.torch_esm2 import Esm2
from cavscan.native.torch_device import Device
from cavscan.system.tiles import TILE

PROTEINS = 30
UNSEEN = 0.03


class Watched(Pack):
    """For one sequence. `seen` gets [head, distance] of the weights for each layer."""

    seen: list[np.ndarray]

    def attend(self, queries: torch.Tensor, keys: torch.Tensor, values: torch.Tensor) -> torch.Tensor:
        size, places = 2 * self._cos.shape[-1], np.arange(len(keys))
        q, k = (rotate(x.unflatten(1, (-1, size)), self._cos, self._sin).transpose(0, 1) for x in (queries, keys))
        weights = (q @ k.mT / size**0.5).softmax(-1)[:, 1:-1, 1:-1].numpy()
        distances = abs(places[:, None] - places)[1:-1, 1:-1].ravel()
        self.seen.append(np.array([np.bincount(distances, own.ravel(), MAX_TOKENS) / len(own) for own in weights]))
        return super().attend(queries, keys, values)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with unlabelled/")
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    pool = [p.sequence[:TILE] for p in read_proteins(args.data / "unlabelled/swissprot.faa.gz")]
    pool = [sequence for sequence in pool if len(sequence) == TILE]
    checkpoint, device, seen = Checkpoint(find_weights("small")), Device("cpu"), list[np.ndarray]()
    model = Esm2(checkpoint, checkpoint.depth, device)
    for sequence in random.Random(0).sample(pool, min(PROTEINS, len(pool))):
        pack = Watched([sequence], model.rotary, device)
        pack.seen = seen
        list(model.states(pack))
    weights = np.reshape(seen, (-1, checkpoint.depth, checkpoint.heads, MAX_TOKENS)).mean(axis=0)
    reach = 2 * (np.cumsum(weights[..., ::-1], axis=-1) >= UNSEEN).sum(axis=-1) + 8
    # Where a head looks over a third of a tile, skipping saves next to nothing.
    rows = (json.dumps(row) for row in np.where(reach > TILE // 3, MAX_TOKENS, reach).tolist())
    args.out.write_text("[\n " + ",\n ".join(rows) + "\n]\n")


if __name__ == "__main__":
    main()
