"""cavscan's own tables after other programs have had them, and tables whose ids are spelled another way."""

import csv
import io
import json
import re

import pytest

from cavscan.analysis.comparison import Pair
from cavscan.core import Call, Motif, Protein, Region, Result
from cavscan.errors import InputError
from cavscan.formats import summary, tsv
from cavscan.formats.comparison import comparison_lines, read_comparison
from cavscan.read.annotations import read_regions
from cavscan.read.clans import read_clans

SH3 = Motif("PF00018", "SH3_1", 'The "SH3" domain, small', "CL0010")
CALLS = [Call("P1", 9, 60, SH3, 70.25, 1e-9), Call("P2", 0, 20, Motif("x"), 8.5, 0.5, probability=0.3)]
THEIRS = Region("P1", 9, 58, Motif("PF00018", "SH3_1"), 40.5)
PAIRS = [Pair("theirs_only", None, THEIRS), Pair("agreed", THEIRS, THEIRS)]


def calls_table(calls):
    return tsv.HEADER + tsv.text(Result(Protein("", ""), tuple(calls)))


def as_r(table, delimiter="\t", numbered=False):
    """As write.table: text in quotes, NA in a column without any text, and no title above the row numbers."""
    header, *rows = [line.split("\t") for line in table.splitlines()]
    textual = [any(not re.fullmatch(r"[\d.e-]*", cell) for cell in column) for column in zip(*rows, strict=True)]

    def quoted(cell):
        return '"' + cell.replace('"', '\\"') + '"'

    lines = [map(quoted, header)]
    for number, row in enumerate(rows, 1):
        cells = [quoted(cell) if text else cell or "NA" for cell, text in zip(row, textual, strict=True)]
        lines.append([f'"{number}"'] * numbered + cells)
    return "".join(delimiter.join(line) + "\n" for line in lines)


def as_pandas(table):
    """As to_csv: an index, and whole numbers as floats."""
    header, *rows = [line.split("\t") for line in table.splitlines()]
    rows = [[number, *(cell + ".0" * cell.isdecimal() for cell in row)] for number, row in enumerate(rows)]
    csv.writer(text := io.StringIO()).writerows([["", *header], *rows])
    return text.getvalue()


SAVERS = {
    "R": as_r,
    "R's defaults": lambda table: as_r(table, " ", numbered=True),
    "readr": lambda table: re.sub(r"(?<=\t)(?=\t|\n)", "NA", table),
    "pandas": as_pandas,
    "sort": lambda table: "".join(sorted(table.splitlines(keepends=True), key=lambda line: line.startswith("prot"))),
    "title": lambda table: "My scan of 2 proteins\n\n" + table + "# the end\n",
}


@pytest.mark.parametrize("saver", SAVERS)
@pytest.mark.parametrize(
    ("read", "table", "expected"),
    [(read_regions, calls_table(CALLS), CALLS), (read_comparison, "".join(comparison_lines(PAIRS)), PAIRS)],
    ids=["calls", "comparison"],
)
def test_saved_table_reads_as_the_clean_one(tmp_path, saver, read, table, expected):
    (tmp_path / "table").write_text(SAVERS[saver](table))
    assert read(tmp_path / "table") == expected


def test_row_of_sums_in_a_summary_is_no_protein(tmp_path):
    (path := tmp_path / "summary").write_text(text := summary.HEADER.title() + "a\t90\t1\t50\tSH3\nb\t10\t0\t0\n")
    assert summary.read_scanned(path) == {"a": 90, "b": 10}
    path.write_text(text + "Total\t100\t1\t50\n")
    with pytest.raises(InputError, match="line 4: 'Total' has calls but no architecture"):
        summary.read_scanned(path)


def test_a_motif_named_na_still_wins_its_region(tmp_path):
    calls = [Call("P1", 0, 50, Motif("NA"), 9.0), Call("P1", 0, 40, SH3, 8.0, lost_to="NA")]
    (tmp_path / "table").write_text(calls_table(calls))
    assert read_regions(tmp_path / "table") == calls


def test_control_characters_reach_no_output(run, tmp_path):
    (tmp_path / "a.gff").write_text("P%0Achr9%09x\t.\td\t1\t9\t.\t.\t.\tName=a%1B[31m\n")
    (tmp_path / "b.tsv").write_text(calls_table([Call("P\x1b[2J", 0, 9, Motif("m\x07", clan="\x1b[1m"), 9.0)]))
    outcome = run("compare", tmp_path / "a.gff", tmp_path / "b.tsv", "--merged", "-")
    assert [line.split("\t")[:4] for line in outcome.out.splitlines()] == [
        ["P chr9 x", "0", "9", "a\ufffd[31m"],
        ["P\ufffd[2J", "0", "9", "m\ufffd"],
    ]
    assert "\x1b" not in outcome.err + run("info", "\x1b[2J").err


def test_bare_and_full_ids_meet_in_every_command(run, data, tmp_path):
    fasta = re.sub(r">(\w+)", r">sp|\1|X\1", (data / "proteins.faa").read_text())
    (full := tmp_path / "full.faa").write_text(fasta)
    bare = data / "proteins.bed"
    (ours := tmp_path / "ours.bed").write_text(re.sub(r"^(\w+)", r"sp|\1|X\1", bare.read_text().splitlines()[0]))
    assert run("compare", ours, bare, "--tsv", tmp_path / "both", "--merged", tmp_path / "mixed.bed").code == 0
    assert json.loads(run("evaluate", tmp_path / "mixed.bed", bare, "--json").out)["iou80"]["f1"] == 1
    report = run("report", ours, "--proteins", full, "--comparison", tmp_path / "both", "--out", tmp_path / "r.html")
    assert report.code == 0
    assert "placed 13 of 13" in run("project", bare, "--genes", data / "genes.gff3", "--proteins", full).err


@pytest.mark.parametrize("command", ["project", "plot", "report"])
def test_annotation_of_another_isoform_is_refused(run, data, tmp_path, command):
    (table := tmp_path / "ips.tsv").write_text("P06239\t-\t539\tPfam\tPF00017\tSH2\t127\t209\t1e-9\n")
    more = {
        "project": ["--genes", data / "genes.gff3"],
        "plot": ["--protein", "P06239", "--out", tmp_path / "f.svg"],
        "report": ["--out", tmp_path / "r.html"],
    }
    outcome = run(command, table, "--proteins", data / "proteins.faa", *more[command])
    assert outcome.code == 1 and "line 1: P06239 has 539 residues here, but 509" in outcome.err


def test_chance_hits_of_hmmer_are_not_projected(run, data, tmp_path):
    row = "P06239 - 509 x PF00017 83 {0} 9 0 1 1 {0} {0} 9 0 1 83 127 209 127 209 0.9 -\n"
    (tmp_path / "hits").write_text(row.format(8.1) + row.format(1e-9))
    outcome = run("project", tmp_path / "hits", "--genes", data / "genes.gff3")
    assert len(outcome.out.splitlines()) == 1 and "left out 1 domains" in outcome.err


def test_a_clans_file_cannot_turn_clans_off_in_silence(run, data, tmp_path):
    clans = tmp_path / "clans"
    clans.write_text("PF99998.3\tCL0010\tSH3\tA\tB\nPF99999\tNA\tNA\tC\tD\n")
    assert {name: motif.clan for name, motif in read_clans(clans).items()} == {"PF99998": "CL0010", "PF99999": ""}
    assert "lists none of the motifs" in run("evaluate", *[data / "proteins.bed"] * 2, "--clans", clans).err
    clans.write_text("")
    with pytest.raises(InputError, match="lists no family"):
        read_clans(clans)
