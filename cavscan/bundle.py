"""What was fitted together for one feature space: its projection, background, costs, filter and judging."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from cavscan.align.filter import Pipeline
from cavscan.embed.models import ModelId
from cavscan.judge.regression import Regressions
from cavscan.judge.significance import NullCurve
from cavscan.read.fasta import read_proteins

DATA = Path(__file__).parent / "data"


@dataclass(frozen=True)
class Bundle:
    """A folder of the package's data. `weights` is the SHA-256 of the encoder's."""

    name: str
    weights: str
    layer: int
    scan: Pipeline
    search: Pipeline
    null_curve: NullCurve
    regressions: Regressions

    @property
    def background_file(self) -> Path:
        """The projection, and the background's features under it. The packaged encoder has no need of this file."""
        return DATA / self.name / "background.safetensors"

    def is_for(self, weights: ModelId, layer: int) -> bool:
        return (self.weights, self.layer) == (weights.checksum, layer)


@cache
def judging() -> Regressions:
    """That of `small`. It goes by each motif's own calibration, and so serves any bundle that has none of its own."""
    return Regressions.of(json.loads((DATA / "small/bundle.json").read_bytes())["regressions"])


def _bundle(fields: dict[str, Any]) -> Bundle:
    regressions = Regressions.of(fields["regressions"]) if "regressions" in fields else judging()
    curve = NullCurve(**fields["null_curve"])
    engine = json.loads((DATA / fields["name"] / "engine.json").read_bytes())
    scan, search = Pipeline.of(engine["scan"]), Pipeline.of(engine["search"])
    return Bundle(fields["name"], fields["weights"], fields["layer"], scan, search, curve, regressions)


@cache
def bundles() -> dict[str, Bundle]:
    return {path.parent.name: _bundle(json.loads(path.read_bytes())) for path in sorted(DATA.glob("*/bundle.json"))}


def bundle_for(weights: ModelId, layer: int) -> Bundle:
    """A model or layer without a bundle of its own is treated as ESM-2 35M is."""
    return next((bundle for bundle in bundles().values() if bundle.is_for(weights, layer)), bundles()["esm2-35m"])


def background_proteins() -> list[str]:
    """Unlabelled proteins, which every bundle and method shares."""
    return [protein.sequence for protein in read_proteins(DATA / "background.faa")]


def human_pieces() -> list[str]:
    """A few pieces of proteins that together are like a human proteome."""
    return [protein.sequence for protein in read_proteins(DATA / "human.faa")]
