"""Finding and reading genes, which needs no model."""

import gzip
import random
import sys
from importlib.resources import files

import pyrodigal
import pytest
from Bio import SeqIO
from Bio.Data.CodonTable import unambiguous_dna_by_id
from Bio.Seq import Seq, reverse_complement, translate
from Bio.SeqFeature import Location, SeqFeature
from Bio.SeqRecord import SeqRecord
from made_genomes import bases, coding_dna

from cavscan import CavscanError, Index, read_genes, read_proteins
from cavscan.dna import reading
from cavscan.dna.code import genetic_code
from cavscan.formats.labels import label, labelled
from cavscan.formats.placed import gene_lines
from cavscan.genome.genes import Genes

WAYS = "prokaryote", "meta", "transcripts", "frames"


@pytest.fixture
def genes(tmp_path):
    def genes(text, *way, **options):
        (path := tmp_path / "dna").write_text(text)
        return list(read_genes(path, *way, threads=1, **options))

    return genes


@pytest.fixture(scope="module")
def contig(data):
    """DnaJ on the plus strand at 64 to 1195, and DapE on the other at 1299 to 2427."""
    return str(next(SeqIO.parse(data / "assembly-a.fna", "fasta")).seq)


@pytest.fixture(scope="module")
def dnaj(data):
    return {protein.id: protein.sequence for protein in read_proteins(data / "nested.faa")}["P08622"]


def coded(protein, dna, table=1):
    """What its codons on the contig translate to."""
    pieces = protein.cds.place(0, len(protein.sequence))
    parts = (dna[p.start : p.end] if p.strand == "+" else reverse_complement(dna[p.start : p.end]) for p in pieces)
    return translate("".join(parts), table)


@pytest.mark.parametrize("number", [1, 2, 4, 6, 11, 12, 25, 33])
def test_a_code_translates_as_biopython_does(number):
    dna = "".join(random.Random(number).choices("ACGT" * 8 + "NRY", k=1500))
    expected = "".join(translate(dna[at : at + 3], number) for at in range(0, 1500, 3))
    assert genetic_code(number).translate(dna.encode()).tobytes().decode() == expected.translate(
        str.maketrans("BZJ", "XXX")
    )


def test_every_code_of_ncbi_works(genes, contig):
    for number in (27, 31, max(unambiguous_dna_by_id)):  # The first two have no certain stop.
        assert genes(f">c\n{contig}", "frames", genetic_code=number)


@pytest.mark.parametrize("way", WAYS)
def test_a_protein_is_the_translation_of_its_place(genes, contig, dnaj, way):
    dna = contig + bases(random.Random(0), 2000)
    found = genes(f">c\n{dna}", way)
    assert any(protein.sequence.endswith(dnaj) for protein in found)
    assert {protein.cds.pieces[0].strand for protein in found} == {"+", "-"}
    assert [protein.id for protein in found] == [f"c_{number + 1}" for number in range(len(found))]
    for protein in found:
        assert coded(protein, dna)[1:] == protein.sequence[1:]
        assert labelled(label(protein), protein.sequence) == protein


@pytest.mark.parametrize("way", WAYS)
def test_case_rna_layout_and_empty_contigs_change_nothing(genes, contig, caplog, way):
    numbered = "".join(f"{at + 1:>9} {contig[at : at + 60]}\r\n" for at in range(0, len(contig), 60))
    clean = genes(f">c\n{contig}", way)
    for text in (contig.lower(), contig.replace("T", "U"), numbered):
        assert genes(f">empty\n\n>c more words\n{text}\n>tiny\nAC\n>gap\n{'N' * 500}\n", way) == clean
    assert "1 record without bases" in caplog.text


@pytest.mark.parametrize("way", WAYS)
def test_a_scaffolds_gap_is_no_gene_and_moves_what_follows(genes, contig, dnaj, way):
    found = genes(f">c\n{contig}{'N' * 6001}{contig}", way)
    assert [p.cds.place(0, len(p.sequence))[0].end for p in found if p.sequence.endswith(dnaj)] == [
        1192,
        1192 + len(contig) + 6001,
    ]
    assert not any("XXXX" in protein.sequence for protein in found)


@pytest.mark.parametrize("way", WAYS)
def test_an_unknown_base_costs_one_residue(genes, contig, dnaj, way):
    found = genes(f">c\n{contig[:664]}N{contig[665:]}", way)
    assert any(protein.sequence.endswith(f"{dnaj[:200]}X{dnaj[201:]}") for protein in found)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("flip", [str, reverse_complement])
def test_a_gene_that_a_contigs_end_cuts_is_kept_and_marked(genes, contig, dnaj, way, flip):
    for dna, partial, part in ((contig[:725], "C", dnaj[:220]), (contig[365:1300], "N", dnaj[101:])):
        (protein,) = (each for each in genes(f">c\n{flip(dna)}", way) if each.sequence.endswith(part))
        assert protein.cds.partial == partial and protein.description.endswith(f"partial={partial}")
        assert coded(protein, flip(dna)) == protein.sequence


@pytest.mark.parametrize("way", WAYS)
def test_the_genetic_code_is_honoured(genes, contig, dnaj, way):
    """In code 25, TGA is glycine. None of Prodigal's ready models has that code."""
    dna = contig[: 64 + 3 * 84] + "TGA" + contig[64 + 3 * 85 :]
    whole = f"{dnaj[:84]}G{dnaj[85:]}"
    assert any(whole in protein.sequence for protein in genes(f">c\n{dna}", way, genetic_code=25))
    assert not any(whole in protein.sequence for protein in genes(f">c\n{dna}", way))


def test_frames_run_through_a_pseudogenes_stop(genes, contig, dnaj):
    found = genes(f">c\n{contig[:664]}TAG{contig[667:]}", "frames")
    assert any(protein.sequence.endswith(f"{dnaj[:200]}*{dnaj[201:]}") for protein in found)


def test_frames_leave_out_most_of_random_dna_and_ask_much_of_the_rest(genes):
    found = genes(f">c\n{bases(random.Random(1), 100_000)}", "frames")
    assert 10_000 < sum(len(protein.sequence) for protein in found) < 60_000
    assert sum(min(protein.max_evalue, 0.01) for protein in found) < 0.1


def test_windows_neither_lose_nor_repeat_a_stretch(genes, contig, monkeypatch):
    monkeypatch.setattr("cavscan.dna.frames.gc_percent", lambda bases: 50)
    whole = genes(f">c\n{contig * 8}", "frames")
    monkeypatch.setattr(reading, "WINDOW", 1000)
    monkeypatch.setattr(reading, "_MARGIN", 2500)
    assert genes(f">c\n{contig * 8}", "frames") == whole


def test_a_transcript_gives_its_protein_from_either_strand_even_if_short(genes, data):
    (short,) = (each for each in SeqIO.parse(data / "assembly-b.fna", "fasta") if each.id == "b2")
    this = next(each for each in read_proteins(data / "relatives.faa") if each.id == "O32583").sequence
    found = genes(f">a\n{short.seq[:320]}\n>b\n{short.seq[:320].reverse_complement()}", "transcripts")
    assert [(each.id, each.sequence) for each in found] == [("a_1", this), ("b_1", this)]


def test_a_genome_gives_the_proteins_that_prodigal_wrote():
    """pyrodigal ships a real contig, with the output of Prodigal itself."""
    folder = files("pyrodigal") / "tests/data"
    for way, mode in (("prokaryote", "single"), ("meta", "meta")):
        theirs = [each.sequence for each in read_proteins(folder / f"SRR492066.{mode}.faa.gz")]
        assert [each.sequence for each in read_genes(folder / "SRR492066.fna.gz", way)] == theirs


def test_a_genome_in_several_contigs_is_learned_from_all_of_them(genes):
    with gzip.open(files("pyrodigal") / "tests/data/SRR492066.fna.gz", "rt") as handle:
        dna = str(next(SeqIO.parse(handle, "fasta")).seq)
    parts, finder = [dna[:15_000], dna[15_000:30_000]], pyrodigal.GeneFinder()
    with pytest.warns(UserWarning):
        finder.train(*parts)
    theirs = [gene.translate().rstrip("*") for part in parts for gene in finder.find_genes(part)]
    assert [each.sequence for each in genes(">a\n{}\n>b\n{}".format(*parts), "prokaryote")] == theirs


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (">c\nACGTACGT\n>p\nMKWVTFISLLFLFSSAYS\n", {}, "line 4: record p holds 'F'.*looks like a protein"),
        (">c\nACGT--ACGT\n", {}, "gaps.*--ungap"),
        (">c\nACGT?ACGT\n", {}, r"holds '\?', which is not a nucleotide$"),
        (">c\nACGT\n>c\nACGT\n", {}, "duplicate id c, on lines 1 and 3"),
        (">c\nACGT>d\nACGT\n", {}, "a header must start a new line"),
        ("@read\nACGT\n+\nIIII\n", {}, "FASTQ"),
        ("ACGT\n", {}, "starts with a '>id' line"),
        (">p\nMKWVTFISLL\n", {"skip_invalid": True}, "every record was skipped"),
        (">c\nACGT\n", {"genetic_code": 7}, "no genetic code 7"),
        (">c\nACGT\n", {"genetic_code": 27}, "Prodigal does not know the genetic code 27"),
    ],
)
def test_bad_input_is_named(genes, text, options, message):
    with pytest.raises(CavscanError, match=message):
        genes(text, "meta", **options)


def test_a_protein_among_contigs_can_be_skipped(genes, contig, caplog):
    assert genes(f">p\nMKWVTFISLL\n>c\n{contig}", "prokaryote", skip_invalid=True) == genes(f">c\n{contig}", "meta")
    assert caplog.text.count("record p holds") == 1


def test_without_pyrodigal_the_message_says_how_to_get_it(genes, contig, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyrodigal", None)
    assert genes(f">c\n{contig}", "frames")
    with pytest.raises(CavscanError, match="pip install pyrodigal"):
        genes(f">c\n{contig}", "meta")


def annotated(dna, features, form="genbank"):
    made = [
        SeqFeature(Location.fromstring(place, len(dna), circular=True), "CDS", qualifiers=values)
        for place, values in features
    ]
    known = {"molecule_type": "DNA", "organism": "Made up", "topology": "circular"}
    return SeqRecord(Seq(dna), "AB000001.2", "AB000001", "made", features=made, annotations=known).format(form)


@pytest.mark.parametrize("form", ["genbank", "embl"])
def test_features_give_their_proteins_and_project_reads_the_saved_genes_alike(genes, tmp_path, form):
    rng = random.Random(3)
    dna = coding_dna(rng, 400).replace("TGA", "TGG")
    places = {
        "plain": "31..120",
        "spliced": "complement(join(201..240,301..350))",
        "slipped": "join(400..444,444..488)",
        "around": "join(1141..1200,1..30)",
        "trans": "join(complement(700..729),601..660)",
    }
    text = annotated(dna, [(place, {"locus_tag": name, "product": "a; b"}) for name, place in places.items()], form)
    found = genes(text)
    assert [(each.id, each.description) for each in found] == [(name, "a; b [Made up]") for name in places]
    (saved := tmp_path / "genes.gff3").write_text("".join(line for each in found for line in gene_lines(each)))
    for protein, place in zip(found, places.values(), strict=True):
        expected = Location.fromstring(place, len(dna), circular=True).extract(Seq(dna)).translate().rstrip("*")
        assert protein.sequence[1:] == expected[1:] == coded(protein, dna)[1:]
        assert protein.cds.pieces[0].contig == "AB000001.2"
        assert [cds.pieces for cds in Genes(saved).find(protein.id)[0]] == [protein.cds.pieces]


def test_qualifiers_are_honoured_and_doubtful_features_are_named(genes, caplog):
    dna = "GTGAAATGATGGTAA" + "C" + "CTGCCCGGGTAA"
    features = [
        ("1..15", {"protein_id": "WP_1.1", "transl_table": 4}),
        ("1..15", {"protein_id": "WP_1.1", "locus_tag": "twin", "translation": "MKUW"}),
        ("<16..28", {"codon_start": 2}),
        ("1..15", {"locus_tag": "dead", "pseudo": None}),
        ("1..15", {"locus_tag": "edited", "translation": "MKWWAAAA"}),
    ]
    found = genes(annotated(dna, features))
    assert [(each.id, each.sequence, each.place(1, 3)["contig_start"]) for each in found] == [
        ("WP_1.1", "MKWW", 4),
        ("twin", "MKUW", 4),
        ("AB000001.2_3", "LPG", 20),
        ("edited", "MKWWAAAA", None),
    ]
    assert "of pseudogenes, left out: dead" in caplog.text and "no place on the contig: edited" in caplog.text


def test_prokkas_name_that_runs_into_the_length_is_kept(genes, data):
    rest = (data / "assembly-a.gbk").read_text().split("//")[0].partition("KEYWORDS")[2]
    head = "LOCUS       NODE_1_length_2491_cov_27.62282491 bp   DNA linear       20-JAN-2020\nACCESSION   \nVERSION\n"
    assert genes(f"{head}KEYWORDS{rest}//\n")[0].cds.pieces[0].contig == "NODE_1_length_2491_cov_27.6228"


def test_an_index_of_genes_that_was_released_opens_whole(data):
    assert list(Index(data / "format-1-genes.cavi")) == list(read_genes(data / "assembly-a.gbk"))


def test_genes_can_be_found_anew_in_a_genbank_file(data):
    assert list(read_genes(data / "assembly-a.gbk", "meta")) == list(read_genes(data / "assembly-a.fna", "meta"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:-200], "cut short: record a2"),
        (lambda text: text.replace(" ttaatttacc", "", 1), "a1 has 2,481 bases, but its first line says 2,491"),
        (lambda text: text.replace("     CDS ", "     RNA "), "no CDS feature gives a protein; --genes"),
        (lambda text: text.replace(" bp    DNA ", " aa        "), "a protein's record"),
        (lambda text: text + ">a\nACGT\n", "starts with LOCUS or ID"),
    ],
)
def test_a_bad_genbank_file_is_named(genes, data, change, message):
    with pytest.raises(CavscanError, match=message):
        genes(change((data / "assembly-a.gbk").read_text()))
