"""A motif and a protein give the same hit in a scan and in a search."""

import random

import numpy as np
import pytest

from cavscan import Dictionary, Index, Protein, Scanner, Searcher
from cavscan.align.aligner import Aligner
from cavscan.bundle import bundle_for
from cavscan.core import AMINO_ACIDS
from cavscan.index.restoring import Restorer
from cavscan.records import to_signs
from cavscan.search.scanning import SURE
from cavscan.system.parallel import Workers

FAMILIES = "SH2", "SH3_1", "Homeodomain", "Ras", "PK_Tyr_Ser-Thr", "zf-C2H2"


def varied(sequence, generator):
    """With up to a quarter of its residues replaced, and with an end cut or a stretch put in."""
    rate, at = generator.random() / 4, generator.randrange(len(sequence))
    letters = [generator.choice(AMINO_ACIDS) if generator.random() < rate else each for each in sequence]
    letters[at:at] = generator.choices(AMINO_ACIDS, k=generator.randrange(12))
    return "".join(letters[generator.randrange(len(letters) // 4) :])


@pytest.fixture(scope="module")
def motifs():
    return Dictionary.load().subset(FAMILIES)


@pytest.fixture(scope="module")
def index(proteins, motifs, tmp_path_factory):
    generator = random.Random(0)
    holders = [proteins[name] for name in ("P62993", "P06239", "P09067", "P01112")]
    made = [Protein(f"{each.id}.{n}", varied(each.sequence, generator)) for each in holders for n in range(6)]
    return Index.build([*proteins.values(), *made], tmp_path_factory.mktemp("varied") / "index", space=motifs.space)


@pytest.fixture(scope="module")
def searched(motifs, index):
    return [hit for ranking in Searcher(index).search(motifs) for hit in ranking.hits]


def scanned(motifs, proteins):
    scanner = Scanner(motifs, presence=0, exhaustive=True, alignments=True)
    return [hit for result in scanner.scan(proteins) for hit in result.alignments]


def described(hit):
    return hit.motif.id, hit.protein.id, hit.start, hit.motif_start, hit.rows(), round(hit.score, 2)


def test_a_search_has_the_very_hits_that_a_scan_of_its_index_is_sure_of(motifs, index, searched):
    sure = {described(hit) for hit in scanned(motifs, index) if hit.score > SURE}
    assert len(sure) > 40 and {described(hit) for hit in searched if hit.score > SURE} == sure


def test_they_are_nearly_those_of_a_scan_of_the_sequences(motifs, index, searched):
    def pairs(hit):
        return {(hit.protein.id, hit.motif.id, *pair) for pair in enumerate(hit.path.tolist(), hit.start)}

    shares, ratios = [], []
    for hit in (each for each in scanned(motifs, [*index]) if each.score > SURE + 10):
        other = searched[np.argmax([len(pairs(hit) & pairs(each)) for each in searched])]
        shares.append(len(pairs(hit) & pairs(other)) / len(pairs(hit) | pairs(other)))
        ratios.append(other.score / hit.score)
    # A weakly held end can tie between two alignments, so the worst hit is allowed more.
    assert len(shares) > 30 and np.mean(shares) > 0.95 and np.quantile(shares, 0.1) > 0.9 and min(shares) > 0.5
    assert ratios == pytest.approx([1] * len(ratios), abs=0.06)


def test_a_strict_evalue_keeps_a_hit_by_the_score_that_is_reported(motifs, index, searched):
    best = max(searched, key=lambda hit: hit.score)
    strict = Searcher(index, evalue=best.evalue * 2).search(motifs.subset([best.motif.id]))
    assert described(best) in [described(hit) for ranking in strict for hit in ranking.hits]


def test_the_filter_finds_as_good_chains_in_an_index_as_in_the_sequences(motifs, index):
    scanner, restore = Scanner(motifs), Restorer(index.space, None)
    aligner = Aligner(motifs.vectors, motifs.stats, bundle_for(motifs.weights, motifs.layer).scan)
    with Workers() as workers:
        embedded = [*scanner.finder.embed(index, workers)]
    whole, restored = (
        np.concatenate([aligner.chains(protein.sequence, given(rows))[-1].best for protein, rows in embedded])
        for given in (lambda rows: rows, lambda rows: restore(to_signs(rows)))
    )
    middling = (whole > 30) & (whole < 150)
    assert middling.sum() > 15 and 0.7 < np.median(restored[middling] / whole[middling]) < 1.3
