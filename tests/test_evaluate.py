import doctest
import json

import pytest

from cavscan.analysis import evaluation
from cavscan.analysis.evaluation import Tally, by_iou, evaluate, match, top_k
from cavscan.core import Call, Motif, Protein, Region, Result
from cavscan.formats import bed, gff3, tsv

CLANS = {"A": "CL1", "B": "CL1", "C": "", "D": ""}


def region(start, end, motif="A", score=0.0, protein="P"):
    return Region(protein, start, end, Motif(motif), score)


@pytest.fixture
def command(run, tmp_path):
    def command(calls, truth, *options, clans="A\tCL0001\tc\ta\td\nB\tCL0001\tc\tb\td\n"):
        for name, text in (("calls", calls), ("truth", truth), ("clans", clans or "")):
            (tmp_path / name).write_text(text)
        options = (*options, "--clans", str(tmp_path / "clans")) if clans else options
        return run("evaluate", str(tmp_path / "calls"), str(tmp_path / "truth"), *options)

    return command


def test_example_in_the_docstring_is_true():
    assert doctest.testmod(evaluation) == (0, 4)


def test_second_call_on_one_region_is_false_and_the_best_call_goes_first():
    weak, strong, true = region(0, 100, score=1), region(0, 60, score=2), region(0, 100)
    matching = match([weak, strong], [true], by_iou(0.5))
    assert (matching.pairs, matching.false, matching.missed) == (((strong, true),), (weak,), ())


def test_call_takes_the_region_that_it_overlaps_most():
    near, far = region(10, 110), region(0, 90)
    matching = match([region(10, 100)], [far, near], by_iou(0.5))
    assert (matching.found, matching.missed) == ((near,), (far,))


@pytest.mark.parametrize(("end", "matched"), [(49, (0, 0)), (50, (1, 0)), (79, (1, 0)), (80, (1, 1))])
def test_thresholds_are_inclusive(end, matched):
    result = evaluate([region(0, end)], [region(0, 100)])
    assert (result.iou50.tally.matched, result.iou80.tally.matched) == matched


def test_families_without_a_clan_do_not_match_one_another():
    result = evaluate([region(0, 9, "A"), region(20, 29, "C")], [region(0, 9, "B"), region(20, 29, "D")], CLANS)
    assert (result.iou50.tally, result.clan50.tally) == (Tally(2, 2, 0), Tally(2, 2, 1))
    assert result.clans == {"CL1": Tally(1, 1, 1)}
    assert result.families == {"A": Tally(1, 0, 0), "B": Tally(0, 1, 0), "C": Tally(1, 0, 0), "D": Tally(0, 1, 0)}


def test_top_k_keeps_as_many_calls_as_regions_and_measures_coverage():
    calls = [region(0, 100, score=1), region(30, 900, score=2), region(0, 9, protein="unannotated")]
    table = top_k(calls, [region(0, 100), region(0, 9, protein="uncalled")])
    assert table == {percent: Tally(1, 2, int(percent <= 70)) for percent in range(10, 101, 10)}


@pytest.mark.parametrize("writer", [bed, gff3, tsv])
def test_losers_are_left_out_in_every_format(command, writer):
    calls = (Call("P", 0, 50, Motif("A"), 90.0), Call("P", 0, 50, Motif("B"), 40.0, lost_to="A"))
    text = getattr(writer, "HEADER", "") + writer.text(Result(Protein("P", "M" * 99), calls))
    scores = json.loads(command(text, "P\t0\t50\tB\nP\t60\t90\tC\n", "--json").out)
    assert scores["iou50"] == {"calls": 1, "truth": 2, "matched": 0, "precision": 0, "recall": 0, "f1": 0}
    assert scores["clan50"] == {"calls": 1, "truth": 2, "matched": 1, "precision": 1, "recall": 0.5, "f1": 0.667}


def test_tables_show_the_measures(command):
    out = command("P\t0\t60\tA|a\t5\nP\t200\t260\tA|a\t4\n", "P\t0\t100\tA\n", "--by", "family").out
    rows = [" ".join(row.split()) for row in out.splitlines()]
    assert rows[1:3] == ["family, IoU 0.5 2 1 1 0.500 1.000 0.667", "family, IoU 0.8 2 1 0 0.000 0.000 0.000"]
    assert rows[7] == "top-k F1" + " 1.000" * 6 + " 0.000" * 4
    assert rows[-1] == "A 2 1 1 0.500 1.000 0.667"


def test_without_a_clans_file_the_calls_and_the_dictionary_give_clans(command):
    calls = (Call("P", 0, 50, Motif("mine", clan="CL0010"), 9.0),)
    text = tsv.HEADER + tsv.text(Result(Protein("P", "M" * 50), calls))
    scores = json.loads(command(text, "P\t0\t50\tPF00018\n", "--json", clans=None).out)
    assert (scores["iou50"]["f1"], scores["clans"]["CL0010"]["f1"]) == (0, 1)


def test_no_calls_score_zero_and_no_truth_is_an_error(command):
    assert json.loads(command("", "P\t0\t9\tA\n", "--json").out)["iou50"]["f1"] == 0
    result = command("P\t0\t9\tA\n", "")
    assert result.code == 1
    assert "truth: holds no regions" in result.err


def test_files_with_other_ids_get_a_warning(command):
    assert "share no protein id: P against Q" in command("P\t0\t9\tA\n", "Q\t0\t9\tA\n").err
    assert "share no motif id: A against Z" in command("P\t0\t9\tA\n", "P\t0\t9\tZ\n").err
