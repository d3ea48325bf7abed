import functools
import hashlib
import http.server
import json
import pickle
import threading
from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import save

from cavscan import Dictionary, Motif, Scanner, Trainer, read_examples, read_proteins
from cavscan.dictionary import DEFAULT_DICTIONARY, file
from cavscan.embed.models import find_weights
from cavscan.errors import DictionaryError


def test_the_shipped_dictionary_is_whole_and_small(run):
    info = json.loads(run("info", "--json").out)
    assert (info["name"], info["model"], info["layer"]) == ("pfam", "cavscan/esm2-small", 6)
    assert info["motifs"] >= 15000
    assert DEFAULT_DICTIONARY.stat().st_size <= 96_000_000  # with that, .ci/install finds the wheel under 100 MB
    assert Motif("PF00018", "SH3_1", "SH3 domain", "CL0010") in Dictionary.load().motifs


@pytest.mark.parametrize(
    "name", [f"format-{kind}.cavs" for kind in ("1", "1-window", "2", "2-window", "3-window", "4")]
)
def test_a_dictionary_of_every_format_opens_whole_and_finds_its_motif(data, proteins, name, tmp_path):
    """These files are never made again: they stand for those that users hold."""
    dictionary = Dictionary.load(data / name)
    assert list(dictionary.motifs) == [Motif("SH3" if dictionary.format == 1 else "sh3")]
    assert dictionary.stats.examples.tolist() == [8]
    (result,) = Scanner([dictionary], evalue=100).scan([proteins["P06239"]])
    best = max(result.calls, key=lambda call: call.score)
    assert best.start < 80 < 100 < best.end
    dictionary.save(tmp_path / "again")
    again = Dictionary.load(tmp_path / "again")
    assert np.array_equal(again.vectors, dictionary.vectors) and again.windows.keys() == dictionary.windows.keys()


def test_a_linear_motif_of_format_2_opens_whole_and_finds_its_sites(data):
    results = Scanner(data / "format-2-linear.cavs").scan(read_proteins(data / "pip-targets.faa"))
    assert {("Q9UIF7", 522), ("P04819", 37)} <= {(call.protein, call.start) for each in results for call in each.calls}


def test_a_scan_with_the_packaged_encoder_needs_no_other_weights(run, data, tmp_path):
    outcome = run("scan", data / "vav.faa", "--model", tmp_path)
    assert "PF00017" in outcome.out and f"{tmp_path} is not used" in outcome.err


def test_an_index_of_another_encoder_gives_the_calls_of_its_proteins(run, own, data):
    indexed, plain = (run("scan", data / name, "--dictionary", own) for name in ("format-1.cavi", "proteins.faa"))
    assert "sh3" in indexed.out and indexed.out == plain.out and "embedded again" in indexed.err


DAMAGE = {
    "cut": (lambda raw: raw[: len(raw) // 2], "cut short"),
    "empty": (lambda raw: b"", "cut short"),
    "one bit": (lambda raw: raw[:-9] + bytes([raw[-9] ^ 1]) + raw[-8:], "checksum does not match"),
    "one name": (lambda raw: raw.replace(b"sh3", b"sh4"), "checksum does not match"),
    "newer": (lambda raw: raw.replace(b'format\\":4', b'format\\":9'), "format 9 is newer"),
    "pickle": (lambda raw: pickle.dumps({"motifs": []}), "not a cavscan dictionary"),
    "weights": (lambda raw: save({"x": np.zeros(3)}), "not a cavscan dictionary"),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_dictionary_gets_one_line(run, own, data, tmp_path, kind):
    change, message = DAMAGE[kind]
    (tmp_path / "bad.cavs").write_bytes(change(own.read_bytes()))
    outcome = run("scan", data / "vav.faa", "--dictionary", tmp_path / "bad.cavs")
    assert (outcome.code, outcome.out, len(outcome.err.splitlines())) == (1, "", 1)
    assert message in outcome.err


def test_a_dictionary_past_the_limit_is_refused_unread(tmp_path):
    with open(tmp_path / "huge", "wb") as sparse:
        sparse.truncate(file.MAX_BYTES + 1)
    with pytest.raises(DictionaryError, match="limit of 1 GiB"):
        Dictionary.load(tmp_path / "huge")


def test_subsets_merge_back_into_the_whole(run, own, tmp_path):
    assert run("subset", own, "--motifs", "homeodomain", "--out", tmp_path / "a").code == 0
    assert run("subset", own, "--without", "homeodomain", "--out", tmp_path / "b").code == 0
    assert run("merge", tmp_path / "a", tmp_path / "b", "--out", tmp_path / "own.cavs").code == 0
    assert (tmp_path / "own.cavs").read_bytes() == own.read_bytes()


def test_a_merge_refuses_another_model(run, own, data, tmp_path):
    refused = run("merge", own, data / "format-1-window.cavs", "--out", tmp_path / "m")
    assert "own has model cavscan/esm2-small, but" in refused.err
    assert not (tmp_path / "m").exists()


def test_search_needs_all_words_and_lists_no_formula(run, own, tmp_path):
    found = [line.split("\t")[0] for line in run("info", "--search", "zinc c2h2").out.splitlines()]
    assert "PF00096" in found
    assert "PF00098" not in found
    replace(Dictionary.load(own), motifs=[Motif("=1+1"), Motif("b", "two\tcells")]).save(tmp_path / "d")
    rows = [line.split("\t")[:2] for line in run("info", tmp_path / "d", "--list").out.splitlines()[1:]]
    assert rows == [["'=1+1", ""], ["b", "two cells"]]


@pytest.fixture
def served(data):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=data)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_download_installs_only_what_has_the_right_checksum(run, data, served, tmp_path):
    command = "download", "--to", tmp_path / "store", "--dictionary", f"{served}/format-1-window.cavs", "--json"
    assert run(*command).code == 2
    assert run(*command, "--sha256", "0" * 64).code == 1
    assert list((tmp_path / "store").iterdir()) == []
    checksum = hashlib.sha256((data / "format-1-window.cavs").read_bytes()).hexdigest()
    installed = json.loads(run(*command, "--sha256", checksum).out)
    assert installed["model"]["id"] == "facebook/esm2_t6_8M_UR50D"
    paths = "--dictionary", installed["dictionary"]["path"], "--model", installed["model"]["path"]
    assert "P06239" in run("scan", data / "proteins.faa", *paths, "--evalue", 100).out


def test_dictionaries_of_two_encoders_scan_together_as_each_does_alone(data, proteins):
    older = Dictionary.load(data / "format-1.cavs")
    other = Trainer("8M").train(read_examples(data / "homeodomain.faa"))
    segment = next(iter(read_examples(data / "homeodomain.faa"))).segment
    fused = proteins["P06239"].sequence[:130] + segment
    found = {}
    for name, given in {"older": [older], "other": [other], "both": [older, other], "turned": [other, older]}.items():
        (result,) = Scanner(given, model=find_weights("8M").folder if len(given) > 1 else None).scan([fused])
        found[name] = [(call.motif.id, call.start, call.end, call.score, call.presence) for call in result.calls]
    assert [call[0] for call in found["both"]] == ["SH3", "homeodomain"]
    assert found["both"] == found["turned"] == found["older"] + found["other"]


def test_a_dictionary_without_motifs_is_valid_and_finds_nothing(run, own, data, tmp_path):
    Dictionary.load(own).subset([]).save(tmp_path / "none")
    assert json.loads(run("info", tmp_path / "none", "--json").out)["motifs"] == 0
    outcome = run("scan", data / "vav.faa", "--dictionary", tmp_path / "none", "--bed", "-")
    assert (outcome.code, outcome.out) == (0, "")


def test_of_two_dictionaries_with_one_id_the_later_wins(run, own, data, tmp_path):
    whole = Dictionary.load(own)
    replace(whole.subset(["homeodomain"]), name="later", motifs=[Motif("sh3", "new")]).save(later := tmp_path / "d")
    scan = "scan", data / "proteins.faa", "--bed", "-"
    outcome = run(*scan, "--dictionary", own, "--dictionary", later)
    assert "later replaces sh3 of own" in outcome.err and "P09067" in outcome.out and "P06239" not in outcome.out
    assert run(*scan, "--dictionary", later, "--dictionary", own).out == run(*scan, "--dictionary", own).out
    assert "later replaces sh3 of own" in run("merge", own, later, "--out", tmp_path / "m").err
    assert list(Dictionary.load(tmp_path / "m").motifs) == [Motif("homeodomain"), Motif("sh3", "new")]


def test_several_motifs_of_one_id_are_one_family(own, proteins, tmp_path):
    replace(apart := Dictionary.load(own), motifs=[Motif("both")] * 2).save(tmp_path / "d")
    joined = Dictionary.load(tmp_path / "d")
    assert joined.ids == ["both"] and len(joined.subset(["both"]).motifs) == 2
    sequence = "".join(proteins[name].sequence for name in ("P06239", "P09067"))
    (one,), (two,) = (Scanner(each, alignments=True, tracks=True).scan([sequence]) for each in (joined, apart))
    assert len(two.tracks) == 2 and np.array_equal(one.tracks["both"], np.maximum(*two.tracks.values()))
    assert [hit.rows() for hit in one.alignments] == [hit.rows() for hit in two.alignments]
