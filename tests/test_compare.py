import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_genomes import tool

from cavscan.analysis.comparison import compare, meetings, merge
from cavscan.core import Call, Motif, Protein, Region, Result
from cavscan.errors import InputError
from cavscan.formats import tsv
from cavscan.formats.comparison import comparison_lines, read_comparison

CLANS = "PF00001\tCL0001\tc\tOne\td\nPF00002\tCL0001\tc\tTwo\td\nPF00003\tCL0003\tc\tThree\td\nPF00004\t\t\tFour\td\n"


@pytest.fixture
def command(run, tmp_path):
    def command(ours, theirs, *options):
        for name, text in (("ours", ours), ("theirs", theirs), ("clans", CLANS)):
            (tmp_path / name).write_text(text)
        files = [tmp_path / "ours", tmp_path / "theirs", "--clans", tmp_path / "clans"]
        return run("compare", *map(str, [*files, "--tsv", tmp_path / "tsv", "--merged", tmp_path / "bed", *options]))

    return command


def verdicts(folder):
    return [(pair.verdict, *(region.motif.id for region in pair.regions)) for pair in read_comparison(folder / "tsv")]


def hit(accession, start, end, score, evalue=1e-9):
    return f"P - 900 x {accession}.7 50 {evalue} 99 0 1 1 {evalue} {evalue} {score} 0 1 50 {start} {end} 1 900 0.9 -\n"


def test_each_verdict_and_the_merged_annotation(command, tmp_path):
    ours = "".join(f"P\t{start}\t{start + 50}\tPF00001\t600\n" for start in (0, 100, 200, 300))
    theirs = "P\t5\t55\tPF00001\t70\nP\t100\t150\tPF00002\nP\t225\t275\tPF00004\nP\t326\t376\tPF00001\n"
    result = command(ours, theirs)
    assert "1 agreed, 1 same clan, 1 conflicting, 1 ours only, 1 theirs only" in result.err
    assert [row[0] for row in verdicts(tmp_path)] == ["agreed", "same_clan", "conflicting", "ours_only", "theirs_only"]
    assert (tmp_path / "tsv").read_text().splitlines()[1].split("\t") == [
        *("P", "agreed", "1", "50", "PF00001", "One", "CL0001", "600", "6", "55", "PF00001", "One", "CL0001", "70"),
        "theirs",
    ]
    merged = [row.split("\t") for row in tool("bedtools", "sort", "-i", tmp_path / "bed").splitlines()]
    assert [(row[1], row[3], row[4], row[8]) for row in merged] == [
        ("5", "PF00001|One", "70", "0,0,0"),
        ("100", "PF00002|Two", "0", "0,0,0"),
        ("225", "PF00004|Four", "0", "0,0,0"),
        ("300", "PF00001|One", "600", "0,114,178"),
        ("326", "PF00001|One", "0", "0,0,0"),
    ]


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.integers(0, 10**6))
def test_no_region_is_lost_whatever_its_id_and_each_gets_its_best_verdict(tmp_path_factory, seed):
    rng = random.Random(seed)
    proteins = ["track1", "browser2", "#3", "=1+1", "protéine", "7"]
    motifs = [Motif("A", "@a", clan="CL1"), Motif("B", clan="CL1"), Motif("C"), Motif("D")]

    def regions():
        starts = rng.sample(range(150), rng.randint(0, 40))
        return [Region(rng.choice(proteins), at, at + rng.randint(1, 60), rng.choice(motifs), 2.5) for at in starts]

    def verdict(a, b):
        shared = len(set(range(a.start, a.end)) & set(range(b.start, b.end)))
        if a.protein != b.protein or 2 * shared < min(a.end - a.start, b.end - b.start):
            return "only"
        return "agreed" if a.motif == b.motif else "same_clan" if a.motif.clan == b.motif.clan != "" else "conflicting"

    ours, theirs, order = regions(), regions(), ["agreed", "same_clan", "conflicting", "only"].index
    pairs = compare(ours, theirs)
    for side, own, others in (("ours", ours, theirs), ("theirs", theirs, ours)):
        for region in own:
            found = [pair.verdict.removeprefix(f"{side}_") for pair in pairs if getattr(pair, side) is region]
            assert min(found, key=order) == min(["only", *(verdict(region, other) for other in others)], key=order)
    assert set(merge(pairs)) == {*theirs, *(a for a in ours if all(verdict(a, b) == "only" for b in theirs))}
    table = tmp_path_factory.mktemp("compare") / "tsv"
    table.write_text("".join(comparison_lines(pairs)), encoding="utf-8")
    assert read_comparison(table) == pairs
    assert "\n=" not in table.read_text(encoding="utf-8")


def test_raw_domtblout_loses_weak_and_beaten_hits_but_not_nested_ones(command, tmp_path):
    hits = [
        hit("PF00002", 1, 290, 30),
        hit("PF00001", 1, 300, 100),
        hit("PF00003", 100, 150, 25),
        hit("PF00004", 500, 550, 3, evalue=2),
    ]
    theirs = "".join(hits) + "# Program: hmmsearch\n"
    command("P\t499\t550\tPF00004\t9\n", theirs)
    assert verdicts(tmp_path) == [("theirs_only", "PF00001"), ("theirs_only", "PF00003"), ("ours_only", "PF00004")]
    assert [row.split("\t")[4] for row in (tmp_path / "bed").read_text().splitlines()] == ["500", "200", "9"]
    command("P\t499\t550\tPF00004\t9\n", theirs, "--all-hits")
    assert [row[0] for row in verdicts(tmp_path)] == ["theirs_only"] * 3 + ["agreed"]


@pytest.mark.parametrize("program", ["hmmsearch", "hmmscan"])
def test_real_hmmer_agrees_though_its_profile_has_only_a_name(command, data, tmp_path, program):
    tool("hmmbuild", "-n", "Three", tmp_path / "named.hmm", data / "sh3.sto")
    lines = (tmp_path / "named.hmm").read_text().splitlines(keepends=True)
    (tmp_path / "hmm").write_text("".join(line for line in lines if not line.startswith("ACC")))
    tool("hmmpress", tmp_path / "hmm")
    tool(program, "--domtblout", tmp_path / "hits", tmp_path / "hmm", data / "sh3-proteins.faa")
    ours = [row.split("\t")[:3] for row in (data / "sh3.bed").read_text().splitlines()]
    command("".join("\t".join([*row, "PF00003\n"]) for row in ours), (tmp_path / "hits").read_text())
    assert verdicts(tmp_path).count(("agreed", "PF00003", "PF00003")) == len(ours) > 0


def test_interproscan_counts_pfam_alone_and_accessions_match_full_ids(command, tmp_path):
    rows = [("Pfam", "PF00001", 1, 50), ("PANTHER", "PTHR1", 1, 300)]
    theirs = "".join(f"P1\t{'0' * 32}\t300\t{db}\t{id}\td\t{a}\t{b}\t1e-9\tT\t01-01-2025\n" for db, id, a, b in rows)
    command("sp|P1|X\t0\t50\tPF00001\nsp|P1|X\t100\t150\tPF00004\n", theirs)
    assert verdicts(tmp_path) == [("agreed", "PF00001", "PF00001"), ("ours_only", "PF00004")]


def test_losers_are_not_merged_and_own_motifs_keep_their_ids(command, tmp_path):
    calls = (Call("P", 0, 50, Motif("One"), 100.0), Call("P", 100, 150, Motif("B"), 40.0, lost_to="A"))
    command(tsv.HEADER + tsv.text(Result(Protein("P", "M" * 200), calls)), "P\t0\t50\tOne\n")
    assert verdicts(tmp_path) == [("agreed", "One", "One")]


def test_empty_inputs_give_empty_outputs(command, tmp_path):
    assert command("", "").code == 0
    assert (verdicts(tmp_path), (tmp_path / "bed").read_text()) == ([], "")


def test_no_other_program_is_needed(command, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "1 agreed" in command("P\t0\t50\tPF00001\n", "P\t5\t55\tPF00001\n").err


def test_regions_meet_where_bedtools_says(tmp_path):
    rng, sides = random.Random(0), []
    for name in "ab":
        starts = rng.choices(range(200), k=300)
        sides.append([Region(rng.choice("PQR"), at, at + rng.randint(1, 40), Motif("m")) for at in starts])
        (tmp_path / name).write_text(
            "".join(f"{r.protein}\t{r.start}\t{r.end}\t{n}\n" for n, r in enumerate(sides[-1]))
        )
    options = ["-f", "0.5", "-F", "0.5", "-e", "-wa", "-wb"]
    rows = tool("bedtools", "intersect", "-a", tmp_path / "a", "-b", tmp_path / "b", *options).splitlines()
    assert meetings(*sides) == sorted((int(row[3]), int(row[7])) for row in map(str.split, rows)) != []


@pytest.mark.parametrize(
    "row", ["P\tmaybe\t1\t5\tA\t\t\t1", "P\tagreed\t1\t5\tA\t\t\t1", "P\tours_only\t9\t5\tA\t\t\t1"]
)
def test_damaged_table_names_the_line(tmp_path, row):
    (tmp_path / "tsv").write_text(next(comparison_lines([])) + row)
    with pytest.raises(InputError, match="tsv, line 2: "):
        read_comparison(tmp_path / "tsv")


@pytest.mark.parametrize(
    ("theirs", "options", "name"),
    [
        (hit("PF00001", 1, 50, 30), (), "HMMER"),
        (f"P\t{'0' * 32}\t900\tPfam\tPF00001\td\t1\t50\t1E-9\tT\t-\n", (), "InterProScan"),
        ("P 1 50 1 50 PF00001.7 One Domain 1 50 50 30.0 1e-9 1 CL0001\n", (), "pfam_scan"),
        ("P\tSMART\tregion\t1\t50\t.\t.\t.\tName=PF00001\n", (), "SMART"),
        ("P\t0\t50\tPF00001\n", (), "theirs"),
        (hit("PF00001", 1, 50, 30), ("--other-tool", "=my <lab>"), "=my &lt;lab&gt;"),
    ],
)
def test_the_report_names_the_other_tool_unasked(command, run, tmp_path, theirs, options, name):
    assert command("P\t100\t150\tPF00001\t600\n", theirs, *options).code == 0
    (tmp_path / "p.faa").write_text(f">P\n{'MKWLE' * 180}\n")
    files = tmp_path / "ours", "--proteins", tmp_path / "p.faa", "--comparison", tmp_path / "tsv"
    assert run("report", *files, "--out", tmp_path / "r.html").code == 0
    assert f"This compares cavscan with {name}." in (tmp_path / "r.html").read_text()


def test_a_table_without_the_other_tool_s_name_is_read(data):
    assert [pair.other_tool for pair in read_comparison(data / "hxb5-comparison.tsv")] == [""] * 13


def test_the_two_files_in_the_wrong_order_are_refused(command):
    ours = "P\tcavscan\tpolypeptide_domain\t1\t50\t9\t.\t.\tmotif=PF00018\n"
    theirs = hit("PF00018", 1, 50, 90) + "# Program: hmmsearch\n"
    assert command(ours, theirs).code == 0
    assert (outcome := command(theirs, ours)).code == 2 and "give the scan's first" in outcome.err
