"""The last step of distilling an encoder: train all weights of a student. docs/distilling.md has all three.

python recipes/distil_student.py WORK 8M fast --seconds 300

WORK/NAME is a model's folder with its projection, written anew at each look, and WORK/NAME-held-out is the same just
before the late folds join. Run again, it goes on from WORK/NAME.pt.
"""

import argparse
import copy
import math
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import islice

import numpy as np
import torch
from distil_batches import Batches
from distil_corpus import Batch
from distil_loss import in_words, pair_losses
from distil_probe import sensitivity
from distil_run import Run, Tensors, as_bytes, parser_for
from muon import Muon
from torch import Tensor, nn
from torch.nn.functional import linear
from trainable import Body, compiled, features_of

from cavscan.background import own_projection
from cavscan.embed.models import Weights, find_weights
from cavscan.embed.projection import Projection
from cavscan.records import FEATURE_LENGTH, FEATURES, Features
from cavscan.system.outputs import replacing

SAVED_EVERY = 600  # seconds of training
AGREEMENT = 0.95  # the least mean cosine of cavscan's features of a saved student with ours, for training to start


def _heads(states: Tensor, mean: Tensor, scale: Tensor, heads: Tensor, owners: Tensor) -> list[Tensor]:
    return [features_of(each, owners) for each in linear((states - mean) / scale, heads).chunk(2, 1)]


class Student(nn.Module):
    """`head` gives the features. `guess` only guesses at the teacher's, and is thrown away."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.body = Body(weights)
        self.register_buffer("mean", torch.zeros(self.body.width))
        self.register_buffer("scale", torch.ones(self.body.width))
        self.head, self.guess = (nn.Parameter(torch.zeros(FEATURES, self.body.width)) for _ in range(2))

    def states(self, run: Run, batch: Tensors, fast: bool = False) -> Tensor:
        with run.mixed():
            return self.body(batch["tokens"], batch["positions"], batch["bounds"], fast)

    def forward(self, run: Run, batch: Tensors, fast: bool = False) -> list[Tensor]:
        states, heads = self.states(run, batch, fast), torch.cat([self.head, self.guess])
        with run.mixed():
            return compiled(_heads, fast)(states, self.mean, self.scale, heads, batch["owners"])

    @torch.no_grad()
    def start(self, run: Run, taught: Features, own: Projection | None) -> None:
        """Both heads start as a regression on the teacher, unless the model has a projection of its own.

        That one is only turned towards the teacher's features, which changes no cosine.
        """
        some = list(islice(run.in_order(run.corpus.tested, run.corpus.pieces_in(len(taught))), 4))
        x = torch.cat([self.states(run, batch)[batch["real"]] for _, batch in some])
        y = torch.tensor(np.concatenate([taught[part] for part, _ in some])).to(x)
        self.mean, self.scale = torch.tensor(own.mean).to(x) if own else x.mean(0), x.std(0) + 1e-6
        x = (x - self.mean) / self.scale
        head = guess = torch.linalg.solve(x.T @ x / len(x) + 0.05 * torch.eye(x.shape[1]).to(x), x.T @ y / len(x)).T
        if own:
            head = torch.tensor(own.weights / own.scale).to(x) * self.scale
            left, _, right = torch.linalg.svd(y.T @ x @ head.T)
            head = left @ right @ head
        self.head.copy_(head / head.std() * 0.06)
        self.guess.copy_(guess / guess.std() * 0.06)

    @torch.no_grad()
    def features(self, run: Run, last: int) -> Features:
        """Of the first pieces."""
        return np.concatenate([as_bytes(self(run, batch)[0], batch) for _, batch in run.in_order(0, last)])


@dataclass
class Progress:
    step: int = 0
    seconds: float = 0.0
    looked: float = -1.0  # the share of the training that was done at the last look


class Training:
    """What is looked at and written is a running average of the student, which smooths the noise of the steps."""

    def __init__(self, run: Run, args: argparse.Namespace) -> None:
        weights, self._saved = find_weights(args.model), run.work / f"{args.name}.pt"
        self._run, self._args, self._taught, self._source = run, args, run.corpus.taught(run.work), weights.model
        self._student, self._progress, self._warm = Student(weights).to(run.device), Progress(), 0
        self._early = Batches(run.corpus, self._taught, run.tokens, mutate=args.mutate)
        if not self._saved.exists():
            self._student.start(run, self._taught, own_projection(weights, weights.depth))
        self._average = copy.deepcopy(self._student).requires_grad_(False)
        self._muon = Muon(self._student.parameters(), momentum=0.93, decay=args.decay)
        self._parts = self._student, self._average, self._muon
        if self._saved.exists():
            checksum, progress, *states = torch.load(self._saved, "cpu")
            if checksum != weights.model.checksum:
                raise SystemExit(f"{self._saved} started from another model; give another name")
            self._progress = Progress(**progress)
            for part, state in zip(self._parts, states, strict=True):
                part.load_state_dict(state)

    @property
    def _done(self) -> float:
        return max(self._progress.seconds / self._args.seconds, self._progress.step / self._args.steps)

    def _losses(self, student: Student, batch: Batch, step: int | None = None) -> tuple[Tensor, Tensor, Tensor]:
        """The whole loss, those on pairs, and both heads' cosines with the teacher. Only training has a `step`."""
        run, args = self._run, self._args
        tensors = run.put(batch | {"taught": self._taught.take(batch["source"].clip(min=0), axis=0)})
        own, guess = student(run, tensors, run.on_gpu and step is not None)
        real = tensors["owners"] >= 0
        targets = tensors["taught"] * real[:, None] / (FEATURE_LENGTH * real.sum())
        pairs, cosines = pair_losses(own, tensors, step), torch.stack([(each * targets).sum() for each in (own, guess)])
        return pairs.sum() + args.tie * (1 - cosines[0]) + args.teach * (1 - cosines[1]), pairs, cosines

    def _step(self, batches: Iterator[Batch]) -> None:
        began, progress, done = time.monotonic(), self._progress, self._done
        self._losses(self._student, next(batches), progress.step)[0].backward()
        self._muon.step(self._args.rate * min(1, max((progress.step + 1) / 60, done / 0.05)) * (1 - done))
        for mean, each in zip(self._average.parameters(), self._student.parameters(), strict=True):
            mean.lerp_(each.detach(), max(0.005, 8 / (progress.step + 8)))
        progress.step, self._warm = progress.step + 1, self._warm + 1
        if self._warm > 2 or not self._run.on_gpu:  # The first steps compile.
            progress.seconds += time.monotonic() - began

    def _save(self) -> None:
        if not all(each.isfinite().all() for each in self._student.parameters()):
            raise SystemExit(f"the weights are no longer finite at step {self._progress.step}; lower --rate")
        with replacing(self._saved) as path:
            torch.save((self._source.checksum, asdict(self._progress), *(p.state_dict() for p in self._parts)), path)

    @torch.no_grad()
    def _look(self, stop: float) -> None:
        run, corpus, student, name = self._run, self._run.corpus, self._average, self._args.name
        for folder in [f"{name}-held-out", name] if stop == self._args.late < 1 else [name]:
            student.body.save(run.work / folder, (student.mean, student.scale, student.head))
        weights, few = find_weights(run.work / name), min(8, corpus.tested)
        projection = own_projection(weights, weights.depth)
        features = np.concatenate([*run.by_kernels(weights, projection, 0, few if run.on_gpu else corpus.tested)])
        trained = student.features(run, few)
        agreement = (features[: len(trained)] / FEATURE_LENGTH**2 * trained).sum(axis=1).mean()
        if stop == 0 and not agreement > AGREEMENT:
            raise SystemExit(f"cavscan's features of {weights.folder} have a cosine of {agreement:.3f} with ours")
        features = student.features(run, corpus.tested) if run.on_gpu else features
        loss, pairs, cosines = self._losses(student, self._early[1 << 60])  # always one batch, and never trained on
        run.say(f"{name} at {stop:.2f}, step {self._progress.step}: {sensitivity(corpus, features, run.threads)[1]}")
        run.say(
            f"  loss {loss:.3f}: {in_words(pairs)}; cosine with the teacher {cosines[0]:.3f}, guess {cosines[1]:.3f}"
        )
        run.say(f"  cosine with cavscan's features {agreement:.3f}")
        if stop == 1:
            run.say(f"  with {FEATURES // 2} signs: {sensitivity(corpus, features, run.threads, FEATURES // 2)[1]}")

    def run(self) -> None:
        run, args, progress, batches = self._run, self._args, self._progress, None
        stops = sorted({args.late, *(n / args.looks for n in range(args.looks + 1))})
        for stop in [each for each in stops if each > progress.looked]:
            while self._done < stop:
                if run.is_over:
                    self._save()
                    run.say(f"{args.name} stops at {self._done:.2f}, step {progress.step}; run it again to go on")
                    return
                if batches is None:
                    late = stop > args.late
                    source = Batches(run.corpus, self._taught, run.tokens, True, args.mutate) if late else self._early
                    batches = source.stream(run, progress.step)
                before = progress.seconds
                self._step(batches)
                if progress.seconds // SAVED_EVERY > before // SAVED_EVERY:
                    self._save()
            batches = None if stop == args.late else batches
            self._save()
            self._look(stop)
            progress.looked = stop
            self._save()


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("name")
    parser.add_argument("--seconds", type=float, default=math.inf, help="of training in all, without the looks")
    parser.add_argument("--steps", type=int, default=math.inf, help="the same in batches; the sooner of the two counts")
    parser.add_argument("--looks", type=int, default=1, help="at the student, besides those at the start and at --late")
    parser.add_argument("--late", type=float, default=0.85, help="the share of the training without the late folds")
    parser.add_argument("--rate", type=float, default=8e-4)
    parser.add_argument("--decay", type=float, default=0.03)
    parser.add_argument("--tie", type=float, default=10, help="the weight of the teacher in the loss of the features")
    parser.add_argument("--teach", type=float, default=20, help="its weight in the loss of the guess")
    parser.add_argument("--mutate", type=float, default=0.25, help="the highest share of a stretch's residues")
    args = parser.parse_args()
    if not (0 < min(args.seconds, args.steps) < math.inf and args.looks > 0 and 0 <= args.late <= 1):
        parser.error("give --seconds or --steps; these and --looks must be above 0, and --late from 0 to 1")
    Training(Run(args), args).run()


if __name__ == "__main__":
    main()
