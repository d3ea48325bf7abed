"""Where a step of distilling runs and for how long, and the features that cavscan itself makes of the corpus."""

import argparse
import math
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from distil_corpus import Batch, Corpus
from torch import Tensor

from cavscan.embed import open_encoder
from cavscan.embed.esm2 import MAX_TOKENS
from cavscan.embed.models import Weights
from cavscan.embed.projection import Projection, sharpen
from cavscan.native.devices import choose_device
from cavscan.records import FEATURE_LENGTH, Features
from cavscan.system.parallel import Workers, allowed_cores

Tensors = dict[str, Tensor]  # a batch on the device


def parser_for(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("model", help="a size of ESM-2, small, or a folder")
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--tokens", type=int, help="in a batch; default: 65536 on a GPU, and otherwise 8192")
    parser.add_argument("--threads", type=int, default=allowed_cores())
    parser.add_argument("--every", type=int, default=3, help="a look asks one of so many tuning queries")
    parser.add_argument("--limit", type=float, default=math.inf, help="seconds after which it saves its work and stops")
    return parser


class Run:
    def __init__(self, args: argparse.Namespace) -> None:
        self._began, self._limit = time.monotonic(), args.limit
        self.device, self.threads = choose_device(args.device), args.threads
        self.on_gpu = self.device == "cuda"
        self.tokens = args.tokens or (65536 if self.on_gpu else 8192)  # in every batch, so that code compiles once
        if self.tokens < MAX_TOKENS:
            raise SystemExit(f"--tokens must be {MAX_TOKENS} at least")
        self.work, self.corpus = args.work, Corpus.load(args.work)
        self.corpus.queries = self.corpus.queries[:: args.every]
        torch.manual_seed(0)
        torch.set_num_threads(self.threads)
        self.say(f"on {self.device}, with {self.threads} threads and {self.tokens} tokens a batch")

    def say(self, what: str) -> None:
        print(f"[{time.monotonic() - self._began:5.0f} s] {what}", flush=True)

    @property
    def is_over(self) -> bool:
        return time.monotonic() - self._began >= self._limit

    def mixed(self) -> torch.autocast:
        """Most processors are far slower in bf16."""
        return torch.autocast(self.device, torch.bfloat16, enabled=self.on_gpu)

    def put(self, batch: Batch) -> Tensors:
        tensors = {name: torch.from_numpy(array) for name, array in batch.items()}
        if self.on_gpu:  # A copy from pinned memory does not wait for the work that is under way.
            return {name: tensor.pin_memory().cuda(non_blocking=True) for name, tensor in tensors.items()}
        return tensors

    def in_order(self, first: int, last: int) -> Iterator[tuple[slice, Tensors]]:
        return ((part, self.put(batch)) for part, batch in self.corpus.in_order(self.tokens, first, last))

    def by_kernels(self, weights: Weights, projection: Projection, first: int, last: int) -> Iterator[Features]:
        """Each piece's features, as a scan on the processor has them. That is several times as quick as torch there."""
        encoder = open_encoder(weights, projection.layers, "cpu")

        def features(piece: int) -> Features:
            return sharpen(encoder.features([self.corpus.sequence(piece)], [projection])[0])

        with Workers(self.threads) as workers:
            yield from workers.map(features, range(first, last))


def as_bytes(features: Tensor, batch: Tensors) -> Features:
    """From unit rows for the tokens of `in_order`, as `to_features` gives them for its residues."""
    rows = (features[batch["real"]] * FEATURE_LENGTH).round().clamp(-127, 127)
    return np.asarray(rows.to(torch.int8).cpu())
