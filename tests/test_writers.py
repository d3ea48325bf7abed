"""Each output format: its values, its neighbours' verdict, and the way back."""

import hashlib
import resource
import subprocess
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pybigtools
import pyBigWig
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_results import contents, every_output, made_proteins, made_scan, write

from cavscan.core import Call, Motif, Protein, Result
from cavscan.errors import InputError, OutputError
from cavscan.formats import bed, bedgraph, gff3, interproscan, jalview, summary, tsv
from cavscan.read.annotations import read_regions
from cavscan.read.fasta import read_proteins
from cavscan.write import domains

SH3 = Motif("PF00018", "SH3_1", "SH3 domain", "CL0010")
MINE = Motif("mine", "my loop", "a; b = 5%, c & d")
PROTEIN = Protein("P1", "ACDEFGHIKLMNPQRSTVWY" * 5, "a test")
WHOLE = Call("P1", 0, 60, SH3, 100.0, 1.5e-12, probability=0.985, presence=0.99, motif_start=2, motif_end=48)
LOSER = Call("P1", 2, 58, Motif("PF07653", "SH3_2"), 25.0, 0.01, lost_to="PF00018")
NESTED = Call("P1", 50, 70, MINE, 7.5, 0.5, partial="C", nested_in="PF00018", spans_stop=True)
RESULT = Result(PROTEIN, (WHOLE, LOSER, NESTED))
SEEDED = settings(derandomize=True, max_examples=40, deadline=None, database=None)


def tool(*command, stdin=None):
    done = subprocess.run([str(word) for word in command], input=stdin, capture_output=True)
    assert done.returncode == 0 and not done.stderr, done.stderr
    return done.stdout


def tracked(name, **tracks):
    arrays = {motif: np.array(values, "f") for motif, values in tracks.items()}
    return Result(Protein(name, "A" * len(next(iter(arrays.values())))), (), arrays)


def test_bed_is_zero_based_and_draws_a_loser_thin():
    assert bed.text(RESULT).splitlines() == [
        "P1\t0\t60\tPF00018|SH3_1\t500\t.\t0\t60\t0,114,178",
        "P1\t2\t58\tPF07653|SH3_2\t200\t.\t2\t2\t170,170,170",
        "P1\t50\t70\tmine|my_loop\t70\t.\t50\t70\t213,94,0",
    ]


def test_each_mark_has_a_bed_colour_of_its_own():
    marks = [{}, {"lost_to": "x"}, {"spans_stop": True}, {"level": "clan"}, {"partial": "N"}, {"nested_in": "x"}]
    assert len({bed.colour(replace(WHOLE, **mark)) for mark in marks}) == len(marks)


def test_bed_score_does_not_saturate():
    scores = [bed.bed_score(5 * 1.05**step) for step in range(124)]  # 5 to 2,000 in steps of 5%
    assert all(0 < low < high < 1000 for low, high in pairwise(scores))
    assert (bed.bed_score(-3), bed.bed_score(1e9)) == (0, 1000)


def test_gff3_is_one_based_and_escapes_column_9():
    assert gff3.text(Result(PROTEIN, (NESTED,))).splitlines() == [
        "P1\tcavscan\tpolypeptide_motif\t51\t70\t7.50\t.\t.\tID=P1.1;Name=my loop;motif=mine;"
        "Note=a%3B b %3D 5%25%2C c %26 d;evalue=0.5;probability=1.000;level=family;partial=C;"
        "nested_in=PF00018;spans_stop=true;presence=1.000",
    ]
    assert gff3.escape_seqid("sp|P1|a:b/#é") == "sp|P1|a:b%2F%23%C3%A9"


def test_tsv_is_one_based():
    assert tsv.text(Result(PROTEIN, (WHOLE,), scanned_with="d:1:ab")) == (
        "P1\t1\t60\tPF00018\tSH3_1\t100.00\t1.5e-12\tCL0010\tfamily\t\t\t\tno\t0.985\tSH3 domain\t0.990\t3\t48\t100"
        "\td:1:ab\n"
    )


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@SUM(A1)", '"=1"', " =1", "a\t=1", "a\n=1"])
@pytest.mark.parametrize("form", [tsv, summary, interproscan])
def test_no_cell_is_a_formula(form, text):
    call = Call(text, 0, 5, Motif(text, text, text, text), 9.0, nested_in=text)
    (line,) = form.text(Result(Protein(text, "ACDEF", text), (call,))).splitlines()
    assert not [cell for cell in line.split("\t") if cell.startswith(tuple('=+-@" ')) and cell != "-"]


def test_summary_counts_overlaps_once_and_lists_proteins_without_calls():
    assert summary.text(RESULT) == (
        "P1\t100\t2\t70\tSH3_1~my loop[partial=C,nested_in=PF00018,spans_stop]\tPF00018~mine\ta test\n"
    )
    assert summary.text(Result(Protein("empty", ""))) == "empty\t0\t0\t0\t\t\t\n"
    assert summary.marks(replace(WHOLE, level="clan")) == "[clan=CL0010]"


def test_domains_hold_the_called_residues_and_no_losers(tmp_path):
    (tmp_path / "domains.faa").write_text(domains.text(RESULT))
    whole, nested = read_proteins(tmp_path / "domains.faa")
    assert whole == Protein("P1/1-60", PROTEIN.sequence[:60], "PF00018|SH3_1 score=100.00 evalue=1.5e-12")
    assert (nested.id, nested.sequence) == ("P1/51-70", "MNPQRSTVWYACDEFGHIKL")


def test_interproscan_has_its_columns_and_no_losers():
    md5 = hashlib.md5(PROTEIN.sequence.encode()).hexdigest()
    whole, nested = interproscan.text(RESULT).splitlines()
    assert whole == f"P1\t{md5}\t100\tPfam\tPF00018\tSH3 domain\t1\t60\t1.5E-12\tT\t-\t-\t-\t-\t-"
    assert nested.split("\t")[3:5] == ["cavscan", "mine"] and "[" not in nested


def test_jalview_positions_follow_a_range_in_the_id_and_text_is_no_markup():
    call = Call("P1/11-13", 1, 3, Motif("m", "", "<html><b>x"), 9.0, 0.1, lost_to="n")
    result = replace(tracked("P1/11-13", m=[0.5, -1, 2]), calls=(call,))
    assert (
        jalview.features(result) == "E-value 0.1 [lost_to=n] &lt;html&gt;&lt;b&gt;x\tP1\t-1\t12\t13\tm (lost)\t9.00\n"
    )
    assert jalview.annotations(result) == "SEQUENCE_REF\tP1\t11\nLINE_GRAPH\tm\tcavscan track\t0.500|-1.000|2.000\n"


def test_bedgraph_joins_equal_values_and_keeps_the_sign_of_small_ones():
    lines = bedgraph.track_lines("é", np.array([0, -0.0004, -0.05, 12.3456], "f"))
    assert lines.decode() == "é\t0\t2\t0.000\né\t2\t3\t-0.050\né\t3\t4\t12.346\n"


@pytest.mark.parametrize("count", [0, 40])
def test_neighbours_accept_every_file(tmp_path, count):
    results = list(made_scan(made_proteins(count)))
    outputs = every_output(tmp_path)
    write(outputs, results)
    tool("gt", "gff3validator", "-typecheck", "so", outputs["gff3"])
    ids = [line.split("\t")[8].split(";")[0] for line in outputs["gff3"].read_text().splitlines() if line[0] != "#"]
    assert len(set(ids)) == sum(len(result.calls) for result in results)
    graphs = list(outputs["tracks"].glob("*.bedgraph"))
    assert len(graphs) == (3 if count else 0)
    for path in (outputs["bed"], outputs["gff3"], *graphs):
        rows = [line for line in path.read_bytes().splitlines() if not line.startswith(b"#")]
        assert sorted(tool("bedtools", "sort", "-i", path).splitlines()) == sorted(rows)
        packed = tmp_path / "packed.gz"
        packed.write_bytes(tool("bgzip", "-c", path))
        tool("tabix", "-f", "-p", "gff" if path == outputs["gff3"] else "bed", packed)
        assert tool("tabix", packed, "p20").splitlines() == [row for row in rows if row.startswith(b"p20\t")]
    for path in graphs:
        lengths = outputs["tracks"] / "lengths.tsv"
        assert tool("bedtools", "slop", "-b", "0", "-i", path, "-g", lengths) == path.read_bytes()


def test_bigwig_holds_the_bedgraphs_values(tmp_path):
    outputs = every_output(tmp_path)
    write(outputs, made_scan(made_proteins(40)))
    tracks = bedgraph.read_tracks(outputs["tracks"])
    paths = bedgraph.track_files(outputs["bigwig"], ".bw")
    assert len(paths) == 3
    for motif, path in paths.items():
        with pyBigWig.open(str(path)) as file:
            assert list(file.chroms()) == sorted(protein for protein in tracks if motif in tracks[protein])
            assert file.header()["nLevels"] > 0  # IGV cannot draw a file without a zoom level.
            for protein, length in file.chroms().items():
                assert file.values(protein, 0, length) == tracks[protein][motif].tolist()


def test_bigwig_with_two_levels_of_ids_is_sorted_and_read_by_another_library(tmp_path):
    names = [f"{'pPé'[number % 3]}{number}" for number in range(33_000)]  # A node of the index holds 32,767.
    write({"bigwig": tmp_path}, (tracked(name, m=[number, -0.5]) for number, name in enumerate(names)))
    file = pybigtools.open(str(tmp_path / "m.bw"))
    assert list(file.chroms()) == sorted(names, key=str.encode)
    for number in range(0, len(names), 97):
        assert list(file.records(names[number])) == [(0, 1, number), (1, 2, -0.5)]
    assert list(file.records("é9998")) == [(0, 1, 9998), (1, 2, -0.5)]  # the last id, in the second node


WORD = st.text(st.sampled_from("ab1é'\"=+-@#%;,&/.\\<>$()"), min_size=1, max_size=6)
PHRASE = st.lists(WORD, max_size=3).map(" ".join)


@st.composite
def calls(draw, word=WORD):
    start = draw(st.integers(0, 98))
    return Call(
        draw(word),
        start,
        draw(st.integers(start + 1, 100)),
        Motif(draw(word).replace('"', "q"), draw(PHRASE), draw(PHRASE), draw(st.just("") | word)),
        draw(st.integers(1, 200_000)) / 100,
        evalue=float(f"{draw(st.integers(0, 99))}e{draw(st.integers(-300, 2))}"),
        partial=draw(st.sampled_from(["", "N", "C", "NC"])),
        level=draw(st.sampled_from(["family", "clan"])),
        nested_in=draw(st.just("") | word),
        lost_to=draw(st.just("") | word),
        spans_stop=draw(st.booleans()),
        probability=draw(st.integers(0, 1000)) / 1000,
        presence=draw(st.integers(0, 1000)) / 1000,
        motif_start=(column := draw(st.integers(0, 9))),
        motif_end=column * 7,
    )


def written(folder, kind, found):
    by_protein = {}
    for call in sorted(found, key=lambda call: call.start):
        by_protein.setdefault(call.protein, []).append(call)
    write({kind: folder / kind}, [Result(replace(PROTEIN, id=name), tuple(own)) for name, own in by_protein.items()])
    return folder / kind, [call for own in by_protein.values() for call in own]


@SEEDED
@given(st.lists(calls(), max_size=4))
def test_tsv_round_trips(tmp_path_factory, found):
    path, expected = written(tmp_path_factory.mktemp("tsv"), "tsv", found)
    assert tsv.read_calls(path) == read_regions(path) == expected


@SEEDED
@given(st.lists(calls(), max_size=4))
def test_gff3_round_trips_and_is_valid(tmp_path_factory, found):
    path, expected = written(tmp_path_factory.mktemp("gff3"), "gff3", found)
    tool("gt", "gff3validator", path)
    unnamed = [replace(c, motif=replace(c.motif, name="")) if c.motif.name == c.motif.id else c for c in expected]
    assert read_regions(path) == unnamed


@SEEDED
@given(st.lists(calls(WORD.map("p{}".format)), max_size=4), st.sampled_from(["bed", "interproscan"]))
def test_places_and_motifs_round_trip(tmp_path_factory, found, kind):
    path, expected = written(tmp_path_factory.mktemp(kind), kind, found)

    def place(region):
        return region.protein, region.start, region.end, region.motif.id, bool(getattr(region, "lost_to", ""))

    assert list(map(place, read_regions(path))) == [place(c) for c in expected if kind == "bed" or not c.lost_to]


@SEEDED
@given(WORD, WORD | st.just("é" * 300), st.lists(st.floats(-50, 50, width=32), min_size=1, max_size=30))
def test_tracks_round_trip_and_stay_in_their_folder(tmp_path_factory, protein, motif, values):
    top = tmp_path_factory.mktemp("tracks")
    write({"tracks": top / "tracks"}, [tracked("other", x=[1]), tracked(protein, **{motif: values})])
    assert {path.parent for path in top.rglob("*")} == {top, top / "tracks"}
    assert len([path for path in (top / "tracks").iterdir() if path.name[0] not in ".-"]) == 3
    tracks = bedgraph.read_tracks(top / "tracks", protein)
    assert list(tracks) == [protein]
    np.testing.assert_allclose(tracks[protein][motif], values, atol=0.00051, rtol=0)


def test_table_from_a_spreadsheet_reads_as_the_original(tmp_path):
    rows = [line.split("\t") for line in (tsv.HEADER + tsv.text(Result(PROTEIN, (WHOLE, LOSER)))).splitlines()]
    moved = "".join(",".join([row[3], "note", *row[:3], *row[4:]]) + "\r\n" for row in rows)
    (tmp_path / "calls.csv").write_text(f"\ufeffMy scan\r\n\r\n{moved},,,\r\n")
    assert tsv.read_calls(tmp_path / "calls.csv") == [WHOLE, LOSER]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\t1\t60", "\t0\t60", "line 2: the start is 0"),
        ("\tno\t0.985\tSH3 domain\t0.990\t3\t48\t100", "", "line 2: spans_stop is ''"),
        ("0.985", "985", "line 2: the probability is 985, but"),
        ("0.990", "-1", "line 2: the presence is -1, but"),
    ],
)
def test_bad_row_is_named(tmp_path, old, new, message):
    (tmp_path / "calls.tsv").write_text(tsv.HEADER + tsv.text(Result(PROTEIN, (WHOLE,))).replace(old, new))
    with pytest.raises(InputError, match=message):
        tsv.read_calls(tmp_path / "calls.tsv")


def test_a_table_without_the_later_columns_is_read_with_the_probability_for_the_presence(tmp_path):
    lines = (tsv.HEADER + tsv.text(Result(PROTEIN, (WHOLE,)))).splitlines()
    (tmp_path / "calls.tsv").write_text("".join("\t".join(line.split("\t")[:15]) + "\n" for line in lines))
    assert tsv.read_calls(tmp_path / "calls.tsv") == [replace(WHOLE, presence=0.985, motif_start=0, motif_end=0)]


def test_records_are_flat_rows_with_the_columns_of_the_tsv():
    first, *_ = records = RESULT.records()
    assert [tuple(record) for record in records] == [tsv.COLUMNS] * 3
    assert (first["start"], first["motif"], first["evalue"], first["motif_start"]) == (1, "PF00018", 1.5e-12, 3)


def test_track_that_is_cut_short_is_refused(tmp_path):
    write({"tracks": tmp_path}, [tracked("P1", m=[1, 2, 3])])
    (tmp_path / "m.bedgraph").write_text("P1\t0\t1\t1.000\n")
    with pytest.raises(InputError, match="line 1: the track of P1 does not cover its 3 residues"):
        bedgraph.read_tracks(tmp_path)


def test_tracks_copied_without_hidden_files_are_read(tmp_path):
    write({"tracks": tmp_path}, [tracked("P1", **{"a/b": [1, 2]})])
    (tmp_path / bedgraph.MANIFEST).unlink()
    assert bedgraph.read_tracks(tmp_path)["P1"]["a/b"].tolist() == [1, 2]


def test_many_motifs_do_not_use_up_file_handles(tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (128, limits[1]))
    try:
        write({"tracks": tmp_path}, [tracked(name, **{f"m{n}": [n] for n in range(2000)}) for name in "ab"])
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert len(bedgraph.track_files(tmp_path)) == 2000
    assert (tmp_path / "m1999.bedgraph").read_text() == "a\t0\t1\t1999.000\nb\t0\t1\t1999.000\n"


def test_stale_tracks_go_and_other_files_stay(tmp_path):
    write({"tracks": tmp_path}, [tracked("old", stale=[1], both=[1])])
    (tmp_path / "mine.bedgraph").write_text("chr1\t0\t5\t1\n")
    write({"tracks": tmp_path}, [tracked("new", both=[2])])
    assert contents(tmp_path, hidden=False) == {
        "mine.bedgraph": b"chr1\t0\t5\t1\n",
        "both.bedgraph": b"new\t0\t1\t2.000\n",
        "lengths.tsv": b"new\t1\n",
    }
    assert list(bedgraph.read_tracks(tmp_path)) == ["new"]


@pytest.mark.parametrize("name", ["m.bedgraph", "lengths.tsv"])
def test_track_never_replaces_a_users_file(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(OutputError, match=f"{name} is not from a scan"):
        write({"tracks": tmp_path}, [tracked("P1", m=[1])])
    assert contents(tmp_path, hidden=False) == {name: b"mine"}


@pytest.mark.parametrize("listed", ['{"../notes.txt": "x"}', '{"notes.txt": "notes"}', "[1]", "{"])
def test_manifest_cannot_name_other_files(tmp_path, listed):
    (tmp_path / "tracks").mkdir()
    notes = [tmp_path / "notes.txt", tmp_path / "tracks" / "notes.txt"]
    for path in notes:
        path.touch()
    (tmp_path / "tracks" / bedgraph.MANIFEST).write_text(listed)
    with pytest.raises(InputError, match="damaged"):
        write({"tracks": tmp_path / "tracks"}, [])
    assert all(path.exists() for path in notes)


def test_a_track_that_is_gone_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.bedgraph: the folder lists this track"):
        list(bedgraph.read_bedgraph(tmp_path / "gone.bedgraph", {}))


def test_an_endlessly_nested_list_of_tracks_is_a_clear_error(tmp_path):
    (tmp_path / bedgraph.LENGTHS).write_text("")
    (tmp_path / bedgraph.MANIFEST).write_text("[" * 100_000)
    with pytest.raises(InputError, match=bedgraph.MANIFEST):
        bedgraph.read_tracks(tmp_path)
