import gzip
import json
import re
import runpy
import shutil
import subprocess
import sys

import numpy as np
import pyhmmer
import pytest
from made_data import ROOT, make_data

from cavscan import Dictionary, Scanner, Trainer
from cavscan.core import AMINO_ACIDS, Motif
from cavscan.errors import InputError
from cavscan.methods.profile.importing import Importer
from cavscan.read.clans import packaged_clans
from cavscan.read.hmm import read_hmms
from cavscan.read.profiles import list_profiles

TWO = (ROOT / "test-data/two.hmm").read_text()
SH3, FINGER = (text + "//\n" for text in TWO.split("//\n")[:2])


def headed(text, *lines):
    return re.sub(r"NAME .*\nACC .*\n", "".join(f"{line}\n" for line in lines), text)


def of_length(length):
    head, column = re.match(r"(.*?\n) +1 ([^\n]*\n[^\n]*\n[^\n]*\n)", FINGER, re.DOTALL).groups()
    columns = "".join(f"{number:7} {column}" for number in range(1, length + 1))
    return head.replace("LENG  23", f"LENG  {length}") + columns + "//\n"


@pytest.fixture
def file(tmp_path):
    def file(content, name="in.hmm"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return file


@pytest.fixture(scope="module")
def imported(data):
    return Trainer().import_hmms(data / "two.hmm")


def test_the_emissions_are_those_that_hmmer_reads(data):
    with pyhmmer.plan7.HMMFile(data / "two.hmm") as theirs:
        for ours, hmm in zip(read_hmms(data / "two.hmm"), theirs, strict=True):
            order = [hmm.alphabet.symbols.index(letter) for letter in AMINO_ACIDS]
            assert np.allclose(ours.emissions, np.array(hmm.match_emissions)[1:, order], atol=1e-4)
            assert ours.sequences == hmm.nseq


def test_imported_profiles_find_the_domains_that_hmmer_found_with_them(imported, proteins):
    calls = [call for result in Scanner(imported).scan(proteins.values()) for call in result.calls]
    expected = [("P06239", "SH3_1")] + [("P17026", "zf-C2H2")] * 5 + [("P62993", "SH3_1")] * 2
    assert [(call.protein, call.motif.name) for call in calls] == expected


def test_a_saved_file_gives_the_same_motifs_in_any_order(run, file, imported, tmp_path):
    saved = gzip.compress(f"\ufeff{FINGER}\n{SH3}".replace("\n", "\r\n").rstrip().encode())
    outcome = run("train", "--hmm", file(saved), "--out", tmp_path / "d")
    assert (outcome.code, outcome.out) == (0, "2 motifs from HMMs, 2 of them in a clan\n")
    made = Dictionary.load(tmp_path / "d")
    assert made.motifs == [Motif("PF00096", "zf-C2H2", "", "CL0361"), Motif("PF00018", "SH3_1", "", "CL0010")]
    assert made.subset("SH3_1").vectors.tobytes() == imported.subset("SH3_1").vectors.tobytes()


def test_a_pipe_is_read_and_a_clans_file_replaces_the_packaged_one(file, tmp_path):
    clans = file("PF00096\tCL9999\tclan\tfinger\tA zinc finger\n", "clans.tsv")
    command = [sys.executable, "-m", "cavscan", "train", "--hmm", "-", "--clans", clans, "--out", tmp_path / "d"]
    subprocess.run(command, input=TWO, text=True, check=True)
    expected = [Motif("PF00018", "SH3_1"), Motif("PF00096", "finger", "A zinc finger", "CL9999")]
    assert Dictionary.load(tmp_path / "d").motifs == expected


@pytest.mark.parametrize(
    ("lines", "motif"),
    [
        (
            ["NAME  SH3_1", "ACC   PF00018.33", "DESC  SH3\x1b domain"],
            Motif("PF00018", "SH3_1", "SH3� domain", "CL0010"),
        ),
        (["NAME  GH5_1.hmm"], Motif("GH5_1", "GH5_1")),
        (["NAME  GT2_Glycos_transf_2.hmm", "ACC   PF00535.25"], Motif("GT2_Glycos_transf_2", "GT2_Glycos_transf_2")),
        (["NAME  PL25_e0.hmm|PL25:38|4.2.2.-:3"], Motif("PL25_e0", "PL25_e0", "PL25:38|4.2.2.-:3")),
        (["NAME  rpmI_bact", "ACC   TIGR00001.1"], Motif("TIGR00001", "rpmI_bact")),
        (["NAME  blaOXA-48", "ACC   NF000387.2"], Motif("NF000387", "blaOXA-48")),
        (["NAME  cluster1.2"], Motif("cluster1.2", "cluster1.2")),
        (["NAME  my|fold", "ACC   1.10.8.10"], Motif("1.10.8.10", "my|fold")),
    ],
)
def test_a_motif_is_named_as_its_database_names_it(file, lines, motif):
    assert [entry.motif for entry in list_profiles("hmm", file(headed(FINGER, *lines))).entries] == [motif]


def test_repeats_and_a_profile_that_is_too_long_are_named(file, caplog):
    same_id = headed(FINGER, "NAME  other", "ACC   PF00018.9")
    listed = list_profiles("hmm", file(SH3 + of_length(4001) + SH3 + same_id))
    assert [(entry.motif.id, entry.motif.name) for entry in listed.entries] == [
        ("SH3_1", "SH3_1"),
        ("other", "other"),
    ]
    assert re.search(
        r"skipped PF00096, which has 4,001 .*copies of PF00018.*became SH3_1, other", caplog.text, re.DOTALL
    )


def test_one_profile_under_two_names_makes_two_motifs(file, tmp_path):
    made = Trainer(cache=tmp_path).import_hmms(file(FINGER + headed(FINGER, "NAME  again") + SH3))
    assert made.stats.length.tolist() == [23, 23, 48]


def test_a_name_picks_one_profile_or_names_the_only_one(file):
    assert [e.motif.id for e in list_profiles("hmm", file(TWO)).only("zf-C2H2").entries] == ["PF00096"]
    assert [e.motif.id for e in list_profiles("hmm", file(SH3)).only("mine").entries] == ["mine"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TWO[:-2000], "cut short: its last profile does not end"),
        (SH3 + "HMM", "cut short: its last profile does not end"),
        (SH3[:5000] + FINGER, "SH3_1 is cut short: the next profile starts within it"),
        (gzip.compress(TWO.encode())[:-200], "the compressed file is cut short"),
        (TWO.replace("LENG  48", "LENG  49"), "its LENG is 49, but it has 48 columns"),
        (re.sub(r"(\n +7 +)\S+", r"\g<1>0.0", TWO), "does not have 20 chances"),
        (TWO.replace("amino", "DNA"), "SH3_1 is a profile of DNA"),
        ("HMMER2.0  [2.3.2]\nNAME  old\n", "HMMER2; convert the file with HMMER3's hmmconvert"),
        (">a\nMKW\n", "it starts like FASTA"),
        ("", "holds no profile"),
        (of_length(4001), "holds no profile that a motif can be made from"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) and len(value) < 80 else "",
)
def test_a_faulty_file_is_refused_with_its_cause(run, file, tmp_path, content, message):
    outcome = run("train", "--hmm", file(content), "--out", tmp_path / "d")
    assert (outcome.code, message in outcome.err) == (1, True)
    assert [path.name for path in tmp_path.iterdir()] == ["in.hmm"]


def test_a_profile_of_one_column_is_no_obstacle(file):
    assert Trainer().import_hmms(file(of_length(1))).stats.length.tolist() == [1]


@pytest.mark.parametrize("suffix", ["h3m", "h3i", "h3f", "h3p"])
def test_a_pressed_file_is_told_from_its_text(data, tmp_path, suffix):
    with pyhmmer.plan7.HMMFile(data / "two.hmm") as hmms:
        pyhmmer.hmmpress(hmms, tmp_path / "two")
    with pytest.raises(InputError, match="a binary file of hmmpress"):
        list(read_hmms(tmp_path / f"two.{suffix}"))


@pytest.mark.parametrize("options", [["--method", "window"], ["--max-examples", "3"], ["--name", "absent"]])
def test_an_option_that_cannot_apply_is_refused(run, data, tmp_path, options):
    assert run("train", "--hmm", data / "two.hmm", *options, "--out", tmp_path / "d").code == 2


def test_a_stopped_import_goes_on_from_its_finished_motifs(run, data, imported, tmp_path, monkeypatch):
    fit, made = Importer.fit, []

    def fit_until_stopped(self, profile, *rest):
        made.append(profile.motif.id)
        if len(made) == 2:
            raise InputError("stopped")
        return fit(self, profile, *rest)

    monkeypatch.setattr(Importer, "fit", fit_until_stopped)
    command = "train", "--hmm", data / "two.hmm", "--out", tmp_path / "d", "--threads", 1
    assert (run(*command).code, run(*command).code) == (1, 0)
    assert made == ["PF00018", "PF00096", "PF00096"]
    assert Dictionary.load(tmp_path / "d").vectors.tobytes() == imported.vectors.tobytes()
    assert [path.name for path in tmp_path.iterdir()] == ["d"]


def test_a_file_that_changes_between_its_two_readings_is_refused(data, file, tmp_path):
    listed = list_profiles("hmm", path := shutil.copy(data / "two.hmm", tmp_path / "in.hmm"))
    file(FINGER, path.name)
    with pytest.raises(InputError, match="changed while it was read"):
        Trainer().train_selection([], profiles=[listed])


def test_the_table_of_clans_is_packed(file, monkeypatch, capsys):
    rows = "PF00018\tCL0010\tSH3\tSH3_1\t\nPF00007\t\t\tCys_knot\t\nPF14604\tCL0010\tSH3\tSH3_9\t\n"
    monkeypatch.setattr(sys, "argv", ["", str(file(rows))])
    runpy.run_path(str(ROOT / "recipes/pack_clans.py"), run_name="__main__")
    assert capsys.readouterr().out == "CL0010 PF00018 PF14604\n"
    assert packaged_clans()["PF14604"] == "CL0010"


def test_the_environment_names_the_default_dictionary_of_commands(run, data, imported, tmp_path, monkeypatch):
    monkeypatch.setenv("CAVSCAN_DICTIONARY", str(mine := tmp_path / "mine.cavs"))
    assert "CAVSCAN_DICTIONARY" in run("info").err
    imported.save(mine)
    assert [json.loads(run("info", *named, "--json").out)["motifs"] == 2 for named in ([], ["pfam"])] == [True, False]
    assert set(re.findall(r"PF\d+", run("scan", data / "vav.faa", "--bed", "-").out)) <= {"PF00018"}
    assert "it is also the input" in run("subset", "--motifs", "SH3_1", "--out", mine).err


def test_a_pfam_family_is_as_common_as_in_the_shipped_dictionary(imported):
    shipped = Dictionary.load().subset(["PF00018", "PF00096"]).stats.share
    assert imported.stats.share == pytest.approx(shipped / shipped.sum(), rel=1e-4)


@pytest.fixture
def folders(tmp_path):
    data = make_data(tmp_path / "data")
    (data / "families").mkdir(exist_ok=True)
    files = {"known-families-sample.hmm": SH3, "new-families.hmm": FINGER, "consensus.faa": ">PF99999\nMKWLLE\n"}
    for name, text in files.items():
        (data / f"families/{name}.gz").write_bytes(gzip.compress(text.replace("CKSUM", "GA    20 20\nCKSUM").encode()))
    return data, tmp_path


def test_the_benchmark_prints_its_tables(script):
    printed = script("benchmarks/hmm_import.py", "--threads", 1)
    assert re.search(r"\| 2 \| 71 .*\| all \| [1-9] \| 1\.000 .*\| HMMs \| [\d.]+ \| 1\.000 ", printed, re.DOTALL)
