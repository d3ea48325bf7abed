"""No output replaces an input, and the outputs of one command take their places together or not at all."""

import io
import os
import shutil
import sys
from pathlib import Path

import pytest
from made_results import contents

from cavscan import CavscanError, Index, Protein, Scanner, read_proteins
from cavscan.errors import InputError, OutputError
from cavscan.system.files import numbered_lines
from cavscan.system.outputs import check_outputs, filling, replacing, text_output
from cavscan.system.publication import publishing

PROTEINS = [Protein("a", "MKVLAGWHE"), Protein("b", "MSTNPKPQRK"), Protein("c", "MDEEWLRS")]


@pytest.fixture(autouse=True)
def inside(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def build(proteins, path="o.cavi"):
    return Index.build(proteins, path, model="small", threads=1)


def write_all(text):
    with text_output("a.tsv") as handle:
        handle.write(text)
    with replacing("b.bin") as temporary:
        temporary.write_text(text)
    with filling("folder") as files:
        files.file("c").write_text(text)
        files.file(text).write_text(text)


@pytest.mark.parametrize("earlier", [False, True])
@pytest.mark.parametrize("failing", [0, 1, 2])
def test_rename_that_fails_takes_the_others_back(tmp_path, monkeypatch, earlier, failing):
    if earlier:
        write_all("old")
    before, names, rename, calls = contents(tmp_path), sorted(os.listdir()), os.replace, iter(range(99))

    def refuse_one(source, target):
        if next(calls) == failing + earlier:
            raise PermissionError(1, "Operation not permitted")
        rename(source, target)

    monkeypatch.setattr(os, "replace", refuse_one)
    with pytest.raises(OutputError, match="not permitted"), publishing():
        write_all("new")
    assert (contents(tmp_path), sorted(os.listdir())) == (before, names)


def test_device_that_is_full_replaces_no_file(tmp_path):
    write_all("old")
    before = contents(tmp_path)
    with pytest.raises(OutputError, match="/dev/full"), publishing():
        write_all("new")
        with replacing("/dev/full") as temporary:
            temporary.write_text("new")
    assert contents(tmp_path) == before


def test_replaced_files_stay_private_while_they_are_written_and_after():
    write_all("old")
    build(PROTEINS)
    for name in (names := ("a.tsv", "b.bin", "folder/c", "o.cavi")):
        os.chmod(name, 0o600)
    with replacing("b.bin") as temporary:
        assert temporary.stat().st_mode & 0o777 == 0o600
    write_all("new")
    build(PROTEINS[:2])
    assert [os.stat(name).st_mode & 0o777 for name in names] == [0o600] * 4


@pytest.mark.parametrize("read_first", [False, True])
def test_input_that_nobody_named_is_known_when_it_is_opened(read_first):
    Path("in").write_text("kept\n")
    steps = [lambda: check_outputs(["in"], []), lambda: list(numbered_lines("in"))]
    with pytest.raises(OutputError, match="also the input in"), publishing():
        for step in steps[:: -1 if read_first else 1]:
            step()


def test_two_outputs_cannot_meet_in_a_folder(tmp_path):
    os.mkdir("folder")
    with pytest.raises(OutputError, match="two outputs need that name"), publishing():
        write_all("new")
        with text_output("folder/c") as handle:
            handle.write("other")
    assert not contents(tmp_path)


@pytest.mark.parametrize("held", [iter, list])
def test_index_does_not_replace_its_fasta(data, held):
    shutil.copy(data / "ubiquitin.faa", "in.faa")
    with pytest.raises(OutputError, match="also the input"):
        build(held(read_proteins("in.faa")), "in.faa")
    assert os.listdir() == ["in.faa"]
    assert Path("in.faa").read_bytes() == (data / "ubiquitin.faa").read_bytes()


def test_index_refuses_an_id_that_comes_twice():
    with pytest.raises(InputError, match="proteins 1 and 4 have the same id, a"):
        build([*PROTEINS, PROTEINS[0]])
    assert not os.listdir()


def test_nothing_does_not_replace_an_index(run, monkeypatch):
    build(PROTEINS)
    with pytest.raises(InputError, match="no proteins"):
        build([])
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO())))
    done = run("index", "-", "--out", "o.cavi", "--model", "small")
    assert (done.code, "no protein came" in done.err) == (1, True)
    assert list(Index("o.cavi")) == PROTEINS


def test_index_is_sliced_as_a_list_is():
    index = build(PROTEINS)
    assert (index[1:3], index[::-2], index[5:]) == (PROTEINS[1:3], PROTEINS[::-2], [])


@pytest.mark.parametrize("threads", [-1, 1.5, "2"])
def test_threads_that_are_no_count_are_named(own, threads):
    with pytest.raises(CavscanError, match="threads is"):
        list(Scanner([own], threads=threads).scan(PROTEINS))


def test_folder_of_alignments_does_not_replace_the_query(run, data):
    os.mkdir("aln")
    Path("aln/q.a3m").write_text(text := ">q\n" + next(read_proteins(data / "ubiquitin.faa")).sequence + "\n")
    done = run("search", "aln/q.a3m", data / "ubiquitin.faa", "--model", "small", "--a3m", "aln/")
    assert (done.code, "also the input aln/q.a3m" in done.err) == (1, True)
    assert contents(Path("aln")) == {"q.a3m": text.encode()}


@pytest.mark.parametrize(
    "command",
    [
        "search ubiquitin.faa ubiquitin.faa --a3m aln/ --save-motifs d --tsv /dev/full",
        "discover ubiquitin.faa --calls /dev/null --out d --a3m aln/ --tsv /dev/full",
        "train --fasta ubiquitin.faa --out d --report /dev/full",
    ],
)
def test_command_that_fails_late_replaces_nothing(run, data, command):
    Path("d").write_text("earlier")
    done = run(*(data / word if word.endswith(".faa") else word for word in command.split()), "--model", "small")
    assert (done.code, "/dev/full" in done.err) == (1, True)
    assert [name for name in os.listdir() if not name.startswith(".")] == ["d"]
    assert Path("d").read_text() == "earlier"
