"""Writing the several text outputs of one command."""

from collections.abc import Iterable
from contextlib import ExitStack

from cavscan.system.files import stage_text


def write_lines(outputs: Iterable[tuple[str | None, Iterable[str]]]) -> None:
    """Write the lines to each path that is given. No file takes its place until all are written."""
    with ExitStack() as stack:
        for path, lines in outputs:
            if path:
                stage_text(stack, path, lines)
