"""Train the packaged encoder from ESM-2 8M. It needs torch, and goes on from WORK if it was stopped.

cavscan build recipes/teacher.yaml --set DATA=DATA --out teacher.cavs
python recipes/train_encoder.py DATA teacher.cavs WORK

WORK/encoder is a model's folder with its projection, written anew at each report of the loss. Follow it with
probe_encoder.py. When it is done, copy it to cavscan/data/small, and fit its bundle.
"""

import argparse
import time
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from encoder_pairs import Pairs, Window
from encoder_student import Student, families_of, matched, pair_loss, sharpened
from muon import Muon
from torch import Tensor
from tuning import left_out, life_tuning_proteins

from cavscan import Dictionary, Example, read_examples, read_regions
from cavscan.embed.models import find_weights
from cavscan.records import FEATURES

PARTS = {"residues": 1.0, "stretches": 0.6, "long ones": 0.6, "chance": 0.6, "teacher": 14.0}  # of the loss
SOURCES = "pfam/human-train", "pfam/other-species", "life/life-train"


def training_examples(data: Path) -> list[Example]:
    """Without the proteins that are reported or tuned on, those near them, and any with a family of the paper's."""
    examples = [
        example
        for name in SOURCES
        for example in read_examples(data / f"{name}.faa.gz", data / f"{name}.bed.gz", exclude_labels=["partial"])
    ]
    paper = {region.motif.id for region in read_regions(data / "paper/train.bed")}
    barred = left_out(data) | {protein.id for protein in life_tuning_proteins(data)}
    barred |= {example.protein.id for example in examples if example.motif.id in paper}
    return [example for example in examples if example.protein.id not in barred]


def _root(matrix: Tensor, power: float, ridge: float) -> Tensor:
    values, directions = torch.linalg.eigh(matrix)
    return directions * (values + ridge) ** power @ directions.T


@torch.no_grad()
def start_head(student: Student, batches: Sequence[list[Window]], pool: ThreadPoolExecutor) -> None:
    """The directions that relatives share most, and a regression on the teacher's CAVs."""
    states = list(pool.map(torch.no_grad()(lambda batch: student.states([w.sequence for w in batch])), batches))
    student.mean, scale = torch.cat(states).mean(0), torch.cat(states).std(0)
    student.whiten = _root(((torch.cat(states) - student.mean) / scale).T.cov(), -0.5, 0.05) / scale
    rows = [
        sharpened((each - student.mean) @ student.whiten.T, [w.sequence for w in batch])
        for each, batch in zip(states, batches, strict=True)
    ]
    spread = _root(torch.cat(rows).T.cov(), -0.5, 0.02)
    for _ in range(2):  # the first alignments are by letters alone
        shared, towards = 0, 0
        for x, batch in zip(rows, batches, strict=True):
            pairs, inside, cavs = matched(batch, x @ student.head[FEATURES:].T)
            shared, towards = shared + x[pairs[0]].T @ x[pairs[1]], towards + cavs.T @ x[inside]
        student.head[FEATURES:] = towards @ spread @ spread
    values, directions = (each[..., -FEATURES:] for each in torch.linalg.eigh(spread @ (shared + shared.T) @ spread))
    # A CAV keeps one sign a feature, which loses least when every feature matters alike: hence the rotation.
    rotation = torch.linalg.qr(torch.randn(FEATURES, FEATURES))[0]
    student.head[:FEATURES] = rotation @ (spread @ directions * values.clamp(min=0) ** 0.5).T
    for half in student.head.split(FEATURES):
        half /= half.square().mean().sqrt() * 16


def losses(student: Student, batch: Sequence[Window]) -> Tensor:
    features, guesses = student([each.sequence for each in batch])
    pairs, inside, cavs = matched(batch, guesses)
    return torch.stack([*pair_loss(features, families_of(batch), pairs), 1 - (guesses[inside] * cavs).sum(1).mean()])


def train(student: Student, pairs: Pairs, args: argparse.Namespace, pool: ThreadPoolExecutor) -> Iterator[int]:
    """Yields the number of steps done, whenever that was saved."""
    parameters = list(student.parameters())
    saved, done, muon = args.work / "state.pt", 0, Muon(parameters, momentum=0.9)
    if saved.exists():
        weights, moments, done = torch.load(saved)
        student.load_state_dict(weights)
        muon.load_state_dict(moments)
    else:
        start_head(student, [pairs.batch(args.batch, -n) for n in range(1, args.start + 1)], pool)
    yield done

    def gradients(seed: int) -> Sequence[Tensor]:
        loss = losses(student, pairs.batch(args.batch, seed)) @ torch.tensor([*PARTS.values()])
        return torch.autograd.grad(loss, parameters)

    for step in range(done + 1, args.steps + 1):
        parts = pool.map(gradients, range(step * args.batches, (step + 1) * args.batches))
        for parameter, each in zip(parameters, zip(*parts, strict=True), strict=True):
            parameter.grad = sum(each)
        muon.step(args.rate * min(step / 10, 1, 0.03 + 2 * (1 - step / args.steps)), pool.map)
        if step % args.every == 0 or step == args.steps:
            torch.save((student.state_dict(), muon.state_dict(), step), saved.with_suffix(".part"))
            saved.with_suffix(".part").replace(saved)
            yield step


@torch.no_grad()
def export(student: Student, folder: Path) -> None:
    weights = student.head[:FEATURES] @ student.whiten
    scale = 1 / weights.square().mean(0).sqrt()
    student.body.save(folder, (student.mean, scale, weights * scale))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("data", "teacher", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--steps", type=int, default=600)
    parser.add_argument("--batch", type=int, default=2200, help="residues")
    parser.add_argument("--batches", type=int, default=4, help="in a step")
    parser.add_argument("--rate", type=float, default=6e-4)
    parser.add_argument("--start", type=int, default=60, help="batches from which the head starts")
    parser.add_argument("--every", type=int, default=50, help="steps between reports")
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    source, teacher, examples = find_weights("8M"), Dictionary.load(args.teacher), training_examples(args.data)
    held = {motif.id for motif in teacher.motifs if zlib.crc32(motif.id.encode()) % 25 == 0}
    pairs, student = Pairs(teacher, examples, {motif.id for motif in teacher.motifs} - held), Student(source)
    unseen = [Pairs(teacher, examples, held).batch(args.batch, seed) for seed in range(min(10, args.start))]
    with ThreadPoolExecutor(args.threads) as pool:
        for step in train(student, pairs, args, pool):
            export(student, args.work / "encoder")
            found = torch.stack(list(pool.map(torch.no_grad()(lambda batch: losses(student, batch)), unseen))).mean(0)
            report = ", ".join(f"{name} {value:.3f}" for name, value in zip(PARTS, found, strict=True))
            print(time.strftime("%X"), f"step {step}, on families held out: {report}", flush=True)


if __name__ == "__main__":
    main()
