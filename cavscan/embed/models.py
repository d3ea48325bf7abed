"""The known models, and finding their weights."""

import json
import logging
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from cavscan.errors import ModelError
from cavscan.system.files import PathLike, file_checksum

log = logging.getLogger(__name__)

DEFAULT_MODEL = "cavscan/esm2-small"
SEARCH_MODEL = "facebook/esm2_t12_35M_UR50D"
PACKAGED = Path(__file__).parent.parent / "data" / "small"
FILES = ("config.json", "model.safetensors")


@dataclass(frozen=True, slots=True)
class ModelId:
    """Which weights: the hub id or a folder's name, the hub revision, and the SHA-256 of model.safetensors."""

    id: str
    revision: str = ""
    checksum: str = ""


KNOWN = {
    "small": ModelId(DEFAULT_MODEL, "1", "1842f668a81c97a83f313a6efb28bd9cc262132393b97c6fbd3c76f13f237ac7"),
    "8M": ModelId(
        "facebook/esm2_t6_8M_UR50D",
        "c731040fcd8d73dceaa04b0a8e6329b345b0f5df",
        "24c5fa474c48f3b754b86efe752d5f189d2bcd88190fa2270fc92b2ef3034189",
    ),
    "35M": ModelId(
        SEARCH_MODEL,
        "6fbf070e65b0b7291e7bbcd451118c216cff79d8",
        "e35647818e0e064351d4531ed480d225a002567b4b2b93ad3a9246d753150fc0",
    ),
    "150M": ModelId(
        "facebook/esm2_t30_150M_UR50D",
        "a695f6045e2e32885fa60af20c13cb35398ce30c",
        "c3f1da8aea53bddd32c246c86168c23b9fd72341fb9db9a94436f855f5053566",
    ),
    "650M": ModelId(
        "facebook/esm2_t33_650M_UR50D",
        "08e4846e537177426273712802403f7ba8261b6c",
        "a08adabb949fa67ad3c14b509d04fd60368b35007b0095e3358f81200c4f4db0",
    ),
    "ESMC-300M": ModelId(
        "biohub/ESMC-300M",
        "a59b831785f907e96e6a246b1d142bfb76df31ee",
        "0772d8fe64bb25e14fe6f23b80e3c9a7d215d0da3c6cba5bd356d7c0e0bb22cc",
    ),
    "ESMC-600M": ModelId(
        "biohub/ESMC-600M",
        "fcc9d36f5fff97d9bb69a36e3252de61cc78c968",
        "526573c304b7718f9cfd2a8adf79638feb6752eb38056968bf21d9036b7882ce",
    ),
}
_EARLIER_ESMC = ModelId(  # a folder can hold this one too
    "biohub/ESMC-600M",
    "a7e82012c83126b9eedb055fea9fa84b6c02f094",
    "e4232c30fd35fe2f57051ec88a703996ac94520580b4b836894207a3d45d9ff8",
)
_BY_CHECKSUM = {model.checksum: model for model in (*KNOWN.values(), _EARLIER_ESMC)}
_DEPTHS = {
    KNOWN[size].checksum: depth for size, depth in (("small", 6), ("8M", 6), ("35M", 12), ("150M", 30), ("650M", 33))
}
_BY_NAME = KNOWN | {model.id: model for model in KNOWN.values()}


@dataclass(frozen=True)
class Weights:
    """A model's files on this machine."""

    folder: Path
    model: ModelId

    @property
    def file(self) -> Path:
        return self.folder / "model.safetensors"

    @property
    def is_esm2(self) -> bool:
        return self.config.get("model_type") == "esm"

    @property
    def depth(self) -> int:
        """The number of layers."""
        if not isinstance(depth := self.config.get("num_hidden_layers", self.config.get("n_layers")), int):
            raise ModelError(f"{self.folder} holds neither ESM-2 nor ESM-C")
        return depth

    @property
    def default_layer(self) -> int:
        """ESM-2's last; in ESM-C, as far down as the paper's 26 of 36."""
        return self.depth if self.is_esm2 else max(1, round(self.depth * 26 / 36))

    @cached_property
    def config(self) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / "config.json").read_bytes()))
        except (ValueError, TypeError, RecursionError) as error:
            raise ModelError(f"{self.folder / 'config.json'} is damaged: {error}") from None


def is_packaged(name: PathLike) -> bool:
    return name in ("small", DEFAULT_MODEL)


def find_weights(name: PathLike, expected: ModelId | None = None) -> Weights:
    """The weights in a folder, or those of a size or hub id, downloaded if need be. They must be the expected ones."""
    if is_packaged(name):
        folder, asked = PACKAGED, KNOWN["small"]
    elif Path(name).is_dir():
        folder, asked = Path(name), ModelId(Path(name).resolve().name)
    else:
        asked = _BY_NAME.get(str(name)) or ModelId(str(name))
        if expected and expected.id == asked.id:
            asked = expected
        elif expected:
            raise ModelError(f"the weights of {expected.id} are needed, and {name} is neither that nor a folder")
        folder = _download(asked)
        asked = ModelId(asked.id, folder.name, asked.checksum)
    if missing := [file for file in FILES if not (folder / file).is_file()]:
        inner = "".join(f"; did you mean {path.parent}?" for path in sorted(folder.glob(f"*/{FILES[1]}"))[:1])
        raise ModelError(f"{folder} lacks {' and '.join(missing)}{inner}")
    checksum = file_checksum(folder / "model.safetensors")
    found = _BY_CHECKSUM.get(checksum, ModelId(asked.id, asked.revision, checksum))
    wanted = expected or asked
    if wanted.checksum not in ("", checksum):
        raise ModelError(
            f"the weights in {folder} are not those of {wanted.id}: "
            f"their SHA-256 starts {checksum[:12]}, not {wanted.checksum[:12]}"
        )
    weights = Weights(folder, found)
    _check_config(weights)
    return weights


def model_files(name: PathLike | None) -> list[Path]:
    """The files that are read if `name` is a folder, and those of the packaged encoder."""
    return [
        folder / file for folder in (PACKAGED, *([Path(name)] if name else [])) if folder.is_dir() for file in FILES
    ]


def _check_config(weights: Weights) -> None:
    """The checksum covers only the tensors, and these settings change what is computed from them."""
    if depth := _DEPTHS.get(weights.model.checksum):
        published = {"model_type": "esm", "num_hidden_layers": depth, "num_attention_heads": 20, "token_dropout": True}
        for key, value in published.items():
            if repr(found := weights.config.get(key)) != repr(value):
                raise ModelError(
                    f"{weights.folder / 'config.json'} is not that of {weights.model.id}: "
                    f"{key} is {found!r:.30}, not {value!r}"
                )


def _download(model: ModelId) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if model.id.count("/") != 1 or model.id.startswith(("/", ".")):
        raise ModelError(f"{model.id} is not a folder, a hub id or one of {', '.join(KNOWN)}: give --model FOLDER")
    revision = model.revision or None
    try:
        cached = [try_to_load_from_cache(model.id, file, revision=revision) for file in FILES]
        if all(isinstance(path, str) for path in cached):
            return Path(str(cached[0])).parent
        log.info("downloading %s", model.id)
        paths = [hf_hub_download(model.id, file, revision=revision) for file in FILES]
    except Exception as error:  # the hub's client raises the errors of whichever HTTP library it has
        cause = str(error).strip().split("\n")[0]
        raise ModelError(
            f"cannot download {model.id} ({cause}). Run `cavscan download` where there is a network, "
            "and give that folder with --model"
        ) from None
    return Path(paths[0]).parent
