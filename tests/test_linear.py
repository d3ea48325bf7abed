"""Short linear motifs, from their examples to their candidates."""

import base64
import csv
import random
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from pymemesuite.common import MotifFile

from cavscan import CavscanError, Dictionary, Example, Motif, Protein, Scanner, Trainer, read_examples, read_proteins
from cavscan import train as training
from cavscan.align.sites import Stretch
from cavscan.bundle import background_proteins
from cavscan.dictionary import merge
from cavscan.dictionary.selection import group_examples, matching
from cavscan.records import Embedded

BOXES = [("Q9UIF7", "QQVLDNFF"), ("P04819", "QATLARFF")]


@pytest.fixture(scope="module")
def trainer(tmp_path_factory):
    return Trainer(cache=tmp_path_factory.mktemp("features"))


@pytest.fixture(scope="module")
def examples(data):
    return read_examples(data / "pip-proteins.faa", data / "pip.bed")


@pytest.fixture(scope="module")
def pip(trainer, examples):
    return trainer.train(examples)


@pytest.fixture(scope="module")
def targets(data):
    return list(read_proteins(data / "pip-targets.faa"))


def candidates(dictionary, proteins, **options):
    """Best first."""
    results = Scanner(dictionary, **options).scan(proteins)
    found = [(-c.score, c.protein, r.protein.sequence[c.start : c.end]) for r in results for c in r.calls]
    return [each[1:] for each in sorted(found)]


def test_a_default_scan_finds_boxes_in_other_proteins_and_little_else(pip, targets):
    found = candidates(pip, targets)
    assert sorted(found[:2]) == sorted(BOXES) and len(found) <= 4
    assert len(candidates(pip, targets[2:3], evalue=3)) > len(candidates(pip, targets[2:3]))


def test_bare_segments_find_themselves_and_others_by_their_letters(run, data, examples, tmp_path):
    (bare := tmp_path / "bare.faa").write_text("".join(f">{e.protein.id}\n{e.segment}\n" for e in examples))
    trained = run("train", "--fasta", bare, "--name", "PIP", "--out", tmp_path / "d")
    assert "letters alone" in trained.out and "terminus" not in trained.out
    assert re.search("Held-out recall: [78] of 8", trained.out)
    own = [example.protein for example in examples[:3]]
    assert {(e.protein.id, e.segment) for e in examples[:3]} <= set(candidates(tmp_path / "d", own))

    scanned = run("scan", data / "pip-targets.faa", "--dictionary", tmp_path / "d")
    rows = list(csv.DictReader(scanned.out.splitlines(), delimiter="\t"))
    assert {name for name, _ in BOXES} <= {row["protein"] for row in rows}
    promised = float(re.search(r"Expected by chance: ([\d,]+)", trained.out)[1].replace(",", ""))
    found, expected = re.search(r"PIP: (\d+) candidates, beside (\S+) expected by chance", scanned.err).groups()
    scanner = Scanner(tmp_path / "d")
    own = sum(result.expected["PIP"] for result in scanner.scan(read_proteins(data / "pip-targets.faa")))
    assert (int(found), float(expected)) == (len(rows), pytest.approx(own, rel=0.05))
    assert scanner.expected(20_000, 11_400_000)["PIP"] == pytest.approx(promised, rel=0.05)


@pytest.mark.parametrize("pattern", ["", "[ILM]..[FY]"])
def test_p_values_come_true_in_shuffled_proteins(examples, pattern):
    (motif,) = Trainer(pattern=pattern).train([example.segment for example in examples]).linear.values()
    generator = random.Random(0)
    shuffled = ["".join(generator.sample(each, len(each))) for each in background_proteins() * 3]
    p_values, residues = motif.sites(Stretch(shuffled))[2], sum(map(len, shuffled))
    for limit in 1e-3, 3e-4, 1e-4:
        assert 0.5 < (p_values <= limit).sum() / (limit * residues) < 2


def test_the_expected_number_follows_the_disorder_of_the_proteins(pip):
    proteins = sorted((each[:300] for each in background_proteins()), key=lambda s: sum(map(s.count, "PESQK")) / len(s))
    scanner, counts = Scanner(pip, evalue=np.inf), []
    for kind in proteins[:20], proteins[-20:]:
        results = list(scanner.scan(kind))
        counts.append(sum(len(result.calls) for result in results))
        assert 0.6 < counts[-1] / sum(result.expected["PIP"] for result in results) < 1.6
    assert counts[1] > 3 * counts[0]
    (alone,), (_, copy) = scanner.scan(kind[:1]), scanner.scan(kind[:1] * 2)
    assert alone.expected == copy.expected == results[0].expected


def test_p_values_are_for_proteins_like_the_negatives(examples):
    generator, segments = random.Random(0), [example.segment for example in examples]
    negatives, scanned = (["".join(generator.choices("QLFFNNNNKKIIDEYS", k=400)) for _ in range(250)] for _ in range(2))
    for trainer, least, most in (Trainer(), 3, 100), (Trainer(negatives=negatives), 0.6, 1.6):
        for trainer.pattern in "", "[ILM]..[FY]":
            p_values = trainer.train(segments).linear["motif"].sites(Stretch(scanned))[2]
            assert least < (p_values <= 1e-3).sum() / (1e-3 * 250 * 400) < most


def test_a_pattern_of_a_terminus_is_expected_by_the_protein_and_not_by_the_residue():
    (motif,) = Trainer(pattern="[KR].$").train(["KA", "RS"]).linear.values()
    proteins = background_proteins()
    for stretch in Stretch(proteins), Stretch([each[-20:] for each in proteins]):
        assert motif.expected(stretch, np.ones(1)) == pytest.approx(len(motif.sites(stretch)[0]), rel=0.2)


def test_a_motif_without_kinds_of_region_expects_as_much_of_every_residue(data, targets):
    dictionary = Dictionary.load(data / "format-2-linear.cavs")
    ((name, motif),), (result,) = dictionary.linear.items(), Scanner(dictionary).scan(targets[:1])
    assert result.expected == {name: pytest.approx(motif.threshold * len(targets[0].sequence))}


def test_a_signal_is_learned_to_lie_at_the_c_terminus(trainer, data):
    *known, new = sorted(read_proteins(data / "er-proteins.faa"), key=lambda protein: -len(protein.sequence))
    signals = [Example(p, len(p.sequence) - 4, len(p.sequence), Motif("ER")) for p in known]
    dictionary = trainer.train(signals)
    assert dictionary.stats.examples[0] == 5 > len({example.segment for example in signals})
    assert dictionary.linear["ER"].scoring.termini[:, 0].tolist() == [0, 1]
    moved = Protein("moved", new.sequence[:90] + "KDEL" + new.sequence[90:-4])
    assert candidates(dictionary, [new, moved])[0] == (new.id, "RTDL")
    assert ("moved", "KDEL") not in candidates(dictionary, [moved], presence=0.1)


def test_short_examples_are_duplicates_only_if_their_surroundings_are_too(examples):
    first = examples[0]
    twin = replace(first, protein=replace(first.protein, id="twin"))
    elsewhere = Example(Protein("other", "A" * 30 + first.segment), 30, 38, first.motif)
    assert len(group_examples([first, twin, elsewhere])["PIP"]) == 2


def test_a_pattern_limits_the_candidates_and_the_model_ranks_them(trainer, examples, targets):
    dictionary = Trainer(pattern="[ILM]-x(2)-[FY]", cache=trainer.cache).train(examples)
    every = candidates(dictionary, targets, evalue=np.inf)
    assert len(every) > 10 and all(re.fullmatch("[ILM]..[FY]", letters) for _, letters in every)
    assert sorted(every[:2]) == sorted((name, box[3:7]) for name, box in BOXES)
    assert len(candidates(dictionary, targets)) < len(every) / 2


def test_examples_that_a_pattern_misses_are_named(examples, caplog):
    assert [example.segment for example in matching(examples, "D[FY]Y")] == ["DFY"]
    assert "misses 7 of the 8 examples" in caplog.text and "P39748 337-344" in caplog.text
    for given, pattern, cause in [
        (examples, "WWW", "matches none"),
        ([examples[0], replace(examples[1], motif=Motif("other"))], "Q", "for one motif"),
        ([replace(examples[0], start=0)], "Q", "mark the motif"),
    ]:
        with pytest.raises(CavscanError, match=cause):
            matching(given, pattern)


@pytest.mark.parametrize("segments", [["KDEL"], ["W"], ["RGD", "RGD", "RGD"], ["K", "KKRKAAAAAK", "XXXX"]])
def test_the_fewest_and_oddest_examples_still_train(segments, tmp_path):
    for pattern in "", "[KRW].?":
        Trainer(pattern=pattern).train(segments).save(tmp_path / "d")
        (motif,) = Dictionary.load(tmp_path / "d").linear.values()
        assert 0 < motif.threshold <= motif.highest < 1


def test_candidates_hide_no_domain_and_survive_saving_and_merging(trainer, data, own, proteins, tmp_path):
    helices = [
        Example(protein, found.start(), found.start() + 6, Motif("helix"))
        for protein in read_proteins(data / "homeodomain.faa")
        if (found := re.search("WF.N", protein.sequence))
    ]
    helix, hxb5 = trainer.train(helices), [proteins["P09067"]]
    merge([Dictionary.load(own), helix], "all").save(tmp_path / "all.cavs")
    (both,), (domain,), (site,) = (
        Scanner(each, tracks=True, alignments=True).scan(hxb5) for each in (tmp_path / "all.cavs", own, helix)
    )
    assert [(c.start, c.end, c.score) for c in both.calls] == [
        (c.start, c.end, c.score) for c in domain.calls + site.calls
    ]
    assert [hit.rows()[1] for hit in site.alignments] == ["WFQNRR"]
    assert np.flatnonzero(site.tracks["helix"] > 0).tolist() == [*range(site.calls[0].start, site.calls[0].end)]
    assert both.expected == site.expected != domain.expected
    assert [*Dictionary.load(tmp_path / "all.cavs").subset(["sh3"]).linear] == []


def test_candidates_are_the_same_in_any_company(pip, targets):
    finder, generator = Scanner(pip).finder, np.random.default_rng(0)
    batch = [Embedded(p, generator.integers(-60, 60, (len(p.sequence), 256), np.int8)) for p in targets]
    together = finder.hits(batch)
    assert sum(map(len, together)) and [h.rows.tobytes() for h in together] == [
        finder.hits([e])[0].rows.tobytes() for e in batch
    ]


def test_the_short_motifs_of_a_large_dictionary_give_no_candidates(trainer, examples, monkeypatch):
    monkeypatch.setattr(training, "MOST_MOTIFS", 0)
    assert not trainer.train(examples).linear and not Dictionary.load().linear


def test_longer_examples_are_linear_only_if_they_share_no_fold(trainer, data, examples):
    wide = [Example(e.protein, 100, 120, Motif("loose")) for e in examples if len(e.protein.sequence) > 120]
    fingers = [e for e in read_examples(data / "proteins.faa", data / "proteins.bed") if e.motif.id == "PF00096"]
    assert [*trainer.train(wide + fingers).linear] == ["loose"]


def test_the_report_the_logo_and_memes_format_show_the_motif(run, pip, examples, tmp_path):
    (bare := tmp_path / "bare.faa").write_text("".join(f">{e.protein.id}\n{e.segment}\n" for e in examples))
    options = "--name", "<u>", "--out", tmp_path / "d", "--report", tmp_path / "page.html", "--quiet"
    assert run("train", "--fasta", bare, *options) == (0, "", "")
    page = (tmp_path / "page.html").read_text()
    assert "&lt;u&gt;: a linear motif of 8" in page and "<u>" not in page and "Expected by chance" in page
    assert ElementTree.fromstring(base64.b64decode(re.search('base64,([^"]+)', page)[1])).tag.endswith("svg")

    assert run("plot", tmp_path / "d", "--out", tmp_path / "logo.png").code == 0
    assert (tmp_path / "logo.png").stat().st_size > 10_000
    assert "choose one with --motif" in run("plot", "pfam", "--out", tmp_path / "logo.png").err
    assert "looks like FASTA" in run("plot", bare, "--out", tmp_path / "logo.png").err

    (tmp_path / "both.meme").write_text(merge([Dictionary.load().subset(["SH2"]), pip], "both").meme())
    with MotifFile(tmp_path / "both.meme") as file:
        sh2, box = file.read(), file.read()
    assert (sh2.accession, sh2.name, box.accession, box.width) == (b"PF00017", b"SH2", b"PIP", 8)
    assert re.fullmatch("Q..[LJ]..FF", box.consensus)
    assert run("info", "--search", "PF00017", "--meme").out.count("\nMOTIF ") == 1
