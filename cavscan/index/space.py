"""The feature spaces that have a bundle. An index or a search that no dictionary chose for takes one of these."""

from functools import cache

from cavscan.background import own_projection, read_background
from cavscan.bundle import bundles
from cavscan.embed.embedder import FeatureSpace, SpaceId
from cavscan.embed.models import KNOWN, find_weights, is_packaged
from cavscan.errors import UsageError
from cavscan.system.files import PathLike


@cache
def _space(name: str) -> FeatureSpace:
    bundle = bundles()[name]
    model = next(model for model in KNOWN.values() if model.checksum == bundle.weights)
    own = own_projection(find_weights(model.id), bundle.layer) if is_packaged(model.id) else None
    projection = own or read_background(bundle.background_file).projection
    return FeatureSpace(model, projection.layers, (projection,))


def default_space(model: PathLike | None = None) -> FeatureSpace:
    """The packaged encoder's if `model` names it, and otherwise ESM-2 35M's, which finds more remote relatives."""
    weights = KNOWN["small" if model and is_packaged(model) else "35M"]
    return next(_space(bundle.name) for bundle in bundles().values() if bundle.weights == weights.checksum)


def bundled(space: SpaceId) -> FeatureSpace | None:
    """That space, if it has a bundle."""
    candidates = (_space(bundle.name) for bundle in bundles().values() if bundle.weights == space.weights)
    return next((each for each in candidates if each.id == space), None)


def size_of(space: SpaceId) -> str | None:
    """What `--model` calls the encoder of that space, if it has a bundle."""
    own = bundled(space)
    return next((size for size, model in KNOWN.items() if own and model == own.weights), None)


def require_projection(space: FeatureSpace) -> None:
    if len(space.projections) != 1:
        cause = "different projections" if space.projections else "the window method in format 1 or 2"
        raise UsageError(f"indexes and searches cannot serve dictionaries of {cause}")
