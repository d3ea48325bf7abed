"""One round of learning a projection; each further round starts from the last one's output.

python recipes/learn_projection.py DATA CACHE OUT.safetensors [--start EARLIER.safetensors]

With --start left out, the first round starts from whitening. OUT has the layout of a bundle's background.safetensors.
The paper's 69 families, and every protein that is set aside or reported on, are left out. It needs torch.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file
from torch.nn.functional import cross_entropy, normalize
from tuning import Tuning

from cavscan import background, native
from cavscan.builder.fitting import Crop, crop, example_weights
from cavscan.builder.lineup import line_up
from cavscan.bundle import bundles
from cavscan.dictionary.selection import shared_words
from cavscan.embed.projection import SHARED, Projection, sharpen
from cavscan.embed.store import stored
from cavscan.embed.tiles import embed_stream
from cavscan.native.alignment import Target, best_path
from cavscan.native.chains import Strips, ballots
from cavscan.records import Columns, Features, column_signs, to_columns
from cavscan.system.parallel import Workers

FAMILIES, WIDTH = 48, 24  # a batch has three examples of each family, over this many columns
STEP = 16  # hidden states are kept as bytes, in sixteenths of a standard deviation


@dataclass
class Family:
    states: np.ndarray  # [residue, feature] of all its crops
    rows: np.ndarray  # [example, column]: the residue in that column, or -1; one more column of -1 stands for none
    alike: np.ndarray  # [example, example]
    columns: Columns
    first: Features  # of its first example, whose residues lie in the columns `first_path`
    first_path: np.ndarray


def lined_up(crops: Sequence[Crop], states: Sequence[np.ndarray], start: Projection) -> Family:
    features = [sharpen(start.apply(rows * (start.scale / STEP) + start.mean)) for rows in states]
    segments, weights = [rows[c.start : c.end] for c, rows in zip(crops, features, strict=True)], example_weights(crops)
    lineup, offset = line_up(segments, weights), 0
    rows = np.full((len(crops), lineup.width + 1), -1)
    for row, each, path in zip(rows, crops, lineup.paths, strict=True):
        row[path[path >= 0]] = offset + each.start + np.flatnonzero(path >= 0)
        offset += len(each.sequence)
    alike = shared_words([each.segment for each in crops])
    return Family(
        np.vstack(states), rows, alike, to_columns(lineup.sums(weights)), segments[0][:256], lineup.paths[0][:256]
    )


def relatives(families: Sequence[Family]) -> Iterator[list[tuple[Family, np.ndarray]]]:
    """Each family and up to three like it, with the column of theirs that matches each of its own, or -1."""
    lengths = np.array([len(family.columns) for family in families])
    signs = column_signs(np.concatenate([f.columns for f in families]))
    spans = np.column_stack([lengths.cumsum() - lengths, lengths.cumsum()])
    pipeline = bundles()["esm2-35m"].search
    strips = Strips(signs, spans, (stage := pipeline.stages[-1]).mesh, pipeline.band)
    for family in families:
        group, query = [(family, np.arange(len(family.columns)))], Target(family.first)
        chains = stage.best(ballots(family.first, stage.mesh), strips) / np.sqrt(np.minimum(lengths, query.length))
        for other in (families[n] for n in np.argsort(-chains)[:7] if families[n] is not family):
            path, matching = (
                best_path(other.columns, query, least=25 + query.length / 2),
                np.full(len(family.columns) + 1, -1),
            )
            if path.max() >= 0:
                matching[family.first_path] = path
                group.append((other, matching[:-1]))
        yield group[:4]


def batch(groups: Sequence[list[tuple[Family, np.ndarray]]], random: np.random.Generator) -> tuple[np.ndarray, ...]:
    """States [family, 3, WIDTH, feature], and which are there. Relatives come aligned, to be told apart."""
    states, present = [], []
    for number in random.permutation(len(groups))[:FAMILIES]:
        first = random.integers(len(groups[number][0][1]) - WIDTH + 1)
        for family, matching in groups[number]:
            rows, picked = family.rows[:, matching[first : first + WIDTH]], []
            merit = (rows >= 0).mean(axis=1) + 0.3 * random.random(len(rows))
            for _ in range(3):  # unlike examples teach most
                picked.append(merit.argmax())
                merit -= 2 * family.alike[picked[-1]]
                merit[picked] = -np.inf
            states.append(family.states[rows[picked]])
            present.append(rows[picked] >= 0)
        if len(states) >= FAMILIES:
            break
    return np.array(states[:FAMILIES]), np.array(present[:FAMILIES])


def loss(projected: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
    """A column should pick its own residue out of the batch, and an example its own family, each by a margin."""
    mask = present[..., None].float()
    z = normalize(projected, dim=-1) * mask
    z = normalize(z - SHARED * z.sum(2, keepdim=True) / (mask.sum(2, keepdim=True) + 2), dim=-1) * mask
    total, count = torch.zeros(()), len(z)
    for query, others in ((0, [1]), (1, [0, 2]), (2, [0, 1])):
        cavs, held = normalize(z[:, others].sum(1), dim=-1, eps=1e-3), present[:, others].any(1)
        both = present[:, query] & held
        scores = 25 * cavs.flatten(0, 1) @ z[:, query].flatten(0, 1).T - 2 * torch.eye(count * WIDTH)
        each = cross_entropy(scores, torch.arange(count * WIDTH), reduction="none")
        total += (each.clamp(max=8) + 0.2 * (each - 8).relu())[both.flatten()].mean()  # some are misaligned
        means = z[:, query].flatten(1) @ cavs.flatten(1).T / (present[:, query].float() @ held.float().T + 3)
        each = cross_entropy(20 * (means - 0.08 * torch.eye(count)), torch.arange(count), reduction="none")
        total += each.clamp(max=6)[both.sum(1) >= 10].mean()
    return total / 3


def learn(families: Sequence[Family], start: Projection, steps: int) -> Projection:
    groups, random = list(relatives(families)), np.random.default_rng(0)
    # Descent is far quicker on weights that act on whitened states.
    sample = torch.tensor(np.concatenate([family.states[:160] for family in families[:500]])) / STEP
    variances, directions = torch.linalg.eigh(sample.T.cov())
    whiten = directions / (variances + 0.05).sqrt() @ directions.T
    weights = (torch.tensor(start.weights).float() @ whiten.inverse()).requires_grad_()
    optimizer = torch.optim.AdamW([weights], 2e-3, betas=(0.9, 0.98), weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min((step + 1) / 20, 1.02 - step / steps))
    for step in range(steps):
        states, present = map(torch.tensor, batch(groups, random))
        value = loss(states / STEP @ (weights @ whiten).T, present)
        optimizer.zero_grad()
        value.backward()
        optimizer.step()
        schedule.step()
        if step % max(1, steps // 10) == 0:
            print(f"step {step}: loss {value.item():.3f}")
    return replace(start, weights=(weights @ whiten).detach().half().numpy())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("data", "cache", "out", "--start"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--steps", type=int, default=1200)
    parser.add_argument("--families", type=int, help="default: all; each takes about 2 MB of memory")
    args = parser.parse_args()
    tuning = Tuning(args.data, args.cache, "teacher")
    encoder, model, left_out = (
        tuning.trainer.learner.embedder.encoder,
        tuning.trainer.weights.model,
        {*tuning.set_aside, *tuning.paper_proteins},
    )
    groups = [
        [crop(e) for e in choice.chosen if e.protein.id not in left_out]
        for motif, choice in tuning.unseen.items()
        if motif not in tuning.paper_families
    ]
    groups = [crops for crops in groups if len(crops) >= 3][: args.families]
    with Workers() as workers:
        hidden = list(embed_stream(encoder.embed, background.background_pieces(), workers, encoder.batch_residues))
        start = background.whitening(hidden, tuning.trainer.last_layer)
        start = Projection.from_tensors(load_file(args.start)) if args.start else start

        def embed(sequences: Iterator[str]) -> Iterator[np.ndarray]:
            for rows in embed_stream(encoder.embed, sequences, workers, encoder.batch_residues):
                yield np.rint((rows - start.mean) / start.scale * STEP).clip(-127, 127).astype(np.int8)

        setting = f"{model.checksum} {replace(start, weights=0 * abs(start.weights)).checksum}"
        rows = stored(embed, [each.sequence for crops in groups for each in crops], args.cache, setting, native.BUILD)
        states = ([*islice(rows, len(crops))] for crops in groups)
        families = list(workers.map(lambda pair: lined_up(*pair, start), zip(groups, states, strict=True)))
    learned = learn([family for family in families if len(family.columns) >= WIDTH], start, args.steps)
    args.out.write_bytes(background.make_background(hidden, learned).to_bytes(model))


if __name__ == "__main__":
    main()
