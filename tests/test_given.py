import io
from itertools import islice, repeat
from pathlib import Path

import pytest
from Bio import SeqIO
from Bio.Seq import MutableSeq, Seq
from Bio.SeqRecord import SeqRecord

from cavscan.core import Protein
from cavscan.errors import InputError
from cavscan.read.fasta import read_proteins
from cavscan.read.given import as_proteins

FASTA = Path(__file__).parents[1] / "test-data" / "proteins.faa"
UNTIDY = " mkw LPQ\nrstv*\n"


@pytest.mark.parametrize("one", [UNTIDY, Seq(UNTIDY), MutableSeq(UNTIDY), SeqRecord(Seq(UNTIDY))], ids=range(4))
def test_sequence_is_cleaned_alone_in_a_list_or_in_a_mapping(one):
    first, second = (Protein(name, "MKWLPQRSTV") for name in ("protein1", "protein2"))
    assert list(as_proteins(one)) == [first]
    assert list(as_proteins(iter([one, one]))) == [first, second]
    assert list(as_proteins({"a one": one, 7: one})) == [
        Protein("a", first.sequence, "one"),
        Protein("7", first.sequence),
    ]


def test_records_and_fasta_text_give_what_the_file_gives():
    assert list(as_proteins(SeqIO.parse(FASTA, "fasta"))) == list(read_proteins(FASTA))
    assert list(as_proteins(FASTA.read_text())) == list(read_proteins(FASTA))


def test_protein_passes_unchanged_and_keeps_its_place():
    odd = Protein("a b", "ACGT" * 30 + "*")
    assert next(as_proteins(odd)) is odd
    assert [protein.id for protein in as_proteins(["MK", odd, odd, "MW"])] == ["protein1", "a b", "a b", "protein4"]


@pytest.mark.parametrize("one", ["MKWLPQRSTV" * 100, Protein("a", "MK")], ids=["text", "protein"])
def test_endless_input_is_not_read_ahead_to_its_end(one):
    assert len(list(islice(as_proteins(repeat(one)), 3))) == 3


def test_nothing_gives_nothing():
    assert list(as_proteins([])) == list(as_proteins({})) == []


@pytest.mark.parametrize(
    ("given", "message"),
    [
        *((path, "give read_proteins") for path in ("proteins.faa", "X.FASTA", "a/b", FASTA, [FASTA], io.StringIO())),
        ({"a": "MK--W"}, "^record a has gaps.*remove them"),
        ("ACGT" * 10, "looks like DNA"),
        (["MKW", "P01112"], "protein2 holds '0'"),
        ([">a", "MKW"], "without headers"),
        ([SeqRecord(Seq("MK"), id="a")] * 2, "^duplicate id a; give"),
        ({"a": float("nan")}, "a is of type float"),
        (b"MKW", "of type bytes"),
        (None, "of type NoneType"),
        (Seq(None, 5), "no residues"),
    ],
    ids=range(15),
)
def test_what_is_no_protein_is_refused_with_the_cause(given, message):
    with pytest.raises(InputError, match=message):
        list(as_proteins(given))


def test_name_of_a_file_is_no_sequence_though_it_is_all_letters(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("seqs").touch()
    with pytest.raises(InputError, match="looks like a file"):
        list(as_proteins("seqs"))


def test_options_take_what_is_refused_by_default():
    assert next(as_proteins("AC-GT" * 10, ungap=True, allow_dna=True)).sequence == "ACGT" * 10
