"""What the recipes of encoders share: ESM-2 with all its weights free, and features that have gradients."""

import json
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.numpy import save
from torch import Tensor, nn
from torch.nn.attention.varlen import varlen_attn
from torch.nn.functional import embedding, normalize, pad, scaled_dot_product_attention

from cavscan.embed.esm2 import MAX_TOKENS, Checkpoint
from cavscan.embed.models import Weights
from cavscan.embed.packing import rotate
from cavscan.embed.projection import NEIGHBOURS, SHARED, Projection, layers_read
from cavscan.embed.tensors import read_tensor
from cavscan.embed.torch_esm2 import Tensors, after_attention, before_attention, norm
from cavscan.records import FEATURES
from cavscan.system.outputs import replacing

BLOCK = {  # a checkpoint's names for each field of `Block`
    "attention_in": [f"attention.self.{part}" for part in ("query", "key", "value")],
    "attention_out": ["attention.output.dense"],
    "up": ["intermediate.dense"],
    "down": ["output.dense"],
    "attention_norm": ["attention.LayerNorm"],
    "feed_norm": ["LayerNorm"],
}
SETTINGS = "model_type", "num_hidden_layers", "num_attention_heads", "position_embedding_type", "token_dropout"
STRETCH = 32  # rows that are sharpened together; NEIGHBOURS at least


def is_matrix(tensor: Tensor) -> bool:
    """The table of embeddings does not count as one."""
    return tensor.dim() == 2 and len(tensor) >= FEATURES


@cache
def compiled(function: Callable, wanted: bool) -> Callable:
    """For arguments that always have the same shapes. What torch fails to compile runs as it is."""
    if not wanted:
        return function
    torch._dynamo.config.suppress_errors = True
    return torch.compile(function, dynamic=False)


def _attention_inputs(x: Tensor, cos: Tensor, sin: Tensor, block: Tensors) -> tuple[Tensor, Tensor, Tensor]:
    q, k, v = (each.unflatten(1, (-1, 2 * cos.shape[-1])) for each in before_attention(x, block))
    return rotate(q, cos, sin).to(v.dtype), rotate(k, cos, sin).to(v.dtype), v.contiguous()


def _attend(q: Tensor, k: Tensor, v: Tensor, bounds: Tensor) -> Tensor:
    """`Pack.attend` gathers rows, which is slow to differentiate."""
    if q.is_cuda:
        return varlen_attn(q, k, v, bounds, bounds, MAX_TOKENS, MAX_TOKENS).flatten(1)
    parts = zip(*(each.transpose(0, 1)[None].split(bounds.diff().tolist(), 2) for each in (q, k, v)), strict=True)
    return torch.cat([scaled_dot_product_attention(*each)[0].transpose(0, 1) for each in parts]).flatten(1)


class Body(nn.Module):
    """It gives the states of the layers that features come from, side by side."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        checkpoint = Checkpoint(weights)
        self.layers, self.config = layers_read(weights.depth), {key: weights.config[key] for key in SETTINGS}
        self.width = checkpoint.width * len(self.layers)
        with safe_open(weights.file, "np") as file:
            names = [name for name in file.keys() if name.endswith(("weight", "bias"))]  # noqa: SIM118
        self.names = [name for name in names if name.startswith(("esm.encoder.", "esm.embeddings.word"))]
        self.tensors = nn.ParameterList(torch.tensor(read_tensor(weights.file, name)) for name in self.names)
        self.register_buffer("rotary", torch.tensor(checkpoint.rotary), persistent=False)

    def forward(self, tokens: Tensor, positions: Tensor, bounds: Tensor, fast: bool = False) -> Tensor:
        """[token, width], for sequences that lie end to end between `bounds`. With `fast`, the blocks are compiled."""
        named, kept = dict(zip(self.names, self.tensors, strict=True)), []
        cos, sin = self.rotary[positions, None].chunk(2, -1)
        x = embedding(tokens, named["esm.embeddings.word_embeddings.weight"])
        x = 0.88 * x if self.config["token_dropout"] else x  # as in Checkpoint
        for layer in range(1, self.layers[-1] + 1):
            prefix = f"esm.encoder.layer.{layer - 1}"
            block = {field: _pair(named, *(f"{prefix}.{name}" for name in names)) for field, names in BLOCK.items()}
            attended = _attend(*compiled(_attention_inputs, fast)(x, cos, sin, block), bounds)
            x = compiled(after_attention, fast)(x, attended, block)
            if layer in self.layers[:-1]:
                kept.append(x)
        return torch.cat([*kept, norm(x, _pair(named, "esm.encoder.emb_layer_norm_after"))], 1)

    @torch.no_grad()
    def save(self, folder: Path, projection: tuple[Tensor, Tensor, Tensor] | None = None, step: float = 0.0) -> None:
        """Write a model's folder, with the mean, scale and weights of its projection.

        Matrices take a byte a weight, with a scale for each row. That is at least `step` of the row's deviation.
        """
        arrays = {}
        for name, tensor in zip(self.names, self.tensors, strict=True):
            if is_matrix(tensor):
                scale = torch.maximum(tensor.abs().amax(1) / 127, step * tensor.std(1)).clamp(min=1e-20)[:, None]
                arrays[f"{name}.scale"], tensor = scale.cpu().numpy(), (tensor / scale).round().to(torch.int8)
            arrays[name] = tensor.detach().cpu().numpy()
        if projection:
            mean, scale, weights = (each.detach().cpu().contiguous().numpy() for each in projection)
            arrays |= Projection(self.layers, mean, scale, weights.astype("f2")).tensors()
        folder.mkdir(exist_ok=True)
        (folder / "config.json").write_text(json.dumps(self.config, indent=1) + "\n")
        with replacing(folder / "model.safetensors") as path:
            path.write_bytes(save(arrays))


def _pair(named: Mapping[str, Tensor], *names: str) -> list[Tensor]:
    parts = [[named[f"{name}.{part}"] for name in names] for part in ("weight", "bias")]
    return [torch.cat(each) if each[1:] else each[0] for each in parts]


def less_neighbours(rows: Tensor, owners: Tensor) -> Tensor:
    """As `embed.projection.sharpen`, but for the last change of length. `owners` numbers each row's sequence."""

    def with_neighbours(stretches: Tensor) -> Tensor:
        return torch.cat([stretches[:-2], stretches[1:-1], stretches[2:]], 1)

    ends = STRETCH, STRETCH + -len(rows) % STRETCH
    around = with_neighbours(pad(rows, (0, 0, *ends)).unflatten(0, (-1, STRETCH)))
    theirs = with_neighbours(pad(owners, ends, value=-1).view(-1, STRETCH))
    places, middle = torch.arange(3 * STRETCH, device=rows.device), slice(STRETCH, 2 * STRETCH)
    near = ((places[middle, None] - places).abs() <= NEIGHBOURS) & (theirs[:, middle, None] == theirs[:, None])
    return rows - SHARED / (2 * NEIGHBOURS + 1) * (near.to(rows.dtype) @ around).flatten(0, 1)[: len(rows)]


def features_of(projected: Tensor, owners: Tensor) -> Tensor:
    """Of unit length."""
    return normalize(less_neighbours(normalize(projected.float(), dim=1), owners), dim=1)


def robust_mean(losses: Tensor) -> Tensor:
    """Some pairs are misaligned, and those should not rule the gradient."""
    return (losses.clamp(max=8) + 0.25 * (losses - 8).relu()).mean()
