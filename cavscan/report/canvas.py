"""The look that all figures share, and saving them."""

import io
import logging
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from cavscan.core import Protein
from cavscan.errors import UsageError
from cavscan.report.fonts import families_for
from cavscan.report.layout import shorten
from cavscan.system.files import PathLike
from cavscan.system.outputs import replacing

log = logging.getLogger(__name__)

WIDTH = 7.2  # inches: two columns of a journal
GREY = "#59626c"

# Without dates, the same input gives the same bytes.
_METADATA = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}
_STYLE = {
    "text.parse_math": False,  # a `$` in a name is a dollar sign
    "svg.fonttype": "none",  # text stays editable
    "svg.hashsalt": "cavscan",
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "savefig.dpi": 300,
    "font.size": 7.5,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "hatch.linewidth": 0.6,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "ytick.major.size": 2,
    "ytick.labelsize": 6,
}


def figure_format(path: PathLike) -> str:
    """The format that the suffix of `path` asks for."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in _METADATA:
        raise UsageError(f"{path}: a figure's name must end in .svg, .pdf or .png")
    return suffix


@contextmanager
def styled(title: str, names: Iterable[str], size: tuple[float, float], kind: str) -> Iterator[Figure]:
    """A titled figure of this size in inches, with fonts for `names`. Render it before the block ends."""
    title = shorten(title, 80)
    families, missing = families_for("".join([title, *names]))
    if missing and kind != "svg":  # an SVG's letters are drawn by the program that shows it
        letters = shorten("".join(sorted(missing)), 20)
        log.warning("no installed font has %s; install one, such as Noto Sans CJK, or write .svg", letters)
    with (
        matplotlib.style.context(["default", _STYLE, {"font.family": families}]),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", r"Glyph \d+ .*missing from|Matplotlib currently does not support")
        figure = Figure(figsize=size, layout="constrained")
        if title:
            figure.suptitle(title, x=0.008, ha="left", fontsize=8.5, fontweight="bold")
        yield figure


def rendered(figure: Figure, kind: str) -> bytes:
    """In memory, since matplotlib's PDF writer meets a full disk with an AttributeError."""
    figure.savefig(content := io.BytesIO(), format=kind, metadata=_METADATA[kind])
    return content.getvalue()


@contextmanager
def figure_of(protein: Protein, names: Iterable[str], height: float, path: PathLike) -> Iterator[Figure]:
    """A protein's figure, `height` inches tall, that is saved to `path` when the block ends."""
    kind = figure_format(path)
    with styled(f"{protein.id}  {protein.description}".strip(), names, (WIDTH, height), kind) as figure:
        yield figure
        with replacing(path) as temporary:
            temporary.write_bytes(rendered(figure, kind))


def edge(position: int) -> float:
    """Where a 0-based boundary lies on an axis whose tick 1 is the middle of the first residue."""
    return position + 0.5


def panels_of(figure: Figure, protein: Protein, heights: Sequence[float], **grid: float) -> list[Axes]:
    """Rows that share one axis of residues, which the last one shows."""
    panels = list(
        figure.subplots(len(heights), sharex=True, height_ratios=heights, squeeze=False, gridspec_kw=grid)[:, 0]
    )
    length = len(protein.sequence)
    ticks = MaxNLocator(10, integer=True, steps=[1, 2, 5, 10]).tick_values(0, length)
    panels[-1].set_xticks([1, *(tick for tick in ticks if 1 < tick <= length)])
    panels[-1].set(xlim=(edge(0), edge(max(length, 1))), xlabel="Residue")
    for axes in panels[:-1]:
        axes.spines["bottom"].set_visible(False)
        axes.tick_params(bottom=False)
    figure.align_ylabels()
    return panels


def draw_track(axes: Axes, track: NDArray[np.float32], colour: str) -> None:
    """One step a residue: strong above zero, where it speaks for the motif, and faint below."""
    edges = np.arange(len(track) + 1) + edge(0)
    steps = np.append(track, track[-1:])
    axes.fill_between(edges, np.maximum(steps, 0), step="post", color=colour, alpha=0.9, linewidth=0)
    axes.fill_between(edges, np.minimum(steps, 0), step="post", color=colour, alpha=0.3, linewidth=0)
    axes.axhline(0, color=GREY, linewidth=0.4)
    axes.yaxis.set_major_locator(MaxNLocator(3))


def name_row(axes: Axes, name: str, colour: str = "black") -> None:
    axes.set_ylabel(name, rotation=0, ha="right", va="center", color=colour)
