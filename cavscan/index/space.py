"""The feature space of an index that no dictionary chose, which is that of the default bundle."""

from functools import cache

from cavscan.bundle import Bundle, bundle_for
from cavscan.embed.embedder import FeatureSpace
from cavscan.embed.models import KNOWN, ModelId
from cavscan.errors import UsageError
from cavscan.methods.profile.background import Background, read_background


def default_bundle() -> Bundle:
    return bundle_for(ModelId(""), 0)


@cache
def default_background() -> Background:
    return read_background(default_bundle().background_file)


def default_space() -> FeatureSpace:
    weights = next(model for model in KNOWN.values() if model.checksum == default_bundle().weights)
    projection = default_background().projection
    return FeatureSpace(weights, projection.layers, (projection,))


def same_features(one: str, other: str) -> bool:
    """A space's name starts with what the weights were called, which for a folder is no part of what they are."""
    return one.partition(", layers ")[2] == other.partition(", layers ")[2]


def require_projection(space: FeatureSpace) -> None:
    if len(space.projections) != 1:
        cause = "different projections" if space.projections else "the window method"
        raise UsageError(f"indexes and searches cannot serve dictionaries of {cause}")
