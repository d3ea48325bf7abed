import doctest
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from cavscan.cli import COMMANDS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "benchmarks").glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


@pytest.fixture
def checkout(tmp_path, monkeypatch, data):
    (tmp_path / "test-data").symlink_to(data)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_tutorial_runs_and_says_what_happens(run, checkout):
    page = (ROOT / "docs/tutorial.md").read_text()
    lines = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines()
    outcomes = [run(*shlex.split(line)[1:]) for line in lines if line.startswith("cavscan ")]
    assert [outcome.code for outcome in outcomes] == [0] * 9
    assert re.findall(r"^(?:mySH3|  \w[^:]*):", outcomes[0].out, re.M) == re.findall(
        r"^(?:mySH3|  \w[^:\n]*):", page, re.M
    )
    assert [line.split()[0] for line in (checkout / "mine.bed").read_text().splitlines()] == [
        "P06239",
        "P62993",
        "P62993",
    ]
    assert {"mySH3", "PF00017"} <= set((checkout / "both.tsv").read_text().split())
    assert all((checkout / name).stat().st_size > 10_000 for name in ("mine.html", "grb2.png", "layers.png"))


def test_the_search_tutorial_runs_and_says_what_happens(run, checkout):
    page = (ROOT / "docs/search-tutorial.md").read_text()
    lines = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines()
    assert [run(*shlex.split(line)[1:]).code for line in lines] == [0] * 5
    rows = [line.split("\t") for line in (checkout / "hits.tsv").read_text().splitlines()[1:]]
    assert {row[1] for row in rows if row[8] == "yes"} == set(re.findall(r"^[OPQ]\d\w{4}", page, re.M))
    # Where a gap opens among unlike letters is a near tie, so only the last line of the alignment is compared.
    assert re.search(r"  O32583 +51 .{16}", page)[0] in (checkout / "hits.txt").read_text()
    assert (
        (checkout / "family.a3m").read_text().count(">") == 12 == (checkout / "family.bed").read_text().count("\n") + 1
    )


def test_the_tutorial_on_genomes_runs_and_says_what_happens(run, checkout):
    page = (ROOT / "docs/genomes-tutorial.md").read_text()
    for line in "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines():
        assert not (
            run(*shlex.split(line)[1:]).code if line.startswith("cavscan ") else subprocess.call(line, shell=True)
        )
    families, tests = (
        {row[0]: row for row in (line.split("\t") for line in (checkout / name).read_text().splitlines())}
        for name in ("families.tsv", "tests.tsv")
    )
    shown = [line.split() for line in re.findall(r"```text\n(.*?)```", page, re.DOTALL)[0].splitlines()]
    assert [families[row[0]][:2] + families[row[0]][3:] for row in shown] == shown
    assert tests["PF01546"][3:10] == ["1", "0", "0", "2", "Inf", "soil", "0.3333333"]
    assert "unfolded protein binding" in (checkout / "functions.tsv").read_text()
    assert (checkout / "proteins.itol.txt").read_text().count("|DnaJ\t") == 3
    assert all((checkout / name).stat().st_size > 10_000 for name in ("families.png", "proteins.png"))


def test_the_page_on_short_motifs_runs_and_says_what_happens(run, checkout):
    page = (ROOT / "docs/short-motifs.md").read_text()
    lines = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines()
    outcomes = [run(*shlex.split(line.partition(" > ")[0])[1:]) for line in lines]
    assert [outcome.code for outcome in outcomes] == [0] * 6
    told = re.findall(r"^  (\w[^:\n]*):", outcomes[0].out, re.M)
    assert told == re.findall(r"^  (\w[^:\n]*):", page, re.M)
    assert all(place in outcomes[1].out for place in ("Q9UIF7\t523\t530\tPIP", "P04819\t38\t45\tPIP"))
    outcome = doctest.testfile(str(ROOT / "docs/short-motifs.md"), module_relative=False)
    assert outcome.attempted > 0 == outcome.failed


def test_the_page_on_dna_runs(run, checkout):
    lines = re.search(r"```sh\n(.*?)```", (ROOT / "docs/dna.md").read_text(), re.DOTALL)[1].splitlines()
    assert [run(*shlex.split(line)[1:]).code for line in lines] == [0] * 3
    assert (checkout / "calls.bed").read_text() == (checkout / "annotated.bed").read_text() != ""
    assert re.search(r"^b1\t\d+\t\d+\tP08622\t\d+\t-\t", (checkout / "hits.bed").read_text(), re.M)
    outcome = doctest.testfile(str(ROOT / "docs/dna.md"), module_relative=False)
    assert outcome.attempted > 0 == outcome.failed


def test_the_api_page_runs(checkout):
    outcome = doctest.testfile(str(ROOT / "docs/api.md"), module_relative=False)
    assert outcome.attempted > 0 == outcome.failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, _, anchor in (link.partition("#") for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text())):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_an_executable(command):
    assert f'main(["{command}", ' in (ROOT / f"tool/cavscan-{command}").read_text()
    assert f"tool/cavscan-{command}\n" in (ROOT / "setup.cfg").read_text()
