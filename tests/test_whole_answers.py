"""A search gives all of its answer, or says what is missing."""

import re
import shutil

import pytest

from cavscan import Dictionary, Index, Protein, Scanner, Searcher, Trainer, read_proteins
from cavscan.errors import InputError, UsageError

PIP = "Q..[ILM]..[FY][FY]"


@pytest.fixture(scope="module")
def query(data):
    return next(read_proteins(data / "ubiquitin.faa"))


@pytest.fixture(scope="module")
def few(data):
    return [Protein(each.id, each.sequence[:90]) for each in read_proteins(data / "relatives.faa")][:6]


def found_in(searcher, query):
    (found,) = searcher.search(query)
    return [(hit.protein.id, hit.start, hit.evalue) for hit in found.hits]


@pytest.mark.parametrize("form", ["path", "stream"])
def test_a_searcher_that_was_interrupted_searches_all_its_targets(form, few, query, tmp_path):
    def interrupt(residues):
        if residues:
            raise KeyboardInterrupt

    (tmp_path / "t.faa").write_text("".join(f">{each.id}\n{each.sequence}\n" for each in few))
    searcher = Searcher(tmp_path / "t.faa" if form == "path" else iter(few), model="small", progress=interrupt)
    with pytest.raises(KeyboardInterrupt):
        found_in(searcher, query)
    searcher.progress = lambda residues: None
    assert found_in(searcher, query) == found_in(Searcher(few, model="small"), query) != []


def test_a_searcher_repeats_the_error_of_its_targets(few, query):
    def interrupted():
        yield few[0]
        raise KeyboardInterrupt

    searcher = Searcher(iter([few[0].sequence, "MK?L", few[1].sequence]), model="small")
    for _ in range(2):
        with pytest.raises(InputError, match="not a residue"):
            found_in(searcher, query)
    searcher.__init__(interrupted(), model="small")
    with pytest.raises(KeyboardInterrupt):
        found_in(searcher, query)
    with pytest.raises(UsageError, match="interrupted"):
        found_in(searcher, query)


def test_a_missing_part_is_named_and_a_copy_refused(run, data, few, tmp_path, caplog):
    parts = [Index.build(few[2 * n :][:2], tmp_path / f"part-000{n + 1}.cavi", model="small").path for n in range(3)]
    for given, missing in [(parts[::2], ["part-0002"]), (parts[:2], ["part-0003"]), (parts, [])]:
        caplog.clear()
        Searcher(given)
        assert re.findall(r"part-\d+", caplog.text) == missing
    Searcher(parts[0], database_size=6)
    assert not caplog.text
    done = run("search", data / "ubiquitin.faa", *parts, shutil.copy(parts[1], tmp_path / "copy.cavi"))
    assert (done.code, done.out) == (1, "") and f"{few[2].id} is in {parts[1]} too" in done.err


def test_an_index_knows_which_part_it_is_under_any_name(run, data, few, tmp_path, caplog):
    (tmp_path / "t.faa").write_text("".join(f">{each.id}\n{each.sequence}\n" for each in few[:3]))
    assert run("split", tmp_path / "t.faa", "--parts", 3, "--out", tmp_path / "parts").code == 0
    first, second, third = sorted((tmp_path / "parts").glob("*.faa"))
    assert run("index", first, "--model", "small", "--out", tmp_path / "a").code == 0
    b = Index.build(read_proteins(second), tmp_path / "b", model="small", source=second)
    c = Index.build(read_proteins(third), tmp_path / "c", model="small", source=third)
    caplog.clear()
    Searcher([c, tmp_path / "a", b])
    assert not caplog.text
    Searcher([tmp_path / "a", c])
    assert "lack part-0002 of a split into 3" in caplog.text


def test_an_index_of_format_2_still_opens(data):
    index = Index(data / "format-2.cavi")
    assert index.part[:2] == (2, 2) and [protein.id for protein in index] == ["second"]


@pytest.mark.parametrize("iterations", [1, 2])
def test_no_significant_hit_is_cut(iterations, query, few, monkeypatch):
    monkeypatch.setattr("cavscan.search.CONSIDERED", 2)
    monkeypatch.setattr("cavscan.search.database.CHUNK", 200)
    targets = [Protein(f"copy{n}", query.sequence[n:]) for n in range(8)] + [Protein("far", query.sequence[::-1])]
    searcher = Searcher(targets, model="small", max_hits=2, iterations=iterations, exhaustive=True)
    assert sorted({hit[0] for hit in found_in(searcher, query)}) == [each.id for each in targets[:8]]
    searcher.top = 3
    assert len({hit[0] for hit in found_in(searcher, query)}) == 3


@pytest.fixture(scope="module")
def pip(data, tmp_path_factory):
    from cavscan.cli import main

    path = tmp_path_factory.mktemp("pip") / "pip.cavs"
    sources = ["--fasta", data / "pip-proteins.faa", "--annotations", data / "pip.bed"]
    assert main([*map(str, ["train", *sources, "--pattern", PIP, "--out", path])]) == 0
    return Dictionary.load(path)


@pytest.fixture(scope="module")
def boxes(data, tmp_path_factory):
    proteins = read_proteins(data / "pip-targets.faa")
    return Index.build(proteins, tmp_path_factory.mktemp("boxes") / "boxes.cavi", model="small")


def test_a_scan_of_an_index_gives_the_candidates_of_its_fasta(pip, boxes):
    from_fasta, from_index = ([result.calls for result in Scanner(pip).scan(each)] for each in ([*boxes], boxes))
    assert from_index == from_fasta and sum(map(len, from_fasta)) == 2


def test_a_search_finds_the_matches_of_a_pattern_and_saves_it(pip, boxes):
    (found,) = Searcher(boxes).search(pip)
    calls = [call for result in Scanner(pip, evalue=1e9).scan([*boxes]) for call in result.calls]
    assert {(hit.protein.id, hit.start, hit.end) for hit in found.hits} == {(c.protein, c.start, c.end) for c in calls}
    assert found.hits and all(re.fullmatch(PIP, hit.rows()[1]) for hit in found.hits)
    assert Searcher.dictionary([found]).linear["PIP"].scoring.pattern == PIP


def test_a_match_of_another_length_is_reported_whole():
    motif = Trainer(pattern="WC.{1,3}HW").train(["WCAAHW", "WCGSHW", "WCKEHW", "WCTDHW"], "w")
    (found,) = Searcher({"a": "GSWCAHWGSGS", "b": "GSWCAKEHWGS"}, model="small", iterations=2).search(motif)
    assert sorted(hit.rows()[1].replace("-", "") for hit in found.hits) == ["WCAHW", "WCAKEHW"]
    assert all((hit.motif_coverage, hit.gaps) == (1, 1) and hit.identical >= 4 for hit in found.hits)
