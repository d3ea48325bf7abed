import json

import pytest

from cavscan import Dictionary
from cavscan.errors import InputError
from cavscan.read.fasta import read_proteins
from cavscan.read.recipe import read_recipe

SEGMENT = "ALYDYEARTEDDLSFKKGEKLQIVNNTEGDWWLAHSLTTGQTGYIPS"


@pytest.fixture
def examples(tmp_path):
    """Those of a recipe that lies beside these files."""

    def examples(recipe, files):
        for name, text in {"r.yaml": recipe, **files}.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        return read_recipe(tmp_path / "r.yaml", {}).examples()

    return examples


@pytest.mark.parametrize("listed", ["P1", '"P1"', "id,gene\nP1,SRC", ">P1 A kinase, short\nMKW", "sp|P1|SRC_HUMAN"])
@pytest.mark.parametrize(
    "source",
    [
        f">P1\n{SEGMENT}\n>P12\n{SEGMENT}A\n",
        f">sp|P1|SRC_HUMAN/4-50\n{SEGMENT}\n>P12\n{SEGMENT}A\n",
        f"# STOCKHOLM 1.0\n#=GS SRC_HUMAN/4-50 AC P1.3\nSRC_HUMAN/4-50 {SEGMENT}-\nP12 {SEGMENT}A\n//\n",
    ],
)
def test_an_excluded_protein_does_not_leak_under_another_spelling(examples, listed, source):
    found = examples("exclude: not\nsources: {fasta: a}", {"not": listed, "a": source})
    assert [example.protein.id for example in found] == ["P12"]


def test_an_id_with_a_comma_is_excluded_whole(examples):
    assert examples("exclude: not\nsources: {fasta: a}", {"not": "a,b;c", "a": f">a,b;c\n{SEGMENT}"}) == []


def test_a_list_that_excludes_nothing_gets_a_warning(examples, caplog):
    assert len(examples("exclude: not\nsources: {fasta: a}", {"not": "SRC", "a": f">P1\n{SEGMENT}"})) == 1
    assert "lists none of the examples' proteins, whose ids look like P1" in caplog.text


def test_files_of_one_name_become_one_motif_only_on_request(examples):
    files = {"a/seed.faa": f">P1\n{SEGMENT}", "b/seed.faa": f">P2\n{SEGMENT[::-1]}"}
    recipe = "sources: [{{fasta: a/seed.faa, name: {0}}}, {{fasta: b/seed.faa, name: {0}}}]"
    assert [each.motif.id for each in examples(recipe.format("a\u200db"), files)] == ["a\u200db"] * 2
    with pytest.raises(InputError, match=r"b/seed\.faa: its motif would be seed.*give each source a name"):
        examples(recipe.format("null"), files)


def test_labels_may_be_parted_by_commas(examples):
    bed = "".join(f"P1\t{n}\t40\tm\t0\t.\t{label}\n" for n, label in enumerate(["partial", "fragment", "whole"]))
    recipe = "sources:\n- fasta: a\n  annotations: b\n  exclude_labels: partial, fragment\n"
    assert [each.start for each in examples(recipe, {"a": f">P1\n{SEGMENT}", "b": bed})] == [2]


def test_a_recipe_keeps_its_version_as_typed_and_leaves_out_excluded_proteins(run, data, tmp_path):
    (tmp_path / "not.txt").write_text(next(read_proteins(data / "sh3-proteins.faa")).id + "\n")
    source = f"fasta: {data}/sh3-proteins.faa, annotations: {data}/sh3.bed"
    (tmp_path / "r.yaml").write_text(f"version: 1.10\nexclude: not.txt\nsources: [{{{source}}}]\n")
    assert run("build", tmp_path / "r.yaml", "--out", tmp_path / "d").err.endswith("d: 1 from examples\n")
    info = json.loads(run("info", tmp_path / "d", "--json").out)
    assert (info["version"], info["examples"]) == ("1.10", 7)


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ("fasta hmm consensus", {"PF00018": "", "PF00096": "HMM", "PF00046": "consensus"}),
        ("hmm fasta consensus", {"PF00018": "HMM", "PF00096": "HMM", "PF00046": "consensus"}),
        ("consensus hmm", {"PF00018": "consensus", "PF00096": "consensus", "PF00046": "consensus"}),
    ],
)
def test_a_motif_is_made_from_the_first_source_that_has_it(run, data, tmp_path, order, expected):
    homeodomain = next(read_proteins(data / "homeodomain.faa")).sequence
    (tmp_path / "c").write_text(f">PF00018\n{SEGMENT}\n>PF00096\nYKCXECGKSFSRKSNLKRHQRTH\n>PF00046\n{homeodomain}\n")
    files = {"fasta": f"{data}/sh3.faa, name: PF00018", "hmm": data / "two.hmm", "consensus": "c"}
    (tmp_path / "r.yaml").write_text("sources:\n" + "".join(f"- {{{kind}: {files[kind]}}}\n" for kind in order.split()))
    assert run("build", tmp_path / "r.yaml", "--out", tmp_path / "d").code == 0
    assert {motif.id: motif.source for motif in Dictionary.load(tmp_path / "d").motifs} == expected
    calls = run("scan", data / "proteins.faa", "--dictionary", tmp_path / "d", "--bed", "-").out
    assert all(motif in calls for motif in expected)


def test_a_family_whose_examples_are_all_excluded_falls_to_its_hmm(data, tmp_path):
    (tmp_path / "a").write_text(f">P1\n{SEGMENT}")
    (tmp_path / "r.yaml").write_text(f"exclude: a\nsources: [{{fasta: a, name: PF00018}}, {{hmm: {data}/two.hmm}}]")
    examples, [file] = read_recipe(tmp_path / "r.yaml", {}).material()
    assert (examples, [entry.motif.id for entry in file.entries]) == ([], ["PF00018", "PF00096"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sources:\n- fasta: a\nlayers: 3\n", "line 3: 'layers' is not one of"),
        ("sources:\n- fasta: $DATA/a\n", "line 2: $DATA is not set"),
        ("sources:\n- fasta: a\nlayer: last\n", "line 3: layer takes a whole number"),
        ("sources:\n\t- fasta: a\n", "line 2: not YAML"),
        ("sources:\n- {hmm: a, fasta: b}\n", "line 2: a source with hmm takes no other key"),
        ("sources: []\n", "sources is empty"),
        ("name: x\n", "sources is missing"),
    ],
)
def test_a_faulty_recipe_names_line_and_cause(run, tmp_path, text, message):
    (tmp_path / "r.yaml").write_text(text)
    outcome = run("build", tmp_path / "r.yaml", "--out", tmp_path / "d")
    assert (outcome.code, message in outcome.err) == (1, True)
