"""From a table of hits to its page, without a browser."""

from dataclasses import replace

import pytest
from made_pages import HITS, QUERIES, RANKINGS

from cavscan.errors import InputError
from cavscan.formats import hits
from cavscan.formats.rankings import read_rankings
from cavscan.report.hits import write_hits_report


@pytest.fixture
def table(tmp_path):
    (path := tmp_path / "hits.tsv").write_text(hits.HEADER + "".join(map(hits.tsv, RANKINGS)))
    return path


def test_a_table_reads_back_as_the_rankings_that_write_it(table):
    read = read_rankings(table, QUERIES)
    assert [each.consensus for each in read] == [each.sequence for each in QUERIES]
    assert [*map(hits.blast_tab, read)][2] == hits.blast_tab(RANKINGS[2])
    assert hits.HEADER + "".join(map(hits.tsv, read)) == table.read_text()


def test_columns_that_no_hit_covers_are_unknown(table):
    table.write_text(hits.HEADER + hits.tsv(replace(RANKINGS[0], hits=HITS[1:2])))
    assert [each.consensus for each in read_rankings(table)] == ["X" * 150 + QUERIES[0].sequence[150:]]


def test_an_evalue_that_was_rounded_down_stays_insignificant(table):
    table.write_text(table.read_text().replace("\t0.011\tno", "\t0.01\tno"))
    assert "\t0.011\tno" in hits.tsv(read_rankings(table)[0])


@pytest.mark.parametrize(
    ("queries", "cause"),
    [(QUERIES[1:], "first is not among the queries"), ([*QUERIES, replace(QUERIES[1], id="first")], "but also 50")],
)
def test_other_queries_are_refused(table, queries, cause):
    with pytest.raises(InputError, match=cause):
        read_rankings(table, queries)


def test_without_its_queries_a_page_does_not_count_them(run, table, tmp_path):
    assert run("report", table, "--out", tmp_path / "page").code == 0
    page = (tmp_path / "page").read_text()
    assert "<b>2</b></big><br>queries with a hit" in page and "give --queries" in page
    assert ["first", HITS[0].protein.id] in [
        line.split()[:2] for line in page[:600].splitlines()
    ]  # which is what Galaxy shows


def test_a_page_with_too_many_hits_drops_only_chance_ones(tmp_path, monkeypatch):
    monkeypatch.setattr("cavscan.report.hits.MAX_HITS", 1)
    write_hits_report([replace(RANKINGS[0], hits=HITS[::-1]), RANKINGS[2]], tmp_path / "page")
    page = (tmp_path / "page").read_text()
    assert "Hits: 3\n" in page and "not significant" not in page and "E-value over 0.01" in page


def test_a_search_writes_its_own_page_with_the_queries_that_found_nothing(run, data, tmp_path):
    (queries := tmp_path / "q.faa").write_text((data / "ubiquitin.faa").read_text() + ">lonely\nMKWVTFISLLFLFSSAYS\n")
    options = "--model", "small", "--evalue", "1e-9", "--report", tmp_path / "page"
    assert "\nubiquitin\t" in run("search", queries, data / "ubiquitin.faa", *options).out
    page = (tmp_path / "page").read_text()
    assert "<b>2</b></big><br>queries</td><td><big><b>1</b></big><br>with a hit" in page
