"""The slips of a first-time user, and the habits of HMMER's."""

import gzip

import pytest

from cavscan import __version__
from cavscan.cli import COMMANDS


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    (tmp_path / "Pfam-A.hmm.gz").write_bytes(gzip.compress(b"HMMER3/f [3.3 | Nov 2019]\n"))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("scna p.faa", "there is no command scna; did you mean scan?"),
        ("jackhmmer q.faa p.faa", "did you mean search?"),
        ("help", "did you mean --help?"),
        ("frobnicate", "there is no command frobnicate; see `cavscan --help`"),
        ("--threads 1 scan p.faa", "name a command first"),
        ("scan p.faa --treads=1", "there is no option --treads; did you mean --threads?"),
        ("scan -E 1e-5 p.faa", "there is no option -E; did you mean --evalue?"),
        ("scan p.faa -o calls.tsv", "did you mean --tsv?"),
        ("discover p.faa --out d.cavs -o d", "did you mean --out?"),
        ("info --cpu 2", "there is no option --cpu; see `cavscan info --help`"),
        ("scan a.faa b.faa", "b.faa is one input too many"),
        ("scan p.faa --threads 0", "'0' is not a whole number above 0; see `cavscan scan --help`"),
        ("scan", "required: SEQUENCES"),
        ("scan p.faa --\x1b[2J", "\ufffd[2J"),
        ("layers --fasta p.faa --query q.faa", "--plot draws"),
        ("download --to d --dictionary pfam --model 8M --no-model", "not both"),
    ],
)
def test_a_slip_on_the_command_line_gets_one_line(run, command, message):
    outcome = run(*command.split())
    assert (outcome.code, outcome.out, len(outcome.err.splitlines())) == (2, "", 1)
    assert outcome.err.startswith("cavscan: error: ") and message in outcome.err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("info SH2", "to look for a motif, use --search SH2"),
        ("info mine.cavs", "mine.cavs: there is no such dictionary file"),
        ("info Pfam-A.hmm.gz", "not a dictionary; `cavscan train --hmm` makes one from HMMs"),
        ("download --to file", "cannot install in file: it is not a folder"),
        ("download --to file/store", "error: file/store: Not a directory"),
    ],
)
def test_a_wrong_path_gets_its_cause(run, command, message):
    outcome = run(*command.split())
    assert outcome.code == 1 and outcome.err.endswith(f"{message}\n")


def test_the_bare_program_lists_its_commands(run):
    bare, asked = run(), run("--help")
    assert (bare.code, bare.out, asked.code) == (2, "", 0)
    assert all(f"\n  {name} " in asked.out for name in COMMANDS) and asked.out in bare.err
    assert run("--version").out == f"cavscan {__version__}\n"


def test_a_search_for_words_that_no_motif_has_says_so(run, data):
    outcome = run("info", data / "format-2.cavs", "--search", "sh3 kinase")
    assert (outcome.code, len(outcome.out.splitlines())) == (0, 1)
    assert "has 'sh3' and 'kinase'" in outcome.err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("scan format-2.cavs", "this is a dictionary"),
        ("train --fasta format-1.cavi --out /dev/null", "this is an index"),
        ("evaluate proteins.bed format-1.cavs", "this is a dictionary"),
        ("info format-1.cavi", "an index, not a dictionary"),
        ("search sh3.sto proteins.faa", "add --alignment"),
    ],
)
def test_a_file_in_the_wrong_place_is_named(run, data, monkeypatch, command, message):
    monkeypatch.chdir(data)
    assert (outcome := run(*command.split())).code and message in outcome.err


def test_a_folder_of_models_names_the_one_inside(run, data, tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/model.safetensors").touch()
    outcome = run("train", "--fasta", data / "sh3.faa", "--model", tmp_path, "--out", tmp_path / "out.cavs")
    assert f"did you mean {tmp_path / 'inner'}?" in outcome.err
