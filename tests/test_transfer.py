"""Resumed and checked downloads, from a server on loopback."""

import hashlib
from pathlib import Path

import pytest
from loopback import serving

from cavscan.errors import InputError, OutputError
from cavscan.system import transfer

CONTENT = bytes(range(256)) * 40
MD5 = hashlib.md5(CONTENT).hexdigest()


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setattr(transfer, "PAUSES", (0,))
    with serving({"big": CONTENT}) as site:
        yield site


@pytest.mark.parametrize("ranges", [True, False])
def test_a_broken_download_goes_on_within_a_run_and_in_the_next(site, tmp_path, ranges):
    site.cuts["big"], site.ranges, told = [1000, 2000], ranges, []
    with pytest.raises(InputError, match="big: cannot be downloaded"):
        transfer.fetch_file(f"{site.url}/big", tmp_path / "big", MD5)
    assert not (tmp_path / "big").exists()
    for _ in range(2):
        transfer.fetch_file(f"{site.url}/big", tmp_path / "big", MD5, lambda *step: told.append(step))
    assert [first for _, first in site.requests] == ([0, 1000, 3000] if ranges else [0, 0, 0])
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [CONTENT]
    assert told[-1] == ("byte", len(CONTENT), len(CONTENT))


def test_a_whole_part_is_taken_and_one_of_another_release_is_not(site, tmp_path):
    (tmp_path / f".big.{MD5[:12]}.partial").write_bytes(CONTENT)
    (tmp_path / ".big.0123456789ab.partial").write_bytes(b"older")
    transfer.fetch_file(f"{site.url}/big", tmp_path / "big", MD5)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [CONTENT]


def test_a_file_with_another_checksum_is_not_kept(site, tmp_path):
    with pytest.raises(InputError, match="not the published"):
        transfer.fetch_file(f"{site.url}/big", tmp_path / "big", "0" * 32)
    assert not [*tmp_path.iterdir()]


def test_a_missing_file_is_asked_for_once(site):
    with pytest.raises(InputError, match="none: cannot be downloaded: Not Found"):
        transfer.fetch_text(f"{site.url}/none")
    assert len(site.requests) == 1


def test_the_data_folder_follows_the_environment(monkeypatch):
    for name, value, folder in [
        ("CAVSCAN_DATA", "/a", "/a"),
        ("XDG_DATA_HOME", "/b", "/b/cavscan"),
        ("HOME", "/c", "/c/.local/share/cavscan"),
    ]:
        monkeypatch.setenv(name, value)
        assert transfer.data_folder() == Path(folder)
        monkeypatch.delenv(name)


def test_one_run_at_a_time_installs_a_thing(tmp_path):
    with transfer.installing(tmp_path, "x"), pytest.raises(OutputError, match="another"):
        transfer.installing(tmp_path, "x").__enter__()
