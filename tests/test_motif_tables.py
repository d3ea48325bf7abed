"""The matches of ps_scan, ScanProsite and FIMO, and tables that do not say how they count."""

from pathlib import Path

import pytest

from cavscan import read_examples, read_regions
from cavscan.errors import InputError
from cavscan.read.annotations import read_annotation
from cavscan.read.go_terms import read_go_terms

SEEDS = Path(__file__).parent / "fuzz" / "seeds"
FIMO = (SEEDS / "fimo.tsv").read_text()
ROWS = "P1\t10\t50\tA\nP2\t20\t70\tB\n"


@pytest.fixture
def read(tmp_path):
    def read(text, name="table"):
        (tmp_path / name).write_text(text)
        return [(each.protein, each.start, each.end, each.motif.id) for each in read_regions(tmp_path / name)]

    return read


@pytest.mark.parametrize("ending", ["pff", "epff", "gff", "scan"])
def test_ps_scans_matches_keep_their_first_residue(data, ending):
    examples = read_examples(data / "proteins.faa", SEEDS / f"ps_scan.{ending}")
    found = [(each.motif.id, each.protein.sequence[each.start : each.end]) for each in examples]
    assert len(found) == 10 and found[0][1].startswith("WFFKNL")
    assert [(site[0], len(site)) for motif, site in found if motif == "PS00028"] == [("C", 21)] * 5
    if ending != "scan":
        assert read_regions(SEEDS / f"ps_scan.{ending}")[0].score == 26.614


def test_ps_scans_table_of_patterns_alone_is_told_by_its_last_tab(read):
    assert read("P1\t57\t77\tPS00028\t\n") == [("P1", 56, 77, "PS00028")]
    with pytest.raises(InputError, match="could be from ps_scan"):
        read("P1\t57\t77\tPS00028\n")
    for rest in ("\t0", "\t0\t.", "\t5\t.\t57\t77\t0,114,178", "\t0\t.\tprosite\twhole"):
        assert read(f"P1\t57\t77\tPS00028{rest}\n") == read("P1\t57\t77\tPS00028\t\n", "a.bed")


def test_scanprosites_table_has_names_scores_and_levels():
    features = read_annotation(SEEDS / "scanprosite.tsv")
    assert [(f.region.start, f.region.motif.id, f.region.motif.name, f.region.score, f.weak) for f in features] == [
        (60, "PS50002", "SH3", 17.249, False),
        (56, "PS00028", "ZINC_FINGER_C2H2_1", 0, True),
        (84, "USERPAT1", "", 0, False),
    ]


def test_fimos_tables_and_gff_name_the_same_motifs(read):
    rows = [line.split("\t") for line in FIMO.splitlines()[1:4]]
    old = "#pattern name\tsequence name\tstart\n" + "".join("\t".join([row[0], *row[2:]]) + "\n" for row in rows)
    expected = [("P17026", 56, 63, "CECGK_1"), ("P17026", 84, 91, "CECGK_1"), ("P01112", 9, 17, "2")]
    for text in (FIMO, "# " + FIMO, FIMO.replace("\t", ","), old, (SEEDS / "fimo.gff").read_text()):
        assert read(text) == expected


@pytest.mark.parametrize("name", ["fimo.tsv", "fimo.gff"])
def test_fimos_matches_in_dna_are_refused(read, name):
    with pytest.raises(InputError, match="reverse strand"):
        read((SEEDS / name).read_text().replace("\t+\t", "\t-\t"))


@pytest.mark.parametrize(
    "text",
    [
        "id\tfrom\tto\tfamily\n" + ROWS,
        "protein\tstart\tend\tmotif\n" + ROWS,
        ROWS.replace("\t", ","),
        ROWS.replace("\n", "\t0.5\tby eye\n"),
    ],
)
def test_table_of_no_known_format_must_say_how_it_counts(read, text):
    with pytest.raises(InputError, match=r"add a first line `# counts from 0` .* `# counts from 1`"):
        read(text)
    assert read("# counts from 0\n" + text) == read(ROWS) == [("P1", 10, 50, "A"), ("P2", 20, 70, "B")]
    assert read('"# Counts from 1",,,\n' + text) == [("P1", 9, 50, "A"), ("P2", 19, 70, "B")]


def test_name_header_or_start_of_zero_shows_bed(read):
    text = "id\tfrom\tto\tfamily\n" + ROWS
    assert read(text, "known.bed") == read("#" + text) == read(text.replace("id", "chrom")) == read(ROWS)
    assert read(text + "P3\t0\t9\tC\n")[:2] == read(ROWS)


def test_family_without_a_go_term_gets_none(tmp_path):
    lines = "Pfam:PF00018 SH3_1 > GO:protein binding ; GO:0005515\nPfam:PF00017 SH2 > GO:.\n"
    (tmp_path / "terms").write_text(lines)
    assert read_go_terms(tmp_path / "terms", {"PF00017", "PF00018"}) == {"PF00018": ("GO:0005515",)}
