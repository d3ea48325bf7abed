"""Sequence logos, which Logomaker draws. A stack is as tall as its column differs from usual proteins, in bits."""

from collections.abc import Sequence

import logomaker
import numpy as np
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from cavscan.core import AMINO_ACIDS
from cavscan.dictionary.columns import letter_frequencies
from cavscan.errors import InputError
from cavscan.records import COLUMN, USUAL_SHARES, Columns, Floats, to_letters
from cavscan.report.canvas import WIDTH, figure_format, rendered, styled
from cavscan.system.files import PathLike
from cavscan.system.outputs import replacing

Source = Sequence[str] | Columns | Floats
"""Aligned segments of one length, a motif's columns, or [column, amino acid] of frequencies."""

ROW = 50  # columns
MAX_ROWS = 8  # a letter takes some milliseconds to draw
_LEAST_BITS = 0.12  # a flatter letter could not be read, and joins the grey foot of its stack
_GROUPS = {"AVLIMFWP": "#1f2328", "GSTYC": "#1a7f37", "NQ": "#8250df", "KRH": "#0969da", "DE": "#cf222e"}
_COLOURS = {letter: colour for group, colour in _GROUPS.items() for letter in group}


def logo_svg(source: Source, title: str = "") -> str:
    """One `<svg>` element, for a page."""
    text = _drawn(source, title, "svg").decode()
    return text[text.index("<svg") :]


def plot_logo(source: Source, path: PathLike, title: str = "") -> None:
    """Write the logo as SVG, PDF or PNG, by the suffix of `path`."""
    content = _drawn(source, title, figure_format(path))
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def _frequencies(source: Source) -> Floats:
    if isinstance(source, np.ndarray):
        counts = letter_frequencies(source) if source.dtype == COLUMN else source
    elif len({len(segment) for segment in source}) == 1:
        letters = np.array([to_letters(segment.upper()) for segment in source])
        counts = (letters[..., None] == np.arange(len(AMINO_ACIDS))).sum(axis=0)
        # A gap counts as a usual residue, and so does one more segment: a column of few residues proves little.
        counts = counts + USUAL_SHARES * (1 + len(source) - counts.sum(axis=1, keepdims=True))
    else:
        raise InputError("a logo needs aligned segments, all of one length")
    return np.asarray(counts / counts.sum(axis=1, keepdims=True), np.float32)


def _drawn(source: Source, title: str, kind: str) -> bytes:
    frequencies = _frequencies(source)
    if not len(frequencies):
        raise InputError("a logo needs at least one column")
    if len(frequencies) > ROW * MAX_ROWS:
        title = f"{title} (the first {ROW * MAX_ROWS} of {len(frequencies):,} columns)".strip()
        frequencies = frequencies[: ROW * MAX_ROWS]
    bits = (frequencies * np.log2(frequencies.clip(1e-9) / USUAL_SHARES)).sum(axis=1, keepdims=True)
    heights = frequencies * bits
    width, firsts = min(ROW, len(heights)), range(0, len(heights), ROW)
    size = min(WIDTH, max(1 + 0.25 * width, 0.075 * len(title))), 0.95 * len(firsts) + (0.45 if title else 0.25)
    with styled(title, (), size, kind) as figure:
        for axes, first in zip(figure.subplots(len(firsts), squeeze=False)[:, 0], firsts, strict=True):
            for column, stack in enumerate(heights[first : first + ROW], first + 1):
                floor = float(stack[stack < _LEAST_BITS].sum())
                axes.add_patch(Rectangle((column - 0.45, 0), 0.9, floor, color="#d0d7de", linewidth=0))
                for height, name in sorted(
                    e for e in zip(stack.tolist(), AMINO_ACIDS, strict=True) if e[0] >= _LEAST_BITS
                ):
                    look = {"color": _COLOURS[name], "font_name": "DejaVu Sans", "vpad": 0.04}
                    logomaker.Glyph(column, name, floor, floor := floor + height, ax=axes, **look)
            axes.set(xlim=(first + 0.5, first + width + 0.5), ylim=(0, max(2, bits.max())), ylabel="Bits")
            axes.xaxis.set_major_locator(MaxNLocator(15, integer=True, steps=[1, 2, 5, 10]))
            for letter in axes.patches:
                letter.set_in_layout(False)
        return rendered(figure, kind)
