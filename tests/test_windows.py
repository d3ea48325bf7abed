"""The window method."""

import random
import re
from dataclasses import replace

import numpy as np
import pytest

from cavscan import Dictionary, Example, Motif, Protein, Scanner, Trainer, read_examples, read_proteins
from cavscan.dictionary import merge
from cavscan.embed import open_encoder
from cavscan.embed.models import find_weights
from cavscan.errors import DictionaryError
from cavscan.judge.evidence import Evidence
from cavscan.methods.window.peaks import Scored, by_profile, window_starts
from cavscan.records import Hits


@pytest.fixture(scope="module")
def sh2(proteins):
    """The mean of an SH2 domain's window lies among those of unrelated proteins."""
    spans = ("P06239", 126, 209), ("P62993", 59, 135)
    return Trainer(method="window").train([Example(proteins[name], *span, Motif("sh2")) for name, *span in spans])


def test_a_window_motif_calls_its_relative_by_default_but_not_its_letters_in_another_order(sh2, data, proteins):
    vav = next(read_proteins(data / "vav.faa")).sequence[550:]
    junk = vav[::-1], "".join(random.Random(0).sample(vav, len(vav))), proteins["P01112"].sequence
    (call,), *others = (result.calls for result in Scanner(sh2).scan([vav, *junk]))
    assert call.start < 663 - 550 < call.end and call.evalue < 1e-5
    assert not any(others)
    assert all(result.calls for result in Scanner(sh2, evalue=1e9).scan(junk[:2])), "their windows do have peaks"


@pytest.mark.parametrize(
    ("hits", "proven"),
    [
        ([(45, 75, 0.9)], {40: 0.9}),
        ([(0, 110, 0.9)], {40: 0.9}),
        ([(45, 75, 0.6), (50, 80, 0.9)], {40: 0.9, 60: 0.6}),
        ([(90, 120, 0.9)], {80: 0.9}),
        ([(80, 110, 0.1), (130, 160, 0.9)], {}),
    ],
    ids=["peak", "longer than a window", "two in one window", "copy beside a peak", "weak or under 0"],
)
def test_a_hit_speaks_for_one_window_that_holds_it(hits, proven):
    scored, (starts, ends, presences) = Scored(np.float32([-1, 1, 5, 4, 3, -1, -2]), 40, 160), np.transpose(hits)
    peaks = by_profile(
        scored, Hits.zeros(len(hits), start=starts, end=ends), Evidence.zeros(len(hits), presence=presences)
    )
    assert dict(zip(peaks.start.tolist(), peaks.presence.tolist(), strict=True)) == {40: 0} | proven


def test_window_motifs_with_and_without_a_profile_scan_together_as_they_do_apart(data, proteins):
    new, old = (Dictionary.load(data / f"format-{n}-window.cavs") for n in (3, 1))
    old = replace(new, motifs=old.motifs, stats=old.stats, vectors=old.vectors, projection=None, windows={})

    def found(*dictionaries):
        (result,) = Scanner(dictionaries, evalue=1e9, keep_losers=True).scan([proteins["P62993"]])
        return {(call.motif.id, call.start, call.presence) for call in result.calls}

    assert found(old, new) >= {each for each in found(old) | found(new) if each[2] >= 0.5} > set()
    with pytest.raises(DictionaryError, match="give each to one scan"):
        merge([old, new], "both")


def test_window_motifs_keep_their_windows_through_a_merge_and_a_subset(sh2, data, tmp_path):
    merge([Dictionary.load(data / "format-3-window.cavs"), sh2], "both").subset(["sh2"]).save(tmp_path / "d")
    ((length, cav),) = Dictionary.load(tmp_path / "d").windows.values()
    assert length == 89 and np.array_equal(cav, sh2.windows["sh2"].cav)


def test_windows_step_by_half_and_reach_the_c_terminus():
    assert window_starts(103, 40) == [0, 20, 40, 60, 63]
    assert window_starts(100, 40) == [0, 20, 40, 60]
    assert window_starts(10, 40) == [0]


def test_the_window_method_scores_windows_embedded_alone(data, proteins, tmp_path):
    examples = read_examples(data / "sh3-proteins.faa", data / "sh3.bed")
    Trainer(method="window").train(examples).save(tmp_path / "d")
    dictionary, lck = Dictionary.load(tmp_path / "d"), proteins["P06239"]
    ((size, row),) = dictionary.windows.values()
    assert size == int(np.median([len(example.segment) for example in examples])) + 10

    scanner = Scanner([dictionary], device="cpu", track_motifs=[examples[0].motif.id])
    result, empty = scanner.scan([lck, Protein("empty", "")])
    best = max(result.calls, key=lambda call: call.score)
    assert (best.start, best.end) == pytest.approx((61, 117), abs=size // 2)
    windows = [lck.sequence[start : start + size] for start in (0, size // 2)]
    own = [
        rows.mean(axis=0) @ row[:-1] + row[-1]
        for rows in open_encoder(find_weights("small"), [6], "cpu").embed(windows)
    ]
    (track,) = result.tracks.values()
    assert (track[0], track[size // 2]) == pytest.approx((own[0], np.mean(own)), abs=1e-3)
    assert len(track) == len(lck.sequence)
    assert not empty.calls


def test_training_windows_tells_whether_the_examples_find_one_another(run, data, proteins, tmp_path):
    unrelated = "".join(f">{name}\n{protein.sequence[40:70]}\n" for name, protein in proteins.items())
    (tmp_path / "unrelated.faa").write_text(unrelated)
    options = "--method", "window", "--out", tmp_path / "d"
    done = run("train", "--fasta", data / "homeodomain.faa", *options)
    assert re.search("Held-out recall: [5-8] of 8", done.out) and "hardly" not in done.err
    assert re.search(r"Window: 6\d residues", done.out)
    done = run("train", "--fasta", tmp_path / "unrelated.faa", *options)
    assert "Held-out recall: 0 of 6" in done.out and "hardly find one another" in done.err


def test_a_short_motif_is_pointed_to_the_default_method(data, caplog):
    Trainer(method="window").train(read_examples(data / "pip-proteins.faa", data / "pip.bed"))
    assert "PIP is so short" in caplog.text
