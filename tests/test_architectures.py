"""`cavscan plot` of many proteins, and iTOL's file."""

import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from showcase import ADAPTOR, RESULTS, protein, write_scan
from test_viewing import SVG, texts

from cavscan import Call, CavscanError, Motif, Result, plot_architectures, write_itol

IDS = ADAPTOR, "blank", "enzyme"


@pytest.fixture(autouse=True)
def scan(tmp_path, monkeypatch):
    monkeypatch.chdir(write_scan(tmp_path))


def spans(path):
    """The first and last residue under each shape, by the figure's own ticks."""
    root = ElementTree.parse(path)
    groups = {group.get("id", ""): group for group in root.iter(f"{SVG}g")}
    ticks = (text for name, tick in groups.items() if name.startswith("xtick") for text in tick.iter(f"{SVG}text"))
    x = {int(text.text): float(text.get("x")) for text in ticks}
    outlines = (re.findall(r"[ML] (\S+)", shape.get("d")) for shape in groups["PolyCollection_1"].iter(f"{SVG}path"))
    places = ([200 + 200 * (float(at) - x[200]) / (x[400] - x[200]) for at in outline] for outline in outlines)
    return [(round(min(each) + 0.5, 1), round(max(each) - 0.5, 1)) for each in places]


def itol_rows(text):
    """Each id with its length and domains, without their looks."""
    rows = (line.split("\t") for line in text.partition("\nDATA\n")[2].splitlines())
    return {name: [size, *(re.sub(r"^\w\w\||#\w+\|", "", each) for each in rest)] for name, size, *rest in rows}


@pytest.mark.parametrize("given", ["calls.tsv", "calls.bed --proteins proteins.faa"])
def test_winners_lie_on_their_residues_and_a_nested_one_on_top(run, given):
    assert run("plot", *given.split(), "--out", "f.svg").code == 0
    assert spans("f.svg") == [(71, 150), (11, 60), (201, 240), (101, 380), (1, 80), (201, 230)]
    assert [text for text in texts("f.svg") if text in IDS] == [*(IDS if "proteins" in given else IDS[::2])]


def test_a_tree_gives_the_order_and_the_spelling(run):
    Path("tree").write_text("((enzyme/101-380:0.1,outgroup:0.3)95:0.2,(sp_P62993_ADAPTOR:0.2,P62993:0.1):0.1);")
    outcome = run("plot", "calls.tsv", "--order", "tree", "--out", "f.svg", "--itol", "-")
    leaves = ["enzyme/101-380", "outgroup", "sp_P62993_ADAPTOR", "P62993"]
    assert [text for text in texts("f.svg") if text in leaves] == leaves and "no call" in texts("f.svg")
    assert "1 of 4 listed proteins are unknown, such as outgroup" in outcome.err
    adaptor = ["240", "11|60|SH3_1", "71|150|SH2", "201|240|SH3_1"]
    enzyme = ["400", "1|80|SH2", "101|380|Pkinase", "201|230|insert"]
    assert [*itol_rows(outcome.out).items()] == [(leaves[0], enzyme), (leaves[2], adaptor), (leaves[3], adaptor)]


def test_proteins_of_several_genomes_are_told_apart(run):
    shutil.copy("calls.tsv", "other.tsv")
    assert [*itol_rows(run("plot", "calls.tsv", "other.tsv", "--motif", "CL0016", "--itol", "-").out)] == [
        "calls_enzyme",
        "other_enzyme",
    ]
    Path("list").write_text("enzyme\n")
    assert "as in calls_enzyme" in run("plot", "calls.tsv", "other.tsv", "--order", "list", "--itol", "-").err


def test_each_motif_in_the_legend_has_a_look_of_its_own():
    calls = tuple(Call("p", 30 * n, 30 * n + 25, Motif(f"m{n}", f"$a|b\t{n}$"), 9.0) for n in range(35))
    write_itol(results := [Result(protein("p", 1100), calls)], "itol.txt")
    head = Path("itol.txt").read_text().partition("\nDATA\n")[0]
    assert head.startswith("DATASET_DOMAINS\nSEPARATOR TAB\nDATASET_LABEL\tcavscan\nCOLOR\t#")
    shapes, colours, labels = (line.split("\t") for line in re.findall(r"LEGEND_[SCL]\w+\t(.*)", head))
    assert len(set(zip(shapes, colours, strict=True))) == 31 and labels == [*(f"$a_b {n}$" for n in range(30)), "other"]
    assert itol_rows(Path("itol.txt").read_text())["p"][-1] == "1021|1045|$a_b 34$"
    plot_architectures(results, "f.svg")
    assert {"$a|b 29$ · m29", "other"} < set(texts("f.svg")) and len(spans("f.svg")) == 35


@pytest.mark.parametrize(("suffix", "opening"), [("pdf", b"%PDF"), ("png", b"\x89PNG")])
def test_the_suffix_gives_the_format(suffix, opening):
    plot_architectures(RESULTS, f"f.{suffix}", ["blank"])
    assert Path(f"f.{suffix}").read_bytes().startswith(opening)


def test_too_many_proteins_are_refused_at_once():
    with pytest.raises(CavscanError, match="holds 500 proteins, and these are 501"):
        plot_architectures([Result(protein(f"p{n}", 9)) for n in range(501)], "f.png")


@pytest.mark.parametrize(
    ("options", "content", "message"),
    [
        ("calls.bed", "", "need --proteins"),
        ("calls.tsv --motif Ras", "", "no protein has a call of Ras"),
        ("calls.tsv --order x", "Q1\nQ2\n", "no listed protein has a call; the ids are Q1 and sp|"),
        ("calls.tsv --proteins x", ">enzyme\nMKW\n>other\nMKW\n", "ADAPTOR is not in the FASTA file"),
        ("calls.tsv --proteins x", f">{ADAPTOR}\nMKW\n>enzyme\nMKW\n", "has 240 residues here, but 3 in x"),
        ("x --proteins proteins.faa", "blank\t0\t91\tx\n", "lies past the 90 residues"),
        ("calls.tsv --proteins proteins.faa --tracks tracks", "", "draw one protein"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(run, options, content, message):
    Path("x").write_text(content)
    outcome = run("plot", *options.split(), "--out", "f.svg", "--itol", "f.txt")
    assert outcome.code and message in outcome.err and not list(Path().glob("f.*"))
