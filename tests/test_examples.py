import gzip
from pathlib import Path

import pytest
from Bio import AlignIO, SeqIO

from cavscan.core import Motif
from cavscan.errors import InputError, UsageError
from cavscan.read.examples import read_examples
from cavscan.read.stockholm import read_families

DATA = Path(__file__).parents[1] / "test-data"
SEEDS = Path(__file__).parent / "fuzz" / "seeds"
PROTEINS = DATA / "proteins.faa"
SH3 = [str(record.seq) for record in SeqIO.parse(DATA / "sh3.faa", "fasta")]
SEED = (
    b"# STOCKHOLM 1.0\n#=GF ID One\n#=GF AC PF00001.7\n#=GF DE The first\n#=GF CL CL0001\n#=GF AU M\xfcller\n"
    b"a/1-6 MK..w\nb/1-4 M-LL.\n\na/1-6 PQR\nb/1-4 --W\n#=GC RF xxx\n//\n"
    b"# STOCKHOLM 1.0\n#=GF ID Two\na/1-6 HHEE\n//\n"
)


@pytest.fixture
def save(tmp_path):
    def save(content, name="x"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


def found(*paths, **options):
    return [(example.motif.id, example.segment) for example in read_examples(*paths, **options)]


def test_every_form_gives_the_same_examples(save):
    aligned = format(AlignIO.read(DATA / "sh3.sto", "stockholm"), "fasta")
    for paths in (
        [DATA / "sh3.faa"],
        [DATA / "sh3.sto"],
        [DATA / "sh3-proteins.faa", DATA / "sh3.bed"],
        [save(gzip.compress(f">ss_pred\nCCEEH\n{aligned}".encode()), "sh3.a2m.gz")],
    ):
        assert found(*paths) == [("sh3", segment) for segment in SH3]


def test_name_with_blanks_and_pipes_is_no_id():
    (motif,) = {example.motif for example in read_examples(DATA / "sh3.faa", name='my "it\'s" $(x)|y')}
    assert motif == Motif("my_it's_$(x)_y", 'my "it\'s" $(x)|y')


def test_name_picks_a_motif_and_never_pools_different_ones():
    assert [motif for motif, _ in found(PROTEINS, DATA / "proteins.bed", name="SH2")] == ["PF00017"] * 2
    assert len(found(PROTEINS, DATA / "proteins.domtblout", name="PF00096")) == 5
    with pytest.raises(UsageError, match=r"6 motifs, and none is named 'SH4'.*zf-C2H2 \(5\)"):
        found(PROTEINS, DATA / "proteins.bed", name="SH4")


def test_all_bad_lines_are_in_one_error(save):
    with pytest.raises(InputError) as caught:
        found(PROTEINS, save("P01112\t100\t190\tm\nP01112\t0\t189\tm\nabsent\t0\t9\tm\nP01112\t9\t3\tm\n"))
    count, past, unknown, backwards = str(caught.value).splitlines()
    assert count == "3 bad lines:"
    assert "line 1: the end, 190, is past the end of P01112, which has 189" in past
    assert "line 3: the id absent matches no protein" in unknown
    assert "line 4: the start, 9, is after the end, 3" in backwards


def test_table_from_another_version_of_the_protein_is_refused(save):
    with pytest.raises(InputError, match="P01112 has 189 residues here, but 200"):
        found(save(">P01112\n" + "W" * 200), SEEDS / "interproscan.tsv", feature_type="pfam")


def test_excluded_and_repeated_rows_are_not_examples(save):
    rows = "P01112\t0\t3\tm\t0\t.\thmm\twhole\n" * 2 + "P01112\t3\t6\tm\t0\t.\thmm\tpartial\nP01112\t6\t9\tpartial\n"
    assert found(PROTEINS, save(rows), exclude_labels=["partial"]) == [("m", "MTE"), ("partial", "VVV")]


def test_annotated_alignment_is_not_ungapped_unasked(save):
    paths = save(">a\nM--KWL\n", "aligned"), save("a\t1\t3\tm\n")
    with pytest.raises(InputError, match="alignment"):
        found(*paths)
    assert found(*paths, ungap=True) == [("m", "KW")]


def test_insertion_is_no_part_of_a_discontinuous_domain():
    assert found(PROTEINS, SEEDS / "blocks.bed") == [("split", "KLVVVG" + "IQLIQNHFVD")]


def test_families_and_blocks_of_a_seed_file_are_not_mixed(save):
    assert found(save(SEED)) == [("PF00001", "MKWPQR"), ("PF00001", "MLLW"), ("Two", "HHEE")]
    assert found(save(SEED), name="Two") == [("Two", "HHEE")]


def test_family_has_the_id_that_its_profile_would_have(save):
    assert found(save(SEED.replace(b"PF00001.7", b"ANF00001.7")))[0][0] == "ANF00001"


def test_first_family_comes_before_the_rest_is_read(save):
    motif, _ = next(read_families(save(SEED + b"not Stockholm")))
    assert motif == Motif("PF00001", "One", "The first", "CL0001")


@pytest.mark.parametrize(
    "paths",
    [["uniprot-new.txt"], ["uniprot-old.txt"], ["fasta", "uniprot.gff"], ["uniprot-new.txt", "uniprot.gff"]],
)
def test_uniprot_features_are_chosen_alike_in_every_layout(save, paths):
    fasta = save(">sp|X00001|ONE_TEST\nMKWCDEFHILPQRSTVYAGNHHWCDEYHIVCPECGKSFHH\n>unmarked\nMK\n")
    paths = [fasta if name == "fasta" else SEEDS / name for name in paths]
    knots, finger = [("Little_knot", "WCDEFHILPQ"), ("Little_knot", "HHWCDEYHIV")], [("C2H2-type", "CPECGKSFHH")]
    assert found(*paths) == knots + finger
    assert found(*paths, note="little KNOT") == found(*paths, feature_type="domain") == knots
    assert found(*paths, feature_type="ZN_FING") == found(*paths, feature_type="Zinc finger") == finger
    assert [motif for motif, _ in found(*paths, note="*knot*", name="all")] == ["all"] * 3
    with pytest.raises(UsageError, match=r"no feature with the note 'knot'.*Little knot \(2\)"):
        found(*paths, note="knot")


FLAT = (SEEDS / "uniprot-new.txt").read_text()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SEED[:-3], "cut short"),
        (SEED.replace(b"//\n", b"", 1), "line 13: .*cut short"),
        (SEED.replace(b"b/1-4 M", b"a/1-6 M"), "line 1: duplicate id a/1-6"),
        (SEED.replace(b"\n\n", b"\n").replace(b"PQR", b"PQRST").replace(b"--W", b"----W"), "lack a blank line"),
        (SEED.replace(b"PQR", b"P9R"), "line 10: row a/1-6 holds '9'"),
        ("# STOCKHOLM 1.0\na ACGUACGUACGU..ACGUACGUACGU\n//\n", "DNA or RNA"),
        (FLAT[:-3], "cut short"),
        (FLAT.replace(" CPECGKSFHH", ""), "not the 40 letters"),
        (FLAT.replace("31..40", "31..41"), "past the end"),
        (FLAT.replace("31..40", "3x..40"), "line 1: cannot read this UniProt entry"),
        (">a\n--\n", "no examples"),
    ],
    ids=range(11),
)
def test_damaged_examples_are_refused(save, content, message):
    with pytest.raises(InputError, match=message):
        found(save(content))


def test_options_that_cannot_apply_are_not_ignored():
    with pytest.raises(UsageError, match="takes no annotations"):
        found(DATA / "sh3.sto", DATA / "sh3.bed")
    with pytest.raises(UsageError, match="no features to choose"):
        found(DATA / "sh3.faa", note="SH3")
