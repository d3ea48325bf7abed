"""The rows of a tally that differ most, as a heatmap."""

from collections.abc import Mapping, Sequence
from itertools import cycle, groupby

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, PowerNorm
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray
from scipy.cluster.hierarchy import leaves_list, linkage

from cavscan.errors import InputError, UsageError
from cavscan.figures.trees import draw_tree
from cavscan.read.lists import Listed
from cavscan.report.canvas import GREY, WIDTH, figure_format, rendered, styled
from cavscan.report.layout import PALETTE, shorten
from cavscan.system.files import PathLike
from cavscan.system.outputs import replacing
from cavscan.tally import Tally

TOP, MOST_ROWS = 40, 500
_ROW, _COLUMN, _LETTER = 0.135, 0.3, 0.054  # inches
_MOST_UNCLUSTERED, _MOST_NUMBERED, _MOST_NAMED = 12, 24, 60  # columns
_SHADES = ListedColormap(colormaps["Blues"](np.linspace(0.12, 1, 256))).with_extremes(bad="white")


def plot_heatmap(
    tally: Tally,
    path: PathLike,
    tested: pd.DataFrame | None = None,
    *,
    groups: Mapping[str, str] | None = None,
    top: int = TOP,
) -> None:
    """Write the heatmap as SVG, PDF or PNG, by the suffix of `path`.

    tested: what one of the tally's tests gave. Its first rows are drawn, and without it those that vary most.
    groups: each genome's group, which keeps its columns together.
    """
    content = heatmap(tally, figure_format(path), tested, groups or {}, top, None)
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def _clustered(values: NDArray[np.float64]) -> list[int]:
    return list(leaves_list(linkage(np.log1p(values), "average")) if len(values) > 2 else range(len(values)))


def _most_varied(tally: Tally, top: int) -> pd.DataFrame:
    logs = tally.matrix.astype(float).log1p()
    mean, squares = (each.sum(axis=1) / len(tally.genomes) for each in (logs, logs.power(2)))
    chosen = tally.counts_of(tally.labels.index[np.lexsort((-mean, (mean**2 - squares).round(9)))[:top]])
    return chosen.iloc[_clustered(chosen.to_numpy())] if len(tally.genomes) > 1 else chosen


def _columns(shown: pd.DataFrame, groups: Mapping[str, str]) -> list[str]:
    """Each group together. Among many genomes, so are those that are alike."""
    order: list[str] = []
    for group in dict.fromkeys([*groups.values(), None]):
        members = [genome for genome in shown if groups.get(genome) == group]
        alike = len(shown.columns) > _MOST_UNCLUSTERED
        order += [members[n] for n in _clustered(shown[members].to_numpy().T)] if alike else members
    return order


def _draw_groups(axes: Axes, groups: Sequence[str], rows: int) -> None:
    """A band above the cells."""
    colours, first = dict(zip(dict.fromkeys(groups), cycle(PALETTE))), -0.5
    for group, run in groupby(groups):
        axes.barh(-1.1, width := len(list(run)), 0.7, first, color=colours[group], linewidth=0)
        first += width
    axes.set_ylim(rows - 0.5, -1.5)
    keys = [Patch(color=colour) for colour in colours.values()]
    names = [shorten(group, 24) for group in colours]
    axes.figure.legend(keys, names, loc="outside upper center", ncols=4, frameon=False, handlelength=1)


def heatmap(
    tally: Tally, kind: str, tested: pd.DataFrame | None, groups: Mapping[str, str], top: int, order: Listed | None
) -> bytes:
    """`order` says that the tally's columns are in the order to keep, and may bring their tree."""
    if not 0 < top <= MOST_ROWS:
        raise UsageError(f"a heatmap has 1 to {MOST_ROWS} rows")
    if tally.labels.empty or (tested is not None and tested.empty):
        raise InputError("there are no calls to draw a heatmap of")
    unit, digits = tally.count.capitalize(), "{:.0f}"
    if tested is None:
        shown = _most_varied(tally, top)
    else:
        tested = tested.iloc[:top].sort_values("commoner_in", key=lambda side: side.factorize()[0], kind="stable")
        shown = tally.counts_of(tested.index)
        if len(tally.genomes) == 1:
            having, lacking = (tested[[f"listed_{each}", f"rest_{each}"]].to_numpy() for each in ("with", "without"))
            shown = pd.DataFrame(100 * having / (having + lacking), tested.index, ["listed", "rest"])
            unit, digits = "Proteins (%)", "{:.2g}"
    shown = shown if order else shown[_columns(shown, groups)]
    values, (height, width) = shown.to_numpy(), shown.shape
    names = tally.labels.loc[shown.index, "name"]
    bare = tally.by == "architecture"
    rows = [shorten(name, 44) if bare else f"{shorten(name, 40)}  {shorten(key, 20)}" for key, name in names.items()]
    columns = [shorten(str(genome), 30) for genome in shown] if width <= _MOST_NAMED else []
    tree = order if order and order.branches else None

    margin = _LETTER * max(map(len, rows)) + 1 + 0.6 * (tested is not None)
    below = 0.4 + _LETTER * max(map(len, columns), default=0)
    heights = [0.6] * bool(tree) + [max(0.9, _ROW * (height + bool(groups)))]
    size = min(WIDTH, margin + _COLUMN * max(width, 2)), sum(heights) + below + 0.25 * bool(groups)
    with styled("", [*rows, *columns, *groups.values()], size, kind) as figure:
        panels = figure.subplots(len(heights), sharex=True, height_ratios=heights, squeeze=False)[:, 0]
        axes, edges = panels[-1], (np.arange(width + 1) - 0.5, np.arange(height + 1) - 0.5)
        norm, few = PowerNorm(0.5, 0, max(values.max(), 1)), width <= _MOST_NAMED
        cells = np.ma.masked_equal(values, 0)
        lines = {"edgecolors": "#e3e6ea", "linewidth": 0.3} if few else {"rasterized": True}
        mesh = axes.pcolormesh(*edges, cells, cmap=_SHADES, norm=norm, **lines)
        for row, column in np.argwhere(values) if width <= _MOST_NUMBERED else ():
            value = values[row, column]
            text, ink = f"{value:.0f}" if value >= 10 else digits.format(value), "white" if norm(value) > 0.55 else "k"
            axes.text(column, row, text, color=ink, fontsize=5.5, ha="center", va="center_baseline", in_layout=False)
        axes.set_ylim(height - 0.5, -0.5)
        axes.set_yticks(range(height), rows, fontsize=6.5)
        turn = 0 if width <= _MOST_UNCLUSTERED and max(map(len, columns)) <= 4 else 90
        axes.set_xticks(range(len(columns)), columns, rotation=turn, fontsize=6.5 if width <= 40 else 4.5)
        axes.set_xlabel("" if few else f"{width:,} genomes")
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0)
        if groups:
            _draw_groups(axes, [str(groups.get(genome, "")) for genome in shown], height)
        if tree:
            draw_tree(panels[0], tree, upright=True)
        if tested is not None:
            beside = axes.secondary_yaxis("right")
            beside.set_yticks(range(height), [f"q = {q:.2g}" for q in tested["q_value"]], color=GREY)
            beside.tick_params(length=0)
            beside.spines[:].set_visible(False)
        ticks = MaxNLocator(4, integer=True, steps=[1, 2, 5, 10])
        inches = min(1.2, heights[-1])
        bar = figure.colorbar(mesh, ax=axes, shrink=inches / heights[-1], aspect=12, ticks=ticks, label=unit)
        bar.outline.set_visible(False)
        return rendered(figure, kind)
