import csv
import json
import re

import pytest

from cavscan import CavscanError, Example, Motif, Protein, Scanner, Trainer, read_examples, read_proteins
from cavscan.dictionary.selection import group_examples, representatives
from cavscan.embed.cpu import CpuEncoder
from cavscan.read.fasta import write_proteins

SH3 = [("P06239", 66, 112), ("P62993", 3, 49), ("P62993", 162, 206)]


def assert_calls(run, data, dictionary, expected, slack=6):
    scanned = run("scan", data / "proteins.faa", "--dictionary", dictionary)
    rows = list(csv.DictReader(scanned.out.splitlines(), delimiter="\t"))
    assert [row["protein"] for row in rows] == [protein for protein, _, _ in expected]
    for row, (_, start, end) in zip(rows, expected, strict=True):
        assert (int(row["start"]) - 1, int(row["end"])) == pytest.approx((start, end), abs=slack)


def fasta(path, proteins):
    with open(path, "w") as file:
        write_proteins(proteins, file)
    return path


@pytest.mark.parametrize("files", [["sh3.faa"], ["sh3.sto"], ["sh3-proteins.faa", "sh3.bed"]])
def test_eight_examples_become_a_dictionary_that_finds_other_copies(run, data, tmp_path, files):
    inputs = [
        word
        for option, name in zip(("--fasta", "--annotations"), files, strict=False)
        for word in (option, data / name)
    ]
    trained = run("train", *inputs, "--name", "mine", "--out", tmp_path / "mine.cavs")
    assert trained.code == 0
    assert "8 given, 8 distinct" in trained.out
    assert re.search("Held-out recall: [78] of 8", trained.out)
    assert "Outliers: none" in trained.out
    assert re.search(r"Nearest shipped motifs: .*PF00018 \(SH3_1\)", trained.out)
    assert [path.name for path in tmp_path.iterdir()] == ["mine.cavs"]
    assert_calls(run, data, tmp_path / "mine.cavs", SH3)


def test_identical_examples_claim_no_recall_and_still_find_a_relative(run, data, tmp_path):
    first = next(read_proteins(data / "homeodomain.faa"))
    copies = fasta(tmp_path / "copies.faa", [Protein(f"copy{n}", first.sequence) for n in range(8)])
    trained = run("train", "--fasta", copies, "--out", tmp_path / "one.cavs")
    assert "one distinct example" in trained.err
    assert "Held-out recall: not measured" in trained.out
    assert_calls(run, data, tmp_path / "one.cavs", [("P09067", 194, 251)])


def test_a_stray_example_is_named_and_its_near_duplicate_does_not_vouch_for_it(run, data, tmp_path):
    stray = next(read_proteins(data / "homeodomain.faa")).sequence
    strays = [Protein("stray", stray), Protein("twin", stray[:-1] + "A")]
    mixed = fasta(tmp_path / "mixed.faa", [*read_proteins(data / "sh3.faa"), *strays])
    report = run("train", "--fasta", mixed, "--out", tmp_path / "mixed.cavs").out
    assert re.search(r"recall: [78] of 10 \(leave-one-out over 9 groups", report)
    assert sorted(re.findall(r"(\S+) 1-\d+", report)) == ["stray", "twin"]


def test_unrelated_whole_proteins_get_a_hint_at_annotations(run, data, tmp_path):
    outcome = run("train", "--fasta", data / "no-domains.faa", "--out", tmp_path / "d", "--report", tmp_path / "page")
    assert "Held-out recall: 0 of 3" in outcome.out and "mark the motif in them with --annotations" in outcome.err
    assert len(re.findall(r"\S+ 1-\d+", outcome.out.partition("Outliers:")[2])) == 3
    page = (tmp_path / "page").read_text()
    assert "Do not rely on no-domains: it finds 0 of its 3" in page and "mark the motif in them with" in page


def test_an_assessment_has_each_examples_letters_in_the_motifs_columns(data):
    selection = (trainer := Trainer()).select(read_examples(data / "sh3.faa")[:4])
    dictionary = trainer.train_selection(selection, "sh3")
    [assessment] = trainer.learner.assess(dictionary, selection)
    assert [each.example for each in assessment.examples] == selection[0].chosen
    for example, row, score, found in assessment.examples:
        assert row.replace("-", "").upper() == example.segment and (score > 0 or not found)
        assert len(re.sub("[a-z]", "", row)) == dictionary.stats.length[0]


def test_a_short_motif_is_found_in_a_protein_not_trained_on(data, proteins):
    """The WFQNRR of a homeodomain's third helix."""
    examples = [
        Example(protein, found.start(), found.start() + 6, Motif("helix"))
        for protein in read_proteins(data / "homeodomain.faa")
        if (found := re.search("WF.N", protein.sequence))
    ]
    calls = [call for result in Scanner([Trainer().train(examples)]).scan(proteins.values()) for call in result.calls]
    assert [proteins[call.protein].sequence[call.start : call.end] for call in calls] == ["WFQNRR"]


def test_another_model_and_layer_need_no_learned_projection(run, data, tmp_path):
    options = "--model", "8M", "--layer", 5, "--negatives", data / "no-domains.faa"
    trained = run(
        "train",
        "--fasta",
        data / "sh3-proteins.faa",
        "--annotations",
        data / "sh3.bed",
        *options,
        "--out",
        tmp_path / "d",
    )
    assert "not compared" in trained.out
    info = json.loads(run("info", tmp_path / "d", "--json").out)
    assert (info["motifs"], info["model"], info["layer"]) == (1, "facebook/esm2_t6_8M_UR50D", 5)
    assert_calls(run, data, tmp_path / "d", SH3)


def test_a_stopped_training_resumes_without_embedding_again(run, data, tmp_path, own, monkeypatch):
    recipe = tmp_path / "recipe.yaml"
    recipe.write_text("name: own\nsources:\n- fasta: $HERE/sh3.faa\n- fasta: $HERE/homeodomain.faa\n")
    command = (
        "build",
        recipe,
        "--set",
        f"HERE={data}",
        "--out",
        tmp_path / "own.cavs",
        "--threads",
        1,
        "--device",
        "cpu",
    )
    seen, embed = [], CpuEncoder.features

    def stopping(self, batch, projections):
        seen.extend(batch)
        if len(seen) == 13:
            raise KeyboardInterrupt
        return embed(self, batch, projections)

    monkeypatch.setattr(CpuEncoder, "features", stopping)
    assert run(*command).code == 130
    assert not (tmp_path / "own.cavs").exists()
    before = len(seen)
    assert run(*command).code == 0
    assert len(seen) - before == 4
    assert (tmp_path / "own.cavs").read_bytes() == own.read_bytes()


def test_the_choice_of_examples_prefers_variety_and_ignores_their_order(data):
    distinct = read_examples(data / "sh3.faa")
    first = distinct[0].segment
    alike = [Example(Protein(a, first + a), 0, len(first) + 1, distinct[0].motif) for a in "ACDEFGHIKL"]
    chosen = representatives(group_examples([*alike, *distinct])["sh3"], 8)
    assert {e.segment[: len(first)] for e in chosen} == {e.segment[: len(first)] for e in distinct}
    assert chosen == representatives(group_examples([*alike, *distinct][::-1])["sh3"], 8)


def test_an_example_outside_its_protein_is_refused():
    with pytest.raises(CavscanError, match="5-9 is no part of p"):
        group_examples([Example(Protein("p", "MKV"), 4, 9, Motif("m"))])


def test_the_layer_sweep_favours_deep_layers_and_draws_each(run, data, tmp_path):
    inputs = "--fasta", data / "sh3-proteins.faa", "--annotations", data / "sh3.bed", "--query", data / "vav.faa"
    swept = run("layers", *inputs, "--model", "8M", "--plot", tmp_path / "layers.svg")
    accuracy = {int(layer): float(value) for layer, value in map(str.split, swept.out.splitlines()[1:])}
    assert list(accuracy) == [1, 2, 3, 4, 5, 6]
    assert accuracy[1] < accuracy[6] > 0.95
    assert all(f"Layer {layer}" in (tmp_path / "layers.svg").read_text() for layer in accuracy)
