"""`scan --cut-ga`, beside HMMER's own scores."""

from dataclasses import replace

import numpy as np
import pyhmmer
import pytest
from made_data import ROOT

from cavscan import Dictionary, Scanner, Trainer
from cavscan.core import AMINO_ACIDS
from cavscan.errors import InputError
from cavscan.native.forward import Forward, correction
from cavscan.read.hmm import read_hmms
from cavscan.read.profiles import list_profiles
from cavscan.read.thresholds import read_thresholds
from cavscan.records import to_letters

TWO = (ROOT / "test-data/two.hmm").read_text()


def with_threshold(text, line):
    return text.replace("STATS LOCAL MSV", f"GA    {line}\nSTATS LOCAL MSV", 1)


@pytest.fixture(scope="module")
def theirs(data, proteins):
    """HMMER's domains, each with its protein and its profile."""
    amino = pyhmmer.easel.Alphabet.amino()
    targets = [pyhmmer.easel.TextSequence(name=p.id, sequence=p.sequence).digitize(amino) for p in proteins.values()]
    with pyhmmer.plan7.HMMFile(data / "two.hmm") as file:
        searches = zip(read_hmms(data / "two.hmm"), pyhmmer.hmmsearch(file, targets, cpus=1), strict=True)
        return [(ours, hit, each) for ours, hits in searches for hit in hits for each in hit.domains if each.score > 15]


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    """Only SH3_1 has a threshold."""
    (folder := tmp_path_factory.mktemp("imported")).joinpath("in.hmm").write_text(with_threshold(TWO, "25.0 20.5;"))
    Trainer().import_hmms(folder / "in.hmm").save(folder / "d")
    return folder / "d"


def test_the_scores_are_hmmers(theirs, proteins):
    assert len(theirs) >= 8
    for profile, hit, domain in theirs:
        model, letters = Forward(profile.gathering((0, 0)).nodes), to_letters(proteins[hit.name].sequence)
        ours = model.domain(letters, domain.env_from - 1, domain.env_to)
        assert ours.bits - correction(ours.bias) == pytest.approx(domain.score, abs=0.7)
        assert model.whole(letters) == pytest.approx(hit.pre_score, abs=0.7)


def test_a_score_of_thousands_of_bits_and_unknown_residues_stay_finite(data):
    nodes = next(read_hmms(data / "two.hmm")).gathering((0, 0)).nodes
    long = np.vstack([nodes[:1], *[nodes[1:-1]] * 30, nodes[-1:]])
    letters = np.concatenate([[20, 20], long[1:, :20].argmin(axis=1), [20]]).astype(np.uint8)
    domain = Forward(long).domain(letters, 0, len(letters))
    assert 2000 < domain.bits < 5000 and np.isfinite(domain.bias) and domain.end - domain.start >= len(long) - 1


def test_calls_follow_both_thresholds(imported, theirs, proteins):
    dictionary = Dictionary.load(imported)
    profile = dictionary.gathering["PF00018"]
    assert profile[:2] == (25, 20.5)
    sh3 = [(hit, domain) for ours, hit, domain in theirs if ours.motif.id == "PF00018"]
    scores, counts = sorted(domain.score for _, domain in sh3), set()
    # The last lets GRB2 pass only by the sum of its two domains.
    for whole, one in (0, scores[0] - 2), (0, scores[0] + 1), (0, scores[-1] + 2), (scores[-1] + 10, 20):
        dictionary.gathering["PF00018"] = profile._replace(protein_bits=whole, domain_bits=one)
        results = Scanner(dictionary, cut_ga=True).scan([proteins["P06239"], proteins["P62993"]])
        wanted = sorted(hit.name for hit, domain in sh3 if hit.score >= whole and domain.score >= one)
        assert [call.protein for result in results for call in result.calls] == wanted
        counts.add(len(wanted))
    assert counts == {0, 2, 3}


def test_a_default_call_that_fails_its_threshold_is_a_relative_but_not_of_the_family(imported, proteins):
    def calls(bits):
        dictionary = Dictionary.load(imported)
        dictionary.gathering["PF00018"] = dictionary.gathering["PF00018"]._replace(domain_bits=bits)
        return next(Scanner(dictionary).scan([proteins["P62993"]])).calls

    passing, failing = calls(20), calls(200)
    assert [call.level for call in passing] == ["family"] * 2 and [call.level for call in failing] == ["clan"] * 2
    assert [(c.start, c.score, c.presence) for c in passing] == [(c.start, c.score, c.presence) for c in failing]
    assert max(call.probability for call in failing) < 0.05


def test_a_doubtful_hit_that_passes_its_threshold_is_called(imported, proteins):
    """Half of an SH3 domain is no whole instance."""
    dictionary, piece = Dictionary.load(imported), proteins["P62993"].sequence[:23]
    dictionary.gathering["PF00018"] = dictionary.gathering["PF00018"]._replace(protein_bits=10, domain_bits=10)
    (alone,) = next(Scanner(replace(dictionary, gathering={}), presence=0).scan([piece])).calls
    (called,) = next(Scanner(dictionary).scan([piece])).calls
    assert alone.presence < 0.5 and called.presence == 0.8 and called.score == alone.score


def test_with_cut_ga_a_call_ends_where_its_letters_do(imported, proteins):
    """The profile's last 15 columns are made to emit only cysteine, so that the envelope lacks them."""
    dictionary = Dictionary.load(imported)
    (whole,) = next(Scanner(dictionary, cut_ga=True).scan([proteins["P06239"]])).calls
    nodes = dictionary.gathering["PF00018"].nodes.copy()
    nodes[-15:, :20] = 255 * (np.arange(20) != AMINO_ACIDS.index("C"))
    dictionary.gathering["PF00018"] = dictionary.gathering["PF00018"]._replace(
        protein_bits=10, domain_bits=10, nodes=nodes
    )
    (result,) = Scanner(dictionary, cut_ga=True, alignments=True).scan([proteins["P06239"]])
    (cut,), (aligned,) = result.calls, result.alignments
    assert (cut.start, cut.partial) == (whole.start, "C") and 10 <= whole.end - cut.end <= 17
    assert (aligned.start, aligned.end, aligned.motif_end) == (cut.start, cut.end, cut.motif_end)


def test_the_command_says_what_has_no_threshold(run, imported, own, data):
    outcome = run("scan", data / "proteins.faa", "--dictionary", imported, "--cut-ga")
    assert "SH3_1" in outcome.out and "zf-C2H2" not in outcome.out and "cut_ga" in outcome.out
    assert "without a gathering threshold get no call: 1, such as PF00096" in outcome.err
    assert "the dictionary has none" in run("scan", data / "vav.faa", "--dictionary", own, "--cut-ga").err


def test_kofams_list_gives_thresholds_to_profiles_without_any(run, data, tmp_path):
    header = "knum\tthreshold\tscore_type\tprofile_type\tF-measure\tdefinition\n"
    rows = "PF00018\t61.5\tfull\tall\t0.9\tan enzyme\nPF00096\t-\t-\t-\t-\tnone\nK00001\t300\tdomain\ttrim\t0.8\tx\n"
    (listed := tmp_path / "ko_list").write_text(header + rows)
    assert read_thresholds(listed) == {"PF00018": (61.5, 20), "K00001": (300, 300)}
    command = "train", "--hmm", data / "two.hmm", "--thresholds", listed, "--out", tmp_path / "d"
    assert run(*command).code == 0
    assert {name: each[:2] for name, each in Dictionary.load(tmp_path / "d").gathering.items()} == {
        "PF00018": (61.5, 20)
    }
    listed.write_text("K00001\t300\n")
    assert "lists none of the profiles" in run(*command).err
    listed.write_text("PF00018\tCL0010\tSH3\n")
    assert "line 1: expected the columns of ko_list" in run(*command).err


def test_damaged_transitions_are_refused(tmp_path):
    lines = with_threshold(TWO, "25 25").splitlines()
    lines[lines.index("//") - 1] = "  0.1  0.2"
    (tmp_path / "in.hmm").write_text("\n".join(lines))
    with pytest.raises(InputError, match="PF00018 is damaged: a column does not have 7 transitions"):
        list_profiles("hmm", tmp_path / "in.hmm")
