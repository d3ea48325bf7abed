"""Outputs that would destroy something, full disks, dead helpers and changed files, in every command."""

import json
import os
import resource
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from made_data import ROOT
from made_results import contents

from cavscan import Dictionary
from cavscan.core import Motif
from cavscan.dictionary import file as dictionary_file
from cavscan.embed.models import find_weights
from cavscan.embed.store import stored
from cavscan.errors import DictionaryError
from cavscan.formats import bedgraph, gff3


@pytest.fixture(autouse=True)
def here(data, tmp_path, monkeypatch):
    """A working folder with test data, a folder of tracks, and a model folder that links to its weights."""
    for name in ("proteins.faa", "proteins.bed", "genes.gff3", "sh3.faa", "vav.faa"):
        shutil.copy(data / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    Path("tracks").mkdir()
    Path("tracks/lengths.tsv").write_text("P01112\t189\n")
    Path("tracks/m.bedgraph").write_bytes(bedgraph.track_lines("P01112", np.ones(189, np.float32)))


@pytest.fixture
def model():
    shutil.copytree(find_weights("8M").folder, "model")
    return Path("model")


def refused(outcome, message):
    return outcome.code == 1 and message in outcome.err.splitlines()[-1]


def with_little_room(command, size, stdout=subprocess.DEVNULL):
    done = subprocess.run(
        [sys.executable, "-m", "cavscan", *command.split()],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        env={key: value for key, value in os.environ.items() if key != "PYTHONUNBUFFERED"},
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
    )
    assert done.returncode == 1 and "Traceback" not in done.stderr
    return done.stderr.splitlines()[-1]


PROJECT = "project proteins.bed --genes genes.gff3 --tracks tracks --genome-tracks genome"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("scan vav.faa --model model --tsv model/model.safetensors", "also the input"),
        ("train --fasta sh3.faa --model model --out model/config.json", "also the input"),
        ("train --fasta sh3.faa --out same --cache same", "also the output"),
        ("train --fasta sh3.faa --out d --cache vav.faa", "not a folder"),
        ("train --fasta sh3.faa --out=", "is empty"),
        (f"{PROJECT} --bed tracks/m.bedgraph", "also the input"),
        (f"{PROJECT} --unplaced genome/lengths.tsv", "need that name"),
        ("scan vav.faa --tracks genome --bed genome/PF00017.bedgraph", "need that name"),
    ],
)
def test_output_that_would_destroy_something_is_refused_first(run, command, message):
    for name in ("genome/notes", "model/model.safetensors", "model/config.json"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("mine")
    before = contents(Path())
    assert refused(run(*command.split()), message)
    assert contents(Path()) == before


def test_projecting_again_keeps_the_users_contig_lengths(run):
    assert run(*PROJECT.split()).code == run(*PROJECT.split()).code == 0
    Path("genome/lengths.tsv").write_text("chr1\t900\n")
    assert refused(run(*PROJECT.split()), "has a lengths.tsv")
    assert Path("genome/lengths.tsv").read_text() == "chr1\t900\n"


def test_tracks_of_other_motifs_do_not_pass_for_those_of_the_calls(run):
    files = "proteins.bed", "--proteins", "proteins.faa", "--tracks", "tracks"
    outcome = run("plot", *files, "--protein", "P01112", "--out", "f.svg")
    assert "no track for 1 of the calls, such as PF00071 on P01112" in outcome.err


def test_compressed_tracks_do_not_pass_for_none(run):
    subprocess.run(["gzip", "tracks/m.bedgraph"], check=True)
    for command in (PROJECT, "gather tracks tracks --out all"):
        assert refused(run(*command.split()), "it has m.bedgraph.gz")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"num_attention_heads": 10}, "num_attention_heads is 10, not 20"),
        ({"num_hidden_layers": 7}, "num_hidden_layers is 7, not 6"),
        ({"token_dropout": False}, "token_dropout is False, not True"),
        ({"model_type": None}, "model_type is None"),
    ],
)
def test_a_changed_config_is_refused_like_changed_weights(run, model, change, message):
    (model / "config.json").write_text(json.dumps(json.loads((model / "config.json").read_text()) | change))
    assert refused(run("train", "--fasta", "sh3.faa", "--model", model, "--out", "d"), message)


def test_download_does_not_replace_other_weights(run):
    assert run("download", "--to", "store", "--model", "8M").code == 0
    (installed := Path("store/esm2_t6_8M_UR50D/model.safetensors")).write_text("other")
    assert refused(run("download", "--to", "store", "--model", "8M"), "holds other weights")
    assert installed.read_text() == "other"


def test_a_dictionary_that_could_not_be_opened_is_not_written(own, monkeypatch):
    dictionary = Dictionary.load(own)
    with pytest.raises(DictionaryError, match=r"not written.*holds a blank"):
        replace(dictionary, motifs=[Motif("a b"), Motif("c")]).save("d")
    monkeypatch.setattr(dictionary_file, "MAX_BYTES", 1000)
    with pytest.raises(DictionaryError, match=r"not written.*over the limit"):
        dictionary.save("d")
    assert not Path("d").exists()


def test_a_file_name_in_another_encoding_names_a_motif(run):
    name = os.fsdecode(b"dom\xe9.faa")
    shutil.copy("sh3.faa", name)
    assert run("train", "--fasta", name, "--out", "d", "--quiet").code == 0
    assert Dictionary.load("d").motifs[0].id == "dom\ufffd"


def test_a_damaged_cache_gives_the_same_dictionary(run):
    command = ["train", "--hmm", ROOT / "test-data/two.hmm", "--out", "d", "--cache", "deep/cache", "--quiet"]
    assert run(*command).code == 0
    whole, file = Path("d").read_bytes(), max(Path("deep/cache").iterdir(), key=os.path.getmtime)
    saved = file.read_bytes()
    at = saved.rindex(b"NUMPY") + 200
    for damaged in (saved[:at] + bytes(512) + saved[at + 512 :], bytes(512) + saved[512:], saved[:500]):
        file.write_bytes(damaged)
        done = run(*command)
        assert (done.code, f"{file} is damaged" in done.err, Path("d").read_bytes() == whole) == (0, True, True)


def test_damage_anywhere_in_a_cache_is_made_anew():
    def rows(embedded):
        def embed(sequences):
            for sequence in sequences:
                embedded.append(sequence)
                yield np.full((40, 256), len(sequence), np.int8)

        return [each.tolist() for each in stored(embed, ["A", "CC", "A", "DDD"], Path("cache"), "space", "encoder")]

    whole, (file,) = rows([]), Path("cache").iterdir()
    saved, counts = file.read_bytes(), set()
    for at in range(0, len(saved), 512):
        file.write_bytes(saved[:at] + bytes(512) + saved[at + 512 :])
        embedded = []
        assert rows(embedded) == whole
        counts.add(len(embedded))
    assert {1, 3} <= counts


def test_gather_refuses_cut_parts_and_reads_pipes(run):
    Path("cut.bed").write_text("P1\t0\t9\tm\t5\t.\t0\t9\t0,114")
    assert refused(run("gather", "bed", "cut.bed", "--out", "all"), "line 1: the file is cut short")
    os.truncate("tracks/m.bedgraph", 10)
    assert refused(run("gather", "tracks", "tracks", "--out", "all"), "m.bedgraph: the file is cut short")
    Path("words").write_text("# STOCKHOLM 1.0\n")
    assert refused(run("gather", "domains", "words", "--out", "all"), "not a line of")
    text = gff3.HEADER + "##sequence-region P1 1 9\nP1\tcavscan\td\t1\t9\t5\t.\t.\tID=a\n"
    command = [sys.executable, "-m", "cavscan", "gather", "gff3", "-", "--out", "-"]
    assert subprocess.check_output(command, input=text, text=True) == text


def test_a_split_stopped_among_its_renames_leaves_no_mixed_set(run, monkeypatch):
    assert run("split", "proteins.faa", "--parts", 3, "--out", "parts").code == 0
    rename, earlier = Path.replace, contents(Path("parts"))

    def stopped(source, target):
        rename(source, target)
        monkeypatch.setattr(Path, "replace", rename)
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", stopped)
    assert run("split", "sh3.faa", "--parts", 3, "--out", "parts").code == 130
    assert contents(Path("parts")) == earlier


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("project proteins.bed --genes genes.gff3 --bed out.bed.xz --unplaced out.tsv", "out.bed.xz"),
        ("plot proteins.bed --proteins proteins.faa --protein P06239 --out out.pdf", "out.pdf"),
        ("train --fasta sh3.faa --out out.cavs --cache cache", "cache/"),
    ],
)
def test_a_full_disk_is_named_and_replaces_nothing(command, named):
    assert f"cannot write {named}" in with_little_room(command, 100)
    assert not list(Path().glob("*out.*"))


def test_a_full_standard_output_gets_one_line():
    with open("printed", "w") as stdout:
        assert with_little_room("info", 10, stdout).startswith("cavscan: error")
