import numpy as np


def from_signs(columns):
    """[column, feature] of +1 and -1."""
    return np.unpackbits(columns["signs"], axis=1, bitorder="little").astype(np.float32) * 2 - 1
