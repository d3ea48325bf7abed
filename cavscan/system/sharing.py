"""Letting one large piece of work use the idle threads of the pool that it runs in."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from typing import TypeVar

Item = TypeVar("Item")
Done = TypeVar("Done")

_thread = threading.local()


def belong_to(pool: Executor) -> None:
    _thread.pool = pool


def shared(function: Callable[[Item], Done], items: Iterable[Item]) -> list[Done]:
    """Results in the order of the items. This thread does all that no other has begun, so it never waits in vain."""
    items = list(items)
    if len(items) < 2 or not hasattr(_thread, "pool"):
        return [function(item) for item in items]
    offered = [_thread.pool.submit(function, item) for item in reversed(items)][::-1]  # the others start from the end
    own = {number: function(items[number]) for number, future in enumerate(offered) if future.cancel()}
    return [own[number] if number in own else future.result() for number, future in enumerate(offered)]
