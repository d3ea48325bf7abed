"""The search's recipe and benchmark run from start to end on tiny data."""

import json
import re
import shutil

import numpy as np
import pytest
from made_data import ROOT, make_data

from cavscan.index.space import default_space
from cavscan.search.reference import fitted


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    data, work = make_data(tmp_path_factory.mktemp("data")), tmp_path_factory.mktemp("work")
    # The domains of life-dev need relatives, and the scan a dictionary.
    for ending in (".faa.gz", ".bed"):
        shutil.copy(data / f"pfam/human-dev{ending}", data / f"life/life-dev{ending}")
        shutil.copy(data / f"life/life-train{ending}{'.gz' * (ending == '.bed')}", data / f"pfam/human-dev{ending}")
    shutil.copy(ROOT / "test-data/format-1.cavs", work / "tuning.cavs")
    return data, work


@pytest.mark.parametrize(
    ("part", "row"),
    [
        ("scop", r"\| cavscan \| 1.000 \| 1.000 "),
        ("filter", r"\| cavscan --exhaustive \| \d"),
        ("motifs", r"\| trained on a family \| [1-9] \| [1-9] \| 0.000 "),
        ("whole", r"\| cavscan \| [1-9] \| 1.000 "),
        ("speed", r"\| cavscan, without embedding \| 2 \| \d"),
        ("scan", r"\| human-dev \| index \| [1-9] \| 0 "),
    ],
    ids=lambda text: text if text.isalpha() else "",
)
def test_the_benchmark_prints_its_table(script, part, row):
    assert re.search(row, script("benchmarks/search.py", part, "--threads", 1, "--peers", "phmmer"))


def test_the_search_is_fitted_anew(script, tmp_path, monkeypatch):
    monkeypatch.setattr("cavscan.search.sieve.SPREADS", -9)  # or too few unrelated pairs pass
    script("recipes/fit_search.py", "--out", tmp_path / "search.json")
    new, old = json.loads((tmp_path / "search.json").read_text()), fitted(default_space())
    assert new != old and new["significance"]["weights"].keys() == old["significance"]["weights"].keys()
    assert np.linalg.norm(new["common"]) == pytest.approx(np.linalg.norm(old["common"]), rel=0.01)
