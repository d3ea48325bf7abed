"""pfam_scan's table, and GO terms: what lets a scan stand in a pipeline that was written for Pfam's own tools."""

import gzip
import subprocess
from dataclasses import replace
from itertools import islice

import pytest
from made_results import made_hit, made_proteins, made_scan

from cavscan.core import Call, Motif, Protein, Result
from cavscan.errors import InputError, OutputError
from cavscan.formats import gff3, interproscan, pfam_scan
from cavscan.read.annotations import read_regions
from cavscan.read.go_terms import read_go_terms
from cavscan.write import job
from cavscan.write.parts import gather

PROTEIN = Protein("P1", "ACDEFGHIKL" * 10)
SH3 = Call("P1", 0, 60, Motif("PF00018", "SH3_1", "SH3 domain", "CL0010"), 47.6, 1.5e-12)
TERMS = {"PF00018": ("GO:0005515", "GO:0017124")}
RAS = "Pfam:PF00071 Ras > GO:GTP binding ; GO:0005525\n"


def test_pfam_scan_has_15_words_a_line_by_rising_start():
    mine = replace(made_hit(PROTEIN, Call("P1", 70, 78, Motif("mine", "my loop"), 9.0, 0.5)), consensus="A" * 9)
    lines = pfam_scan.text(Result(PROTEIN, alignments=(mine, made_hit(PROTEIN, SH3)))).splitlines()
    assert [" ".join(line.split()) for line in lines] == [
        "P1 1 60 1 60 PF00018 SH3_1 Domain 1 60 60 47.6 1.5e-12 1 CL0010",
        "P1 71 78 71 78 mine my_loop Motif 1 8 9 9.0 0.5 1 No_clan",
    ]
    assert pfam_scan.HEADER.count("<") == 15


def test_pfam_scan_does_not_call_a_weak_candidate_significant():
    calls = SH3, Call("P1", 70, 78, Motif("PIP"), 47.0, 170.0, probability=0.11, presence=0.11)
    result = Result(PROTEIN, calls, alignments=tuple(made_hit(PROTEIN, call) for call in calls))
    assert [line.split()[13] for line in pfam_scan.text(result).splitlines()] == ["1", "0"]


def test_only_a_winner_that_is_sure_of_its_family_has_terms():
    calls = SH3, replace(SH3, level="clan"), replace(SH3, motif=Motif("mine")), replace(SH3, lost_to="x")
    result = Result(PROTEIN, calls, go_terms=TERMS)
    rows = [line.split("\t") for line in interproscan.text(result).splitlines()]
    assert [row[13:] for row in rows] == [["GO:0005515|GO:0017124", "-"], ["-", "-"], ["-", "-"]]
    terms = [line.partition(";Ontology_term=")[2] for line in gff3.text(result).splitlines()]
    assert terms == ["GO:0005515,GO:0017124", "", "", ""]


def test_pfam2go_is_read_as_people_save_it(tmp_path):
    lines = [
        "\ufeff!version date: 2024/01/01",
        "",
        RAS.strip(),
        RAS.strip(),
        "Pfam:PF00071.25 Ras > GO:1->3 link; any ; GO:0003924  ",
        "Pfam:PF99999 Other > GO:membrane ; GO:0016020",
        "lab:loop.2 > GO:membrane ; GO:0016020",
    ]
    (tmp_path / "pfam2go.gz").write_bytes(gzip.compress("\r\n".join(lines).encode()))
    assert read_go_terms(tmp_path / "pfam2go.gz", {"PF00071", "loop.2", "PF00018"}) == {
        "PF00071": ("GO:0003924", "GO:0005525"),
        "loop.2": ("GO:0016020",),
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (RAS + RAS[:-3], "line 2: expected a line of pfam2go"),
        ("<html>\n", "line 1: expected a line of pfam2go"),
        ("!version\n", "lists no GO term"),
        ("InterPro:IPR000003 RXR > GO:DNA binding ; GO:0003677\n", "none of the dictionary's motifs.*IPR000003"),
    ],
)
def test_another_file_is_not_taken_for_pfam2go(tmp_path, text, message):
    (tmp_path / "pfam2go").write_text(text)
    with pytest.raises(InputError, match=message):
        read_go_terms(tmp_path / "pfam2go", {"PF00071"})


@pytest.mark.parametrize("kind", ["interproscan", "gff3"])
def test_terms_survive_resuming_and_gathering_and_cannot_change_midway(tmp_path, monkeypatch, kind):
    def write(name, proteins, scan=made_scan, terms=TERMS):
        job.Job({kind: tmp_path / name}, "made", "", terms).run(scan, proteins)
        return tmp_path / name

    def stopped(proteins):
        yield from islice(made_scan(proteins), 20)
        raise KeyboardInterrupt

    proteins = made_proteins(40)
    whole = write("whole", proteins).read_text()
    assert "GO:0017124" in whole
    with pytest.raises(KeyboardInterrupt):
        write("resumed", proteins, stopped)
    for other in (None, {"PF00018": ("GO:0005515",)}):
        with pytest.raises(OutputError, match="other GO terms"):
            write("resumed", proteins, terms=other)
    assert write("resumed", proteins).read_text() == whole
    gather(kind, [write("a", proteins[:15]), write("b", proteins[15:])], tmp_path / "gathered")
    assert (tmp_path / "gathered").read_text() == whole


def test_a_scan_writes_tables_that_their_readers_take(run, data, proteins, tmp_path):
    (tmp_path / "ras.faa").write_text(f">P01112\n{proteins['P01112'].sequence}\n")
    kinds = "tsv", "pfam-scan", "interproscan", "gff3"
    options = [word for kind in kinds for word in (f"--{kind}", tmp_path / kind)]
    assert run("scan", tmp_path / "ras.faa", "--pfam2go", data / "pfam2go.txt", *options).code == 0
    places = {(*((r.protein, r.start, r.end, r.motif.id) for r in read_regions(tmp_path / kind)),) for kind in kinds}
    assert len(places) == 1 and [place[3] for place in places.pop()] == ["PF00071"]
    assert (tmp_path / "interproscan").read_text().endswith("\tGO:0003924|GO:0005525\t-\n")
    tidied = subprocess.check_output(["gt", "gff3", "-typecheck", "so", tmp_path / "gff3"], text=True)
    assert "Ontology_term=GO:0003924,GO:0005525" in tidied


def test_terms_need_an_output_that_holds_them_and_their_file_is_never_replaced(run, data, tmp_path):
    (terms := tmp_path / "pfam2go").write_text(RAS)
    assert "needs --interproscan or --gff3" in run("scan", data / "vav.faa", "--pfam2go", terms).err
    assert run("scan", data / "vav.faa", "--pfam2go", terms, "--gff3", terms).code != 0
    assert terms.read_text() == RAS
