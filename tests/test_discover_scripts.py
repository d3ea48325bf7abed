"""Discovery's tutorial and benchmark run from start to end."""

import gzip
import re
import shlex
import shutil

import pytest
from made_data import ROOT, make_data

from cavscan import read_proteins, read_regions


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """life-train holds the SH3 domain with short flanks, under an accession that pfam/ lacks."""
    data = make_data(tmp_path_factory.mktemp("data"))
    proteins = {protein.id: protein.sequence for protein in read_proteins(ROOT / "test-data/sh3-proteins.faa")}
    fasta, bed = "", ""
    for each in read_regions(ROOT / "test-data/sh3.bed"):
        first = max(each.start - 10, 0)
        fasta += f">{each.protein}\n{proteins[each.protein][first : each.end + 10]}\n"
        bed += f"{each.protein}\t{each.start - first}\t{each.end - first}\tPF99994\t0\t.\thmm\twhole\n"
    (data / "life/life-train.faa.gz").write_bytes(gzip.compress(fasta.encode()))
    (data / "life/life-train.bed.gz").write_bytes(gzip.compress(bed.encode()))
    shutil.copy(data / "life/life-train.faa.gz", data / "pfam/human-train.faa.gz")
    (data / "pfam/human-train.bed.gz").write_bytes(gzip.compress(bed.replace("PF99994", "PF99996").encode()))
    (data / "life/near-life-dev.txt").write_text("\n".join(proteins))  # so that none is drawn for tuning
    return data, tmp_path_factory.mktemp("work")


def test_the_benchmark_prints_its_tables(script):
    printed = script("benchmarks/discover.py", "--count", 1, "--sizes", 3, "--threads", 1)
    for row in "cavscan", "a scan for its motifs", "--min-proteins 2", "HMMER, 0 bits looser":
        assert printed.count(f"| {row} | 1 | 1 | 1.000 | 0 |") == 2
    assert re.search(r"\| 3 \| \d+ \| 0 \| \d", printed)


def test_the_tutorial_runs_and_says_what_happens(run, data, tmp_path, monkeypatch):
    (tmp_path / "test-data").symlink_to(data)
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/discover.md").read_text()
    lines = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines()
    found, scanned, left = (run(*shlex.split(line)[1:]) for line in lines)
    assert found.out.splitlines()[1].split()[:3] == re.search(r"^motif1 .*", page, re.M)[0].split()[:3]
    assert [line.split()[0] for line in scanned.out.splitlines()] == ["P06239", "P62993", "P62993"]
    assert left.code == 0 and "found no motif" in left.err
