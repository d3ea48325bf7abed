"""One protein's track at every layer of the model."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.patches import Patch
from numpy.typing import NDArray

from cavscan.core import Protein, Region
from cavscan.report.canvas import draw_track, edge, figure_of, name_row, panels_of
from cavscan.report.layout import label, shorten
from cavscan.system.files import PathLike

_KNOWN = "#e3e6ea"


def plot_layers(
    protein: Protein, tracks_by_layer: Mapping[int, NDArray[np.float32]], known: Sequence[Region], path: PathLike
) -> None:
    """Write one row a layer, the first on top, with the known regions shaded, as SVG, PDF or PNG.

    Each row has a scale of its own, with a tick at its peak, since the size of a score differs between layers.
    """
    layers = sorted(tracks_by_layer)
    names = shorten(", ".join(dict.fromkeys(label(region.motif) for region in known)), 80)
    with figure_of(protein, [names], min(0.36 * len(layers), 9) + 1, path) as figure:
        panels = panels_of(figure, protein, [1] * len(layers), hspace=0)
        for axes, layer, shade in zip(panels, layers, np.linspace(0.75, 0.1, len(layers)), strict=True):
            for region in known:
                axes.axvspan(edge(region.start), edge(region.end), color=_KNOWN, linewidth=0)
            draw_track(axes, tracks_by_layer[layer], to_hex(colormaps["viridis"](shade)))
            name_row(axes, f"Layer {layer}")
            peak = float(tracks_by_layer[layer].max(initial=0))
            axes.set_yticks([peak], [f"{peak:.3g}"])
        if known:
            key = Patch(color=_KNOWN, label=f"Known: {names}")
            figure.legend(handles=[key], loc="outside lower center", frameon=False)
