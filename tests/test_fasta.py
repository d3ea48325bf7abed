import gzip
import io
import os
import tracemalloc
from pathlib import Path

import pytest
from Bio import SeqIO
from hypothesis import given, settings
from hypothesis import strategies as st

from cavscan.core import Protein
from cavscan.errors import InputError
from cavscan.read.fasta import MAX_ID, MAX_RESIDUES, check_proteins, read_proteins, write_proteins
from cavscan.system.files import MAX_LINE

DATA = Path(__file__).parents[1] / "test-data"
DNA = (DATA / "dna.fna").read_text()


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "x.faa").write_bytes(text.encode())
        return {protein.id: protein.sequence for protein in read_proteins(tmp_path / "x.faa", **options)}

    return read


@pytest.mark.parametrize(
    ("text", "sequence"),
    [("MKW\nORIGIN\nLPQ\n", "MKWORIGINLPQ"), ("MKW\nORIGIN \n\n>b\n1 mk\n", "MKWORIGIN"), ("ORIGIN", "ORIGIN")],
)
def test_origin_before_no_position_number_is_residues(read, caplog, text, sequence):
    assert read(f">a\n{text}")["a"] == sequence
    (message,) = caplog.messages
    assert "1 record with ORIGIN" in message


def test_residues_behind_a_comment_mark_are_not_lost_in_silence(read, caplog):
    assert read(">a\nMKW\n#LPQ\nRST\n>b\n# A note\nMK\n####\n") == {"a": "MKWRST", "b": "MK"}
    (message,) = caplog.messages
    assert message.endswith("starts with # or ;, which is left out: a")


def test_clean_file_reads_as_in_biopython(caplog):
    expected = [(record.description, str(record.seq)) for record in SeqIO.parse(DATA / "proteins.faa", "fasta")]
    assert [(f"{p.id} {p.description}", p.sequence) for p in read_proteins(DATA / "proteins.faa.gz")] == expected
    assert not caplog.records


@pytest.mark.parametrize(
    "text",
    [
        ">a\nmkwlpq\nrstv\n",
        ">a\nMKWLPQRSTV*\n",
        ">a\nMKWLPQRSTV\n.\n",
        "\ufeff>a\r\nMKWLPQ\r\nRSTV",
        "\n; old comment\n  > a\tone\n\nMKW LPQ\xa0RS\tTV \n\n",
        ">a\nORIGIN\n        1 mkwlp qr\n        8 stv\n//\n",
        ">a\n    5    10\nMKWLP QRSTV 10\n",
    ],
)
def test_untidy_record_gives_the_clean_result(read, caplog, text):
    assert read(text) == {"a": "MKWLPQRSTV"}
    assert not caplog.records


def test_internal_stops_and_rare_letters_keep_their_positions(read, caplog):
    assert read(">a\nMK*W.L\n>b\n*BZJUOX\n") == {"a": "MK*W*L", "b": "*BZJUOX"}
    (message,) = caplog.messages
    assert "2 records with internal stops" in message and "(3 in all): a, b" in message


@pytest.mark.parametrize("identifier", ["sp|P1|A_B", "a;b=c,d%e", "../x", "P1/1-20", "蛋白é", "=1+1", '"q"'])
def test_id_is_not_changed(read, identifier):
    assert read(f">{identifier} more words\nMKW\n") == {identifier: "MKW"}


def test_ids_that_bedtools_drops_are_kept_with_a_warning(read, caplog):
    assert len(read(">track1\nMK\n>browser2\nMK\n>#3\nMK\n>chrom4\nMK\n")) == 4
    assert caplog.messages[0].endswith("such lines: track1, browser2, #3")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (">a\nMK\n>b\nMK\n>a other\nW\n", "line 5: duplicate id a, on lines 1 and 5"),
        (">a\nMK\nW--L\n", "line 3: record a has gaps.*alignment"),
        (">a\nMK.....WL\n", "line 2: .*alignment"),
        (">a\nMK\n>b\nMK\nWL50%\n", "line 5: record b holds '5'"),
        (">a\nMKßW\n", "line 2: record a holds 'ß'"),
        (">a\nMKW>b\nMKW\n", "line 2: .*header must start a new line"),
        (">\nMKW\n", "line 1: the header has no id"),
        (">a\x1b[0m\nMKW\n", "line 1: .*control character"),
        ("MKWLPQ\n", "line 1: FASTA starts with a '>id' line"),
        (">P1;a\nA title\nMKW*\n", "looks like PIR"),
        ("@read\nACGT\n+\nIIII\n", "looks like FASTQ"),
        ("# STOCKHOLM 1.0\na MKW\n//\n", "looks like a Stockholm"),
        ("a\t1\t2\n", "looks like a table"),
        (DNA, "looks like DNA.*--genes prokaryote"),
        (DNA.lower().replace("t", "u"), "looks like DNA"),
        (">chr1\n" + "ACGT" * MAX_RESIDUES, "looks like DNA"),
        (">" + "a" * (MAX_ID + 1) + "\nMK\n", "line 1: the id .* over the limit"),
        (">a " + "x" * MAX_LINE + "\nMK\n", "line 1: the header .*over the limit"),
        (">a\n" + "W" * (MAX_RESIDUES + 1), "every record was skipped"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_file_is_refused_with_line_and_cause(read, text, message):
    with pytest.raises(InputError, match=rf"x\.faa.*{message}"):
        read(text)


def test_options_take_what_is_refused_by_default(read, caplog):
    assert read(">a\n--MK..w-L*--\n", ungap=True) == {"a": "MKWL"}
    assert read(">a\n" + "ACGT" * 9, allow_dna=True) == {"a": "ACGT" * 9}
    assert read(">a\nMK\n>junk\nM%K\n>c\nW\n", skip_invalid=True) == {"a": "MK", "c": "W"}
    (message,) = caplog.messages
    assert "line 4: record junk holds '%'" in message and message.endswith("skipped")


@pytest.mark.parametrize("first", ["GATTACAGATTACA", "A" * 200, "N" * 200, "GA" * 100])
def test_odd_protein_is_not_taken_for_dna(read, first):
    assert read(f">a\n{first}\n") == {"a": first}


def test_alphabet_is_not_judged_by_the_first_record(read, caplog):
    assert len(read(DNA + (DATA / "proteins.faa").read_text())) == 7
    assert caplog.messages[0].endswith("DNA needs --genes, and a file of its own: P09067_cds")


def test_empty_files_and_records_warn(read, caplog):
    assert read("") == {}
    assert read(">a\n>b\n*\n>c\nMK\n") == {"a": "", "b": "", "c": "MK"}
    assert "holds no proteins" in caplog.messages[0] and caplog.messages[1].endswith("without residues: a, b")


def test_final_stop_does_not_count_towards_the_limit(read):
    assert len(read(">a\n" + "W" * MAX_RESIDUES + "\n*\n")["a"]) == MAX_RESIDUES


def test_huge_record_is_skipped_by_name_in_bounded_memory(tmp_path, caplog):
    (tmp_path / "x").write_bytes(gzip.compress(b">a\nMK\n>huge\n" + b"W" * 30_000_000 + b"\n>c\nMK\n>d\nM%\n", 1))
    tracemalloc.start()
    proteins = list(read_proteins(tmp_path / "x", skip_invalid=True))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert [protein.id for protein in proteins] == ["a", "c"] and peak < 10_000_000
    assert "line 3: record huge has 30,000,000 residues" in caplog.messages[0] and "line 8" in caplog.messages[1]


def test_pipe_is_checked_as_it_comes():
    reader, writer = os.pipe()
    os.write(writer, b">a\nMK\n>a\nMK\n>b\n")
    with pytest.raises(InputError, match="duplicate id a"):
        list(read_proteins(f"/dev/fd/{reader}"))
    os.close(writer)
    os.close(reader)


def test_second_pass_does_not_warn_again(tmp_path, caplog):
    (tmp_path / "x").write_text(">track\nM*K\n>junk\n%\n")
    census = check_proteins(tmp_path / "x", skip_invalid=True)
    assert (census.proteins, census.residues, len(caplog.records)) == (1, 3, 3)
    assert list(read_proteins(tmp_path / "x", skip_invalid=True, checked=True)) == [Protein("track", "M*K")]
    assert len(caplog.records) == 3


def test_digest_follows_the_proteins_and_not_their_layout(tmp_path):
    def digest(text):
        (tmp_path / "x").write_text(text)
        return check_proteins(tmp_path / "x").digest

    assert digest(">a\nMKW\n") == digest(">a\nmk\nw*")
    assert len({digest(text) for text in (">a\nMKW\n", ">b\nMKW\n", ">a\nMKL\n", ">a x\nMKW\n")}) == 4


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.dictionaries(st.text("abé|>#/1", min_size=1), st.text("ACGINRUWX*", max_size=150), max_size=5))
def test_written_proteins_read_back(tmp_path_factory, sequences):
    proteins = [Protein(key, sequence.rstrip("*"), "a note") for key, sequence in sequences.items()]
    handle = io.StringIO()
    write_proteins(proteins, handle)
    path = tmp_path_factory.getbasetemp() / "round-trip.faa"
    path.write_bytes(handle.getvalue().encode())
    assert list(read_proteins(path, allow_dna=True)) == proteins
