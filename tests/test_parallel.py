import os
import subprocess
import sys
import threading

import pytest

from cavscan.system.parallel import Workers, allowed_cores
from cavscan.system.sharing import shared


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        ("0::/a/b", {"a/cpu.max": "250000 100000", "a/b/cpu.max": "max 100000"}, 3),
        ("0::/", {"cpu.max": "max 100000"}, 8),
        (
            "2:cpu,cpuacct:/j",
            {"cpu,cpuacct/j/cpu.cfs_quota_us": "50000\n", "cpu,cpuacct/j/cpu.cfs_period_us": "100000"},
            1,
        ),
        ("4:cpuacct,cpu:/j", {"cpu,cpuacct/cpu.cfs_quota_us": "200000", "cpu,cpuacct/cpu.cfs_period_us": "100000"}, 2),
        ("2:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 8),
    ],
)
def test_the_default_respects_affinity_and_quota(tmp_path, monkeypatch, groups, files, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: set(range(8)), raising=False)
    for name, text in {"proc/self/cgroup": groups, **{f"sys/fs/cgroup/{n}": t for n, t in files.items()}}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert allowed_cores(tmp_path) == expected


def test_a_failed_job_stops_the_run_and_leaves_no_thread():
    before = threading.active_count()
    with pytest.raises(ZeroDivisionError), Workers(3) as workers:
        list(workers.map(lambda n: 1 / n, range(-5, 10**9)))
    assert threading.active_count() == before


def test_help_imports_nothing_heavy():
    script = """
import contextlib, sys
from cavscan.cli import COMMANDS, main
for command in COMMANDS:
    with contextlib.suppress(SystemExit):
        main([command, "--help"])
sys.exit(" ".join(sys.modules.keys() & {"numpy", "torch", "sklearn", "matplotlib", "Bio"}) or 0)
"""
    subprocess.run([sys.executable, "-c", script], check=True, stdout=subprocess.DEVNULL)


@pytest.mark.parametrize("threads", [1, 2])
def test_a_piece_of_work_shares_its_parts_with_idle_threads_and_waits_for_no_busy_one(threads):
    meeting = threading.Barrier(threads, timeout=30)  # it opens only if that many threads take a part at once
    with Workers(threads) as workers:
        (parts,) = workers.map(lambda count: shared(lambda n: (meeting.wait(), n)[1], range(count)), [threads])
        assert parts == list(range(threads))
        assert list(workers.map(lambda count: shared(abs, range(count)), [5] * 9)) == [[0, 1, 2, 3, 4]] * 9
