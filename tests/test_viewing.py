"""`cavscan plot`, the inputs that it shares with `cavscan report`, and the bedtools recipes in docs/viewing.md."""

import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager
from showcase import ADAPTOR, RESULTS, SH2, SH3, protein, result, write_scan

from cavscan.analysis.comparison import Pair
from cavscan.cli import main
from cavscan.core import Call, Motif, Region, Result
from cavscan.formats import summary
from cavscan.formats.bedgraph import MANIFEST
from cavscan.formats.comparison import comparison_lines
from cavscan.read.fasta import read_proteins
from cavscan.report import layout
from cavscan.report.figure import MAX_TRACKS, plot_protein
from cavscan.report.layers import plot_layers

ROOT = Path(__file__).parents[1]
SVG = "{http://www.w3.org/2000/svg}"
SCAN = ["calls.tsv", "--proteins", "proteins.faa", "--tracks", "tracks"]


@pytest.fixture(autouse=True)
def scan(tmp_path, monkeypatch):
    monkeypatch.chdir(write_scan(tmp_path))


def texts(path):
    return [element.text for element in ElementTree.parse(path).iter(f"{SVG}text")]


def shapes(path, style):
    """The first and last residue under each shape whose style matches, by the figure's own ticks."""
    root = ElementTree.parse(path)
    ticks = [group for group in root.iter(f"{SVG}g") if group.get("id", "").startswith("xtick")]
    x = {int(text.text): float(text.get("x")) for tick in ticks for text in tick.iter(f"{SVG}text")}
    found = []
    for shape in root.iter(f"{SVG}path"):
        if shape.get("clip-path") and re.search(style, shape.get("style")):
            xs = [1 + 99 * (float(at) - x[1]) / (x[100] - x[1]) for at in re.findall(r"[ML] (\S+)", shape.get("d"))]
            found.append((round(min(xs) + 0.5, 1), round(max(xs) - 0.5, 1)))
    return found


@pytest.mark.parametrize("known_as", [ADAPTOR, "P62993"])
def test_calls_and_known_regions_lie_on_their_residues(known_as):
    Path("known.bed").write_text(f"{known_as}\t72\t148\tPF00017\nenzyme\t0\t300\tother\n")
    assert main(["plot", *SCAN, "--protein", "P62993", "--known", "known.bed", "--out", "f.svg"]) == 0
    assert shapes("f.svg", "stroke: #ffffff") == [(73, 148), (11, 60), (71, 150), (201, 240)]
    assert shapes("f.svg", "dasharray") == [(13, 62)]
    words = texts("f.svg")
    assert words.count("SH2") == 3  # the known region takes its name from the call; the third is the track's
    assert {"Known", "PF07653", "jagged end: partial", "dashed: lost the region"} <= set(words)
    assert "other" not in words


@pytest.mark.parametrize(("name", "start"), [("f.PNG", b"\x89PNG"), ("f.pdf", b"%PDF"), ("f.svg", b"<?xml")])
def test_the_suffix_picks_the_format_and_a_rerun_gives_the_same_bytes(name, start):
    for path in (name, f"again.{name}"):
        plot_protein(RESULTS[2], path)
    content = Path(name).read_bytes()
    assert content.startswith(start) and b"/Type3" not in content
    assert content == Path(f"again.{name}").read_bytes()


def test_dollars_and_markup_in_names_stay_text():
    motif = Motif("$a_$", r"$\nosuch{<b>$")
    plot_protein(result(protein("$x^$", 100, "<i>&\x07"), Call("$x^$", 0, 90, motif, 20)), "f.svg")
    assert {"$x^$  <i>& ", motif.name, motif.id} <= set(texts("f.svg"))


@pytest.mark.filterwarnings("error")
def test_a_chinese_name_takes_an_installed_font_or_else_gives_one_warning(caplog, monkeypatch):
    chinese = result(protein("激酶", 100), Call("激酶", 0, 90, Motif("m", "ドメイン"), 20))
    Path("damaged.ttf").write_text("not a font")
    fonts = [str(Path("damaged.ttf").resolve())]
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: fonts)
    monkeypatch.setattr(font_manager.fontManager, "ttflist", [*font_manager.fontManager.ttflist])
    for name in ("f.svg", "f.png"):
        plot_protein(chinese, name)
    assert [message.partition(";")[0] for message in caplog.messages] == ["no installed font has イドメン激酶"]
    font, glyphs = FontBuilder(1000), [".notdef", "letter"]
    font.setupGlyphOrder(glyphs)
    font.setupCharacterMap(dict.fromkeys(map(ord, "激酶ドメイン"), "letter"))
    font.setupGlyf({glyph: TTGlyphPen(None).glyph() for glyph in glyphs})
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "MadeUp", "styleName": "Regular", "psName": "MadeUp"})
    font.setupOS2()
    font.setupPost()
    font.save("made.ttf")
    fonts.append(str(Path("made.ttf").resolve()))
    caplog.clear()
    plot_protein(chinese, "f.pdf")
    assert b"MadeUp" in Path("f.pdf").read_bytes() and "no installed font" not in caplog.text


def test_a_call_too_narrow_for_its_label_is_named_in_the_legend():
    plot_protein(Result(protein("long", 5000), (Call("long", 10, 60, SH3, 20),)), "f.svg")
    assert [text for text in texts("f.svg") if "SH3" in text] == ["SH3_1 · PF00018"]


def test_a_weak_candidate_is_pale_in_a_figure():
    plot_protein(Result(protein("p", 200), (Call("p", 10, 18, Motif("PIP"), 47, probability=0.11),)), "f.svg")
    assert "pale: weak candidate" in texts("f.svg") and not shapes("f.svg", "stroke: #ffffff")


def test_a_flood_of_tracks_keeps_the_called_one_and_says_so(caplog):
    tracks = {f"m{i}": np.full(240, 10 + i, np.float32) for i in range(40)} | {SH2.id: RESULTS[0].tracks[SH2.id]}
    plot_protein(replace(RESULTS[0], tracks=tracks), "f.svg")
    drawn = [text for text in texts("f.svg") if text in tracks]
    assert drawn == [SH2.id, *(f"m{39 - i}" for i in range(MAX_TRACKS - 1))]
    assert f"drawing {MAX_TRACKS} of 41 tracks" in caplog.text


def test_plot_needs_no_home_and_ignores_the_users_tex_setting():
    Path("matplotlibrc").write_text("text.usetex: True\n")
    environment = {"HOME": os.devnull, "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-m", "cavscan", "plot", *SCAN, "--protein", "enzyme", "--quiet", "--out", "f.svg"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Pkinase" in texts("f.svg")


def test_layers_are_drawn_in_order_with_their_own_peaks():
    track = RESULTS[0].tracks[SH2.id]
    plot_layers(
        RESULTS[0].protein, {10: track * 7, 2: track * 0.2, 1: track * 0}, [Region(ADAPTOR, 70, 150, SH2)], "f.svg"
    )
    rows = [text for text in texts("f.svg") if text.startswith("Layer") or text in ("1.2", "42")]
    assert rows == ["Layer 1", "1.2", "Layer 2", "42", "Layer 10"]
    assert shapes("f.svg", "fill: #e3e6ea") == [(71, 150)] * 3


def test_motifs_of_one_protein_differ_in_colour_even_when_the_palette_is_used_up():
    colours = layout.colours([*([f"m{i}"] for i in range(30) for _ in range(2)), ["m0", "m10", "m20", "rare"]])
    assert len({colours[motif] for motif in ("m0", "m10", "m20", "rare")}) == 4


def test_losers_do_not_change_the_colours_of_calls():
    losers = [Call("enzyme", 0, 80, Motif(f"m{i}"), 5, lost_to=SH2.id) for i in range(20)]
    crowded = layout.colours_of([result(RESULTS[2].protein, *losers, *RESULTS[2].calls)], [])
    assert len(crowded) == 23 and crowded.items() >= layout.colours_of(RESULTS[2:], []).items()


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        (["--out", "f.svg"], 2, "name one of these 3 proteins with --protein"),
        (["--protein", "P629", "--out", "f.svg"], 2, "has no protein P629"),
        (["--protein", "enzyme", "--out", "f.jpg"], 2, "must end in .svg, .pdf or .png"),
        (["--protein", "blank", "--known", "known.bed", "--out", "f.svg"], 1, "known.bed: x at 1-91 lies past the 90"),
    ],
)
def test_plot_refuses_to_guess(capsys, options, code, message):
    Path("known.bed").write_text("blank\t0\t91\tx\n")
    assert main(["plot", *SCAN, *options]) == code
    assert message in capsys.readouterr().err
    assert not list(Path().glob("f.*"))


@pytest.mark.parametrize(
    ("length", "message"),
    [
        (None, "calls.tsv: enzyme is not in the FASTA file"),
        (379, "calls.tsv: PF00069 at 101-380 lies past the 379 residues of enzyme"),
        (401, "tracks: tracks of another scan: enzyme has 400 residues here and 401"),
    ],
)
def test_other_proteins_than_the_scans_are_refused_and_the_old_report_stays(capsys, length, message):
    proteins = [RESULTS[0].protein, *([protein("enzyme", length)] if length else [])]
    Path("proteins.faa").write_text("".join(f">{each.id}\n{each.sequence}\n" for each in proteins))
    Path("r.html").write_text("old")
    Path("calls.tsv").write_text(Path("calls.tsv").read_text().replace("protein_length", "other"))
    assert main(["report", *SCAN, "--out", "r.html"]) == 1
    assert message in capsys.readouterr().err
    assert Path("r.html").read_text() == "old"


@pytest.mark.parametrize(
    ("others", "message"), [(RESULTS[:2], "enzyme has no residues here"), (RESULTS[1:2], "no bedGraph")]
)
def test_tracks_of_another_scan_do_not_pass_for_missing_tracks(capsys, others, message):
    Path("other").mkdir()
    write_scan(Path("other"), others)
    assert main(["report", *SCAN[:3], "--tracks", "other/tracks", "--out", "r.html"]) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("inputs", "proteins", "message"),
    [
        (SCAN, {"blank": 90, "enzyme": 400, "more": 50}, "proteins.faa: more was not scanned"),
        (SCAN, {"enzyme": 400}, "proteins.faa: blank was scanned, but is not here"),
        (["calls.gff3", *SCAN[1:3]], {"enzyme": 401}, "enzyme has 400 residues here and 401 in the FASTA file"),
        (SCAN[:3], {"enzyme": 401}, "error: calls.tsv, line 8: enzyme has 400 residues here, but 401 in proteins.faa"),
        (SCAN[:3], {"enzyme": 399}, "enzyme has 400 residues here, but 399 in proteins.faa"),
    ],
)
def test_proteins_that_fit_the_calls_but_were_not_the_scans_are_refused(capsys, inputs, proteins, message):
    given = [RESULTS[0].protein, *(protein(*each) for each in proteins.items())]
    Path("proteins.faa").write_text("".join(f">{each.id}\n{each.sequence}\n" for each in given))
    assert main(["report", *inputs, "--out", "r.html"]) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("proteins", "message"),
    [
        ({"blank": 90, "enzyme": 400}, ""),
        ({"blank": 90, "enzyme": 400, "more": 50}, "more was not scanned, going by summary.tsv"),
        ({"blank": 91, "enzyme": 400}, "blank has 91 residues, but had 90"),
        ({"enzyme": 400}, "blank was scanned, but is not here"),
    ],
)
def test_the_summary_tells_which_proteins_were_scanned(run, proteins, message):
    lines = [summary.HEADER, *map(summary.text, RESULTS)]
    Path("summary.tsv").write_text("".join(sorted(lines)).replace("\n", "\r\n"))
    given = [RESULTS[0].protein, *(protein(*each) for each in proteins.items())]
    Path("proteins.faa").write_text("".join(f">{each.id}\n{each.sequence}\n" for each in given))
    done = run("report", *SCAN[:3], "--summary", "summary.tsv", "--out", "r.html")
    assert done.code == bool(message) and message in done.err
    assert "not a scan's --summary" in run("report", *SCAN[:3], "--summary", SCAN[0], "--out", "r.html").err


@pytest.mark.parametrize("calls", ["calls.tsv", "calls.gff3", "calls.bed"])
def test_calls_alone_give_no_total_of_proteins(calls):
    Path("proteins.faa").write_text(Path("proteins.faa").read_text() + ">unscanned\nMKWLEQPFIL\n")
    assert main(["report", calls, *SCAN[1:3], "--out", "r.html"]) == 0
    page = Path("r.html").read_text()
    assert "Proteins with a call: 2\n" in page and "<b>4</b></big><br>proteins" not in page
    assert "The FASTA file has 2 other proteins." in page


def test_an_index_serves_as_the_proteins(data):
    for name, proteins in {"a.html": "format-1.cavi", "b.html": "proteins.faa"}.items():
        options = ["--proteins", data / proteins, "--title", "both", "--out", name]
        assert main(["report", *map(str, [data / "hxb5.bed", *options])]) == 0
    assert Path("a.html").read_text() == Path("b.html").read_text()


def test_tracks_put_together_as_galaxy_does_need_not_list_proteins_without_a_call():
    assert main(["report", *SCAN, "--out", "r.html"]) == 0
    assert "Proteins: 3, of which with a call: 2" in Path("r.html").read_text()
    Path("tracks", MANIFEST).unlink()
    Path("tracks/lengths.tsv").write_text(f"{ADAPTOR}\t240\nenzyme\t400\n")
    assert main(["report", *SCAN, "--out", "r.html"]) == 0
    assert "Proteins with a call: 2" in Path("r.html").read_text()


@pytest.mark.parametrize(
    ("first", "more", "message"),
    [
        (0, [Region("enzyme", 1, 80, SH2)], "the file of calls has no PF00017 at enzyme:2-80"),
        (1, [], f"it has no PF00018 at {ADAPTOR}:11-60"),
    ],
)
def test_a_comparison_of_more_or_fewer_calls_is_refused(capsys, first, more, message):
    ours = [call for each in RESULTS for call in each.winners][first:] + more
    Path("c.tsv").write_text("".join(comparison_lines(Pair("ours_only", call, None) for call in ours)))
    assert main(["report", *SCAN, "--comparison", "c.tsv", "--out", "r.html"]) == 1
    assert f"c.tsv: a comparison of other calls: {message}" in capsys.readouterr().err


@pytest.mark.parametrize("out", ["calls.tsv", "tracks/PF00017.bedgraph"])
def test_the_report_does_not_overwrite_an_input(out):
    before = Path(out).read_bytes()
    assert main(["report", *SCAN, "--out", out]) == 1
    assert Path(out).read_bytes() == before


def test_the_bedtools_recipes_give_what_the_manual_says():
    section = (ROOT / "docs/viewing.md").read_text().partition("## bedtools")[2]
    variants = [(ADAPTOR, 70), (ADAPTOR, 71), (ADAPTOR, 150), (ADAPTOR, 151), (ADAPTOR, 62), ("blank", 5)]
    Path("variants.bed").write_text("".join(f"{name}\t{at - 1}\t{at}\n" for name, at in variants))
    subprocess.run(
        ["bash", "-euo", "pipefail", "-c", "\n".join(re.findall(r"```sh\n(.*?)```", section, re.S))], check=True
    )

    def table(path, *columns):
        return [tuple(line.split("\t")[i] for i in columns) for line in Path(path).read_text().splitlines()]

    adaptor, blank, enzyme = (each.protein.sequence for each in RESULTS)
    assert [each.sequence for each in read_proteins("sh2.faa")] == [adaptor[70:150], enzyme[:80]]
    assert table("hit.tsv", 2, 6) == [("71", "PF00017|SH2"), ("150", "PF00017|SH2")]
    assert table("uncalled.bed", 0, 1, 2) == [(ADAPTOR, "150", "200"), ("blank", "0", "90")]
    assert table("peaks.tsv", 0, 9) == [(ADAPTOR, "6"), ("enzyme", "6")]
    masked = "X" * 80 + enzyme[80:100] + "X" * 280 + enzyme[380:]
    assert [each.sequence for each in read_proteins("masked.faa")][1:] == [blank, masked]


def test_the_source_opens_with_the_calls_and_no_name_ends_that_comment(run, data, tmp_path):
    (tmp_path / "calls.bed").write_text("P09067\t194\t251\tx--><b>\n")
    run("report", tmp_path / "calls.bed", "--proteins", data / "proteins.faa", "--out", tmp_path / "report.html")
    comment = (tmp_path / "report.html").read_text().partition("-->")[0]
    assert "Proteins with a call: 1\nCalls: 1\n" in comment
    assert comment.split()[-6:-1] == ["P09067", "195", "251", "x--&gt;&lt;b&gt;", "x--&gt;&lt;b&gt;"]
