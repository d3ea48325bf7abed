"""A command's warnings, for its page to repeat."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def kept_warnings() -> Iterator[list[tuple[str, str]]]:
    """A list that gains a note for each warning."""
    notes: list[tuple[str, str]] = []

    class Keeper(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            notes.append(("warning", f"Warning: {record.getMessage()}."))

    logging.getLogger("cavscan").addHandler(keeper := Keeper(logging.WARNING))
    try:
        yield notes
    finally:
        logging.getLogger("cavscan").removeHandler(keeper)
