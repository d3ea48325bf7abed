"""Discovery, with the real model."""

import html
import random
import re
from dataclasses import replace

import numpy as np
import pytest

from cavscan import Dictionary, Discoverer, Index, Protein, Scanner, Searcher, read_proteins, read_regions
from cavscan.analysis.evaluation import iou
from cavscan.builder.fitting import Mean
from cavscan.builder.lineup import Lineup
from cavscan.core import AMINO_ACIDS, Region
from cavscan.discover.alignment import Match
from cavscan.discover.copies import leaders
from cavscan.discover.engine import FeatureEngine
from cavscan.discover.trimming import part_apart
from cavscan.embed.models import find_weights
from cavscan.errors import InputError
from cavscan.read.fasta import write_proteins
from cavscan.records import to_features

HOSTILE = '--><img/src=x>&"'


def mutated(sequence, share):
    generator = random.Random(0)
    return "".join(generator.choice(AMINO_ACIDS) if generator.random() < share else letter for letter in sequence)


def regions(shared):
    return [Region(hit.protein.id, hit.start, hit.end, hit.motif) for hit in shared.hits]


@pytest.fixture(scope="module")
def index(data, tmp_path_factory):
    """Eight proteins with SH3 domains, a near copy of one, four unrelated ones, and an empty one."""
    holders = list(read_proteins(data / "sh3-proteins.faa"))
    copy = Protein(HOSTILE, mutated(holders[6].sequence[20:], 0.03), "<script>")
    others = [*list(read_proteins(data / "relatives.faa"))[-4:], Protein("empty", "")]
    return Index.build([*others, copy, *holders], tmp_path_factory.mktemp("discover") / "mixed.cavi")


@pytest.fixture(scope="module")
def found(index):
    return Discoverer().discover(index, calls=())


def test_the_shared_domain_is_found_with_its_ends(found, data):
    [shared] = found.motifs
    assert (shared.support, len(shared.hits)) == (8, 11)
    for true in read_regions(data / "sh3.bed"):
        assert max(iou(true, ours) for ours in regions(shared) if ours.protein == true.protein) > 0.6
    for hit in shared.hits:
        upper, lower = hit.rows()
        assert lower.replace("-", "") == hit.protein.sequence[hit.start : hit.end]
        assert upper.replace("-", "") == shared.consensus[hit.motif_start : hit.motif_end]
        assert hit.identical == sum(map(str.__eq__, upper, lower))
        assert hit.gaps == len(re.findall("-+", f"{upper} {lower}"))


def test_a_near_copy_is_listed_but_not_counted(found):
    assert (found.proteins, found.distinct) == (14, 13)
    assert found.motifs[0].copies == {HOSTILE: "Q14847"}


def test_a_near_copy_is_about_as_significant_as_its_original(data):
    holders = {each.id: each for each in read_proteins(data / "sh3-proteins.faa")}
    copy = Protein("copy", mutated(holders["P46108"].sequence[5:], 0.03))
    hits = Discoverer().discover([*holders.values(), copy], calls=()).motifs[0].hits
    ours, theirs = (np.log10([hit.evalue for hit in hits if hit.protein.id == name]) for name in ("copy", "P46108"))
    assert len(ours) == 2 and (ours > theirs - 2).all()


def test_copies_fragments_and_isoforms_follow_the_longest(proteins):
    lck, grb2 = proteins["P06239"].sequence, proteins["P62993"].sequence
    given = [
        lck[:200],
        grb2,
        lck,
        mutated(lck, 0.05),
        lck[:100] + lck[160:],
        mutated(lck, 0.25),
        "X" * 50,
        "X" * 60,
        "",
    ]
    assert leaders(given).tolist() == [2, 1, 2, 2, 2, 5, 6, 7, 8]


def test_copies_alone_make_no_motif(data, caplog):
    [protein] = read_proteins(data / "ubiquitin.faa")
    assert not Discoverer().discover([replace(protein, id=name) for name in "abcd"]).motifs
    assert "not near-identical" in caplog.text


def test_the_motif_serves_scan_and_search(found, data):
    others = Index(data / "format-1.cavi")
    calls = [call for result in Scanner(found.dictionary).scan(others) for call in result.calls]
    assert [call.protein for call in calls] == ["P06239", "P62993", "P62993"]
    [ranking] = Searcher(others, evalue=0.001).search(found.dictionary)
    assert sorted(hit.protein.id for hit in ranking.hits) == ["P06239", "P62993", "P62993"]


def test_two_domains_side_by_side_are_two_motifs_best_first(index, caplog):
    """Two of the proteins also share a BAR domain, whose E-value lies near the default."""
    sh3, sh2 = Discoverer(min_proteins=2, evalue=1e-6).discover(index).motifs
    assert (sh3.support, sh3.known[0][0].clan, sh2.support, sh2.known[0][0].name) == (8, "CL0010", 2, "SH2")
    assert 0.6 < sh3.called <= 1 and "embedded again" not in caplog.text


def test_an_index_of_the_packaged_encoder_is_used_as_it_is(data, tmp_path, caplog):
    small = Index.build(list(read_proteins(data / "relatives.faa"))[1:8:2], tmp_path / "index", model="small")
    found = Discoverer().discover(small, calls=())
    assert found.motifs[0].support >= 3 and small.serves(found.dictionary.space) and not caplog.text
    given = Discoverer(model=find_weights("35M").folder).discover(small, calls=())  # as Galaxy does
    assert given.motifs[0].records() == found.motifs[0].records() and "is not used" in caplog.text


def test_threads_change_nothing(index, found):
    for threads in 1, 3:
        again = Discoverer(threads=threads).discover(index, calls=())
        assert again.motifs[0].records() == found.motifs[0].records()
        assert np.array_equal(again.dictionary.vectors, found.dictionary.vectors)


def test_a_motif_is_split_where_a_part_also_occurs_apart(data):
    sequences = {each.id: each.sequence for each in read_proteins(data / "relatives.faa")}
    homeodomains, sh3 = ([each.sequence for each in read_proteins(data / f"{n}.faa")] for n in ("homeodomain", "sh3"))
    unrelated = [*sequences.values()][-3:]
    given = [*map(str.__add__, sh3[:5], homeodomains), *map(str.__add__, sh3[5:], unrelated)]
    first, second = Discoverer().discover(given, calls=()).motifs
    assert (first.support, second.support) == (8, 5)
    assert max(len(first.consensus), len(second.consensus)) < 75


@pytest.mark.parametrize(("whole", "pieces", "columns"), [(5, 0, 50), (5, 2, 100), (5000, 0, 100)])
def test_a_part_is_apart_only_if_enough_proteins_have_none_of_the_rest(whole, pieces, columns):
    """Two proteins have a hit of the first half. In `pieces` of them the second half follows an insertion."""
    hits = [Match(30, n, 0, np.arange(50 if n < 2 else 100)) for n in range(whole + 2)]
    hits += [Match(30, n, 200, np.arange(50, 100)) for n in range(pieces)]
    assert part_apart(hits, 100, np.tile([0, 400], (len(hits), 1))) == range(columns)


def test_columns_that_only_a_composition_fills_are_not_conserved():
    """All residues of the second half are alike, so any alignment of them has high cosines."""
    random = np.random.default_rng(0)
    columns = np.vstack([random.normal(size=(30, 256)), np.tile(random.normal(size=256), (30, 1))])
    examples = [to_features(columns + random.normal(size=columns.shape)) for _ in range(5)]
    conservation = Mean(Lineup(examples, [np.arange(60)] * 5, 60), [], np.ones(5, np.float32)).conservation
    assert conservation[:30].min() > 0.4 and conservation[30:].max() < 0.05


def test_a_row_of_repeats_gives_one_unit(proteins):
    fingers = proteins["P17026"].sequence
    given = [fingers, mutated(fingers, 0.2), mutated(fingers[::-1], 0.2)[::-1]]
    best = Discoverer().discover(given, calls=()).motifs[0]
    assert 23 <= len(best.consensus) <= 33 and len(best.hits) >= 12


@pytest.mark.parametrize("run_of", ["Q" * 35, "X" * 35])
def test_runs_of_few_letters_are_no_motif(index, run_of):
    assert not Discoverer().discover([run_of + index[number].sequence for number in range(4)], calls=()).motifs


def test_regions_with_enough_links_are_not_searched_with_but_are_found(index, found, monkeypatch):
    asked, links = [], FeatureEngine.links
    monkeypatch.setattr(FeatureEngine, "links", lambda *given: asked.extend(np.diff(given[1])) or links(*given))
    monkeypatch.setattr("cavscan.discover.links.BATCH", 1)
    Discoverer().discover(index, calls=())
    whole = sum(asked)
    monkeypatch.setattr("cavscan.discover.links.ENOUGH", 1)
    assert Discoverer().discover(index, calls=()).motifs[0].support == found.motifs[0].support
    assert sum(asked) - whole < whole - 200


def test_uncalled_looks_only_outside_the_calls(index, data):
    assert not Discoverer(uncalled=True).discover(index).motifs
    marked = read_regions(data / "sh3.bed")
    left = [
        each
        for shared in Discoverer(uncalled=True, min_proteins=2).discover(index, marked).motifs
        for each in regions(shared)
    ]
    assert {"P46108", "P14598"} <= {each.protein for each in left}
    assert not any(iou(ours, true) for ours in left for true in marked if ours.protein == true.protein)


def test_the_command_writes_every_output_and_keeps_names_as_text(run, index, data, tmp_path):
    kinds = "out", "bed", "gff3", "tsv", "a3m", "stockholm", "report"
    outputs = [part for kind in kinds for part in (f"--{kind}", tmp_path / kind)]
    outcome = run("discover", index.path, "--name", "mine", "--calls", data / "sh3.bed", *outputs)
    header, row = (line.split("\t") for line in outcome.out.splitlines())
    assert (header[:3], row[:3]) == (["motif", "support", "instances"], ["mine1", "8", "11"]) and "(8)" in row[6]
    assert "1 motif in 14 proteins (13 distinct)" in outcome.err
    assert [motif.id for motif in Dictionary.load(tmp_path / "out").motifs] == ["mine1"]
    assert [len(read_regions(tmp_path / kind)) for kind in ("bed", "gff3")] == [11, 11]
    assert (tmp_path / "a3m").read_text().count("\n>") == 11
    page = (tmp_path / "report").read_text()
    assert html.escape(HOSTILE) in page and HOSTILE not in page and page.count("<script>") == 1
    assert "data:image/svg+xml" in page and "near copy of Q14847" in page and "calls of sh3.bed" in page


def test_the_page_says_what_was_looked_at_and_what_was_checked(run, index, tmp_path):
    (empty := tmp_path / "empty.bed").touch()
    (all_called := tmp_path / "all.bed").write_text("".join(f"{p.id}\t0\t{len(p.sequence)}\tx\n" for p in [*index][5:]))
    outputs = "--out", tmp_path / "out", "--report", (page := tmp_path / "page")
    assert "known family" not in run("discover", index.path, "--calls", empty, *outputs).err
    assert "No known family was looked for" in page.read_text() and "Known families: not checked" in page.read_text()
    assert "outside the calls" in run("discover", index.path, "--calls", all_called, "--uncalled", *outputs).err
    assert "looked outside the 9 calls of all.bed, and found no motif" in page.read_text()


@pytest.mark.parametrize("count", [0, 4])
def test_nothing_found_gives_valid_empty_outputs(run, index, data, tmp_path, count):
    with (fasta := tmp_path / "unrelated.faa").open("w") as handle:
        write_proteins([index[number] for number in range(count)], handle)
    out, bed, page = (tmp_path / name for name in ("none.cavs", "none.bed", "none.html"))
    outcome = run("discover", fasta, "--out", out, "--bed", bed, "--report", page)
    assert (outcome.code, outcome.out.count("\n"), bed.read_text()) == (0, 1, "") and "found no motif" in outcome.err
    assert "looked at all residues, and found no motif" in page.read_text()
    assert re.search(r"motifs +0\n", run("info", out).out)
    assert run("scan", data / "format-1.cavi", "--dictionary", out, "--bed", "-")[:2] == (0, "")


def test_too_much_is_refused_before_the_rest_is_read(run, tmp_path):
    with pytest.raises(InputError, match="5,000,000 residues"):
        Discoverer().discover(iter(lambda: Protein("endless", "ACDEFGHIKL" * 1000), None))
    (fasta := tmp_path / "many.faa").write_text("".join(f">p{number}\nMKWVTFISLL\n" for number in range(10_001)))
    outcome = run("discover", fasta, "--out", tmp_path / "out")
    assert outcome.code == 1 and "10,000 proteins" in outcome.err and [*tmp_path.iterdir()] == [fasta]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--min-proteins", 1), "at least 2"),
        (("--name", "a|b"), "cannot name"),
        (("--calls", "proteins.bed"), "not in the FASTA"),
        (("--bed", "sh3-proteins.faa"), "also the input"),
    ],
)
def test_wrong_options_are_refused(run, data, tmp_path, monkeypatch, options, cause):
    for name in "proteins.bed", "sh3-proteins.faa":
        (tmp_path / name).write_bytes((data / name).read_bytes())
    monkeypatch.chdir(tmp_path)
    outcome = run("discover", "sh3-proteins.faa", "--out", "out", *options)
    assert outcome.code and cause in outcome.err and not (tmp_path / "out").exists()
