"""Progress of work that has several steps, such as a download and then an import."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from cavscan.cli import options

if TYPE_CHECKING:
    from cavscan.system.transfer import Progress


@contextmanager
def step_bars() -> Iterator["Progress"]:
    """A new bar replaces the last whenever the unit or the total changes."""
    from tqdm.contrib.logging import logging_redirect_tqdm

    bars: dict[tuple[str, int | None], Any] = {}
    with logging_redirect_tqdm([logging.getLogger("cavscan")]), ExitStack() as shown:

        def show(unit: str, done: int, total: int | None) -> None:
            if (unit, total) not in bars:
                shown.close()
                bars.clear()
                bar = bars[unit, total] = shown.enter_context(options.progress(total, unit))
                bar.initial = bar.n = bar.last_print_n = done  # An earlier run's work tells nothing of the rate.
            bars[unit, total].update(done - bars[unit, total].n)

        yield show
