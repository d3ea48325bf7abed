"""The search's recipe and benchmark run from start to end on tiny data."""

import json
import re
import shutil

import numpy as np
import pytest
from made_data import ROOT, make_data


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


def test_chance_is_counted_at_each_length(script):
    printed = script("benchmarks/lengths.py", "--model", "small", "--threads", 1)
    assert len(re.findall(r"\| (random|real) \| \d+ \| [1-9]", printed)) >= 9


def test_the_search_is_fitted_anew(script, tmp_path):
    shipped = ROOT / "cavscan/data/small"
    shutil.copy(shipped / "engine.json", tmp_path)
    script("recipes/fit_search.py", "--out", tmp_path / "search.json", "--model", "small")
    new, old = (json.loads((folder / "search.json").read_text()) for folder in (tmp_path, shipped))
    assert new != old and new["significance"]["weights"].keys() == old["significance"]["weights"].keys()
    assert np.linalg.norm(new["weighting"]["common"]) == pytest.approx(0.45, rel=0.01)
    assert np.abs(np.sum(np.multiply(new["weighting"]["ends"], old["weighting"]["ends"]), axis=1))[:3].min() > 0.95
    new, old = (json.loads((folder / "engine.json").read_text()) for folder in (tmp_path, shipped))
    assert new["scan"] == old["scan"]
