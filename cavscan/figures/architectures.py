"""The domains of many proteins, one protein a row, on one scale."""

from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import PolyCollection
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from numpy.typing import NDArray

from cavscan.core import Call, Result
from cavscan.errors import InputError, UsageError
from cavscan.figures.rows import OTHER, Look, Row, looks_of, ordered, rows_of
from cavscan.figures.trees import draw_tree
from cavscan.read.lists import Listed
from cavscan.report import layout
from cavscan.report.canvas import GREY, WIDTH, edge, figure_format, rendered, styled
from cavscan.report.figure import mark_keys, names_of, paint
from cavscan.system.files import PathLike
from cavscan.system.outputs import replacing

MOST_PROTEINS = 500  # two metres of paper
_ROW, _LEGEND_LINE = 0.17, 0.16  # inches
_LEGEND_WIDTH = 115  # letters
_FONT = 6
_LEVELS = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 13))
_JAGGED = np.linspace(-1, 1, 5), np.arange(5) % 2
# The heights of the points of a shape's end, and how far each lies within the bound.
_ENDS = {
    "RE": (np.array([-1, 1]), np.zeros(2)),
    "HH": (np.array([-1, 0, 1]), np.array([1, 0, 1])),
    "EL": (_LEVELS, 1.6 * (1 - np.sqrt(1 - _LEVELS**2))),
}


def plot_architectures(
    results: Iterable[Result], path: PathLike, order: PathLike | Iterable[str] | None = None
) -> None:
    """Write the figure of a scan's results as SVG, PDF or PNG, by the suffix of `path`.

    order: the proteins to draw, as their ids or as the file of a list or a tree.
    """
    content = architectures(*ordered(rows_of(results), order), figure_format(path))
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def _outline(left: float, right: float, shape: str, partial: str, tooth: float) -> NDArray[np.float64]:
    """[corner, x or y], from -1 to 1 in y."""
    (rising, first), (falling, last) = (_JAGGED if end in partial else _ENDS[shape] for end in "NC")
    tooth = min(tooth, (right - left) / 4)
    return np.array([[*left + tooth * first, *right - tooth * last], [*rising, *falling[::-1]]]).T


def _key(name: str, look: Look) -> Line2D:
    corners = _outline(-1.8, 1.8, look.shape, "", 0.8)
    marker = Path(np.vstack([corners, corners[:1]]), closed=True)
    return Line2D([], [], label=name, color=look.colour, marker=marker, markersize=11, linewidth=0, markeredgewidth=0)


def _free_stretch(call: Call, others: Iterable[Call]) -> tuple[int, int]:
    """The longest part of a call that no shorter one, which is drawn over it, hides."""
    stretches, start = [], call.start
    for other in sorted(others, key=lambda other: other.start):
        if other.end - other.start < call.end - call.start and other.start < call.end and other.end > start:
            stretches.append((start, other.start))
            start = other.end
    return max([*stretches, (start, call.end)], key=lambda stretch: stretch[1] - stretch[0])


def architectures(rows: Sequence[Row], tree: Listed | None, kind: str) -> bytes:
    if not (longest := max((row.length for row in rows), default=0)):
        raise InputError("there is no protein to draw")
    if len(rows) > MOST_PROTEINS:
        limit = f"a figure holds {MOST_PROTEINS} proteins, and these are {len(rows):,}"
        raise UsageError(f"{limit}; choose some with --order, --motif or --protein")
    drawn = [(n, call) for n, row in enumerate(rows) for call in sorted(row.calls, key=lambda it: it.start - it.end)]
    calls = [call for _, call in drawn]
    looks, motifs = looks_of(rows), layout.motifs_of(calls)
    named = {look: "other" if look == OTHER else " · ".join(names_of(motifs[key])) for key, look in looks.items()}
    keys: list[Artist] = [*(_key(name, look) for look, name in named.items()), *mark_keys(calls)]
    columns = _LEGEND_WIDTH // (8 + max((len(str(key.get_label())) for key in keys), default=0))
    labels = [row.label if len(row.label) <= 44 else f"{row.label[:21]}…{row.label[-22:]}" for row in rows]
    labels = [layout.shorten(label, 44) for label in labels]
    size = WIDTH, _ROW * len(rows) + _LEGEND_LINE * -(-len(keys) // columns) + 0.7

    with styled("", [*labels, *(name for each in motifs.values() for name in names_of(each))], size, kind) as figure:
        panels = figure.subplots(1, 1 + bool(tree), width_ratios=[1, 4][not tree :], squeeze=False)[0]
        for each in panels:
            each.set_ylim(len(rows) - 0.4, -0.6)
        if tree:
            draw_tree(panels[0], tree)
        axes = panels[-1]
        axes.set(xlim=(edge(0), edge(longest)), xlabel="Residue")
        axes.locator_params("x", integer=True)
        axes.set_yticks(range(len(rows)), labels, fontsize=6.5)
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
        axes.hlines(range(len(rows)), edge(0), [edge(row.length) for row in rows], "#c3c9d0", linewidth=2, zorder=0)
        if keys:
            figure.legend(handles=keys, loc="outside lower center", ncols=columns, frameon=False, fontsize=6.5)
        # Only the finished layout tells which names fit into their shapes.
        figure.draw_without_rendering()
        figure.set_layout_engine("none")
        points = 72 * WIDTH * axes.get_position().width / longest  # of a residue
        font, names = FontProperties(size=_FONT), {key: names_of(motif)[0] for key, motif in motifs.items()}
        widths = {key: text_to_path.get_text_width_height_descent(name, font, False)[0] for key, name in names.items()}
        outlines, paints = [], []
        for place, call in drawn:
            (shape, colour), pale = looks[call.motif.id], layout.is_pale(call)
            corners = _outline(edge(call.start), edge(call.end), shape, call.partial, 3 / points)
            outlines.append(corners * (1, 0.38) + (0, place))
            thin = (call.end - call.start) * points < 1.5  # a white outline would cover it
            paints.append(paint(colour, pale=pale) | ({"edgecolor": colour} if thin else {}))
            start, end = _free_stretch(call, rows[place].calls)
            if widths[call.motif.id] + 3 + 3 * bool(call.partial or shape != "RE") < (end - start) * points:
                middle, ink = edge(start) + (end - start) / 2, "black" if pale else "white"
                axes.text(middle, place, names[call.motif.id], color=ink, size=_FONT, ha="center", va="center_baseline")
        faces, edges, lines = ([each[name] for each in paints] for name in ("facecolor", "edgecolor", "linewidth"))
        if outlines:
            shapes = PolyCollection(outlines, facecolors=faces, edgecolors=edges, linewidths=lines)
            axes.add_collection(shapes, autolim=False)
        for place in (place for place, row in enumerate(rows) if not row.length):
            axes.text(edge(0), place, "no call", color=GREY, size=_FONT, style="italic", va="center_baseline")
        return rendered(figure, kind)
