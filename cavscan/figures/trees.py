"""A tree beside the rows, or above the columns, of a figure."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from cavscan.read.lists import Listed
from cavscan.report.canvas import GREY


def draw_tree(axes: Axes, tree: Listed, *, upright: bool = False) -> None:
    """Leaf n lies at n. A dotted line leads from each tip to the edge that the figure's rows or columns start at."""
    lines = np.array(tree.branches)  # [line, end, depth or place]
    deepest = lines[..., 0].max() or 1
    tips = np.zeros(len(tree.names))
    for depth, place in lines[lines[:, 0, 1] == lines[:, 1, 1], 1]:
        if place.is_integer():  # A fork can lie level with a leaf, but is no deeper.
            tips[int(place)] = max(tips[int(place)], depth)
    leaders = np.array([[(depth, place), (deepest, place)] for place, depth in enumerate(tips)])
    for each, style in ((leaders, {"linestyles": ":", "linewidths": 0.3}), (lines, {"linewidths": 0.6})):
        segments = list(each[..., ::-1] if upright else each)
        axes.add_collection(LineCollection(segments, colors=GREY, capstyle="projecting", **style), autolim=False)
    axes.set(**{"ylim": (deepest, -0.03 * deepest)} if upright else {"xlim": (-0.03 * deepest, deepest)})
    axes.set_axis_off()
