"""Bindings of features.h: from hidden states to features."""

import numpy as np

from cavscan.native import PANEL, array, call, real, work_space
from cavscan.native.transformer import Matrix
from cavscan.records import FEATURE_LENGTH, FEATURES, Features, Floats

_LENGTH = real(float(FEATURE_LENGTH))


def project(matrix: Matrix, mean: Floats, scale: Floats, panels: Floats) -> Features:
    """The direction of (hidden - mean) / scale @ weights.T, for each lane of hidden states from `to_panels`."""
    if panels.shape[1:] != (matrix.width, PANEL) or matrix.rows != FEATURES:
        raise ValueError(f"panels of shape {panels.shape[1:]} cannot be projected from {matrix.width} features")
    out, work = np.empty((len(panels) * PANEL, FEATURES), np.int8), work_space((matrix.width + FEATURES) * PANEL)
    inputs = (array(each, np.float32, matrix.width) for each in (mean, scale))
    call("project", matrix, *inputs, array(panels, np.float32), len(panels), _LENGTH, array(out, np.int8), work)
    return out


def subtract_neighbours(features: Features, reach: int, share: float) -> Features:
    """The direction of each row, less `share` of the sum of those within `reach` of it, which it is one of."""
    if features.shape[1:] != (FEATURES,) or reach < 0:
        raise ValueError(f"features of shape {features.shape} have no neighbours within {reach}")
    rows, out = array(np.ascontiguousarray(features), np.int8), np.empty(features.shape, np.int8)
    call("subtract_neighbours", rows, len(features), reach, real(share), _LENGTH, array(out, np.int8))
    return out
