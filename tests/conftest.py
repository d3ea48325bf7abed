import os
import runpy
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pytest
from made_data import ROOT

from cavscan import Scanner, Trainer, read_examples, read_proteins
from cavscan.cli import main

os.environ.pop("CAVSCAN_DICTIONARY", None)
# No test, nor a program that one starts, meets what the user has downloaded.
_DATA = TemporaryDirectory(prefix="cavscan-data-")
os.environ["CAVSCAN_DATA"] = _DATA.name


@pytest.fixture
def data_folder(tmp_path, monkeypatch):
    """The user's folder of downloads, for a test that writes to it."""
    monkeypatch.setenv("CAVSCAN_DATA", str(tmp_path / "downloads"))
    return tmp_path / "downloads"


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(scope="session")
def data():
    return Path(__file__).parent.parent / "test-data"


@pytest.fixture
def run(capsys):
    """Run a command in this process."""

    def run(*arguments):
        capsys.readouterr()
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        return Outcome(code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def proteins(data):
    return {protein.id: protein for protein in read_proteins(data / "proteins.faa")}


@pytest.fixture(scope="session")
def scanner():
    """With the shipped dictionary."""
    return Scanner(tracks=True)


@pytest.fixture(scope="session")
def own(data, tmp_path_factory):
    """The file of a dictionary of two motifs, sh3 and homeodomain."""
    path = tmp_path_factory.mktemp("own") / "own.cavs"
    Trainer().train([*read_examples(data / "sh3.faa"), *read_examples(data / "homeodomain.faa")], "own").save(path)
    return path


@pytest.fixture
def script(folders, monkeypatch, capsys):
    """Run a recipe or a benchmark on the `folders` of the test's module."""

    def script(name, *arguments):
        monkeypatch.syspath_prepend((ROOT / name).parent)
        monkeypatch.setattr(sys, "argv", [name, *map(str, (*folders, *arguments))])
        runpy.run_path(str(ROOT / name), run_name="__main__")
        return capsys.readouterr().out

    return script
