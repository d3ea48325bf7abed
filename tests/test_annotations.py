import io
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from Bio import SearchIO

from cavscan.core import Call, Motif, Protein, Region, Result
from cavscan.errors import InputError
from cavscan.formats import bed, gff3, tsv
from cavscan.formats.tables import attributes
from cavscan.read.annotations import read_regions
from cavscan.read.clans import read_clans
from cavscan.read.examples import read_examples
from cavscan.read.names import match_ids

DATA = Path(__file__).parents[1] / "test-data"
SEEDS = Path(__file__).parent / "fuzz" / "seeds"
CLEAN = [Region("track1", 0, 50, Motif("PF00018", "SH3_1")), Region("a;b,c", 9, 1200, Motif("x"))]
BED = "track1\t0\t50\tPF00018|SH3_1\na;b,c\t9\t1200\tx\n"
CALLS = (
    Call("é;|=1", 0, 50, Motif("PF00018", "SH3_1", "a;b, c=50% & d", "CL0010"), 70.25, 1e-9, "NC", "clan", "x"),
    Call("é;|=1", 9, 20, Motif("y"), 8.5, 0.5, lost_to="PF00018", spans_stop=True),
)
RESULT = Result(Protein("é;|=1", "A" * 60), CALLS)


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "known.txt").write_bytes(text.encode())
        return read_regions(tmp_path / "known.txt")

    return read


def spans(regions):
    return sorted((region.protein, region.start, region.end, region.motif.id) for region in regions)


@pytest.mark.parametrize(
    "text",
    [
        BED,
        BED.replace("\t", "  "),
        BED.replace("\t", " \t ").replace("\n", "\t\t\r\n\t\t\t\r\n"),
        'browser position a:1-9\ntrack name="my domains"\n# note\n' + BED,
        "Domains, exported on 2024-01-05\n\nchrom\tstart\tend\tname\n" + BED,
        "".join(f"id\tfrom\tto\tname\n{line}\n" for line in BED.splitlines()),
        '"track1"\t0\t50\t"PF00018.31|SH3_1"\n"a;b,c"\t"9"\t1200.0\t"x"\n',
        '"track1" 0 50 "PF00018|SH3_1"\n"a;b,c" 9 1200 "x"\n',
        '\ufeffid,start,end,name\ntrack1,0,50,PF00018|SH3_1\n,,,\n"a;b,c",9,1200,x\n',
        "0\t1\t2\t3\n" + BED,
        'track1;0;50;PF00018|SH3_1\n"a;b,c";9;1200;x\n',
    ],
)
def test_bed_as_people_save_it_reads_as_the_clean_file(read, text):
    assert read(text) == CLEAN


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\t1,234\t1,300\tx\n", "line 1: the start .* '1,234', not a whole number"),
        ("a\t10-50\tx\n", "line 1: the start .* '10-50'"),
        ("a\t1\t9\nb\t5\n", r"line 2: the end \(column 3\) is missing"),
        ("a\t-1\t9\n", "counts from 0"),
        ("a\t5\t5\n", "no residue"),
        ("a 1 9 my domain\n", "the score .* 'domain'"),
        ("a\t1\t9\tx\tnan\n", "the score .* 'nan'"),
        ("a\t1\t9\tx\t0\t.\t1\t9\t0\t2\t2,2\t0,3\n", "the blocks"),
        ("a\t.\tdomain\t0\t9\t.\t.\t.\tName=x\n", "counts from 1"),
        ("q\ts\t98.5\t100\t120\t0\t1\t100\t1\t100\t1e-9\t200\n", "a table of BLAST"),
        ("7\t8\t100.000\t100\t0\t0\t1\t100\t1\t100\t0.0\t200\n", "a table of BLAST"),
        ("q\tspecific\tx\t4\t50\t1e-9\t60.5\n", "the strand"),
        ("q\t9606.P1\t1e-50\t190.0\tKOG0395@1|root,KOG0395@2759|Eukaryota\n", "annotations have no positions"),
        ('{\n  "results": []\n}\n', "looks like JSON"),
        ("protein\tstart\tend\tmotif\na\t1\t9\tx\n", "could be BED.*or part of cavscan's TSV"),
        ("protein\tstart\tend\na\t1\t9\n", "could be BED.*or part of cavscan's TSV"),
        ("protein,copy,start,end\na,1,55,77\n", "line 1: column 4 is headed 'end'"),
        ("seq_id aln_start aln_end env_start env_end\na 4 49 4 50\n", "column 4 is headed 'env_start'"),
        (tsv.text(RESULT), "no header"),
        (">a\nMKW\n", "looks like FASTA"),
        ("Here are the domains.\n", "no numbers in columns 2 and 3"),
    ],
)
def test_doubtful_table_is_refused_and_not_misread(read, text, message):
    with pytest.raises(InputError, match=rf"known\.txt.*{message}"):
        read(text)


def test_id_that_starts_with_a_hash_is_not_dropped_in_silence(read, caplog):
    assert read(BED + "#3\t1\t9\tx\n") == CLEAN
    (message,) = caplog.messages
    assert "line 3: rows that start with #" in message


def test_bed_without_names_is_named_after_the_file(read):
    assert read("a\t1\t9\n") == [Region("a", 1, 9, Motif("known"))]


@pytest.mark.parametrize("text", ["", "##gff-version 3\n", tsv.HEADER, "chrom\tstart\tend\n"])
def test_table_without_rows_has_no_regions(read, text):
    assert read(text) == []


def test_own_outputs_keep_their_marks(read):
    assert read(tsv.HEADER + tsv.text(RESULT)) == read(gff3.HEADER + gff3.text(RESULT)) == list(CALLS)
    winner, loser = read(bed.text(RESULT))
    assert spans([winner, loser]) == spans(CALLS) and loser.lost_to and not isinstance(winner, Call)


def test_sniffing_does_not_use_up_a_pipe(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO((tsv.HEADER + tsv.text(RESULT)).encode())))
    assert read_regions("-") == list(CALLS)


def test_interproscan_gff3_has_no_region_for_the_whole_protein(read):
    rows = (
        "a\t.\tpolypeptide\t1\t99\t.\t+\t.\tID=a\n"
        "a\tPfam\tprotein_match\t5\t50\t.\t+\t.\tName=PF00018;signature_desc=SH3 domain\n##FASTA\n>a\nMKW\n"
    )
    expected = [Region("a", 4, 50, Motif("PF00018", "", "SH3 domain"))]
    assert read(rows) == read(rows.replace("\t", " ")) == expected


def test_one_based_tables_are_not_read_as_bed():
    assert spans(read_regions(SEEDS / "interproscan.tsv")) == [
        ("P01112", 0, 166, "SM00173"),
        ("P01112", 4, 164, "PF00071"),
    ]
    assert read_regions(SEEDS / "pfam_scan.txt") == [
        Region("P01112", 4, 164, Motif("PF00071", "Ras", "", "CL0023"), 190.1)
    ]


@pytest.fixture(scope="module")
def hmmer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hmmer")
    tagged = (DATA / "sh3.sto").read_text().replace("\n", "\n#=GF ID SH3_1\n#=GF AC PF00018.31\n", 1)
    (folder / "sh3.sto").write_text(tagged)
    (folder / "p.faa").write_text((DATA / "proteins.faa").read_text())
    for command in (
        "hmmbuild sh3.hmm sh3.sto",
        "hmmpress sh3.hmm",
        "hmmsearch --max --domtblout search --tblout tbl -o report sh3.hmm p.faa",
        "hmmscan --max --domtblout scan sh3.hmm p.faa",
    ):
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder


def test_hmmsearch_and_hmmscan_are_not_read_the_wrong_way_round(hmmer, read):
    (query,) = SearchIO.parse(hmmer / "search", "hmmsearch3-domtab")
    expected = sorted((hsp.hit_id, hsp.hit_start, hsp.hit_end, "PF00018") for hsp in query.hsps)
    assert len(expected) >= 3
    search, scan = (hmmer / "search").read_text(), (hmmer / "scan").read_text()
    assert spans(read(search)) == expected and set(expected) <= set(spans(read(scan)))
    assert read(search + scan) == read(search) + read(scan)
    for table in (search, scan):
        without_comments = "".join(line for line in table.splitlines(keepends=True) if line[0] != "#")
        assert read(without_comments) == read(table)
        as_csv = "".join(",".join(line.split()[:22]) + "\n" for line in without_comments.splitlines())
        assert spans(read(as_csv)) == spans(read(table))


@pytest.mark.parametrize("delimiter", "\t,")
def test_domtblout_that_pandas_has_saved_keeps_its_rows(hmmer, read, delimiter):
    table = [line.split()[:22] for line in (hmmer / "search").read_text().splitlines() if line[0] != "#"]
    titles = [f"column_{letter}" for letter in "abcdefghijklmnopqrstuv"]
    assert read("".join(delimiter.join(row) + "\n" for row in [titles, *table])) == read_regions(hmmer / "search")


def test_chance_hits_of_hmmer_are_not_examples(hmmer, caplog):
    examples = read_examples(DATA / "proteins.faa", hmmer / "search")
    assert sorted(example.protein.id for example in examples) == ["P06239", "P62993", "P62993"]
    assert {replace(example.motif, description="") for example in examples} == {Motif("PF00018", "SH3_1")}
    assert f"left out {len(read_regions(hmmer / 'search')) - 3} domains" in caplog.text


def test_tblout_and_cut_domtblout_are_refused(hmmer, read):
    for name in ("tbl", "report"):
        with pytest.raises(InputError, match="use --domtblout"):
            read_regions(hmmer / name)
    lines = (hmmer / "search").read_text().splitlines(keepends=True)
    with pytest.raises(InputError, match=r"line 5: .*cut short"):
        read("".join(lines[:4]) + lines[4][:90])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ID=a%3Bb; Parent=x,y%2Cz;Note=two words;", {"ID": ["a;b"], "Parent": ["x", "y,z"], "Note": ["two words"]}),
        ('gene_id "a;b=c"; tag "x"; tag "y"; level 2', {"gene_id": ["a;b=c"], "tag": ["x", "y"], "level": ["2"]}),
        ("Note=a%09b%0Ac", {"Note": ["a b c"]}),
        ("g1.t1", {"g1.t1": []}),
        (".", {}),
    ],
)
def test_attributes_are_not_split_inside_a_value(text, expected):
    assert attributes(text) == expected


def test_ids_meet_through_an_accession_but_never_by_guess():
    available = ["sp|P1|A_HUMAN", "sp|P1-2|A_HUMAN", "P2", "sp|P2|B_HUMAN", "P3", "gi|1|ref|XP_1.1|", "g1.1"]
    wanted = ["P1", "P2", "B_HUMAN", "tr|P3|C_HUMAN", "XP_1.1", "A_HUMAN", "sp|P2-2|B_HUMAN", "g1", "g1.2"]
    assert match_ids(wanted, available) == {
        "P1": "sp|P1|A_HUMAN",
        "P2": "P2",
        "B_HUMAN": "sp|P2|B_HUMAN",
        "tr|P3|C_HUMAN": "P3",
        "XP_1.1": "gi|1|ref|XP_1.1|",
    }


def test_family_without_a_clan_keeps_its_columns(tmp_path):
    expected = {
        "PF00018": Motif("PF00018", "SH3_1", "SH3 domain", "CL0010"),
        "PF99999": Motif("PF99999", "Made_up", "Made up, with 2 or 3 numbers; no clan"),
    }
    saved = (SEEDS / "clans.tsv").read_text().replace("\tMade up", '\t"Made up').replace("no clan", 'no clan"')
    (tmp_path / "clans.csv").write_text("accession,clan,clan name,name,description\n" + saved.replace("\t", ","))
    assert read_clans(SEEDS / "clans.tsv") == read_clans(tmp_path / "clans.csv") == expected
    with pytest.raises(InputError, match="line 1: expected the columns"):
        read_clans(DATA / "proteins.bed")
