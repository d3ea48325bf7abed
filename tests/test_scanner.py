import os
import random
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from cavscan import Dictionary, Example, Motif, Protein, Scanner, Trainer, read_proteins, read_regions
from cavscan.analysis.evaluation import by_iou, match
from cavscan.core import AMINO_ACIDS
from cavscan.embed.cpu import CpuEncoder
from cavscan.errors import InputError, ModelError, UsageError
from cavscan.system.stages import counting


@pytest.fixture(scope="module")
def results(scanner, proteins):
    return {result.protein.id: result for result in scanner.scan(proteins.values())}


def test_the_shipped_dictionary_finds_what_hmmer_found_and_no_more(results, data):
    calls = [call for result in results.values() for call in result.calls]
    # SH3_1, SH3_2 and SH3_9 are hardly to be told apart.
    sisters = {"PF07653": "PF00018", "PF14604": "PF00018"}
    tally = match(calls, read_regions(data / "proteins.bed"), by_iou(0.8, sisters)).tally
    assert (tally.precision, tally.recall) == (1, 1)
    assert all(call.evalue < 0.01 and call.presence > 0.5 and not call.partial for call in calls)


def test_a_track_covers_every_residue_and_is_high_only_on_its_motif(results):
    grb2 = results["P62993"]
    assert set(grb2.tracks) == {call.motif.id for call in grb2.calls}
    assert len(grb2.tracks["PF00017"]) == len(grb2.protein.sequence)
    assert grb2.tracks["PF00017"][62:130].mean() > 5 > 2 > grb2.tracks["PF00017"][160:].mean()


@pytest.mark.parametrize(("seed", "threads"), [(0, 1), (1, 3)])
def test_company_order_and_threads_change_nothing(results, proteins, seed, threads):
    sample = random.Random(seed).sample(list(proteins.values()), 1 + 3 * seed)
    for result in Scanner(threads=threads, device="cpu", tracks=True).scan(sample):
        expected = results[result.protein.id]
        assert result.calls == expected.calls
        assert all(np.array_equal(track, expected.tracks[motif]) for motif, track in result.tracks.items())


@pytest.mark.parametrize("seed", range(3))
def test_calls_of_chimeras_lie_inside_them_however_the_input_is_split(scanner, proteins, seed):
    generator = random.Random(seed)

    def piece():
        sequence = generator.choice(list(proteins.values())).sequence
        start = generator.randrange(len(sequence))
        return sequence[start : start + generator.choice([1, 20, 90, 300])] + generator.choice(["", "", "*", "XXU"])

    made = [Protein(str(count), "".join(piece() for _ in range(count))) for count in (0, 1, 2, 3, 9)]
    whole = {result.protein: result.calls for result in scanner.scan(made)}
    assert any(whole.values())
    for protein, calls in whole.items():
        assert all(call.protein == protein.id and 0 <= call.start < call.end <= len(protein.sequence) for call in calls)
    generator.shuffle(made)
    cut = generator.randrange(1, len(made))
    assert {result.protein: result.calls for part in (made[:cut], made[cut:]) for result in scanner.scan(part)} == whole


def test_float32_kernels_give_the_same_calls_with_scores_within_five_percent(results, data, tmp_path):
    command = [sys.executable, "-m", "cavscan", "scan", data / "proteins.faa", "--tsv", tmp_path / "calls.tsv"]
    subprocess.run(command, env=os.environ | {"CAVSCAN_KERNELS": "portable"}, check=True)
    ours = [call for result in results.values() for call in result.calls]
    for call, other in zip(ours, read_regions(tmp_path / "calls.tsv"), strict=True):
        assert (call.protein, call.motif.clan) == (other.protein, other.motif.clan)
        if call.motif == other.motif:  # close sisters may swap
            assert (call.start, call.end) == pytest.approx((other.start, other.end), abs=2)
            assert call.score == pytest.approx(other.score, rel=0.05)


def test_domains_across_tile_joins_are_called_once(scanner, proteins):
    filler, domain = proteins["O96001"].sequence[20:], proteins["P09067"].sequence[194:251]
    sequence = (filler + domain) * 16 + filler
    (result,) = scanner.scan([Protein("long", sequence)])
    starts = [len(filler) + n * len(filler + domain) for n in range(16)]
    assert [call.start for call in result.calls if call.motif.id == "PF00046"] == pytest.approx(starts, abs=3)
    assert len(result.tracks["PF00046"]) == len(sequence)


def test_a_domain_inserted_into_another_nests_in_it(scanner, proteins):
    ras, sh3 = proteins["P01112"].sequence, proteins["P06239"].sequence[62:119]
    for result in scanner.scan(Protein(str(at), ras[:at] + sh3 + ras[at:]) for at in (48, 106, 107, 122)):
        assert [(call.motif.id, call.nested_in) for call in result.calls] == [("PF00071", ""), ("PF00018", "PF00071")]


def test_a_domain_that_most_of_a_family_holds_nests_too(scanner, data):
    calls = [call for result in scanner.scan(read_proteins(data / "nested.faa")) for call in result.calls]
    assert [(call.motif.name, call.nested_in) for call in calls] == [
        *[("Peptidase_M20", ""), ("M20_dimer", "PF01546")],
        *[("DnaJ", ""), ("DnaJ_C", ""), ("DnaJ_CXXCXGXG", "PF01556")],
    ]


def test_a_fragment_is_partial_and_a_stop_is_flagged_in_place(scanner, proteins):
    lck = proteins["P06239"].sequence
    fragment, stopped = scanner.scan([Protein("a", lck[:400]), Protein("b", f"{lck[:90]}*{lck[91:230]}")])
    assert [call.partial for call in fragment.calls] == ["", "", "C"]
    assert [(call.motif.id, call.spans_stop) for call in stopped.calls] == [("PF00018", True), ("PF00017", False)]


def test_junk_gives_no_calls(scanner, proteins, data):
    generator = random.Random(0)
    junk = [word * (120 // len(word)) for word in (*AMINO_ACIDS[::3], "Q", "X", "GGGGS", "RS", "EK")] + ["", "M", "MK"]
    junk += ["".join(generator.sample(p.sequence, len(p.sequence))) for p in proteins.values()]
    junk += [proteins[name].sequence[::-1] for name in ("P01112", "P62993", "P09067")]
    assert [
        call for result in scanner.scan(Protein(str(n), s) for n, s in enumerate(junk)) for call in result.calls
    ] == []


def test_copies_of_a_sequence_are_embedded_once_and_keep_their_ids(scanner, proteins, results, monkeypatch):
    seen, embed = [], CpuEncoder.features
    monkeypatch.setattr(CpuEncoder, "features", lambda self, batch, to: seen.extend(batch) or embed(self, batch, to))
    ras = proteins["P01112"]
    copies = list(Scanner(device="cpu").scan([ras, proteins["O96001"], replace(ras, id="copy")]))
    assert seen.count(ras.sequence) == 1
    assert [(call.protein, call.motif.id) for r in copies for call in r.calls] == [
        ("P01112", "PF00071"),
        ("copy", "PF00071"),
    ]


def test_input_is_read_only_a_little_ahead(own, proteins):
    taken = []

    def endless():
        while True:
            taken.append(1)
            yield Protein(str(len(taken)), proteins["P01112"].sequence[:30] + "A" * len(taken))

    results = Scanner([Dictionary.load(own)], threads=2, device="cpu").scan(endless())
    assert [next(results).protein.id for _ in range(5)] == list("12345")
    results.close()
    assert len(taken) < 30


def test_motifs_only_filter_so_a_sister_does_not_inherit_a_region(proteins, results):
    scanned = list(Scanner(motifs=["sh2", "Arf"]).scan([proteins["P62993"], proteins["P01112"]]))
    assert [r.calls for r in scanned] == [tuple(c for c in results["P62993"].calls if c.motif.name == "SH2"), ()]
    with pytest.raises(UsageError, match="did you mean SH3_1"):
        Scanner(motifs=["SH3_1x"])


def test_losers_name_their_winner_and_change_no_winner(proteins, results):
    (result,) = Scanner(keep_losers=True).scan([proteins["P01112"]])
    assert tuple(call for call in result.calls if not call.lost_to) == results["P01112"].calls
    assert ("PF00025", "PF00071") in {(call.motif.id, call.lost_to) for call in result.calls}


def test_several_dictionaries_serve_one_scan(own, proteins):
    scanner = Scanner([Dictionary.load().subset(["SH2"]), Dictionary.load(own)], tracks=True)
    (result,) = scanner.scan([proteins["P62993"]])
    assert [call.motif.id for call in result.calls] == ["sh3", "PF00017", "sh3"]
    assert result.tracks["sh3"][5:45].mean() > 4 > result.tracks["PF00017"][5:45].mean()


def test_other_weights_are_refused_by_name(data):
    dictionary = Dictionary.load(data / "format-1.cavs")
    with pytest.raises(ModelError, match="facebook/esm2_t12_35M_UR50D are needed, and 8M is"):
        list(Scanner([dictionary], model="8M").scan(read_proteins(data / "vav.faa")))


@pytest.mark.parametrize("sequence", ["mkwl", "MKW\nL", "MK-WL"])
def test_a_protein_made_from_unclean_text_is_refused(scanner, sequence):
    with pytest.raises(InputError, match="takes upper-case letters"):
        list(scanner.scan([Protein("x", sequence)]))
    with pytest.raises(InputError, match="takes upper-case letters"):
        Trainer().train([Example(Protein("x", sequence), 0, 3, Motif("m"))])


def test_one_path_and_one_name_need_no_list(own, proteins):
    (result,) = Scanner(own, motifs="sh3").scan([proteins["P62993"]])
    assert [call.motif.id for call in result.calls] == ["sh3", "sh3"]


def test_strings_mappings_and_biopython_records_are_scanned_and_trained_on(data, proteins):
    from Bio import SeqIO

    records, grb2 = list(SeqIO.parse(data / "sh3.faa", "fasta")), proteins["P62993"].sequence
    mine = Trainer().train(records, "my SH3")
    for others in ({each.id: str(each.seq).lower() for each in records}, iter(records)):
        assert np.array_equal(Trainer().train(others).vectors, mine.vectors)
    for given, name in ((f"{grb2.lower()}*", "protein1"), ({"grb2": grb2}, "grb2")):
        (result,) = Scanner(mine).scan(given)
        assert [(row["protein"], row["motif"]) for row in result.records()] == [(name, "my_SH3")] * 2


def test_the_filter_stops_most_motifs_in_a_peptide(scanner, proteins):
    peptides = [Protein(str(at), proteins["P06239"].sequence[at : at + 20]) for at in range(0, 400, 40)]
    with counting() as counts:
        list(scanner.scan(peptides))
    assert counts["chains, every 8"].passed < 0.2 * counts["seeds"].given
    assert counts["alignment"].given < 0.003 * counts["seeds"].given
