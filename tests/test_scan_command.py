"""`cavscan scan` and the workflow, with the real model and the shipped dictionary."""

import fcntl
import os
import pty
import re
import shlex
import signal
import struct
import subprocess
import sys
import termios
from contextlib import suppress
from pathlib import Path

import pytest
from made_results import KINDS, contents, every_output

from cavscan.formats.bedgraph import read_tracks
from cavscan.formats.tsv import HEADER, read_calls
from cavscan.judge.evidence import DEFAULT_PRESENCE
from cavscan.read.fasta import read_proteins

ROOT = Path(__file__).parents[1]
PROTEINS = ROOT / "test-data" / "proteins.faa"
CAVSCAN = [sys.executable, "-m", "cavscan"]
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT)}
NO_MODEL = ("--model", "no-such-folder")  # A scan that gets as far as the model fails on that instead.

# The command line, sent a signal as soon as it has saved its second protein.
SIGNALLED = """
import os, signal, sys
from cavscan.cli import main
from cavscan.write.job import Tally

def count(tally, *piece, count=Tally.count):
    count(tally, *piece)
    if tally.proteins == 2:
        os.kill(os.getpid(), int(sys.argv[1]))

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
Tally.count = count
sys.exit(main(sys.argv[2:]))
"""


def to_everything(folder):
    return [f"--{kind}={path}" for kind, path in every_output(folder).items()]


def process(*command, **how):
    how = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **how}
    return subprocess.run([str(word) for word in command], env=ENVIRONMENT, text=True, **how)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    done = process(*CAVSCAN, "scan", PROTEINS, *to_everything(folder))
    calls = read_calls(folder / "tsv")
    assert (done.returncode, done.stdout) == (0, "")
    assert re.fullmatch(
        rf"cavscan: {len(calls)} calls in \d of 6 proteins \([\d,]+ residues\)\n.*completes it\n", done.stderr
    )
    return folder


def test_outputs_agree_on_the_calls(whole):
    calls = read_calls(whole / "tsv")
    sequences = {protein.id: protein.sequence for protein in read_proteins(PROTEINS)}
    assert "PF00018" in {call.motif.id for call in calls}
    assert [domain.sequence for domain in read_proteins(whole / "domains")] == [
        sequences[call.protein][call.start : call.end] for call in calls
    ]
    tracks = read_tracks(whole / "tracks")
    assert {(protein, motif) for protein in tracks for motif in tracks[protein]} == {
        (call.protein, call.motif.id) for call in calls
    }
    assert [line.split("\t")[0] for line in (whole / "summary").read_text().splitlines()[1:]] == list(sequences)


def test_pipe_in_and_standard_output_equal_the_files(whole):
    with PROTEINS.with_suffix(".faa.gz").open("rb") as compressed:
        done = process(*CAVSCAN, "scan", "-", "--quiet", "--dictionary", "pfam", stdin=compressed)
    assert (done.returncode, done.stdout, done.stderr) == (0, (whole / "tsv").read_text(), "")


def test_motifs_and_track_motifs_reach_the_scanner(run, tmp_path):
    done = run("scan", PROTEINS, "--motifs", "SH2, PF00018", "--track-motifs", "SH2", *to_everything(tmp_path))
    assert done.code == 0
    assert {call.motif.id for call in read_calls(tmp_path / "tsv")} == {"PF00017", "PF00018"}
    assert sum("PF00017" in tracks for tracks in read_tracks(tmp_path / "tracks").values()) == 6


@pytest.mark.parametrize("option", ["--presence", "--probability"])
def test_a_limit_of_zero_adds_remote_relatives_and_changes_no_call(run, data, tmp_path, option):
    assert run("scan", data / "sh3-proteins.faa", "--tsv", tmp_path / "usual").code == 0
    assert run("scan", data / "sh3-proteins.faa", option, "0", "--tsv", tmp_path / "all").code == 0
    usual = read_calls(tmp_path / "usual")
    remote = set(read_calls(tmp_path / "all")) - set(usual)
    assert set(usual) < set(read_calls(tmp_path / "all"))
    assert max(call.presence for call in remote) <= DEFAULT_PRESENCE <= min(call.presence for call in usual)
    assert f"(default: {DEFAULT_PRESENCE}," in " ".join(run("scan", "--help").out.split())


@pytest.mark.parametrize(
    ("number", "code"), [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGTERM, 143), (signal.SIGINT, 130)]
)
def test_signalled_scan_resumes_to_the_same_bytes(run, tmp_path, whole, number, code):
    command = ["scan", PROTEINS, *to_everything(tmp_path)]
    (tmp_path / "bed").write_text("earlier\n")
    done = process(sys.executable, "-c", SIGNALLED, int(number), *command)
    assert done.returncode == code and "Traceback" not in done.stderr
    assert contents(tmp_path, hidden=False) == {"bed": b"earlier\n"}
    for other in (
        [*command, "--evalue", "1e-9"],
        [*command, "--probability", "0"],
        [*command, "--presence", "0.9"],
        [*command, "--exhaustive"],
        [*command, "--keep-losers"],
        ["scan", PROTEINS.with_name("vav.faa"), *command[2:]],
    ):
        refused = run(*other)
        assert refused.code == 1 and "--restart" in refused.err
    assert "resuming after protein 2" in run(*command, "--threads", "1").err
    assert contents(tmp_path) == contents(whole)


def test_closed_pipe_is_silent():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as closed:
        done = process(*CAVSCAN, "scan", PROTEINS, stdout=closed)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.parametrize(("closing", "code", "stream"), [("<&-", 1, "standard input"), (">&-", 2, "standard output")])
def test_closed_stream_is_named(closing, code, stream):
    done = process("sh", "-c", f'"$@" {closing}', "sh", *CAVSCAN, "scan", "-", stdin=subprocess.DEVNULL)
    assert done.returncode == code
    assert re.fullmatch(f"cavscan: error: .*{stream} is closed.*\n", done.stderr)


def test_closed_standard_error_changes_no_call(run):
    done = process("sh", "-c", '"$@" 2>&-', "sh", *CAVSCAN, "scan", PROTEINS)
    assert (done.returncode, done.stdout) == (0, run("scan", PROTEINS).out)


def test_terminal_gets_a_progress_bar_with_time_left():
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
    assert process(*CAVSCAN, "scan", PROTEINS, stderr=terminal).returncode == 0
    os.close(terminal)
    shown = b""
    with open(screen, "rb", buffering=0) as handle, suppress(OSError):  # Linux ends a closed terminal with EIO.
        while more := handle.read(4096):
            shown += more
    assert re.search(rb"\d+%\|.*\[\d\d:\d\d<", shown)


def test_empty_input_gives_every_output_and_a_warning(run, tmp_path):
    (tmp_path / "empty.faa").touch()
    done = run("scan", tmp_path / "empty.faa", *to_everything(tmp_path / "out"))
    assert done.code == 0 and "warning" in done.err
    assert {path.name for path in (tmp_path / "out").iterdir()} == set(KINDS)
    assert (tmp_path / "out" / "tsv").read_text() == HEADER


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["--bed", "in.faa"], 1, "it is also the input"),
        (["--bed", "a", "--tsv", "a"], 1, "it is also the output"),
        (["--bed", "missing/a"], 1, "does not exist"),
        (["--tracks", "in.faa"], 1, "cannot write in.faa"),
        (["--tracks", ".", "--tsv", "lengths.tsv"], 1, "the tracks in . need that name"),
        (["--tracks", "."], 1, "PF00018.bedgraph is not from a scan"),
        (["--tracks", "-"], 2, "needs the name of a folder"),
        (["--bed", ""], 2, "needs the name of a file"),
        (["--track-motifs", "SH2"], 2, "--track-motifs needs --tracks"),
        (["--probability", "30"], 2, "not a number from 0 to 1"),
        (["--probability", "nan"], 2, "not a number from 0 to 1"),
    ],
)
def test_bad_output_is_refused_before_the_model_loads(run, tmp_path, monkeypatch, arguments, code, message):
    monkeypatch.chdir(tmp_path)
    Path("in.faa").write_bytes(PROTEINS.read_bytes())
    Path("PF00018.bedgraph").write_text("mine")
    before = contents(tmp_path)
    done = run("scan", "in.faa", *arguments, *NO_MODEL)
    assert done.code == code and message in done.err
    assert contents(tmp_path) == before


def test_last_record_is_checked_before_the_model_loads(run, tmp_path):
    (tmp_path / "in.faa").write_text(PROTEINS.read_text() + ">last\nMK!LV\n")
    done = run("scan", tmp_path / "in.faa", "--tsv", tmp_path / "out", *NO_MODEL)
    assert done.code == 1 and "record last holds '!'" in done.err
    assert list(contents(tmp_path)) == ["in.faa"]


def test_missing_extra_is_named_before_the_model_loads(run, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyBigWig", None)
    done = run("scan", PROTEINS, "--bigwig", tmp_path / "out", *NO_MODEL)
    assert done.code == 1 and "pip install pyBigWig" in done.err


def test_snakemake_gives_what_one_scan_gives(tmp_path, whole):
    settings = {"proteins": PROTEINS, "outdir": "my results", "parts": 2, "outputs": ",".join(KINDS)}
    done = process(
        *(sys.executable, "-m", "snakemake", "--snakefile", ROOT / "workflow" / "Snakefile", "--cores", 2),
        *("--config", *(f"{key}={value}" for key, value in settings.items()), f"cavscan={shlex.join(CAVSCAN)}"),
        cwd=tmp_path,
    )
    assert done.returncode == 0, done.stderr
    out = tmp_path / "my results"
    names = {"tsv": "calls.tsv", "bed": "calls.bed", "gff3": "calls.gff3", "summary": "summary.tsv"}
    names |= {"domains": "domains.faa", "interproscan": "interproscan.tsv", "pfam-scan": "pfam_scan.txt"}
    for kind in KINDS:
        path = out / names.get(kind, kind.replace("-", "."))
        if path.is_dir():
            assert contents(path, hidden=False) == contents(whole / kind, hidden=False)
        else:
            assert path.read_bytes() == (whole / kind).read_bytes()
