"""The recipes that correct the shipped dictionary's examples, add to them, and rebuild it."""

import importlib
import random
import shutil

import pytest
from made_data import ROOT, make_data

from cavscan import Dictionary, Example, Motif, Protein, read_proteins
from cavscan.core import AMINO_ACIDS, Region
from cavscan.records import USUAL_SHARES

OLD, NEW = "PF17000", "PF99999"
FIRST, SECOND = ("".join(random.Random(seed).choices(AMINO_ACIDS, USUAL_SHARES, k=90)) for seed in (1, 2))


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return make_data(tmp_path_factory.mktemp("data")), tmp_path_factory.mktemp("work")


@pytest.fixture
def recipe(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "recipes")
    return importlib.import_module


def mutated(sequence, seed, share=0.3):
    draw = random.Random(seed)
    return "".join(draw.choice(AMINO_ACIDS) if draw.random() < share else letter for letter in sequence)


def labelled(release, ends, sequence=FIRST + SECOND):
    """A protein's id is the release that labelled it."""
    return [
        Example(Protein(release, mutated(sequence, f"{release}{n}")), 0, end, Motif("PF00001"))
        for n, end in enumerate(ends)
    ]


def release(protein):
    return protein.id


def test_old_labels_of_a_split_family_are_cut_to_the_newest(recipe):
    old = labelled(OLD, [180] * 4)
    changes = recipe("boundaries").by_newest(old + labelled(NEW, [90] * 3), release, lambda example: "")
    assert [*changes] == old and {(each.start, each.end) for each in changes.values()} == {(0, 90)}


@pytest.mark.parametrize(("beside", "changed"), [("", 0), ("PF00002", 0), ("PF20000", 4)])
def test_one_short_label_counts_only_beside_a_family_that_the_old_release_lacked(recipe, beside, changed):
    examples = labelled(OLD, [140] * 4) + labelled(NEW, [90])
    assert len(recipe("boundaries").by_newest(examples, release, lambda example: beside)) == changed


def test_an_insertion_moves_no_boundary(recipe):
    examples = labelled(OLD, [120] * 4, FIRST[:45] + SECOND[:30] + FIRST[45:]) + labelled(NEW, [90] * 3)
    assert not recipe("boundaries").by_newest(examples, release, lambda example: "")


@pytest.mark.parametrize(("held", "ends"), [("PF20000", {90}), ("PF00002", set())])
def test_a_family_gives_up_a_part_only_to_a_younger_one(recipe, held, ends):
    letters, examples = recipe("letter_search"), {"PF00001": labelled(OLD, [180] * 4)}
    whole = {"PF00001": letters.Alignment.of([each.segment for each in examples["PF00001"]])}
    match = letters.Match(held, "PF00001", 5, 85, 90, 95, 175, 100.0, 1e-20)
    changes = recipe("boundaries").by_younger(examples, whole, [match], release, {}, {})
    assert {each.end for each in changes.get("PF00001", {}).values()} == ends


def test_a_thin_family_gets_the_whole_matches_that_nothing_else_claims(recipe, tmp_path):
    more, of, sister = recipe("more_examples"), recipe("letter_search").Alignment.of, mutated(FIRST, 0, 0.4)
    sequences = {
        "own": SECOND[:20] + mutated(FIRST, 1) + SECOND[20:40],
        "the sister's": mutated(sister, 2, 0.1),
        "labelled": mutated(FIRST, 3),
        "half": FIRST[:45] + SECOND[:45],
        "unrelated": SECOND,
    }
    labels = {"labelled": [Region("labelled", 0, 90, Motif("other"))]}
    pool = more.Pool({name: Protein(name, each) for name, each in sequences.items()}, labels, {}, 1)
    found = pool.more(
        {"thin": of([FIRST]), "sister": of([sister])}, {"thin": 1, "sister": 1}, {"sister"}, [(4.0, 50)], tmp_path
    )
    assert {motif: spans for motif, spans in found.items() if spans} == {"thin": [("own", 20, 110)]}


def test_one_command_builds_the_dictionaries_and_refits_the_bundle(script, recipe, folders, tmp_path, monkeypatch):
    monkeypatch.setattr(recipe("curation"), "ROUNDS", [(5.0, 1 << 30)])
    monkeypatch.setattr(recipe("curation"), "LAST_ROUNDS", [])
    shutil.copy(ROOT / "cavscan/data/small/bundle.json", bundle := tmp_path / "bundle.json")
    shutil.copy(ROOT / "cavscan/data/small/engine.json", tmp_path)
    script("recipes/rebuild.py", bundle, tmp_path / "pfam.cavs")
    assert bundle.read_bytes() != (ROOT / "cavscan/data/small/bundle.json").read_bytes()
    held_out, shipped = (Dictionary.load(each) for each in (folders[1] / "tuning.cavs", tmp_path / "pfam.cavs"))
    assert {motif.id: motif.source for motif in shipped.motifs}["PF00240"] == "model-labelled and consensus"
    assert shipped.stats.examples.sum() > held_out.stats.examples.sum()
    dev = next(read_proteins(folders[0] / "life/life-dev.faa.gz"))
    curation = recipe("curation").Curation(recipe("tuning").Tuning(*folders), folders[1], 1)
    used = {e.protein.id for choice in curation.held_out.values() for e in choice.distinct}
    assert curation.tuning.more_proteins and not {p.id for p in curation.tuning.more_proteins} & curation.tuning.barred
    curation.tuning.more_proteins = [more := curation.held_out["PF00018"].chosen[0].protein]
    assert {e.protein.id for choice in curation.fitting.values() for e in choice.distinct} == used - {more.id}
    assert dev.id in curation.tuning.barred and not used & curation.tuning.barred
