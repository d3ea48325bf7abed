"""Splitting, and gathering the parts' scans into what one scan gives."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_results import KINDS, contents, every_output, made_hit, made_proteins, made_scan, write

from cavscan import Dictionary, Scanner
from cavscan.cli import main
from cavscan.core import Call, Motif, Protein, Result
from cavscan.read.fasta import read_proteins, write_proteins
from cavscan.write.kinds import FAMILIES
from cavscan.write.parts import part_paths, split
from cavscan.write.record import attach, scanned_with


def cavscan(*words):
    return main([str(word) for word in words])


@pytest.fixture
def fasta(tmp_path):
    with (tmp_path / "proteins.faa").open("w") as handle:
        write_proteins(made_proteins(30), handle)
    return tmp_path / "proteins.faa"


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(st.lists(st.integers(0, 200), max_size=20), st.integers(1, 6))
def test_split_keeps_the_order_and_evens_out_residues(tmp_path_factory, lengths, count):
    proteins = [Protein(f"p{number}", "W" * length, "a b") for number, length in enumerate(lengths)]
    paths = part_paths(tmp_path_factory.mktemp("parts"), count)
    split(proteins, sum(lengths), paths)
    parts = [list(read_proteins(path)) for path in sorted(paths)]
    assert [protein for part in parts for protein in part] == proteins
    for part in parts:
        assert abs(sum(len(protein.sequence) for protein in part) - sum(lengths) / count) <= max(lengths, default=0)


@pytest.mark.parametrize("size", [("--parts", 1), ("--residues", 800), ("--parts", 20)])
def test_gathered_parts_equal_one_scan(tmp_path, fasta, size):
    write(every_output(tmp_path / "whole"), made_scan(read_proteins(fasta)), "=d:1:ab evalue=0.1")
    assert cavscan("split", fasta, "--out", tmp_path / "parts", *size) == 0
    parts = sorted((tmp_path / "parts").iterdir())
    assert len(parts) == (3 if size[0] == "--residues" else size[1])
    for part in parts:
        write(every_output(part.with_suffix("")), made_scan(read_proteins(part)), "=d:1:ab evalue=0.1")
    for kind, out in every_output(tmp_path / "gathered").items():
        assert cavscan("gather", kind, *(part.with_suffix("") / kind for part in parts), "--out", out) == 0
    assert {name.split("/")[0] for name in contents(tmp_path / "whole")} == set(KINDS)
    assert contents(tmp_path / "gathered") == contents(tmp_path / "whole")


def has_attributes(folder):
    attach(folder, "a record")
    return bool(scanned_with(folder))


@pytest.mark.parametrize("kind", [*KINDS, *FAMILIES])
@pytest.mark.parametrize("end", [10, 20])
def test_parts_that_were_scanned_differently_are_refused(run, tmp_path, kind, end):
    if not has_attributes(tmp_path):
        pytest.skip("this file system has no extended attributes")
    proteins = made_proteins(20)
    write({kind: tmp_path / "a"}, made_scan(proteins[:10]), "d:1:ab")
    write({kind: tmp_path / "b"}, made_scan(proteins[10:end]), "d:1:ab evalue=0.1")
    outcome = run("gather", kind, tmp_path / "a", tmp_path / "b", "--out", tmp_path / "all")
    assert outcome.code == 1 and "b was scanned with `d:1:ab evalue=0.1`" in outcome.err
    assert not (tmp_path / "all").exists()


@pytest.mark.parametrize("kind", ["tsv", "gff3", "domtblout", "pfam-scan", "bed"])
def test_a_copy_has_the_record_of_its_content(tmp_path, kind):
    for name in "ab":
        write({kind: tmp_path / name}, made_scan(made_proteins(9 + (name == "a"))), f"{name}:1:ab")
    (tmp_path / "b").write_bytes((tmp_path / "a").read_bytes())
    assert scanned_with(tmp_path / "b") == ("" if kind == "bed" else "a:1:ab")


def test_a_scan_records_its_dictionary_and_settings(run, data, own, tmp_path):
    command = "scan", data / "vav.faa", "--dictionary", own, "--presence", 0, "--motifs", "sh3", "--keep-losers"
    assert run(*command, "--tsv", tmp_path / "tsv").code == 0
    record = f"own:1:{Dictionary.load(own).checksum[:12]} presence=0.0 keep_losers motifs=sh3"
    assert scanned_with(tmp_path / "tsv") == record
    (result,) = Scanner(own, presence=0, motifs=["sh3"], keep_losers=True).scan(read_proteins(data / "vav.faa"))
    assert {row["scanned_with"] for row in result.records()} == {record}


def test_parts_of_an_earlier_split_are_not_mixed_in(tmp_path, fasta, capsys):
    assert cavscan("split", fasta, "--out", tmp_path / "parts", "--parts", 3) == 0
    before = contents(tmp_path)
    assert cavscan("split", fasta, "--out", tmp_path / "parts", "--parts", 2) == 1
    assert "part-0003.faa is from a split into more parts" in capsys.readouterr().err
    assert cavscan("split", tmp_path / "parts" / "part-0001.faa", "--out", tmp_path / "parts", "--parts", 3) == 1
    assert contents(tmp_path) == before


def test_split_refuses_an_id_that_two_parts_would_share(tmp_path, fasta, capsys):
    fasta.write_text(fasta.read_text() + ">p10\nMKWLE\n")
    assert cavscan("split", fasta, "--out", tmp_path / "parts", "--parts", 3) == 1
    assert "duplicate id p10" in capsys.readouterr().err
    assert not (tmp_path / "parts").exists()


@pytest.mark.parametrize("size", [("--parts", 0), ("--parts", 10_000), ("--residues", -1)])
def test_split_refuses_a_size_out_of_range(tmp_path, fasta, size):
    assert cavscan("split", fasta, "--out", tmp_path / "parts", *size) == 2


@pytest.mark.parametrize(
    ("kind", "parts", "message"),
    [
        ("tsv", ["tsv", "summary"], "summary, line 1: not the --tsv output"),
        ("bed", ["bed", "tsv"], "tsv, line 1: not a line of a scan's --bed output"),
        ("bed", ["bed", "missing"], "missing: cannot be read"),
        ("bed", ["bed", "bed"], "given 2 times"),
        ("tracks", ["tracks", "bigwig"], "not .bedgraph files"),
        ("tracks", ["tracks", "."], "not a finished folder"),
    ],
)
def test_gather_refuses_a_wrong_part(tmp_path, capsys, kind, parts, message):
    write(every_output(tmp_path), made_scan(made_proteins(10)))
    before = contents(tmp_path)
    assert cavscan("gather", kind, *(tmp_path / part for part in parts), "--out", tmp_path / "out") != 0
    assert message in capsys.readouterr().err
    assert contents(tmp_path) == before


@pytest.mark.parametrize("kind", [*KINDS, *FAMILIES])
def test_a_part_left_from_an_earlier_split_is_refused(run, tmp_path, kind):
    proteins = list(made_proteins(30))
    for name, part in (("new", proteins), ("old", proteins[10:])):
        (tmp_path / name).mkdir()
        write({kind: tmp_path / name / kind}, made_scan(part))
    outcome = run("gather", kind, tmp_path / "new" / kind, tmp_path / "old" / kind, "--out", tmp_path / "all")
    assert outcome.code == 1 and f"is in {tmp_path / 'new' / kind} too" in outcome.err
    assert not (tmp_path / "all").exists()


@pytest.mark.parametrize("kind", ["jalview-features", "jalview-annotations"])
def test_ranges_of_one_protein_may_lie_in_several_parts(run, tmp_path, kind):
    results = [
        Result(Protein(name, "A" * length), (Call(name, 0, 5, Motif("m"), length),), {"m": np.ones(length, "f")})
        for name, length in [("P/1-10", 10), ("P/1-20", 20), ("P/31-40", 10), ("Q", 10)]
    ]
    parts = [tmp_path / f"part{number}" for number in range(len(results))]
    for part, result in zip(parts, results, strict=True):
        write({kind: part}, [result])
    write({kind: tmp_path / "whole"}, results)
    assert run("gather", kind, *parts, "--out", "-").out == (tmp_path / "whole").read_text()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("1234", ""),
        ("124", "the scan of part-0003 is missing"),
        ("123", "the scan of part-0004 is missing"),
        ("4", "part-0001 and 2 more is missing"),
        ("1243", "in the order of their numbers"),
    ],
)
@pytest.mark.parametrize("name", ["part-000{}.faa.bed", "part-000{}/calls.bed"])
def test_a_part_that_is_left_out_or_out_of_order_is_refused(run, tmp_path, fasta, name, given, message):
    run("split", fasta, "--out", tmp_path / "parts", "--parts", 4)
    scans = [tmp_path / "parts" / name.format(number) for number in given]
    for scan in scans:
        scan.parent.mkdir(exist_ok=True)
        scan.touch()
    outcome = run("gather", "bed", *scans, "--out", tmp_path / "all.bed")
    assert message in outcome.err and (tmp_path / "all.bed").exists() == (outcome.code == 0) == (not message)


def aligned_results(count):
    """With insertions of several lengths, and names that the formats must alter."""
    for number in range(count):
        protein = Protein(f"{'#' * (number == 1)}p{number}", "MKWLE*PFILDD", "a  DE b" * (number % 2))
        calls = [Call(protein.id, 0, 12, motif, 9.0, 0.1) for motif in (Motif("p2/1-12"), Motif("#m", "", "x DE y"))]
        path = np.array([*range(4), *[-1] * number, *range(4, 12 - number)], np.int16)
        hits = (replace(made_hit(protein, call), path=path, motif_end=12 - number) for call in calls[number % 2 :])
        yield Result(protein, (), {}, tuple(hits))


@pytest.mark.parametrize(("kind", "ending"), [("a3m", ""), ("a3m", "/"), ("stockholm", "")])
def test_gathered_alignments_equal_one_scans(run, tmp_path, kind, ending):
    results = list(aligned_results(6))
    scans = {"a": results[:2], "none": [], "b": results[2:3], "c": results[3:], "whole": results}
    for name, part in scans.items():
        (tmp_path / name).mkdir()
        write({kind: f"{tmp_path}/{name}/out{ending}"}, part)
    (tmp_path / "all").mkdir()
    parts = [tmp_path / name / "out" for name in list(scans)[:-1]]
    assert run("gather", kind, *parts, "--out", f"{tmp_path}/all/out{ending}").code == 0
    assert contents(tmp_path / "all") == contents(tmp_path / "whole") != {}


@pytest.mark.parametrize("kind", FAMILIES)
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text.replace("AAAA", "CCCC"), "differs from an earlier part's"),
        (lambda text: text[: text.rindex("\n", 0, -1) + 1], ""),
        (lambda text: text.replace("bits=", ""), "not a scan's alignment"),
    ],
)
def test_alignments_of_another_dictionary_or_cut_short_are_refused(run, tmp_path, kind, spoil, message):
    for name, result in zip("ab", aligned_results(2), strict=True):
        write({kind: tmp_path / name}, [result])
    (tmp_path / "b").write_text(spoil((tmp_path / "b").read_text()))
    outcome = run("gather", kind, tmp_path / "a", tmp_path / "b", "--out", tmp_path / "all")
    assert outcome.code == 1 and str(tmp_path / "b") in outcome.err and message in outcome.err
