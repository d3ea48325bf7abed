"""The second step of distilling an encoder: a teacher's features of the corpus. docs/distilling.md has all three.

python recipes/distil_teacher.py WORK 150M
python recipes/distil_teacher.py WORK 35M --own-projection

The first learns a head on the model from pairs of relatives, which each turn aligns anew with its own features.
The second takes the projection that cavscan has, and suits a processor. Run again, either goes on with the features.
"""

import argparse
import copy
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np
import torch
from distil_batches import Batches
from distil_corpus import TAUGHT
from distil_loss import in_words, pair_losses
from distil_probe import sensitivity
from distil_run import Run, Tensors, as_bytes, parser_for
from muon import Muon
from torch import Tensor, nn
from torch.nn.functional import dropout, gelu, linear, pad
from trainable import Body, compiled, features_of, is_matrix

from cavscan.background import background_for
from cavscan.embed.models import Weights, find_weights
from cavscan.records import FEATURES, Features
from cavscan.system.outputs import replacing
from cavscan.system.parallel import Workers

STEP = 24  # whitened states are kept as bytes, with this many to a standard deviation


class Head(nn.Module):
    """It reads the states along their `width` principal directions, and starts as a rotation of the main ones."""

    def __init__(self, states: int, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(states))
        self.register_buffer("scale", torch.ones(states))
        self.register_buffer("whiten", torch.zeros(width, states))
        self.linear = nn.Parameter(pad(torch.linalg.qr(torch.randn(FEATURES, FEATURES))[0], (width - FEATURES, 0)))
        self.up = nn.Parameter(torch.randn(width * 4 // 3, width) / width**0.5)
        self.down = nn.Parameter(torch.zeros(FEATURES, len(self.up)))

    def fit_whitening(self, states: Tensor) -> None:
        self.mean, self.scale = states.mean(0), states.std(0) + 1e-6
        covariance = ((states - self.mean) / self.scale).T.cov().double()
        variances, directions = (each[..., -len(self.whiten) :] for each in torch.linalg.eigh(covariance))
        self.whiten = (directions / (variances + 0.02).sqrt()).T.float().contiguous()

    def forward(self, whitened: Tensor, owners: Tensor, dropped: float = 0.0) -> Tensor:
        rows = dropout(whitened / STEP, dropped)
        return features_of(linear(rows, self.linear) + linear(gelu(linear(rows, self.up)), self.down), owners)


def _whitened(states: Tensor, mean: Tensor, scale: Tensor, whiten: Tensor) -> Tensor:
    return (linear((states - mean) / scale, whiten).float() * STEP).round().clamp(-127, 127).to(torch.int8)


class Teacher:
    def __init__(self, run: Run, weights: Weights, width: int) -> None:
        self._run, self._body = run, Body(weights).requires_grad_(False).to(run.device)
        for tensor in self._body.tensors:
            if run.on_gpu and is_matrix(tensor):
                tensor.data = tensor.data.bfloat16()
        self.head = Head(self._body.width, min(width, self._body.width)).to(run.device)

    @torch.no_grad()
    def _states(self, batch: Tensors) -> Tensor:
        with self._run.mixed():
            return self._body(batch["tokens"], batch["positions"], batch["bounds"], self._run.on_gpu)

    @torch.no_grad()
    def _whitened(self, batch: Tensors) -> Tensor:
        states, head = self._states(batch), self.head
        with self._run.mixed():
            return compiled(_whitened, self._run.on_gpu)(states, head.mean, head.scale, head.whiten)

    @torch.no_grad()
    def _features(self, whitened: Tensor, batch: Tensors) -> Features:
        with self._run.mixed():
            return as_bytes(self.head(whitened, batch["owners"]), batch)

    def features(self, first: int, last: int) -> Iterator[Features]:
        return (self._features(self._whitened(batch), batch) for _, batch in self._run.in_order(first, last))

    def learn(self, args: argparse.Namespace) -> Features:
        """Keeps the head of the best turn, and returns its features up to the end of the sample."""
        run, head, corpus, sampled = self._run, self.head, self._run.corpus, int(self._run.corpus.sampled)
        some = islice(run.in_order(corpus.tested, sampled), 4)
        head.fit_whitening(torch.cat([self._states(batch)[batch["real"]] for _, batch in some]))
        kept = torch.empty(corpus.bounds[sampled], len(head.whiten), dtype=torch.int8, device=run.device)
        for part, batch in run.in_order(0, sampled):
            kept[part] = self._whitened(batch)[batch["real"]]

        def rows(batch: Tensors) -> Tensor:
            return kept[batch["source"].clamp(min=0).long()]

        def look(name: str) -> tuple[float, dict[str, Tensor], Features]:
            features = np.empty((len(kept), FEATURES), np.int8)
            for part, batch in run.in_order(0, sampled):
                features[part] = self._features(rows(batch), batch)
            figure, words = sensitivity(corpus, features, run.threads)
            run.say(f"{name}: {words}")
            return figure, copy.deepcopy(head.state_dict()), features

        best = latest = look("whitened")
        for turn, kind in enumerate(["linear"] * args.linear + ["deep"] * args.deep, 1):
            for parameter in head.up, head.down:
                parameter.requires_grad_(kind == "deep")
            muon = Muon((each for each in head.parameters() if each.requires_grad), momentum=0.93, decay=0.05)
            batches = Batches(corpus, latest[2], run.tokens).stream(run, turn * args.steps)
            for step, batch in enumerate(map(run.put, islice(batches, args.steps))):
                with run.mixed():
                    features = head(rows(batch), batch["owners"], 0.05)
                (losses := pair_losses(features, batch, step)).sum().backward()
                muon.step(2e-3 * min(1, (step + 1) / 20) * (1 - step / args.steps))
            del batches  # and with them their processes
            latest = look(f"turn {turn}, {kind}: {in_words(losses)}")
            best = max(latest, best, key=lambda each: each[0])
            if run.is_over:
                break
        head.load_state_dict(best[1])
        return best[2]


def append(run: Run, parts: Iterable[Features]) -> None:
    """Until the time is over, and while the next part is made."""
    with (run.work / TAUGHT).open("ab") as file, Workers(1) as writer:
        for _ in writer.map(file.write, parts, ahead=2):  # of more, a stop could cancel one and write the next
            if run.is_over:
                break


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--own-projection", action="store_true", help="learn no head")
    parser.add_argument("--linear", type=int, default=3, help="turns with a linear head")
    parser.add_argument("--deep", type=int, default=2, help="further turns, with a hidden layer beside it")
    parser.add_argument("--steps", type=int, default=500, help="in a turn")
    parser.add_argument("--width", type=int, default=1536, help="bytes that are kept of each residue of the sample")
    args = parser.parse_args()
    run, weights = Run(args), find_weights(args.model)
    corpus, saved, made_by = run.corpus, run.work / "teacher.pt", [weights.model.checksum, args.own_projection]
    teacher, learned = None if args.own_projection else Teacher(run, weights, args.width), []
    if saved.exists():
        earlier, head = torch.load(saved, "cpu")
        if earlier != made_by:
            parser.error(f"{run.work} has another teacher's features; delete {saved} to start anew")
        if teacher:
            teacher.head.load_state_dict(head)
    else:
        learned = [teacher.learn(args)] if teacher else []
        (run.work / TAUGHT).write_bytes(b"")
        with replacing(saved) as path:
            torch.save((made_by, teacher and teacher.head.state_dict()), path)

    # A run that was killed can have left a part of a piece.
    done = corpus.pieces_in((run.work / TAUGHT).stat().st_size // FEATURES)
    with (run.work / TAUGHT).open("ab") as file:
        file.truncate(corpus.bounds[done] * FEATURES)
    pieces = int(corpus.sampled) if learned else done, len(corpus.bounds) - 1
    if teacher:
        append(run, chain(learned, teacher.features(*pieces)))
    else:
        projection = background_for(weights, weights.depth, run.threads).projection
        append(run, run.by_kernels(weights, projection, *pieces))
    features = corpus.taught(run.work)
    run.say(f"{len(features):,} of {len(corpus.letters):,} residues have features")
    if not teacher and len(features) == len(corpus.letters):
        run.say(f"teacher: {sensitivity(corpus, features, run.threads)[1]}")


if __name__ == "__main__":
    main()
