"""What is alike only by chance must not be significant, whatever its length or its letters."""

import random

import numpy as np
import pytest

from cavscan import Discoverer, Protein, Searcher, read_proteins
from cavscan.align.complexity import effective_letters, uninformative
from cavscan.core import AMINO_ACIDS
from cavscan.records import USUAL_SHARES, Embedded, Hits, consensus, letter_bits, to_columns
from cavscan.search.probe import best_proteins
from cavscan.search.query import from_protein

MODELS = "small", "35M"


def made_up(length, count, letters=AMINO_ACIDS, shares=USUAL_SHARES, seed=0):
    generator = random.Random(f"{seed} {length}")
    return {f"p{n}": "".join(generator.choices(letters, list(shares), k=length)) for n in range(count)}


def chance_hits(proteins, model, **options):
    """The E-values of each pair's best hit."""
    rankings = Searcher(proteins, model=None if model == "35M" else model, **options).search(proteins)
    best = {(r.motif.id, hit.protein.id): hit.evalue for r in rankings for hit in reversed(r.hits)}
    return np.array([evalue for (query, protein), evalue in best.items() if query != protein])


@pytest.mark.parametrize("model", MODELS)
def test_random_sequences_of_any_length_have_no_more_hits_than_their_evalues_say(model):
    counts = {5: 25, 7: 25, 15: 25, 30: 20, 60: 10, 300: 5}
    proteins = {f"{name}-{n}": each for n, count in counts.items() for name, each in made_up(n, count).items()}
    evalues = chance_hits(proteins, model)
    assert (evalues <= 1).sum() <= 3 * len(proteins) and (evalues <= 0.01).sum() <= 3


@pytest.mark.parametrize("model", MODELS)
def test_long_random_sequences_are_no_more_alike_than_their_evalues_say(model):
    """Among so few, every pair is aligned, and P-values of one in twenty count."""
    evalues = chance_hits(proteins := made_up(400, 25), model)
    assert (evalues <= 1).sum() <= 3 * len(proteins) and (evalues <= 0.05).sum() <= 0.15 * len(proteins)


@pytest.mark.parametrize("model", MODELS)
def test_runs_of_a_few_letters_do_not_match_each_other(model):
    proteins = {
        f"{name}-{letters}": each
        for letters in ("QN", "SGA", "KEPS")
        for name, each in made_up(90, 4, letters, [1] * len(letters)).items()
    }
    assert (chance_hits(proteins, model) <= 0.01).sum() == 0


def test_x_matches_nothing_and_is_never_identical(data):
    sequences = {each.id: each.sequence for each in read_proteins(data / "relatives.faa")}
    masked = {name: sequences[name][:40] + "X" * 120 + sequences[name][40:] for name in ("Q15843", "P99999", "P00698")}
    for found in Searcher(masked, database_size=20_000).search(masked):
        assert {hit.protein.id for hit in found.hits if hit.evalue < 1} == {found.motif.id}
        assert sum(hit.identical for hit in found.hits) <= len(sequences[found.motif.id])


@pytest.mark.parametrize("length", [20, 40])
def test_random_peptides_share_no_motif(length):
    assert Discoverer().discover(made_up(length, 25), calls=[]).motifs == ()


def test_only_unknown_residues_and_long_runs_are_uninformative(data):
    (ubiquitin,) = read_proteins(data / "ubiquitin.faa")
    assert not uninformative(ubiquitin.sequence).any() and not uninformative("HHHHHH").any()
    found = uninformative(ubiquitin.sequence + "QQN" * 10 + ubiquitin.sequence + "X*")
    assert found[76:106].all() and found[-2:].all() and not found[:55].any() and not found[127:-2].any()
    assert effective_letters("AC" * 9) == pytest.approx(2)


def test_a_sequence_is_the_consensus_of_its_columns_so_its_own_words_are_seeds():
    query = from_protein(Embedded(Protein("", AMINO_ACIDS), np.ones((20, 256), np.int8)))
    bits = letter_bits(to_columns(query.vectors, query.letter_bits))
    assert consensus(bits) == AMINO_ACIDS and bits.diagonal().min() > 2


def test_the_best_hits_of_a_protein_with_very_many_are_all_kept_once():
    starts = np.repeat(np.arange(50_000) * 20, 2)
    hits = Hits.zeros(len(starts), start=starts, end=starts + 20, surprise=np.tile([9, 12], 50_000))
    hits.paths = np.arange(20, dtype=np.int16)
    kept = best_proteins(hits, 1)
    assert kept.start.tolist() == starts[::2].tolist() and (kept.surprise == 12).all()
