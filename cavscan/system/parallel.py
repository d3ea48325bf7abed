"""Streaming work through threads, in order and in bounded memory."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from numbers import Integral
from pathlib import Path
from types import TracebackType
from typing import TypeVar

from threadpoolctl import threadpool_limits

from cavscan.errors import UsageError
from cavscan.system.sharing import belong_to

Item = TypeVar("Item")
Done = TypeVar("Done")


def allowed_cores(root: Path = Path("/")) -> int:
    """The cores that this process may keep busy, by its affinity and by the quotas of its control groups.

    joblib's `cpu_count` reads the quota of the topmost group alone, and so misses those of a job or of a service.
    """
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controllers and "cpu" not in controllers.split(","):
                continue
            files = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
            group = Path(path.lstrip("/"))
            # Version 1's mount can list its controllers in another order than the kernel does here.
            top = root / "sys/fs/cgroup"
            mounts = [each for each in top.iterdir() if "cpu" in each.name.split(",")] if controllers else [top]
            for folder in (mount / each for mount in mounts for each in (group, *group.parents)):
                with suppress(OSError, ValueError):  # no such file, or "max"
                    quota, period = map(int, " ".join((folder / name).read_text() for name in files).split())
                    if quota > 0:
                        limits.append(math.ceil(quota / period))
    return min(limits)


def batched(items: Iterable[Item], size: Callable[[Item], int], budget: int) -> Iterator[list[Item]]:
    """Runs of items, each closed once its sizes reach the budget. An item counts for at least one."""
    batch: list[Item] = []
    total = 0
    for item in items:
        batch.append(item)
        total += max(1, size(item))
        if total >= budget:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


class Workers:
    """The one pool of a run. Inside it, the numerical libraries start no threads of their own."""

    def __init__(self, threads: int | None = None) -> None:
        if threads is not None and (not isinstance(threads, Integral) or threads < 0):
            raise UsageError(f"threads is {threads!r}; give a whole number above 0, or None for every core")
        self.threads = threads or allowed_cores()

    def __enter__(self) -> "Workers":
        self._limits = threadpool_limits(1)
        self._pool: ThreadPoolExecutor = ThreadPoolExecutor(self.threads, "cavscan", lambda: belong_to(self._pool))
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._pool.shutdown(cancel_futures=True)
        self._limits.restore_original_limits()

    def map(self, function: Callable[[Item], Done], items: Iterable[Item], ahead: int = 4) -> Iterator[Done]:
        """Results in the order of the items, with at most `ahead` items a thread under way."""
        waiting: deque[Future[Done]] = deque()
        for item in items:
            waiting.append(self._pool.submit(function, item))
            while waiting and (len(waiting) >= ahead * self.threads or waiting[0].done()):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
