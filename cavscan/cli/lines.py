"""Writing the several text outputs of one command."""

from collections.abc import Iterable

from cavscan.system.outputs import text_output


def write_lines(outputs: Iterable[tuple[str | None, Iterable[str]]]) -> None:
    """Write the lines to each path that is given."""
    for path, lines in outputs:
        if path:
            with text_output(path) as handle:
                handle.writelines(lines)
