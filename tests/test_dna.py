"""scan, search and index of DNA."""

import io
import sys
from dataclasses import replace

import pandas as pd
import pytest
from Bio import SeqIO
from Bio.Seq import translate
from made_genomes import cut, tool

from cavscan import Scanner, read_genes, read_proteins, to_dataframe
from cavscan.cli import main

FAMILIES = ["PF00226", "PF01556", "PF00085", "PF02597", "PF01546", "PF00046", "PF00017"]
KINDS = "tsv", "bed", "gff3", "domains", "save-proteins", "save-genes"


def table(path):
    return pd.read_csv(path, sep="\t")


def places(text):
    """Of each line of BED, all but the score, which `project` takes from rounded figures."""
    return [(*row[:4], *row[5:]) for row in map(str.split, text.splitlines())]


@pytest.fixture(scope="module")
def few(tmp_path_factory):
    path = tmp_path_factory.mktemp("few") / "few.cavs"
    assert main(["subset", "pfam", "--motifs", ",".join(FAMILIES), "--out", str(path)]) == 0
    return path


@pytest.fixture(scope="module")
def scanned(data, few, tmp_path_factory):
    """The folder with a scan of assembly b, in which a file has the name of its option."""
    folder = tmp_path_factory.mktemp("scanned")
    outputs = [f"--{kind}={folder / kind}" for kind in KINDS]
    assert main(["scan", str(data / "assembly-b.fna"), "--genes=meta", f"--dictionary={few}", *outputs]) == 0
    (folder / "genome.fna").write_bytes((data / "assembly-b.fna").read_bytes())
    return folder


def test_calls_from_dna_equal_a_scan_of_the_saved_proteins_followed_by_project(run, few, scanned, tmp_path):
    proteins, calls = scanned / "save-proteins", tmp_path / "calls.tsv"
    assert run("scan", proteins, "--dictionary", few, "--tsv", calls).code == 0
    assert table(scanned / "tsv").iloc[:, :-4].equals(table(calls))
    for given in (calls, scanned / "tsv"):
        projected = run("project", given, "--genes", scanned / "save-genes", "--proteins", proteins).out
        assert places(projected) == places((scanned / "bed").read_text())
    assert {row[4] for row in places(projected)} == {"+", "-"}


def test_bedtools_cuts_out_the_codons_of_each_call(scanned):
    cuts = [translate(dna) for _, dna in cut(scanned / "bed", scanned / "genome.fna")]
    assert sorted(cuts) == sorted(each.sequence for each in read_proteins(scanned / "domains"))
    assert len(cuts) >= 6


def test_the_table_the_bed_and_the_gff3_agree_and_are_sorted(scanned):
    rows = table(scanned / "tsv")[["contig", "contig_start", "contig_end", "strand"]].itertuples(index=False)
    bed = [(row[0], int(row[1]) + 1, int(row[2]), row[4]) for row in places((scanned / "bed").read_text())]
    lines = [line.split("\t") for line in (scanned / "gff3").read_text().splitlines() if "\tprotein_match\t" in line]
    assert sorted(map(tuple, rows)) == bed == [(row[0], int(row[3]), int(row[4]), row[6]) for row in lines]
    for kind in ("gff3", "save-genes"):
        assert "valid" in tool("gt", "gff3validator", "-typecheck", "so", scanned / kind)


def test_python_gives_the_table(data, few, scanned):
    frame = to_dataframe(Scanner(few).scan(read_genes(data / "assembly-b.fna", "meta")))
    columns = ["protein", "motif", "contig", "contig_start", "contig_end", "strand"]
    assert frame[columns].values.tolist() == table(scanned / "tsv")[columns].values.tolist()


def test_an_index_keeps_the_places(run, data, few, scanned, tmp_path):
    index = tmp_path / "b.cavi"
    assert run("index", data / "assembly-b.fna", "--genes", "meta", "--dictionary", few, "--out", index).code == 0
    ours, theirs = (
        places(text)
        for text in (run("scan", index, "--dictionary", few, "--bed", "-").out, (scanned / "bed").read_text())
    )
    assert [(row[0], *row[3:5]) for row in ours] == [(row[0], *row[3:5]) for row in theirs]
    assert "--genes is for DNA, but" in run("scan", index, "--genes", "meta").err


@pytest.mark.parametrize("way", ["meta", "frames"])
def test_a_search_places_its_hits(run, data, tmp_path, way):
    (query := tmp_path / "q.faa").write_text(
        SeqIO.index(str(data / "relatives.faa"), "fasta")["P30748"].format("fasta")
    )
    (genome := tmp_path / "a.fna").write_bytes((data / "assembly-a.fna").read_bytes())
    outputs = [f"--{kind}={tmp_path / kind}" for kind in ("tsv", "bed", "gff3", "save-proteins")]
    assert run("search", query, genome, "--genes", way, "--model", "small", "--evalue", 1e-6, *outputs).code == 0
    (hit,) = table(tmp_path / "tsv").itertuples()
    assert (hit.contig, hit.strand) == ("a2", "-") and 487 <= hit.contig_start < hit.contig_end <= 750
    assert [translate(dna) for _, dna in cut(tmp_path / "bed", genome)] == [hit.protein_aligned.replace("-", "")]
    assert "valid" in tool("gt", "gff3validator", "-typecheck", "so", tmp_path / "gff3")
    assert f">{hit.protein} a2:" in (tmp_path / "save-proteins").read_text()


def test_the_queries_can_be_the_dna(run, data):
    options = "--genes", "transcripts", "--model", "small", "--top", 1
    rows = table(io.StringIO(run("search", data / "dna.fna", data / "proteins.faa", *options).out))
    assert (rows["query"][0], rows["protein"][0], rows["identity"][0]) == ("P09067_cds_1", "P09067", 1)


def test_a_genbank_file_needs_no_option(run, data, few):
    rows = table(io.StringIO(run("scan", data / "assembly-a.gbk", "--dictionary", few).out))
    assert ["P30748", "PF02597", "a2", "-"] in rows[["protein", "motif", "contig", "strand"]].values.tolist()


def test_frames_find_the_domains_of_spliced_genes(run, data, few):
    rows = table(io.StringIO(run("scan", data / "genome.fna", "--genes", "frames", "--dictionary", few).out))
    assert ["chr1", "PF00017", "-"] in rows[["contig", "motif", "strand"]].values.tolist()
    assert set(rows["motif"]) <= {"PF00017", "PF00046"}


def test_a_frames_limit_holds_for_each_copy_unless_an_evalue_is_given(data, few):
    protein = next(read_genes(data / "assembly-b.fna", "meta"))
    copies = [protein, replace(protein, id="strict", max_evalue=1e-99), replace(protein, id="again")]
    assert [len(result.calls) for result in Scanner(few).scan(copies)] == [1, 0, 1]
    assert [len(result.calls) for result in Scanner(few, evalue=0.01).scan(copies)] == [1, 1, 1]


def test_a_pipe_gives_the_same(run, data, few, scanned, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO((data / "assembly-b.fna").read_bytes())))
    outcome = run("scan", "-", "--genes", "prokaryote", "--dictionary", few, "--bed", "-")
    assert outcome.out == (scanned / "bed").read_text() and "as with --genes meta" in outcome.err


@pytest.mark.parametrize("kind", ["tsv", "bed", "gff3"])
def test_the_scans_of_single_contigs_gather_to_the_whole(run, data, few, scanned, tmp_path, kind):
    for contig in SeqIO.parse(data / "assembly-b.fna", "fasta"):
        (path := tmp_path / f"{contig.id}.fna").write_text(contig.format("fasta"))
        run("scan", path, "--genes", "meta", "--dictionary", few, f"--{kind}", tmp_path / contig.id)
    assert run("gather", kind, tmp_path / "b1", tmp_path / "b2", "--out", "-").out == (scanned / kind).read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("scan dna.fna", "looks like DNA, not protein; scan, search and index translate it with --genes prokaryote,"),
        ("search ubiquitin.faa dna.fna", "--genes"),
        ("search dna.fna ubiquitin.faa --model small", "--genes"),
        (
            "scan proteins.faa --genes meta",
            "record P09067 holds 'F', which is not a nucleotide; it looks like a protein",
        ),
        ("scan proteins.faa --genetic-code 4", "--genetic-code is for DNA"),
        ("scan dna.fna --genes annotated", "no GenBank or EMBL file"),
        ("scan dna.fna --genes meta --allow-dna", "give one of them"),
        ("scan dna.fna --genes meta --save-proteins dna.fna", "it is also the input"),
    ],
)
def test_a_mistake_is_named(run, data, tmp_path, monkeypatch, arguments, message):
    for name in ("dna.fna", "ubiquitin.faa", "proteins.faa"):
        (tmp_path / name).write_bytes((data / name).read_bytes())
    monkeypatch.chdir(tmp_path)
    outcome = run(*arguments.split())
    assert outcome.code and message in outcome.err and not outcome.out
