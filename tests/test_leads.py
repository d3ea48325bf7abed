"""Searching with what a scan left uncalled, and Swiss-Prot as the targets."""

import pytest

from cavscan import read_proteins, uncalled_stretches
from cavscan.core import Motif, Protein, Region
from cavscan.errors import InputError
from cavscan.formats.hits import read_hits

KNOWN = Motif("known")


def test_stretches_are_what_the_calls_leave():
    lengths = {"sp|P1|A": 200, "bare": 20, "full": 90, "long": 9000, "empty": 0}
    proteins = [Protein(name, ("MKTAYIAKQR" * 900)[:length]) for name, length in lengths.items()]
    calls = [Region("P1", 29, 100, KNOWN), Region("P1", 90, 170, KNOWN), Region("full", 5, 85, KNOWN)]
    stretches = uncalled_stretches(proteins, calls)
    assert [each.id for each in stretches] == [
        "sp|P1|A/171-200",
        "bare",
        "long/1-3000",
        "long/3001-6000",
        "long/6001-9000",
    ]
    assert stretches[0].sequence == proteins[0].sequence[170:]
    with pytest.raises(InputError, match="other proteins"):
        uncalled_stretches(proteins, [Region("Q9", 0, 9, KNOWN)])
    with pytest.raises(InputError, match="past the 20 residues"):
        uncalled_stretches(proteins, [Region("bare", 0, 21, KNOWN)])


def test_a_search_asks_only_for_what_a_scan_left(run, data, own, tmp_path):
    ubiquitin, sh3 = (next(read_proteins(data / f"{name}.faa")).sequence for name in ("ubiquitin", "sh3"))
    (queries := tmp_path / "q.faa").write_text(f">fused\n{sh3}{ubiquitin}\n")
    (targets := tmp_path / "t.faa").write_text(f">sh3\n{sh3}\n>ubiquitin\n{ubiquitin}\n")
    assert run("scan", queries, "--dictionary", own, "--tsv", tmp_path / "calls").code == 0
    command = "search", queries, targets, "--model", "small", "--evalue", 1e-6, "--tsv", tmp_path / "hits"
    assert run(*command, "--uncalled", tmp_path / "calls").code == 0
    (hit,) = read_hits(tmp_path / "hits")
    first, last = map(int, hit.query.removeprefix("fused/").split("-"))
    assert hit.protein == "ubiquitin" and abs(first - len(sh3)) < 8 and last == len(sh3 + ubiquitin)
    (tmp_path / "others").write_text("other\t0\t9\tknown\n")
    assert "other is not in the FASTA file" in run(*command, "--uncalled", tmp_path / "others").err
    assert run("search", own, targets, "--uncalled", tmp_path / "calls").code == 2
