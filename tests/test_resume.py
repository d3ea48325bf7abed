"""Accidents during a scan: earlier outputs survive, and the same command finishes the job."""

import gzip
import os
import resource
import signal
import subprocess
import sys
import tracemalloc
from itertools import islice
from pathlib import Path

import made_results
import numpy as np
import pytest
from made_results import contents, every_output, made_proteins, made_scan

from cavscan.core import Call, Motif, Protein, Result
from cavscan.errors import InputError, OutputError
from cavscan.formats import summary
from cavscan.formats.bedgraph import read_tracks
from cavscan.system import checkpoint
from cavscan.write import job
from cavscan.write.folder import replacing_tracks
from cavscan.write.job import Job
from cavscan.write.publish import publish
from cavscan.write.spool import open_spool

PROTEINS = made_proteins(40)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    Job(every_output(folder), "made").run(made_scan, PROTEINS)
    return contents(folder)


@pytest.fixture
def earlier(tmp_path):
    Job(every_output(tmp_path), "earlier").run(made_scan, made_proteins(50)[45:])
    return contents(tmp_path, hidden=False)


def failing(error, after=10):
    def scan(proteins):
        yield from islice(made_scan(proteins), after)
        raise error

    return scan


def interrupt(outputs, digest=""):
    with pytest.raises(KeyboardInterrupt):
        Job(outputs, "made", digest).run(failing(KeyboardInterrupt), PROTEINS)


def accident(folder, *what):
    environment = {**os.environ, "PYTHONPATH": str(Path(job.__file__).parents[2]), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, made_results.__file__, folder, *map(str, what)]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def finish(folder):
    """Run the job again. Returns the number of proteins that were left to scan."""
    left = []
    tally = Job(every_output(folder), "made").run(made_scan, PROTEINS, advanced=left.append)
    assert tally.proteins == 40
    assert tally.calls == sum(not call.lost_to for result in made_scan(PROTEINS) for call in result.calls)
    return len(left)


def test_killed_scan_resumes_to_the_same_bytes(tmp_path, earlier, expected):
    for when in (13, 15):
        assert accident(tmp_path, "kill", when).returncode == -signal.SIGKILL
        assert contents(tmp_path, hidden=False) == earlier
    assert finish(tmp_path) == 40 - 13 - 15
    assert contents(tmp_path) == expected


@pytest.mark.parametrize("rename", [1, 4, 7, 11, 17])
def test_kill_while_publishing_mixes_no_tracks_and_loses_no_work(tmp_path, earlier, expected, rename):
    assert accident(tmp_path, "kill-at-rename", rename).returncode == -signal.SIGKILL
    left = contents(tmp_path, hidden=False)
    assert all(data in (earlier.get(name), expected.get(name)) for name, data in left.items())
    for kind in ("tracks/", "bigwig/"):
        now, old, new = (
            {n: d for n, d in x.items() if n.startswith(kind) and "/." not in n} for x in (left, earlier, expected)
        )
        assert now in (old, new) or f"{kind}lengths.tsv" not in now
    assert finish(tmp_path) == 0
    assert contents(tmp_path) == expected


@pytest.mark.parametrize("error", [KeyboardInterrupt, MemoryError, RuntimeError])
def test_error_keeps_earlier_outputs_and_the_work_done(tmp_path, earlier, expected, error):
    with pytest.raises(error):
        Job(every_output(tmp_path), "made").run(failing(error), PROTEINS)
    assert contents(tmp_path, hidden=False) == earlier
    assert finish(tmp_path) == 30
    assert contents(tmp_path) == expected


@pytest.mark.parametrize("size", [0, 5_000, 100_000])
def test_full_disk_while_scanning_keeps_earlier_outputs(tmp_path, earlier, expected, size):
    assert "OutputError: cannot write" in accident(tmp_path, "file-size-limit", size).stderr
    assert contents(tmp_path, hidden=False) == earlier
    assert (finish(tmp_path) < 40) == (size == 100_000)
    assert contents(tmp_path) == expected


@pytest.mark.parametrize("kind", ["summary", "tracks", "bigwig"])
def test_full_disk_while_publishing_replaces_no_output(tmp_path, kind):
    outputs = {"tsv": tmp_path / "tsv", kind: tmp_path / kind}
    Job(outputs, "earlier").run(made_scan, PROTEINS[30:])
    before = contents(tmp_path)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    long = Result(Protein("p", "A" * 3000, "words " * 700), (), {"m": np.random.default_rng(0).random(3000, "f")})
    with open_spool(None) as spool:
        spool.add_text("summary", summary.text(long))
        spool.add_track("m", "p", long.tracks["m"])
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
        try:
            with pytest.raises(OutputError, match=kind):
                publish(spool, outputs)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"fingerprint": "other"}, "other dictionaries, settings"),
        ({"digest": "other"}, "other input"),
        ({"digest": "", "proteins": PROTEINS[1:]}, "other input"),
        ({"digest": "", "proteins": PROTEINS[:5]}, "other input"),
        ({"kinds": ["tsv", "bed"]}, "other kinds of output"),
    ],
)
def test_other_scan_is_refused_until_it_restarts(tmp_path, change, message):
    interrupt({"tsv": tmp_path / "tsv"}, "digest")
    outputs = {kind: tmp_path / kind for kind in change.get("kinds", ["tsv"])}
    other = Job(outputs, change.get("fingerprint", "made"), change.get("digest", "digest"))
    proteins, saved = change.get("proteins", PROTEINS), contents(tmp_path)
    with pytest.raises(OutputError, match=f"{message}.*--restart"):
        other.run(made_scan, proteins)
    assert contents(tmp_path) == saved
    scanned = []
    other.run(made_scan, proteins, restart=True, advanced=scanned.append)
    assert len(scanned) == len(proteins)
    assert set(contents(tmp_path)) == set(outputs)


def test_damage_anywhere_in_a_checkpoint_is_made_anew(tmp_path, expected):
    interrupt(every_output(tmp_path))
    saved, left = (file := tmp_path / ".tsv.cavscan-checkpoint").read_bytes(), set()
    for at in range(0, len(saved), len(saved) // 12):
        file.write_bytes(saved[:at] + bytes(512) + saved[at + 512 :])
        left.add(finish(tmp_path))
        assert contents(tmp_path) == expected
    assert 40 in left and any(30 < count < 40 for count in left)


def test_checkpoint_is_as_private_as_its_output(tmp_path):
    (tmp_path / "tsv").touch(0o600)
    interrupt({"tsv": tmp_path / "tsv"})
    assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o600] * 2


@pytest.mark.parametrize("restart", [False, True])
def test_second_scan_to_one_output_is_refused(tmp_path, expected, restart):
    def scan(proteins):
        for number, result in enumerate(made_scan(proteins)):
            if number in (0, 20):
                with pytest.raises(OutputError, match="another scan"):
                    Job(every_output(tmp_path), "second").run(made_scan, PROTEINS[:3], restart=restart)
            yield result

    Job(every_output(tmp_path), "made").run(scan, PROTEINS)
    assert contents(tmp_path) == expected


def test_two_scans_cannot_fill_one_folder_at_once(tmp_path):
    with replacing_tracks(tmp_path / "tracks", ".bedgraph", ["m"]) as stage:
        stage.track("m").write_text("p\t0\t1\t1.000\n")
        stage.lengths.write_text("p\t1\n")
        with pytest.raises(OutputError, match="another scan"):
            Job({"tsv": tmp_path / "tsv", "tracks": tmp_path / "tracks"}, "made").run(made_scan, PROTEINS)
    assert list(read_tracks(tmp_path / "tracks")) == ["p"]


def test_short_scan_of_bad_input_leaves_nothing(tmp_path):
    with pytest.raises(InputError):
        Job(every_output(tmp_path), "made").run(failing(InputError("bad")), PROTEINS)
    assert not list(tmp_path.iterdir())


def test_long_scan_of_a_bad_pipe_resumes_on_the_corrected_one(tmp_path, expected, monkeypatch):
    monkeypatch.setattr(checkpoint, "WORTH_KEEPING", 0)
    with pytest.raises(InputError):
        Job(every_output(tmp_path), "made").run(failing(InputError("bad")), PROTEINS)
    assert finish(tmp_path) == 30
    assert contents(tmp_path) == expected


def test_resumed_stream_and_compressed_file_are_whole(tmp_path, expected, capsys):
    outputs = {"tsv": "-", "bed": tmp_path / "calls.bed.gz"}
    interrupt(outputs)
    capsys.readouterr()
    Job(outputs, "made").run(made_scan, PROTEINS)
    assert capsys.readouterr().out.encode() == expected["tsv"]
    assert gzip.decompress(outputs["bed"].read_bytes()) == expected["bed"]


def test_gff3_on_a_stream_equals_the_file(expected, capsys):
    Job({"gff3": "-"}, "made").run(made_scan, PROTEINS)
    assert capsys.readouterr().out.encode() == expected["gff3"]


def test_scan_that_fails_at_once_prints_no_header(capsys):
    with pytest.raises(InputError):
        Job({"tsv": "-"}, "made").run(failing(InputError("bad"), after=0), PROTEINS)
    assert capsys.readouterr().out == ""


def test_memory_does_not_grow_with_the_input(tmp_path):
    def scan(proteins):
        for protein in proteins:
            yield Result(protein, (Call(protein.id, 0, 5, Motif("m"), 9.0),), {"m": np.ones(20, "f")})

    def peak(count):
        outputs = {kind: tmp_path / kind for kind in ("tsv", "summary", "tracks")}
        tracemalloc.start()
        try:
            Job(outputs, "made").run(scan, (Protein(f"p{n}", "A" * 20) for n in range(count)))
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(3000) < peak(300) + 100_000
