"""The files of a search say the same to every program that reads them."""

import csv
import subprocess

import pandas as pd
import pytest
from Bio import AlignIO, SearchIO, SeqIO
from pyhmmer import easel, plan7

from cavscan import read_examples, read_proteins, read_regions
from cavscan.cli import main
from cavscan.formats.hits import read_hits, tsv
from cavscan.formats.rankings import read_rankings
from cavscan.headers import named
from cavscan.write.job import Tally
from cavscan.write.rankings import KINDS

UBIQUITIN, SH3 = "sp|P0CG48|UBC_HUMAN", "sp|P15891|ABP1_YEAST"


@pytest.fixture(scope="module")
def found(data, proteins, tmp_path_factory):
    """A folder with every output for two queries. The targets have an insertion, an O and an id like a formula."""
    folder, (query,) = tmp_path_factory.mktemp("found"), read_proteins(data / "ubiquitin.faa")
    own, sh3 = query.sequence, next(read_proteins(data / "sh3.faa")).sequence
    targets = {
        "=inserted Polyubiquitin OS=Mus musculus OX=10090": f"{own[:38]}GSGSGS{own[38:]}",
        "WP_000000001.1 pyrrolysine protein [Methanosarcina barkeri]": f"{own[:20]}O{own[21:]}",
        "P62993": proteins["P62993"].sequence,
        "P01112": proteins["P01112"].sequence,
    }
    (folder / "q.faa").write_text(f">{UBIQUITIN} Polyubiquitin\n{own}\n>{SH3}\n{sh3}\n")
    (folder / "t.faa").write_text("".join(f">{name}\n{letters}\n" for name, letters in targets.items()))
    files = [str(folder / "q.faa"), str(folder / "t.faa"), *(f"--{kind}={folder / kind}" for kind in KINDS)]
    assert main(["search", *files, "--model", "small", "--exhaustive"]) == 0
    return folder


def test_a_piped_query_is_one_motif_in_every_table(found):
    regions = [
        {(r.protein, r.start, r.motif.id) for r in read_regions(found / kind)} for kind in ("tsv", "gff3", "bed")
    ]
    assert regions[0] == regions[1] <= regions[2]
    assert {motif for *_, motif in regions[2]} == {"sp_P0CG48_UBC_HUMAN", "sp_P15891_ABP1_YEAST"}


def test_an_a3m_of_two_queries_is_two_motifs(found, tmp_path):
    for kind in ("a3m", "stockholm"):
        examples = {(each.protein.id.split("/")[0], each.motif.id) for each in read_examples(found / kind)}
        assert {motif for _, motif in examples} == {"sp_P0CG48_UBC_HUMAN", "sp_P15891_ABP1_YEAST"}
        assert {("=inserted", "sp_P0CG48_UBC_HUMAN"), ("P62993", "sp_P15891_ABP1_YEAST")} <= examples


def test_alignments_hold_only_significant_hits_unless_asked(run, found, tmp_path):
    def names(hits):
        return sorted([UBIQUITIN, SH3, *(f"{hit.protein}/{hit.start + 1}-{hit.end}" for hit in hits)])

    hits = read_hits(found / "tsv")
    significant = names(hit for hit in hits if hit.significant)
    assert sorted(record.id for record in SeqIO.parse(found / "a3m", "fasta")) == significant != names(hits)
    assert sorted(row.id for each in AlignIO.parse(found / "stockholm", "stockholm") for row in each) == significant
    options = "--model", "small", "--exhaustive", "--alignment-evalue", 50, "--a3m", tmp_path / "all"
    assert run("search", found / "q.faa", found / "t.faa", *options).code == 0
    assert sorted(record.id for record in SeqIO.parse(tmp_path / "all", "fasta")) == names(hits)


def without_hmmers_comments(path):
    """As the usual scripts read --domtblout."""
    return pd.read_csv(
        path, sep=r"\s+", skiprows=3, skipfooter=10, header=None, usecols=range(22), names=range(22), engine="python"
    )


def test_domtblout_of_a_search_has_hmmers_three_and_ten_lines(found):
    proteins = [hit.protein for hit in read_hits(found / "tsv")]
    assert sorted(without_hmmers_comments(found / "domtblout")[0]) == sorted(proteins)
    assert sum(len(each.hsps) for each in SearchIO.parse(found / "domtblout", "hmmsearch3-domtab")) == len(proteins)


def test_domtblout_of_a_scan_has_them_once_however_it_was_made(run, own, proteins, tmp_path, monkeypatch):
    def scan(name, *ids, out=None):
        (tmp_path / f"{name}.faa").write_text("".join(f">{each}\n{proteins[each].sequence}\n" for each in ids))
        return run("scan", tmp_path / f"{name}.faa", "--dictionary", own, "--domtblout", out or tmp_path / name)

    def interrupted(self, protein, *more, count=Tally.count):
        if protein.id == "P09067":
            raise KeyboardInterrupt
        count(self, protein, *more)

    ids = "P62993", "P09067"
    whole = scan("whole", *ids, out="-").out
    assert [scan(each, each).code for each in ids] == [0, 0]
    assert run("gather", "domtblout", *(tmp_path / each for each in ids), "--out", tmp_path / "gathered").code == 0
    with monkeypatch.context() as patch:
        patch.setattr(Tally, "count", interrupted)
        assert scan("resumed", *ids).code == 130
    assert "resuming" in scan("resumed", *ids).err
    assert (tmp_path / "gathered").read_text() == (tmp_path / "resumed").read_text() == whole
    assert [*without_hmmers_comments(tmp_path / "resumed")[3]] == ["P62993", "P62993", "P09067"]
    assert [region.protein for region in read_regions(tmp_path / "resumed")] == ["P62993", "P62993", "P09067"]


def test_stockholm_has_the_querys_columns_wherever_its_row_is_no_dash(found):
    row = next(line for line in (found / "stockholm").open() if line.startswith(UBIQUITIN)).split()[1]
    assert "-" in row and row.replace("-", "") == str(next(SeqIO.parse(found / "q.faa", "fasta")).seq)
    assert [each[0].id for each in AlignIO.parse(found / "stockholm", "stockholm")] == [UBIQUITIN, SH3]
    alphabet = easel.Alphabet.amino()
    with easel.MSAFile(found / "stockholm", digital=True, alphabet=alphabet) as alignments:
        builder = plan7.Builder(alphabet, architecture="hand")
        assert [builder.build_msa(each, plan7.Background(alphabet))[0].M for each in alignments] == [76, 47]


def test_a3m_with_pyrrolysine_is_read_as_a2m(found, tmp_path):
    (path := tmp_path / "one.a3m").write_text((found / "a3m").read_text().partition(f">{SH3}")[0])
    assert "WP_000000001.1/" in path.read_text()
    subprocess.run(["hmmbuild", "--hand", "--informat=a2m", tmp_path / "hmm", path], check=True, capture_output=True)
    assert "LENG  76\n" in (tmp_path / "hmm").read_text()
    with easel.MSAFile(path, "a2m") as alignments:
        assert len(alignments.read().sequences) == len([*SeqIO.parse(path, "fasta")]) >= 3


def test_an_id_in_blasts_table_is_no_formula(found):
    ids = [hit.id for each in SearchIO.parse(found / "blast-tab", "blast-tab") for hit in each]
    assert "'=inserted" in ids and "=inserted" not in ids


def test_a_hit_shows_its_proteins_name_and_organism(found, tmp_path):
    lines = (found / "tsv").read_text().splitlines()
    shown = {(row["protein_name"], row["organism"]) for row in csv.DictReader(lines, delimiter="\t")}
    assert shown == {("Polyubiquitin", "Mus musculus"), ("pyrrolysine protein", "Methanosarcina barkeri"), ("", "")}
    (tmp_path / "older").write_text("".join(line.rsplit("\t", 2)[0] + "\n" for line in lines))
    for table in found / "tsv", tmp_path / "older":
        assert "".join(map(tsv, read_rankings(table))).splitlines() == lines[1:]


@pytest.mark.parametrize(
    ("header", "name", "organism"),
    [
        (
            "sp|P1|A Dismutase [Cu-Zn] OS=Escherichia coli (K12) OX=8 GN=sodC",
            "Dismutase [Cu-Zn]",
            "Escherichia coli (K12)",
        ),
        ("tr|Q1|B Kinase (Fragment) OS=Zea mays PE=4 SV=1", "Kinase (Fragment)", "Zea mays"),
        ("UniRef50_P1 Titin n=7 Tax=cellular organisms TaxID=1 RepID=T_HUMAN", "Titin", "cellular organisms"),
        ("WP_004607001.1 MULTISPECIES: dismutase [Cu-Zn] [Bacteria]", "dismutase [Cu-Zn]", "Bacteria"),
        ("EDS05001.1 permease [[Clostridium] scindens ATCC 35704]", "permease", "[Clostridium] scindens ATCC 35704"),
        ("NP_000001.1 lysin [Zea mays] AAB00001.1 other [Oryza sativa]", "lysin", "Zea mays"),
        ("P00441.2 RecName: Full=Dismutase [Cu-Zn]; Short=SOD [Homo sapiens]", "Dismutase [Cu-Zn]", "Homo sapiens"),
        ("P00441.2 RecName: Full=Dismutase [Cu-Zn]", "Dismutase [Cu-Zn]", ""),
        ("NP_000537.3 TP53 [organism=Homo sapiens] [GeneID=7157]", "TP53", "Homo sapiens"),
        ("lcl|U1_prot_1 [gene=fabG] [protein=3-oxoacyl-[ACP] reductase]", "3-oxoacyl-[ACP] reductase", ""),
        ("PROKKA_00001 Superoxide dismutase [Mn]", "Superoxide dismutase [Mn]", ""),
        ("gene1 lysin [Bacillus sp. X1]", "lysin", "Bacillus sp. X1"),
        ("gene2", "", ""),
    ],
)
def test_headers_give_a_name_and_an_organism(header, name, organism):
    assert named(*header.partition(" ")[::2]) == (name, organism)
