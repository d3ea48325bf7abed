"""One protein's calls and known annotations, drawn over its tracks."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch, Polygon
from matplotlib.text import Text

from cavscan.core import Call, Motif, Region, Result
from cavscan.report import layout
from cavscan.report.canvas import GREY, draw_track, edge, figure_of, name_row, panels_of
from cavscan.system.files import PathLike

log = logging.getLogger(__name__)

MAX_TRACKS = 16  # fills a page
_LANE, _TRACK, _LEGEND_LINE = 0.24, 0.5, 0.16  # heights in inches
_LEGEND_WIDTH = 115  # letters


def plot_protein(result: Result, path: PathLike, known: Sequence[Region] = ()) -> None:
    """Write the figure as SVG, PDF or PNG, by the suffix of `path`."""
    others = [*map(layout.as_call, known)]
    regions = [*result.calls, *others]
    motifs = layout.motifs_of(regions)
    tracks = layout.track_order(result)[:MAX_TRACKS]
    if len(result.tracks) > MAX_TRACKS:
        log.warning("drawing %d of %d tracks; `cavscan report` shows them all", MAX_TRACKS, len(result.tracks))
    colours = layout.colours([[*tracks, *(region.motif.id for region in regions)]])
    rows = ({"Known": others} if known else {}) | {"Calls": list(result.calls)}
    heights = [_LANE * (max(layout.lanes(row), default=0) + 1) for row in rows.values()] + [_TRACK] * len(tracks)
    untracked = (motif for motif in motifs.values() if motif.id not in tracks)
    keys = [Patch(label=" · ".join(names_of(motif)), **paint(colours[motif.id])) for motif in untracked]
    keys += mark_keys(regions)
    columns = _LEGEND_WIDTH // (8 + max((len(str(key.get_label())) for key in keys), default=0))
    legend_height = _LEGEND_LINE * -(-len(keys) // columns)
    names = [*tracks, *(name for motif in motifs.values() for name in names_of(motif))]

    with figure_of(result.protein, names, sum(heights) + 0.09 * len(heights) + legend_height + 0.7, path) as figure:
        panels = panels_of(figure, result.protein, heights)
        labels = []
        for axes, (name, row) in zip(panels, rows.items(), strict=False):
            name_row(axes, name)
            labels += _draw_architecture(axes, row, len(result.protein.sequence), motifs, colours)
        for axes, motif_id in zip(panels[len(rows) :], tracks, strict=True):
            name_row(axes, "\n".join(names_of(motifs.get(motif_id, Motif(motif_id)))), colours[motif_id])
            for call in result.calls:
                if call.motif.id == motif_id:
                    axes.axvspan(edge(call.start), edge(call.end), color=colours[motif_id], alpha=0.1, linewidth=0)
            draw_track(axes, result.tracks[motif_id], colours[motif_id])
            if axes is not panels[len(rows)]:
                axes.sharey(panels[len(rows)])
                axes.autoscale(axis="y")
        if tracks:
            panels[len(rows)].set_title("Score per residue", loc="left", fontsize=6, color=GREY, pad=2)
        if keys:
            figure.legend(handles=keys, loc="outside lower center", ncols=columns, frameon=False, fontsize=6.5)
        figure.draw_without_rendering()
        for text, shape in labels:
            text.set_visible(text.get_window_extent().width < shape.get_window_extent().width - 2)


def names_of(motif: Motif) -> list[str]:
    return [layout.shorten(name, 20) for name in dict.fromkeys([layout.label(motif), motif.id])]


def paint(colour: str, *, lost: bool = False, pale: bool = False) -> dict[str, Any]:
    if lost:
        return {"facecolor": "white", "edgecolor": colour, "linestyle": (0, (3, 2)), "linewidth": 0.7}
    if pale:
        return {"facecolor": [0.75 + part / 4 for part in to_rgba(colour)], "edgecolor": colour, "linewidth": 0.7}
    return {"facecolor": colour, "edgecolor": "white", "linewidth": 0.4}


def mark_keys(regions: Sequence[Call]) -> list[Patch]:
    """A legend's entries for the marks that these calls have."""
    keys = []
    if pale := {"clan level" if each.level == "clan" else "weak candidate" for each in filter(layout.is_pale, regions)}:
        keys.append(Patch(label=f"pale: {' or '.join(sorted(pale))}", **paint(GREY, pale=True)))
    if any(region.lost for region in regions):
        keys.append(Patch(label="dashed: lost the region", **paint(GREY, lost=True)))
    if any(region.partial for region in regions):
        keys.append(Patch(label="jagged end: partial", visible=False))
    return keys


def _draw_architecture(
    axes: Axes, regions: Sequence[Call], length: int, motifs: Mapping[str, Motif], colours: Mapping[str, str]
) -> list[tuple[Text, Polygon]]:
    """Returns each label with its shape: only the finished layout tells whether it fits."""
    lanes = layout.lanes(regions)
    axes.set_ylim(max(lanes, default=0) + 0.5, -0.5)
    axes.set_yticks([])
    axes.yaxis.label.set_y(1 - 0.5 / (max(lanes, default=0) + 1))
    axes.spines["left"].set_visible(False)
    axes.axhline(0, color="#c3c9d0", linewidth=2.5, zorder=0)
    labels = []
    for region, lane in zip(regions, lanes, strict=True):
        colour, lost, pale = colours[region.motif.id], region.lost, layout.is_pale(region)
        tooth = min(length / 150, (region.end - region.start) / 4)
        left, right = (tooth * (end in region.partial) for end in "NC")
        heights = [lane + 0.2 * step for step in range(-2, 3)]
        corners = [(edge(region.start) + left * (i % 2), y) for i, y in enumerate(heights)]
        corners += [(edge(region.end) - right * (i % 2), y) for i, y in enumerate(reversed(heights))]
        shape = Polygon(corners, **paint(colour, lost=lost, pale=pale))
        if region.end - region.start < length / 300:  # a white outline would cover so thin a box
            shape.set_edgecolor(colour)
        axes.add_patch(shape)
        middle, name = (edge(region.start) + edge(region.end)) / 2, names_of(motifs[region.motif.id])[0]
        ink = "black" if lost or pale else "white"
        text = axes.text(middle, lane, name, color=ink, fontsize=6.5, ha="center", va="center_baseline")
        text.set_in_layout(False)
        labels.append((text, shape))
    return labels
