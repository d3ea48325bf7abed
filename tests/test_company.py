"""With the real model: no true domain is lost to other motifs, to the prefilter, or to what is fused to its protein."""

import random
from dataclasses import replace

import numpy as np
import pytest

from cavscan import Dictionary, Protein, Scanner, Trainer, read_examples, read_proteins
from cavscan.align.aligner import Aligner
from cavscan.bundle import bundle_for
from cavscan.core import AMINO_ACIDS
from cavscan.records import FEATURES, to_features

HIS_TAG = "MGSSHHHHHHSSGLVPRGSH"


@pytest.fixture(scope="module")
def pfam():
    return Dictionary.load()


@pytest.fixture(scope="module")
def hard(data):
    return {protein.id: protein for protein in read_proteins(data / "hard.faa")}


def calls_of(scanner, *proteins):
    return [call for result in scanner.scan(proteins) for call in result.calls]


def places(calls):
    return [(call.protein, call.start, call.end, call.motif.id) for call in calls]


def test_a_copy_of_a_motif_shares_its_probability_and_takes_no_call(data, proteins):
    first = Trainer().train(read_examples(data / "sh3.faa", name="a")[:1])
    copy = replace(first, motifs=[replace(first.motifs[0], id="b")])
    alone, both = (calls_of(Scanner(each), proteins["P06239"], proteins["P62993"]) for each in ([first], [copy, first]))
    assert places(alone) == places(both) != []
    for one, other in zip(alone, both, strict=True):
        assert one.presence == other.presence
        assert one.probability / 2 - 0.01 < other.probability <= 0.5


def test_the_size_of_the_dictionary_changes_only_the_evalue(pfam, proteins):
    others = [motif.id for motif in pfam.motifs if motif.clan not in ("CL0010", "CL0541")]
    small, large = (calls_of(Scanner(pfam.subset(["SH3_1", *others[:n]])), proteins["P62993"]) for n in (9, 1999))
    assert [replace(call, evalue=0) for call in small] == [replace(call, evalue=0) for call in large] != []
    assert large[0].evalue == pytest.approx(200 * small[0].evalue, rel=0.1, abs=0)


@pytest.mark.parametrize("seed", range(2))
def test_the_prefilter_loses_no_call_of_an_exhaustive_scan(pfam, scanner, hard, seed):
    """Beside the families that are called, a random tenth of the dictionary is aligned in full."""
    protein = hard[("A3EWL3", "Q8IWE5")[seed]]
    called = {call.motif.id for call in calls_of(scanner, protein)}
    assert ("PF11799", "PF02759")[seed] in called
    some = pfam.subset({*called, *(motif.id for motif in random.Random(seed).sample(pfam.motifs, 800))})
    assert calls_of(Scanner(some), protein) == calls_of(Scanner(some, exhaustive=True), protein)


def test_letters_alone_carry_a_close_relative_through_the_prefilter_and_the_judging(pfam, proteins):
    ras, scanner = proteins["P01112"], Scanner(pfam.subset(["SH2", "Sec7", "Arf", "Ras"]))
    noise = to_features(np.random.default_rng(0).normal(size=(len(ras.sequence), FEATURES)))
    some = pfam.subset(["SH2", "Sec7", "Arf", "Ras"])
    (call,) = scanner.caller(
        ras,
        Aligner(some.vectors, some.stats, bundle_for(some.weights, some.layer).scan).hits([ras.sequence], [noise])[0],
    )
    assert (call.motif.name, call.evalue < 1e-10) == ("Ras", True)


@pytest.mark.parametrize("seed", range(3))
def test_sure_calls_survive_a_tag_a_fusion_and_a_second_copy(scanner, proteins, hard, data, seed):
    (gfp,) = read_proteins(data / "gfp.faa")
    protein = random.Random(seed).choice(
        [[hard["Q9NUS5"]], [proteins["P17026"]], [proteins["P62993"], proteins["P09067"]]][seed]
    )
    sure = [call for call in calls_of(scanner, protein) if call.presence >= 0.9]
    assert sure
    for before, after in (
        (HIS_TAG, ""),
        (gfp.sequence, ""),
        ("", gfp.sequence),
        (protein.sequence, ""),
        ("", protein.sequence),
    ):
        fused = calls_of(scanner, Protein("fused", before + protein.sequence + after))
        for call in sure:
            (same,) = (other for other in fused if other.start < len(before) + (call.start + call.end) / 2 < other.end)
            assert (same.motif.clan or same.motif.id) == (call.motif.clan or call.motif.id)
            assert same.end - same.start == pytest.approx(call.end - call.start, rel=0.3)


def test_the_better_sister_wins_though_it_is_the_rarer(scanner, hard):
    assert calls_of(scanner, hard["P04529"])[0].motif.name == "RecA_N"


def test_plain_homologs_pass_the_usual_filter_of_evalues(scanner, data):
    calls = {call.motif.name: call for call in calls_of(scanner, *read_proteins(data / "vav.faa"))}
    assert all(calls[name].evalue < 1e-5 for name in ("CH", "RhoGEF", "C1_1", "SH2"))


def test_a_hit_that_is_only_significant_takes_no_finger_from_its_family(scanner, hard):
    """zf-H2C2_2 spans the halves of two fingers."""
    names = [call.motif.name for call in calls_of(scanner, hard["Q0D2J5"])]
    assert names.count("zf-C2H2") >= 5 and "zf-H2C2_2" not in names


def test_exact_short_repeats_are_called(hard):
    tail = Protein("tail", hard["P04050"].sequence[1450:])
    heptads = Trainer().train(
        ["YSPTSPS" * 4, "YSPTSPSYSPTSPNYSPTSPSYTPTSPS", "YSPSSPSYSPTSPAYSPTSPSYSPTSPK"], "heptads"
    )
    exact = {
        at + i for at in range(len(tail.sequence)) if tail.sequence.startswith("YSPTSPS" * 2, at) for i in range(14)
    }
    called = {i for call in calls_of(Scanner(heptads), tail) for i in range(call.start, call.end)}
    assert len(exact) > 80 and len(exact & called) > 0.85 * len(exact)


def test_a_users_motifs_neither_vanish_beside_pfam_nor_beat_a_better_family(data, proteins):
    hox = proteins["P09067"]
    helices = [each.sequence[each.sequence.index("WF") - 2 :][:9] for each in read_proteins(data / "homeodomain.faa")]
    mine = [Trainer().train(helices, "helix"), Trainer().train(read_examples(data / "homeodomain.faa")[2:3])]
    assert [call.motif.id for call in calls_of(Scanner([*mine, "pfam"]), hox)] == ["PF00046", "helix"]


def test_a_long_protein_has_the_same_hits_in_every_window(pfam, scanner, proteins):
    (domain,) = scanner.finder.embedders[0].encoder.features([proteins["P01112"].sequence], [pfam.projection])
    some, generator = pfam.subset(["Ras"]), np.random.default_rng(0)
    features = to_features(generator.normal(size=(6000, FEATURES)))
    starts = range(100, 5700, 290)  # several lie across the windows' joins
    for start in starts:
        features[start : start + len(domain)] = domain
    (hits,) = Aligner(some.vectors, some.stats, bundle_for(some.weights, some.layer).scan).hits(
        ["".join(generator.choice(list(AMINO_ACIDS), 6000))], [features]
    )
    assert sorted(hits.start[hits.score > 300]) == pytest.approx([start + 4 for start in starts], abs=3)
