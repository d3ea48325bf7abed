"""Other programs' tables, and rows that people add to a table."""

import csv
import io
import json
from pathlib import Path

import pytest

from cavscan.cli.clans import shipped_motifs
from cavscan.core import Motif, Region
from cavscan.errors import InputError
from cavscan.read.annotations import read_annotation, read_regions, read_regions_on
from cavscan.read.clans import packaged_clans
from cavscan.read.examples import read_examples
from cavscan.read.features import their_answer

SEEDS = Path(__file__).parent / "fuzz" / "seeds"
PROTEINS = Path(__file__).parents[1] / "test-data" / "proteins.faa"
WEB, DBCAN, UNIPROT = ((SEEDS / name).read_text() for name in ("hmmer-web.tsv", "dbcan.out", "uniprot.tsv"))
BED = "P1\t10\t50\tA\nP2\t20\t70\tB\n"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "table").write_text(text)
        return [(each.protein, each.start, each.end, each.motif.id) for each in read_regions(tmp_path / "table")]

    return read


def as_csv(text, delimiter):
    csv.writer(saved := io.StringIO(), delimiter=delimiter).writerows(line.split("\t") for line in text.splitlines())
    return saved.getvalue()


def motifs(table, **options):
    return [example.motif.id for example in read_examples(PROTEINS, SEEDS / table, **options)]


def test_interproscan6_gives_accessions_and_no_evalue_as_a_score():
    regions = read_regions(SEEDS / "interproscan6.gff3")
    assert [each.motif.id for each in regions] == ["PF00071", "SM00173", "PS51421", "SSF52540", "G3DSA:3.40.50.300"]
    assert {region.score for region in regions} == {0}
    pfam = Region("P01112", 4, 164, Motif("PF00071", "Ras"))
    assert their_answer(read_annotation(SEEDS / "interproscan6.gff3"), {}) == [pfam]


def test_interproscan_gff3_is_picked_from_by_analysis_or_type():
    assert (
        motifs("interproscan6.gff3", feature_type="pfam") == motifs("interproscan6.gff3", name="PF00071") == ["PF00071"]
    )
    assert motifs("interproscan6.gff3", feature_type="polypeptide_region") == ["PS51421"]


@pytest.mark.parametrize("text", [WEB, "#" + WEB, WEB.partition("\n")[2], WEB.replace(">", ""), as_csv(WEB, ",")])
def test_table_of_hmmers_website_is_not_read_as_bed(read, text):
    assert read(text) == [("P01112", 4, 164, "PF00071"), ("P01112", 4, 119, "PF08477"), ("P01112", 169, 185, "PF99999")]


def test_hits_that_hmmers_website_rejects_are_not_used(run, tmp_path):
    assert motifs("hmmer-web.tsv") == ["PF00071"]
    (tmp_path / "ours").write_text("P01112\t4\t164\tPF00071\n")
    outcome = run("compare", tmp_path / "ours", SEEDS / "hmmer-web.tsv")
    assert [line.split("\t")[1] for line in outcome.out.splitlines()] == ["verdict", "agreed"]


@pytest.mark.parametrize(
    "text", ["P1\t5\t60\t4\t61\tPF00018.3\n", "P1\t5\t60\t4\t61\n", "Gene ID,Gene Start,Gene End,HMM\nP1,5,60,GH5\n"]
)
def test_part_of_a_table_that_counts_from_one_is_not_read_as_bed(read, text):
    with pytest.raises(InputError, match="counts from 1; keep all its columns"):
        read(text)


def test_reordered_table_of_another_program_is_not_read_as_bed(read):
    with pytest.raises(InputError, match="in their order"):
        read("seq id\thmm start\thmm end\thmm acc\tclan\talignment start\nP1\t1\t48\tPF00018\tCL0010\t5\n")


def test_bed_whose_names_are_numbers_is_still_bed(read):
    assert read("P1\t5\t60\t1\t900\n") == read("P1\t5\t60\t1\t61\t.\n") == [("P1", 5, 60, "1")]


def test_eggnog_names_are_scored_against_accessions(run, tmp_path):
    assert read_regions(SEEDS / "emapper.pfam") == [Region("P01112", 4, 164, Motif("Ras"), 190.0)]
    (tmp_path / "truth").write_text("P01112\t4\t164\tPF00071\n")
    assert json.loads(run("evaluate", SEEDS / "emapper.pfam", tmp_path / "truth", "--json").out)["iou80"]["f1"] == 1


def test_dbcan_has_the_protein_in_its_third_column(read):
    header, row = DBCAN.splitlines(keepends=True)
    subfamily = row.replace(".hmm", "\tGH5_2:8\t3.2.1.4:2\tplant cell wall")
    for text in (DBCAN, row, subfamily, as_csv(DBCAN, ";").replace("0.98", "0,98")):
        assert read(text) == [("P01112", 4, 164, "GH5_2")]
    assert read(DBCAN.replace("P01112", "17")) == [("17", 4, 164, "GH5_2")]
    assert read(header) == []


@pytest.mark.parametrize(("title", "nothing"), [("EC#\tHMMER", "-"), ("EC#\tdbCAN_hmm", "-"), ("EC#\tHMMER", "N")])
def test_dbcans_overview_gives_the_domains_that_hmmer_found(read, title, nothing):
    text = f"Gene ID\t{title}\t#ofTools\np\t3.2.1.4:2|-\tGH5_2(5-164)+CBM6(170-180)\t3\nq\t-\t{nothing}\t1\n"
    saved = as_csv(text.replace("Gene ID", "GENE ID"), ",")
    assert read(text) == read(saved) == [("p", 4, 164, "GH5_2"), ("p", 169, 180, "CBM6")]
    with pytest.raises(InputError, match=r"line 2: column 3 holds 'CBM6'"):
        read(text.replace("(170-180)", ""))


@pytest.mark.parametrize(
    ("name", "accession", "motif"),
    [
        ("GH5_2.hmm", "-", "GH5_2"),
        ("GT2_Glycos_transf_2.hmm", "PF00535.25", "GT2_Glycos_transf_2"),
        ("GH5_e1.hmm|GH5:38|3.2.1.4:3", "-", "GH5_e1"),
        ("rpmI_bact", "TIGR00001.1", "TIGR00001"),
        ("blaOXA-48", "NF000387.2", "NF000387"),
        ("K00001", "-", "K00001"),
    ],
)
def test_profile_has_one_id_in_every_table(read, name, accession, motif):
    """It is the id that `train --hmm` gives."""
    domtblout = f"P01112 - 189 {name} {accession} 162 1e-50 190 0 1 1 1e-54 1e-50 190 0 1 160 5 164 4 165 0.99 -\n"
    other = DBCAN.replace("GH5_2.hmm", name) if ".hmm" in name else f"P01112\t4\t164\t{accession.strip('-') or name}\n"
    assert read(domtblout + "# Program: hmmsearch\n") == read(other) == [("P01112", 4, 164, motif)]


@pytest.mark.parametrize(
    ("option", "inner", "kept"), [("--cut_ga", "PF99998", 2), ("-E 1", "PF99998", 1), ("--cut_ga", "NF999998", 1)]
)
def test_nested_family_without_a_clan_stays_if_it_passed_pfams_threshold(read, tmp_path, option, inner, kept):
    row = "p - 500 A {} 400 1e-50 190 0 1 1 1e-54 1e-50 {} 0 1 60 {} {} 1 500 0.99 -\n"
    trailer = f"# Program: hmmsearch\n# Option settings: hmmsearch {option} a b\n"
    read(row.format("PF99999", 190, 20, 480) + row.format(inner, 40, 110, 160) + trailer)
    assert len(their_answer(read_annotation(tmp_path / "table"), {})) == kept


def test_search_on_hmmers_website_is_read_by_its_targets(read, tmp_path):
    new, chance = (SEEDS / "hmmer-web-search.tsv").read_text(), ("P01112", 169, 185, "Query")
    old = new.replace("Query Name", "Query Name\tQuery Accession").replace("\tQuery\t", "\tQuery\t\t")
    for text in (new, old, as_csv(new, ",")):
        assert read(text) == [("P01112", 4, 164, "Query"), chance]
        assert [(it.start, it.end) for it in read_examples(PROTEINS, tmp_path / "table")] == [(4, 164)]


def test_scan_on_hmmers_website_needs_its_protein(read, tmp_path):
    text = (
        "Family id\tFamily Accession\tClan\tEnv. Start\tEnv. End\tAli. Start\tAli. End\tModel Start\tModel End\n"
        'Ras\tPF00071.9\tCL0023\t4\t165\t5\t164\t1\t160\t190\t1.00e-50\t1.00e-54\t"Ras family"\n'
        'Roc\tPF08477.9\tCL0023\t5\t120\t5\t119\t1\t118\t60.5\t1.00e-15\t1.00e-19\t"Ras of Complex"\n'
    )
    with pytest.raises(InputError, match="add a first column with the id"):
        read(text)
    assert len(read("".join(f"P01112\t{line}\n" for line in text.splitlines()))) == 2
    best = Region("P01112", 4, 164, Motif("PF00071", "Ras", "Ras family", "CL0023"), 190)
    assert their_answer(read_annotation(tmp_path / "table"), {}) == [best]


def test_hit_that_pfam_scan_marks_as_not_significant_is_no_example(read, tmp_path):
    read("".join(f"P01112 {n} 99 1 99 PF0000{n}.1 A Domain 1 99 99 20.5 1e-3 {n - 1} No_clan\n" for n in (1, 2)))
    assert motifs(tmp_path / "table") == ["PF00002"]


def test_eggnogs_row_for_a_protein_without_hits_is_no_fault(read):
    nothing, hits = "P09067" + "\t-" * 9 + "\n", (SEEDS / "emapper.pfam").read_text()
    assert read(nothing + hits + nothing) == [("P01112", 4, 164, "Ras")]


@pytest.mark.parametrize(
    "dna", ["esl-translate\tCDS\t1\t570\t.\t+\t0", "provided_by_user\tnucleic_acid\t1\t570\t.\t+\t."]
)
def test_interproscans_gff3_of_dna_is_not_read_as_residues(read, dna):
    match = "c\tPfam\tpolypeptide_domain\t13\t492\t.\t+\t0\tName=Ras;Alias=PF00071;Parent=o;representative=true\n"
    with pytest.raises(InputError, match=r"line 2: .*annotates DNA"):
        read(f"##gff-version 3\nc\t{dna}\tID=o\n{match}")


def test_interproscans_answer_has_our_analyses_and_no_prediction_of_pfam(read, tmp_path):
    tsv, gff3 = ((SEEDS / name).read_text() for name in ("interproscan.tsv", "interproscan6.gff3"))
    predicted = (
        tsv.splitlines()[0].replace("\tT\t", "\tInterPro-N\t") + "\n" + tsv,
        gff3.splitlines()[2].replace("\tPfam\t", "\tInterPro-N\t") + "\n" + gff3,
    )
    for text in predicted:
        read(text)
        answer = their_answer(read_annotation(tmp_path / "table"), {}, {"SM00173", "PF00071"})
        assert [region.motif.id for region in answer] == ["PF00071", "SM00173"]


def test_families_that_are_not_shipped_have_their_clans_and_names(run, tmp_path):
    shipped = {motif.id for motif in shipped_motifs()}
    family = min(family for family, clan in packaged_clans().items() if clan == "CL0023" and family not in shipped)
    for name, label in (("ours", "PF00071"), ("theirs", f"{family}|Rare"), ("named", "Rare")):
        (tmp_path / name).write_text(f"P01112\t4\t164\t{label}\n")
    assert "1 same clan" in run("compare", tmp_path / "ours", tmp_path / "theirs").err
    assert json.loads(run("evaluate", tmp_path / "named", tmp_path / "theirs", "--json").out)["iou80"]["f1"] == 1


def test_entry_that_two_ids_were_mapped_to_counts_once(read):
    text = "From\tEntry\tDomain [FT]\n" + "".join(f'{id}\tP01112\tDOMAIN 5..164; /note="Ras"\n' for id in "ab")
    assert read(text) == [("P01112", 4, 164, "Ras")]


@pytest.mark.parametrize(
    "text", [UNIPROT, as_csv(UNIPROT, "\t"), as_csv(UNIPROT, ","), "My export\n\n" + as_csv(UNIPROT, ";")]
)
def test_uniprot_table_gives_the_domains_of_known_place(read, text):
    assert read(text) == [
        ("P01112", 0, 20, "Little_knot"),
        ("P01112", 30, 50, "Little_knot"),
        ("P01112", 100, 120, "C2H2-type"),
    ]


def test_other_columns_of_uniprots_table_are_read_on_request():
    (example,) = read_examples(PROTEINS, SEEDS / "uniprot.tsv", feature_type="Region")
    assert (example.start, example.end, example.motif.id) == (129, 130, "Hinge")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Entry\tLength\tMass\nP01112\t189\t21298\n", "line 1: .*has no features"),
        (UNIPROT.replace("31..50", "31-50"), "line 2: column 5 holds 'DOMAIN 31-50"),
        (UNIPROT.replace("31..50", "51..50"), "line 2: the start, 51, is after the end"),
    ],
)
def test_uniprot_table_that_cannot_be_used_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_own_table_headed_entry_is_not_uniprots(read):
    assert read("# counts from 0\nEntry\tFrom\tTo\tMotif\n" + BED) == read(BED)


@pytest.mark.parametrize(
    ("notes", "expected"),
    [
        ("a:Knot 1|a:Knot 2; atypical|b:Knot 2|c:Knot", "Knot Knot Knot Knot"),
        ("a:Knot 3|a:Knot 4|a:Knot 6|b:Knot 20", "Knot Knot Knot Knot_20"),
        ("a:Knot|b:Knot 2", "Knot Knot"),
        ("a:Lyase 1|b:Lyase 2", "Lyase_1 Lyase_2"),
        ("a:Lyase 5|a:Lyase 26", "Lyase_5 Lyase_26"),
        ("a:Lyase family 1|a:Lyase family 2", "Lyase_family_1 Lyase_family_2"),
        ("a:Lyase family 7 1|a:Lyase family 7 2|b:Lyase family 7", "Lyase_family_7 " * 3),
    ],
)
def test_only_copy_numbers_are_taken_off_uniprots_names(read, notes, expected):
    pairs = [each.split(":") for each in notes.split("|")]
    gff = "".join(f"{id}\tUniProtKB\tDomain\t1\t9\t.\t.\t.\tNote={note.replace(';', '%3B')}\n" for id, note in pairs)
    table = "Entry\tDomain [FT]\n" + "".join(f'{id}\tDOMAIN 1..9; /note="{note}"\n' for id, note in pairs)
    assert [row[3] for row in read(gff)] == [row[3] for row in read(table)] == expected.split()


def test_sequences_end_a_gff3_without_a_directive(read):
    text = "a\t.\tdomain\t1\t3\t.\t.\t.\tName=x\n>a one\nMKW\n"
    assert read(text) == read(text.replace(">a one", '">a one"')) == [("a", 0, 3, "x")]


@pytest.mark.parametrize("header", ["", "id\tfrom\tto\tfamily\n"])
@pytest.mark.parametrize("row", ["P0\tNA\tNA\tA", "P0\t\t\tA", "P0\t#N/A\t#N/A\tA", "P0\t?\t?", "P0\tNA\t\tA"])
def test_first_row_without_positions_is_not_taken_for_a_header(read, header, row):
    with pytest.raises(InputError, match=f"line {1 + bool(header)}: the start"):
        read(f"{header}{row}\n{BED}")


def test_first_row_with_words_for_positions_is_named(read, caplog):
    told = "# counts from 0\n"
    assert read(f"{told}V1\tV2\tV3\tV4\n{BED}") == read(f"{told}P01112\tN-term\tC-term\tA\n{BED}") == read(BED)
    (message,) = caplog.messages
    assert "line 2: taken for a header" in message


def test_na_is_an_id_like_any_other(read):
    assert read("NA\t1\t9\tA\n") == [("NA", 1, 9, "A")]


@pytest.mark.parametrize("row", ["Total\t30\t120", "Grand Total\t30\t120\t2", "MEAN:\t15\t60\t-", "合計\t30\t120\t"])
def test_row_of_sums_is_no_region(read, row):
    with pytest.raises(InputError, match=r"line 3: .*(sums up other rows|motif .* is missing)"):
        read(f"{BED}{row}\n")


def test_row_of_sums_is_no_region_in_a_table_without_motifs(read):
    assert len(read("MAX\t10\t50\nSUM1\t20\t70\n")) == 2
    with pytest.raises(InputError, match="line 3: 'Total' sums up"):
        read("MAX\t10\t50\nSUM1\t20\t70\nTotal\t30\t120\n")


@pytest.mark.parametrize("probability", ["992", "-0.1"])
def test_probability_in_gff3_lies_between_0_and_1(read, probability):
    with pytest.raises(InputError, match=r"line 1: .*between 0 and 1"):
        read(f"a\tcavscan\tdomain\t1\t9\t5\t.\t.\tmotif=x;probability={probability}\n")


@pytest.mark.parametrize("order", [1, -1])
def test_the_table_of_a_search_is_an_annotation_without_its_chance_hits(tmp_path, order):
    header, *found = (SEEDS / "ubiquitin-hits.tsv").read_text().splitlines(keepends=True)
    (table := tmp_path / "hits.tsv").write_text("".join([header, *found[:2], found[2].replace("yes", "no")][::order]))
    lengths = {"Q15843": 81, "P63165": 101, "P61960": 85}
    assert len(read_regions(table)) == 3
    assert read_regions_on(table, lengths, "proteins")[::order] == [
        Region("Q15843", 0, 76, Motif("ubiquitin"), 116.3),
        Region("P63165", 21, 97, Motif("ubiquitin"), 30.9),
    ]


def test_a_chance_hit_in_the_gff3_of_a_search_is_not_laid_on_a_protein(tmp_path):
    rows = (f"P\tcavscan\tpolypeptide_region\t{n}\t60\t9\t.\t.\tmotif=q;significant={n > 1}\n" for n in (1, 2))
    (table := tmp_path / "hits.gff3").write_text("".join(rows).replace("True", "true").replace("False", "false"))
    assert [region.start for region in read_regions_on(table, {"P": 60}, "proteins")] == [1]


@pytest.mark.parametrize("motif", ["loop1.2", "-a-"])
def test_a_signature_in_interproscan_s_columns_keeps_its_spelling(read, motif):
    assert read(f"P\t-\t90\tcavscan\t{motif}\t-\t1\t50\t0.1\tT\t-\t-\t-\n") == [("P", 0, 50, motif)]
