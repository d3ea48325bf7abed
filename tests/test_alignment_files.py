from pathlib import Path

import pytest

from cavscan.errors import InputError, UsageError
from cavscan.read.examples import read_examples
from cavscan.read.fasta import read_proteins

SEEDS = Path(__file__).parent / "fuzz" / "seeds"
FILES = {path.suffix[1:]: path.read_text() for path in sorted(SEEDS.glob("three.*"))}
SEGMENTS = ["MKWCDEFHILPQ", "MRWCDLLEYHIV", "KWCEFHILPN"]
DIALECTS = {
    "MMseqs2's A3M": FILES["a3m"].replace(">101", "\0>101") + "\0",
    "MUSCLE's Clustal": "MUSCLE (3.8) multiple sequence alignment\n" + FILES["aln"].partition("\n")[2],
    "Clustal with trimmed lines": "\n" + "\n".join(line.rstrip() for line in FILES["aln"].splitlines()),
    "one block of Clustal": "CLUSTAL\n\na MKWCD--EFHILPQ\nb MRWCDLLEYHIV--\nc -KWC---EFHILPN",
    "MUSCLE's MSF": "PileUp\n" + FILES["msf"].partition("\n")[2].replace("Type: P", "Type: A"),
    "MSF without a first line": FILES["msf"].partition("\n")[2],
    "MSF with dashes": FILES["msf"].replace("~", "-"),
    "HMMER's Clustal": "EASEL (0.48) multiple sequence alignment\n\n"
    "a MKWCD..-EFHILPQ\nb MRWCDll-EYHIV--\nc -KWC-..-EFHILPN",
    "Kalign's Clustal": "Kalign (3.3.5) multiple sequence alignment\n\n"
    "a Knot  protein 2  MKWCD--EFHILPQ\nb                  MRWCDLLEYHIV--\nc                  -KWC---EFHILPN",
    "Kalign's MSF": FILES["msf"].replace("a/1-12", "c is a knot").replace("Len: 14", "Len: 12"),
    "T-Coffee's MSF with a name twice": FILES["msf"].replace("b-2", "c").replace(" Len:", " oo Len:"),
    "MSF whose ruler has a row's name": FILES["msf"].replace("b-2", "1"),
    "ClustalW's NEXUS": FILES["nex"].replace("\na ", "\nsp|P1|A/1-12 "),
    "MMseqs2's Stockholm": "# STOCKHOLM 1.0\na MKWCD--EFHILPQ\na MRWCDLLEYHIV--\nc -KWC---EFHILPN\n//\n",
    "blocks of Stockholm with a name twice": "# STOCKHOLM 1.0\na MKWCD--\na MRWCDLL\nc -KWC---\n\n"
    "a EFHILPQ\na EYHIV--\nc EFHILPN\n//\n",
    "strict PHYLIP": "3 14\nabcdefghijMKWCD--EFHILPQ\nb 2       MRWCDLLEYHIV--\nc         -KWC---EFHILPN\n",
    "sequential PHYLIP": "3 14\na         MKWCD--\nEFHILPQ\nb         MRWCDLL\nEYHIV--\nc         -KWC---\nEFHILPN\n",
}


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "knot.txt").write_text(text)
        return [(example.motif.id, example.segment) for example in read_examples(tmp_path / "knot.txt")]

    return read


@pytest.mark.parametrize("name", FILES | DIALECTS)
def test_every_format_gives_the_rows_without_gaps(read, name):
    assert read((FILES | DIALECTS)[name]) == [("knot", segment) for segment in SEGMENTS]


@pytest.mark.parametrize("suffix", ["aln", "msf", "phy", "nex", "pir"])
def test_alignment_that_was_cut_short_is_refused(read, suffix):
    with pytest.raises(InputError, match=r"knot\.txt: cannot read this file as"):
        read(FILES[suffix].partition("ILPN")[0] + "IL")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("CLUSTAL W\n", "cannot read this file as a Clustal alignment"),
        (FILES["phy"].replace("--", ".."), "a dot can be a gap"),
        (FILES["msf"].replace("ILPN", "IL%N"), "row c holds '%'"),
        (FILES["msf"].replace("c       ILPN", "d       ILPN"), "does not name the row 'd ILPN'"),
        ("#3,4\t1,1\n>101\t102\nMKWCDEF\n>101\nMKW----\n>102\n---CDEF\n", "alignment of a complex"),
        (">q1\nMKW\n>t\nMRW\n\0>q2\nCDEF\n\0", "line 5: the alignments of q1 and q2 are in one file"),
        ("CLUSTAL\n\na ACGTACGTACGT\nb ACGTACGTACGA\n", "DNA or RNA"),
        pytest.param(FILES["nex"].replace("missing=", "missing" + "=" * 30_000), "over 100 options", id="options"),
    ],
)
def test_doubtful_alignment_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_alignments_of_one_query_from_two_databases_are_one_family(read):
    assert [row for _, row in read(">101\nMKW\n>t\nMRW\n\0>101\nMKW\n>u\nMHW\n\0")] == ["MKW", "MRW", "MKW", "MHW"]


def test_alignment_takes_no_annotations():
    with pytest.raises(UsageError, match="takes no annotations"):
        read_examples(SEEDS / "three.aln", SEEDS / "blocks.bed")


def test_ids_may_repeat_among_segments_but_not_among_proteins():
    assert [example.protein.id for example in read_examples(SEEDS / "three.a3m")] == ["101", "b", "b"]
    with pytest.raises(InputError, match="duplicate id b"):
        list(read_proteins(SEEDS / "three.a3m", ungap=True))
