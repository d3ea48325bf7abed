import bz2
import gzip
import io
import lzma
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from cavscan.errors import InputError, OutputError
from cavscan.system.files import MAX_LINE, numbered_lines, rereadable
from cavscan.system.outputs import check_outputs, replacing, text_output

TEXT = "one\ntwö\n".encode()
LINES = [(1, "one"), (2, "twö")]


@contextmanager
def unprivileged():
    """Permissions do not bind root."""
    root = os.getuid() == 0
    if root:
        os.setresuid(65534, 65534, 0)
    try:
        yield
    finally:
        if root:
            os.setresuid(0, 0, 0)


@pytest.mark.parametrize("name", ["dataset.dat", "x.gz", "x.bz2"])
@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_suffix_does_not_decide_compression(tmp_path, name, compress):
    (tmp_path / name).write_bytes(compress(TEXT))
    assert list(numbered_lines(tmp_path / name)) == LINES


@pytest.mark.parametrize("text", ["\ufeffone\r\ntwö", "one\rtwö\r", "\ufeffone\n\ufefftwö\n"])
def test_byte_order_marks_and_line_ends_do_not_reach_the_text(tmp_path, text):
    (tmp_path / "x").write_bytes(text.encode())
    assert list(numbered_lines(tmp_path / "x")) == LINES


def test_compressed_standard_input_is_read(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(TEXT))))
    assert list(numbered_lines("-")) == LINES


def test_process_substitution_is_read_twice_under_its_own_name():
    reader, writer = os.pipe()
    os.write(writer, gzip.compress(TEXT))
    os.close(writer)
    with rereadable(f"/dev/fd/{reader}") as copy:
        assert list(numbered_lines(copy)) == list(numbered_lines(copy)) == LINES
        assert str(InputError("bad", copy, 2)) == f"/dev/fd/{reader}, line 2: bad"
    os.close(reader)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(TEXT * 99)[:-9], "x: .*cut short"),
        (bz2.compress(TEXT * 99)[:-9], "x: .*cut short"),
        (lzma.compress(TEXT * 99)[:-9], "x: .*cut short"),
        (gzip.compress(TEXT)[:-8] + bytes(8), "x: .*damaged"),
        (TEXT.decode().encode("latin-1"), "x, line 2: not UTF-8"),
        (TEXT.decode().encode("utf-16"), "x, line 1: not UTF-8"),
        (b"one\n" + bytes(100), "x, line 2: .*NUL"),
        (b"one\n" + b"A" * 3 * MAX_LINE, "x, line 2: .*over the limit"),
    ],
    ids=range(8),
)
def test_unreadable_input_names_file_and_cause(tmp_path, content, message):
    (tmp_path / "x").write_bytes(content)
    with pytest.raises(InputError, match=message):
        list(numbered_lines(tmp_path / "x"))


def test_missing_file_or_folder_is_no_input(tmp_path):
    with pytest.raises(InputError, match="absent: cannot be read: No such file"):
        list(numbered_lines(tmp_path / "absent"))
    with pytest.raises(InputError, match="is a folder"):
        list(numbered_lines(tmp_path))


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_output_does_not_replace_an_input_through_a_link(tmp_path, link):
    (tmp_path / "in").touch()
    link(tmp_path / "in", tmp_path / "out")
    with pytest.raises(OutputError, match=r"out: it is also the input .*in"):
        check_outputs([tmp_path / "out"], [tmp_path / "in"])


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        (["a", "./a"], "also the output a"),
        (["-", "/dev/stdout"], "also the output -"),
        (["absent/a"], "absent does not exist"),
        (["."], "it is a folder"),
        (["new/"], "names a folder"),
        (["a" * 300], "too long"),
    ],
)
def test_hopeless_output_is_refused_before_the_work(tmp_path, monkeypatch, capfd, outputs, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(OutputError, match=message):
        check_outputs(outputs, [])


def test_read_only_folder_takes_only_the_files_made_for_us():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, mode in (("made", 0o666), ("locked", 0o444)):
            (folder / file).touch()
            (folder / file).chmod(mode)
        folder.chmod(0o555)
        with unprivileged():
            with pytest.raises(OutputError, match="Permission denied"):
                check_outputs([folder / "new"], [])
            with pytest.raises(OutputError, match="read-only"):
                check_outputs([folder / "locked"], [])
            check_outputs([folder / "made"], [])
            with text_output(folder / "made") as handle:
                handle.write("calls")
        assert (folder / "made").read_text() == "calls"


def test_link_and_mode_of_an_existing_output_survive(tmp_path):
    (tmp_path / "real").touch(0o640)
    (tmp_path / "link").symlink_to("real")
    check_outputs([tmp_path / "link", None, os.devnull, os.devnull], [None])
    with text_output(tmp_path / "link") as handle:
        handle.write("twö\n")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_bytes() == "twö\n".encode()
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o640


def test_interrupt_leaves_the_earlier_output_and_nothing_else(tmp_path):
    (tmp_path / "out").write_text("earlier")
    with pytest.raises(KeyboardInterrupt), text_output(tmp_path / "out") as handle:
        handle.write("half")
        handle.flush()
        raise KeyboardInterrupt
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out": "earlier"}


def test_full_disk_names_the_output():
    with pytest.raises(OutputError, match="cannot write /dev/full: No space"), text_output("/dev/full") as handle:
        handle.write("calls")


def test_output_named_gz_is_not_plain_text(tmp_path):
    with text_output(tmp_path / "out.tsv.gz") as handle:
        handle.write(TEXT.decode())
    assert gzip.decompress((tmp_path / "out.tsv.gz").read_bytes()) == TEXT


def test_fifo_is_written_and_not_replaced(tmp_path):
    fifo = tmp_path / "fifo"
    os.mkfifo(fifo)
    check_outputs([fifo], [])
    with ThreadPoolExecutor() as pool:
        received = pool.submit(fifo.read_bytes)
        with replacing(fifo) as temporary:
            temporary.write_bytes(TEXT)
        assert received.result() == TEXT
    assert fifo.is_fifo()


@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
def test_standard_output_is_appended_to_in_utf8(tmp_path, name):
    code = f"from cavscan.system.outputs import *\nwith text_output('{name}') as out: out.write('tw\\xf6\\n')"
    (tmp_path / "log").write_bytes(b"one\n")
    with open(tmp_path / "log", "ab") as log:
        environment = os.environ | {"PYTHONIOENCODING": "ascii"}
        subprocess.run([sys.executable, "-c", code], stdout=log, env=environment, check=True)
    assert (tmp_path / "log").read_bytes() == TEXT


KILLED_AT_A_RENAME = """
import os, signal, sys
from cavscan.cli import main
sys.addaudithook(lambda event, _: event == "os.rename" and os.kill(os.getpid(), signal.SIGKILL))
main(sys.argv[1:])
"""


@pytest.mark.parametrize(
    ("killed", "again", "left"),
    [
        ("split proteins.faa --out out --parts 3", "--parts 1", ["part-0001.faa"]),
        ("download --to out --dictionary sh3.cavs --no-model", "", None),
        ("project proteins.bed --genes genes.gff3 --bed out/a --gff3 out/b", "", ["a", "b"]),
        ("subset sh3.cavs --motifs sh3 --out out/a", "", ["a"]),
    ],
)
def test_next_run_clears_what_a_killed_one_left(run, data, tmp_path, monkeypatch, killed, again, left):
    monkeypatch.chdir(tmp_path)
    os.mkdir("out")
    words = [str(data / word) if "." in word else word for word in killed.split()]
    assert subprocess.run([sys.executable, "-B", "-c", KILLED_AT_A_RENAME, *words]).returncode == -9
    assert {name[0] for name in os.listdir("out")} == {"."}
    assert run(*words, *again.split()).code == 0
    assert sorted(os.listdir("out")) == (left or [path.name for path in Path("out").glob("sh3*.cavs")])


def test_two_writers_of_one_file_take_turns(tmp_path):
    def write(letter):
        with replacing(tmp_path / "out") as temporary, temporary.open("wb", buffering=0) as handle:
            handle.writelines([letter] * 200)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, [b"a", b"b"] * 20))
    assert [path.read_bytes() for path in tmp_path.iterdir()] in ([b"a" * 200], [b"b" * 200])
