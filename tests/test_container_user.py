"""A scan as a container or a cluster runs it: a user whom nobody knows, read-only weights and no network."""

import subprocess
import sys

import pytest

# Under this id the files of whoever runs the tests stay in reach, Python among them, but root's powers are gone.
UNSHARE = ["unshare", "--net", "--map-user=54321", "--map-group=54321"]
CONFINED = """
import os, pwd, sys
assert os.getuid() not in [entry.pw_uid for entry in pwd.getpwall()]
assert open("/proc/net/route").readlines()[1:] == []
assert not os.access(sys.argv[1], os.W_OK) and not os.access(".", os.W_OK)
"""


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run([sys.executable, "-m", "cavscan", "download", "--to", folder], check=True)
    (model,) = folder.iterdir()
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    yield model
    subprocess.run(["chmod", "-R", "u+w", folder], check=True)


@pytest.mark.parametrize("home", ["unset", "missing"])
def test_a_scan_needs_no_home_no_passwd_entry_no_network_and_no_writable_weights(run, data, weights, home):
    environment = {"PATH": "/usr/bin:/bin"} | ({"HOME": str(weights.parent / "home")} if home == "missing" else {})

    def python(*arguments):
        command = [*UNSHARE, sys.executable, *arguments]
        done = subprocess.run(command, cwd=weights.parent, env=environment, capture_output=True, text=True)
        assert done.returncode == 0 and not done.stderr, done.stderr
        return done.stdout

    python("-c", CONFINED, weights)
    older = "scan", data / "vav.faa", "--dictionary", data / "format-1.cavs"
    assert python("-m", "cavscan", *older, "--model", weights, "--quiet") == run(*older).out
    calls = python("-m", "cavscan", "scan", data / "vav.faa", "--quiet")
    assert "\tPF00017\tSH2\t" in calls
    assert calls == run("scan", data / "vav.faa").out
