"""Motifs that people already have: MEME's, a folder of HMMs, or a pattern without examples."""

import gzip
import re
from collections import Counter

import pytest
from made_data import ROOT

from cavscan import Dictionary, Scanner, Trainer, read_examples, read_proteins, read_regions
from cavscan.errors import InputError
from cavscan.read.profiles import list_profiles

MEME = (ROOT / "test-data/two.meme").read_text()
SH3, FINGER = (text + "//\n" for text in (ROOT / "test-data/two.hmm").read_text().split("//\n")[:2])
PIP, FINGERS = "Q..[ILM]..[FY][FY]", "C-x(2,4)-C-x(3)-[LIVMFYWC]-x(8)-H-x(3,5)-H"
ROWS = "".join(" ".join(str(int(each == letter)) for each in "ACDEFGHIKLMNPQRSTVWY") + "\n" for letter in "RGD")
REPORT = f"""{"*" * 80}
MEME - Motif discovery tool
{"*" * 80}
MEME version 5.5.5
ALPHABET= ACDEFGHIKLMNPQRSTVWY
MOTIF RGD MEME-1\twidth =   3  sites =   2  llr = 18  E-value = 2.4e-011
BL   MOTIF RGD width=3 seqs=2
a                        (   13) RGD  1
b                        (  113) KGD  1
//
log-odds matrix: alength= 20 w= 3 n= 1200 bayes= 5.33554 E= 2.4e-011
{ROWS.replace("0", "-680")}
letter-probability matrix: alength= 20 w= 3 nsites= 2 E= 2.4e-011
{ROWS}{"-" * 80}
"""


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "motifs").write_text(text)
        return read_examples(tmp_path / "motifs")

    return read


def columns(examples):
    return [Counter(column) for column in zip(*(e.protein.sequence[e.start : e.end] for e in examples), strict=True)]


def places(dictionary, path):
    results = Scanner(dictionary).scan(read_proteins(path))
    return {(call.protein, call.start, call.motif.id) for result in results for call in result.calls}


def test_a_matrix_gives_sites_with_its_letters(data):
    made = read_examples(data / "two.meme", name="PIP")
    assert columns(made) == columns(read_examples(data / "pip-proteins.faa", data / "pip.bed"))


def test_memes_report_gives_its_own_sites(read):
    found = [(each.motif.id, each.motif.name, each.protein.sequence) for each in read(REPORT)]
    assert found == [("RGD", "MEME-1", "RGD"), ("RGD", "MEME-1", "KGD")]


def test_a_matrix_needs_no_settings(read):
    examples = read(f"MEME version 5\nMOTIF 1\nletter-probability matrix:\n\n{ROWS}\nURL x\n")
    assert [(each.motif.id, each.protein.sequence) for each in examples] == [("1", "RGD")] * 20


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MEME.replace("ACDEFGHIKLMNPQRSTVWY", "ACGT"), "PIP is of DNA"),
        (MEME[: MEME.rindex("\n", 0, -1)], "finger has 22 rows"),
        (MEME[:-9], "finger needs 20 numbers"),
        (MEME.replace("1.000000", "8.000000"), "do not add up"),
        (MEME.replace("MOTIF finger", "MOTIF PIP"), "also the name of the motif on line"),
        (MEME.replace("MOTIF finger finger\n", ""), "no MOTIF line of its own"),
        (MEME.replace("letter-probability", "log-odds"), "no letter-probability matrix"),
        ("MEME version 4\n", "holds no motif"),
    ],
)
def test_a_bad_file_of_motifs_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_memes_motifs_are_trained_and_found(run, data, tmp_path):
    assert run("train", "--meme", data / "two.meme", "--out", tmp_path / "d", "--quiet").code == 0
    made = Dictionary.load(tmp_path / "d")
    assert (list(made.linear), [motif.source for motif in made.motifs]) == (["PIP"], ["MEME"] * 2)
    assert ("Q9UIF7", 522, "PIP") in places(made, data / "pip-targets.faa")
    assert Counter(each[::2] for each in places(made, data / "proteins.faa"))["P17026", "finger"] == 5


@pytest.mark.parametrize(
    ("pattern", "expression"),
    [(FINGERS, "C.{2,4}C...[LIVMFYWC].{8}H.{3,5}H"), ("N-{P}-[ST]-{P}", "N[^P][ST][^P]"), ("C..[SL]$", "C..[SL]$")],
)
def test_a_pattern_alone_calls_every_match(data, proteins, pattern, expression):
    matches = {(p.id, m.start(), "m") for p in proteins.values() for m in re.finditer(expression, p.sequence)}
    assert places(Trainer(pattern=pattern).train(name="m"), data / "proteins.faa") == matches != set()


def test_train_takes_a_pattern_alone_but_not_nothing(run, tmp_path):
    assert run("train", "--pattern", "RGD", "--out", tmp_path / "rgd.cavs").out.startswith("rgd: every match of RGD")
    assert Dictionary.load(tmp_path / "rgd.cavs").linear["rgd"].scoring.pattern == "RGD"
    assert "give one of --fasta" in run("train", "--out", tmp_path / "d").err


def test_a_folder_gives_its_profiles_and_nothing_else(tmp_path):
    with pytest.raises(InputError, match="holds no file of HMMER3"):
        list_profiles("hmm", tmp_path)
    (tmp_path / "b").mkdir()
    files = {"b/2.HMM.gz": gzip.compress(FINGER.encode()), "a": SH3.encode(), "a.hmm.h3m": b"\0", "._a.hmm": b"\0"}
    for name, content in (files | {"list.hal": b"a\n"}).items():
        (tmp_path / name).write_bytes(content)
    assert [entry.motif.id for entry in list_profiles("hmm", tmp_path).entries] == ["PF00018", "PF00096"]


@pytest.mark.parametrize(
    ("queries", "targets", "hit"),
    [
        ("two.hmm", "proteins.faa", ("P62993", "PF00018")),
        ("two.meme", "pip-targets.faa", ("Q9UIF7", "PIP")),
        (None, "pip-targets.faa", ("Q9UIF7", "pattern")),
    ],
)
def test_search_takes_them_as_queries(run, data, tmp_path, queries, targets, hit):
    asked = [data / queries] if queries else ["--pattern", PIP]
    assert run("search", *asked, data / targets, "--model", "small", "--tsv", tmp_path / "hits").code == 0
    assert hit in {(region.protein, region.motif.id) for region in read_regions(tmp_path / "hits")}


@pytest.mark.parametrize(("names", "accession"), [(("0040001", "0040002"), "50044"), (("one", "two"), "X123.1")])
def test_profiles_that_share_an_accession_agree_with_hmmers_table(run, tmp_path, names, accession):
    heads = (f"NAME  {name}\nACC   {accession}\n" for name in names)
    texts = (re.sub(r"NAME .*\nACC .*\n", head, text) for head, text in zip(heads, (SH3, FINGER), strict=True))
    (tmp_path / "hmm").write_text("".join(texts))
    assert tuple(entry.motif.id for entry in list_profiles("hmm", tmp_path / "hmm").entries) == names
    row = "P{0} - 99 {0} {1} 48 1e-30 90 0 1 1 1e-30 1e-30 90 0 1 48 1 50 1 50 0.9 -\n"
    (tmp_path / "theirs").write_text("".join(row.format(name, accession) for name in names) + "# Program: hmmsearch\n")
    (tmp_path / "ours").write_text("".join(f"P{name}\t0\t50\t{name}\n" for name in names))
    assert run("compare", tmp_path / "ours", tmp_path / "theirs").out.count("\tagreed\t") == 2
