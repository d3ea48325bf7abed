"""Counting what each stage of a run takes in and lets through, and its time."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass
class Count:
    """Seconds are those of the processor, over all threads."""

    given: int = 0
    passed: int = 0
    seconds: float = 0.0


_OPEN: list[dict[str, Count]] = []
_LOCK = threading.Lock()


@contextmanager
def counting() -> Iterator[dict[str, Count]]:
    """The stages that run meanwhile in any thread, by name and in the order in which they first end."""
    counts: dict[str, Count] = {}
    _OPEN.append(counts)
    try:
        yield counts
    finally:
        _OPEN[:] = [each for each in _OPEN if each is not counts]


@contextmanager
def stage(name: str, given: int) -> Iterator[Count]:
    """All pass, unless the block sets `passed`."""
    own, started = Count(given, given), time.thread_time()
    yield own
    with _LOCK:
        for counts in _OPEN:
            total = counts.setdefault(name, Count())
            total.given, total.passed = total.given + own.given, total.passed + own.passed
            total.seconds += time.thread_time() - started
