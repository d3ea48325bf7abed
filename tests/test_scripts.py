"""recipes/ and benchmarks/ run from start to end on tiny data, so that they cannot rot."""

import gzip
import importlib
import json
import re
import runpy
import shutil
import sys
from dataclasses import replace

import numpy as np
import pytest
from made_data import ROOT, make_data

from cavscan import background, read_proteins
from cavscan.bundle import bundles
from cavscan.judge.regression import RISING, Regressions


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return make_data(tmp_path_factory.mktemp("data")), tmp_path_factory.mktemp("work")


@pytest.fixture(autouse=True)
def small_background(monkeypatch):
    """A model without a bundle embeds the whole background, which would be most of the time here."""
    monkeypatch.setattr(background, "REAL", 12)
    monkeypatch.setattr(background, "SHUFFLED", 2)


@pytest.mark.parametrize(
    ("command", "row"),
    [
        ("dev.py", r"\| cavscan \| 1.000 \| 1.000 "),
        ("company.py", r"sure calls with a His tag \| ([1-9]) \| \1 "),
        ("chance.py", r"\| Pfam \| reversed \| \d"),
        ("paper.py", r"train-five.bed \| HMMER, best threshold in hindsight \| 1.000 "),
        ("few_examples.py --draws 1 --examples 2", r"\| 2 \| over 40% \| [1-9] \| 1.000 "),
        ("five.py", r"\| 2 \| 1.000 \| 1.000 "),
        ("short_motifs.py", r"\| mean \|  \|  \| 0\.\d"),
        ("site_chance.py --motifs 2 --examples 2", r"\| human-dev \| context \| [1-9] \| \d"),
        ("elm.py", r"\| the pattern's matches, in random order \| 1.000 "),
        ("junk.py", r"\| five examples \| 2 \| low complexity \| \d+ \| 0 "),
        ("models.py --families 2 --models 8M", r"\| 8M \| 1.000 "),
        ("window.py --proteins 2 --models small", r"\| window \| small \| 0 \| [1-9] "),
        (
            f"speed.py --peers hmmsearch --dictionary {ROOT}/test-data/format-1.cavs",
            r"(?s)\| \d families \| [\d,]+ .*\| alignment \| \d",
        ),
    ],
    ids=lambda text: text.split()[0] if ".py" in text else "",
)
def test_a_benchmark_prints_its_table(script, command, row):
    name, *options = command.split()
    assert re.search(row, script(f"benchmarks/{name}", *options))


def test_the_benchmark_of_a_searchs_page_uses_the_page(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path), "--queries", "2", "--hits", "10", "--browsers", "chromium"])
    runpy.run_path(str(ROOT / "benchmarks/report.py"), run_name="__main__")
    assert "| chromium: find a protein |" in capsys.readouterr().out


def test_the_benchmark_of_tally_agrees_with_its_peers(monkeypatch, capsys, tmp_path):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path), "--genomes", "6", "--calls", "50"])
    runpy.run_path(str(ROOT / "benchmarks/tally.py"), run_name="__main__")
    assert capsys.readouterr().out.count(": True\n") == 3


def test_the_judging_is_fitted_anew(script, tmp_path):
    shutil.copy(shipped := ROOT / "cavscan/data/small/bundle.json", bundle := tmp_path / "bundle.json")
    script("recipes/fit_judging.py", bundle)
    old, new = (json.loads(path.read_text())["regressions"] for path in (shipped, bundle))
    for name in ("strength", "standing"):
        assert [*new[name]["inner"]] == [*old[name]["inner"]] and new[name] != old[name]
        assert min(min(row) for term, row in new[name]["inner"].items() if term in RISING) >= 0
    assert Regressions.of(new).rules == Regressions.of(old).rules


def test_the_filter_and_the_costs_are_tried_anew(script, tmp_path):
    for name in ("bundle.json", "engine.json"):
        shutil.copy(ROOT / "cavscan/data/small" / name, tmp_path)
    old, bundle = json.loads((tmp_path / "engine.json").read_text()), tmp_path / "bundle.json"
    printed = script("recipes/fit_filter.py", bundle)
    assert "too few pairs" in printed and re.search(r"every 4: 0 of [1-9]\d* calls are lost", printed)
    assert json.loads((tmp_path / "engine.json").read_text()) == old
    assert "as they are: 1.0000 at IoU 0.5" in script("recipes/probe_costs.py", bundle)


def test_a_stage_is_fitted_to_pass_its_share_of_chance_at_every_length(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "recipes")
    random, stage = np.random.default_rng(0), replace(bundles()["small"].scan.stages[0], p_value=0.05)
    terms, wanted = {"constant": 1.0, "length": random.uniform(3, 6, 20_000)}, np.arange(20_000) < 2000
    chains = (np.exp(1.5 + 0.4 * terms["length"] + random.normal(0.6 * wanted, 0.15)) - 10).clip(0, 255).astype("u1")
    fitted = importlib.import_module("thresholds").fit_stage(stage, chains, terms, wanted * 1.0, ~wanted * 1.0, 18_000)
    passed, long = chains >= fitted.needed(terms), terms["length"] > 4.5
    assert [passed[~wanted & each].mean() for each in (long, ~long)] == pytest.approx([0.05, 0.05], abs=0.02)
    assert passed[wanted].mean() > 0.97


def test_the_reach_of_the_heads_is_measured_anew(monkeypatch, tmp_path):
    (tmp_path / "unlabelled").mkdir()
    (tmp_path / "unlabelled/swissprot.faa.gz").write_bytes(gzip.compress((ROOT / "test-data/vav.faa").read_bytes()))
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path), "--out", str(out := tmp_path / "reach.json")])
    runpy.run_path(str(ROOT / "recipes/attention_reach.py"), run_name="__main__")
    found, shipped = (np.array(json.loads(each.read_text())) for each in (out, ROOT / "cavscan/data/small/reach.json"))
    assert np.corrcoef(np.log(found).ravel(), np.log(shipped).ravel())[0, 1] > 0.8


def test_a_projection_is_learned(script, tmp_path):
    assert "step 1: loss" in script("recipes/learn_projection.py", tmp_path / "out", "--steps", 2)
    learned = background.read_background(tmp_path / "out")
    assert learned.projection.weights.shape == (256, 3 * 480)


def test_human_pieces_are_chosen_from_all_kinds_of_protein(monkeypatch, capsys, tmp_path):
    kinds = {"acidic": "EEDSEEDA" * 20, "folded": next(read_proteins(ROOT / "test-data/vav.faa")).sequence[:160]}
    (source := tmp_path / "all.faa").write_text("".join(f">{k}{n}\n{kinds[k]}\n" for k in kinds for n in range(5)))
    monkeypatch.setattr(sys, "argv", ["", str(source), "--residues", "280"])
    runpy.run_path(str(ROOT / "recipes/sample_human.py"), run_name="__main__")
    assert sorted(re.findall(r">(\D+)\d/1-160", capsys.readouterr().out)) == [*kinds]


def test_a_background_leaves_out_the_reported_proteins(folders, monkeypatch, capsys, tmp_path):
    kept, reported = (next(read_proteins(ROOT / f"test-data/{name}.faa")).sequence for name in ("vav", "proteins"))
    (source := tmp_path / "all.faa").write_text("".join(f">a{n}\n{kept}\n>b{n}\n{reported * 3}\n" for n in range(400)))
    monkeypatch.setattr(sys, "argv", ["", str(source), str(folders[0])])
    runpy.run_path(str(ROOT / "recipes/sample_background.py"), run_name="__main__")
    assert re.findall(r">(.)", capsys.readouterr().out) == ["a"]
