import random

import numpy as np
import pytest
from Bio.Seq import reverse_complement, translate
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from made_genomes import PIPELINES, bases, coding_dna, cut, line, make_gene, prodigal, tool

from cavscan.core import Call, Motif, Protein, Result
from cavscan.formats import bed, bedgraph, tsv


@pytest.fixture
def project(run, tmp_path):
    """Runs the command on texts. The outcome gains `blocks` (by BED12 line) and `reasons` (by unplaced protein)."""

    class Outcome:
        def __init__(self, genes, calls, proteins=None, *options):
            (tmp_path / "genes").write_text("".join(genes))
            rows = (f"{p}\t{start}\t{end}\tM{n}\t7\t.\n" for n, (p, start, end) in enumerate(calls))
            (tmp_path / "calls").write_text(calls if isinstance(calls, str) else "".join(rows))
            if proteins is not None:
                (tmp_path / "faa").write_text("".join(f">{name}\n{text}\n" for name, text in proteins.items()))
                options = (*options, "--proteins", tmp_path / "faa")
            self.bed, self.gff3, unplaced = tmp_path / "out.bed", tmp_path / "out.gff3", tmp_path / "unplaced.tsv"
            outputs = ("--bed", self.bed, "--gff3", self.gff3, "--unplaced", unplaced)
            result = run("project", *map(str, (tmp_path / "calls", "--genes", tmp_path / "genes", *outputs, *options)))
            self.code, self.err = result.code, result.err
            if self.code == 0:
                self.rows = [row.split("\t") for row in self.bed.read_text().splitlines()]
                self.blocks = [(row[0], row[5], *spans(row)) for row in self.rows]
                self.reasons = {row.split("\t")[0]: row.split("\t")[4] for row in unplaced.read_text().splitlines()[1:]}

    return Outcome


def spans(row):
    starts = [int(row[1]) + int(offset) for offset in row[11].split(",")]
    return [(start, start + int(size)) for start, size in zip(starts, row[10].split(","), strict=True)]


def cds(start, end, attributes, strand="+", phase=0, contig="c"):
    return line(contig, "CDS", start, end, strand, phase, attributes)


def write_tracks(folder, lengths, tracks):
    folder.mkdir(exist_ok=True)
    (folder / bedgraph.LENGTHS).write_text("".join(f"{name}\t{length}\n" for name, length in lengths.items()))
    for motif, by_protein in tracks.items():
        blocks = [bedgraph.track_lines(name, np.float32(values)) for name, values in by_protein.items()]
        (folder / bedgraph.file_name(motif)).write_bytes(b"".join(blocks))


def assert_indexable(path, preset):
    tool("bedtools", "sort", "-i", path)
    tool("bgzip", "-kf", path)
    tool("tabix", "-f", "-p", preset, f"{path}.gz")


@pytest.mark.parametrize("pipeline", PIPELINES)
@settings(derandomize=True, max_examples=4, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(seed=st.integers(0, 10**6))
def test_projected_calls_translate_to_their_residues(project, tmp_path, pipeline, seed):
    rng = random.Random(seed)
    genes = [make_gene(rng, number, spliced=pipeline is not prodigal) for number in range(30)]
    lines, proteins, calls, segments, values, per_base = [], {}, [], [], {}, {}
    for gene in genes:
        name, own = pipeline(gene)
        lines += own
        padding = "X" if gene.phase and name.startswith("ENS") else ""
        proteins[name] = sequence = padding + gene.protein
        for start, end in [(0, len(sequence)), sorted(rng.sample(range(1, len(sequence) + 1), 2))]:
            calls.append((name, start, end))
            segments.append(sequence[start:end].removeprefix("X"))
        values[name] = [rng.randint(-2, 2) for _ in sequence]
        for index, position in enumerate(gene.positions[gene.phase : -3]):
            per_base[gene.contig, position] = values[name][len(padding) + index // 3]
    rng.shuffle(lines)
    genome = tmp_path / "genome.fna"
    genome.write_text("".join(f">{gene.contig}\n{gene.dna}\n" for gene in genes))
    write_tracks(tmp_path / "tracks", {name: len(text) for name, text in proteins.items()}, {"M": values})

    out = project(lines, calls, proteins, "--tracks", tmp_path / "tracks", "--genome-tracks", tmp_path / "placed")

    assert out.reasons == {}
    found = sorted((int(name[1:]), translate(dna), len(dna)) for name, dna in cut(out.bed, genome))
    assert found == [(number, segment, 3 * len(segment)) for number, segment in enumerate(segments)]
    parts = [row.split("\t") for row in out.gff3.read_text().splitlines() if "\tmatch_part\t" in row]
    assert sorted((row[0], row[6], (int(row[3]) - 1, int(row[4]))) for row in parts) == sorted(
        (contig, strand, block) for contig, strand, *blocks in out.blocks for block in blocks
    )
    track = [row.split("\t") for row in (tmp_path / "placed" / "M.bedgraph").read_text().splitlines()]
    covered = [((row[0], base), float(row[3])) for row in track for base in range(int(row[1]), int(row[2]))]
    assert covered == sorted(per_base.items())


@pytest.mark.parametrize("calls", [0, 3])
def test_outputs_pass_gt_bedtools_and_tabix(project, tmp_path, calls):
    genes = [cds(start, start + 30, "Parent=a%3Bb", "-", contig="c%3B1") for start in (0, 50)]
    motif = Motif("PF00018", "SH3 a;b=c", "50%, & more", "CL0010")
    made = tuple(Call("a;b", start, 19 - start, motif, 100.0, 1e-9, partial="N") for start in range(calls))
    write_tracks(tmp_path / "tracks", {"a;b": 19}, {"../PF00018": {"a;b": range(19)} if calls else {}})
    text = tsv.HEADER + tsv.text(Result(Protein("a;b", "A" * 19), made))

    out = project(genes, text, None, "--tracks", tmp_path / "tracks", "--genome-tracks", tmp_path / "placed")

    assert [row[:1] + row[3:6] for row in out.rows] == [["c;1", "PF00018|SH3_a;b=c", "500", "-"]] * calls
    assert out.gff3.read_text().count("protein=a%3Bb;residues=2-18;") == bool(calls)
    tool("gt", "gff3validator", "-typecheck", "so", out.gff3)
    assert_indexable(out.gff3, "gff")
    assert_indexable(out.bed, "bed")
    assert_indexable(tmp_path / "placed" / bedgraph.file_name("../PF00018"), "bed")


def test_split_codons_give_exact_bed12_on_standard_output(run, tmp_path):
    (tmp_path / "genes").write_text(
        cds(10, 20, "Parent=t", "-", 1) + cds(100, 111, "Parent=t", "-") + "##FASTA\n>c\nAC\n"
    )
    (tmp_path / "calls").write_text("t\t2\t5\tPF1|x\t640\t.\n")
    result = run("project", str(tmp_path / "calls"), "--genes", str(tmp_path / "genes"))
    assert result.out == "c\t16\t105\tPF1|x\t640\t-\t16\t105\t0\t2\t4,5\t0,84\n"


def test_losers_are_not_projected(project):
    calls = (Call("t", 0, 5, Motif("A"), 50.0), Call("t", 1, 5, Motif("B"), 20.0, lost_to="A"))
    out = project([cds(0, 30, "ID=t")], bed.text(Result(Protein("t", "A" * 9), calls)))
    assert [row[3:5] for row in out.rows] == [["A", "333"]]


@pytest.mark.parametrize(
    ("stop", "fitting"), [(None, {9, 10}), ((27, 30), {9}), ((30, 33), {10})], ids=["unstated", "inside", "outside"]
)
def test_protein_of_the_wrong_length_is_not_placed(project, stop, fitting):
    genes = [cds(0, 30, "Parent=t"), *([line("c", "stop_codon", *stop, "+", 0, "Parent=t")] if stop else [])]
    for length in range(8, 12):
        out = project(genes, [("t", 1, 3)], {"t": "M" * length + "*"})
        assert out.blocks == ([("c", "+", (3, 9))] if length in fitting else [])
        assert (f"t: it has {length} residues, but the CDS of t has 10 codons" in out.err) != (length in fitting)


def test_genes_with_ncbi_placeholder_transcript_do_not_share_stop_codons(project):
    ids = 'gene_id "{0}"; transcript_id "unknown_transcript_1"; protein_id "{0}.1";'.format
    stops = [line("c", "stop_codon", start, start + 3, "+", 0, ids(gene)) for gene, start in (("a", 30), ("b", 27))]
    out = project([cds(0, 30, ids("a")), cds(12, 27, ids("b")), *stops], [("a.1", 9, 10)], {"a.1": "M" * 10})
    assert out.blocks == [("c", "+", (27, 30))]


def test_partial_last_codon_is_left_off(project):
    out = project([cds(0, 32, "ID=t")], [("t", 8, 11), ("t", 10, 11)], {"t": "M" * 11})
    assert (out.blocks, out.reasons) == ([("c", "+", (24, 30))], {"t": "the call covers no whole codon"})


def test_every_unplaced_protein_is_named(project):
    genes = [cds(0, 30, "ID=short"), cds(0, 30, "ID=unlisted")]
    out = project(genes, [("short", 5, 50), ("lost", 0, 3), ("unlisted", 0, 3)], {"short": "M" * 9, "no_call": "MM"})
    assert out.rows == []
    assert out.reasons == {
        "short": "the call lies past the end of its CDS of 9 codons",
        "lost": "no CDS has this id",
        "unlisted": "it is not among the proteins, so its length cannot be checked",
        "no_call": "no CDS has this id",
    }
    assert all(f"not placed: {name}: " in out.err for name in out.reasons)


def test_ensembl_partial_start_is_not_guessed_without_proteins(project):
    genes = [cds(0, 32, "ID=CDS:ENSP01;Parent=transcript:ENST01;protein_id=ENSP01", phase=2)]
    assert "--proteins" in project(genes, [("ENSP01.3", 1, 2)]).reasons["ENSP01.3"]
    assert project(genes, [("ENSP01.3", 1, 2)], {"ENSP01.3": "X" + "M" * 9}).blocks == [("c", "+", (2, 5))]
    assert project(genes, [("ENST01", 1, 2)], {"ENST01": "M" * 10}).blocks == [("c", "+", (5, 8))]


def test_phase_of_the_first_cds_counts_without_proteins(project):
    assert project([cds(0, 31, "ID=t", "-", 1)], [("t", 0, 2)]).blocks == [("c", "-", (24, 30))]


@pytest.mark.parametrize(
    "genes",
    [
        [cds(0, 30, "ID=t;exception=annotated by transcript or proteomic data")],
        [cds(0, 10, "ID=t"), cds(20, 41, "ID=t")],
    ],
    ids=["exception", "phases"],
)
def test_doubtful_cds_needs_its_protein(project, genes):
    assert "--proteins" in project(genes, [("t", 0, 2)]).reasons["t"]
    assert project(genes, [("t", 0, 2)], {"t": "M" * 10}).blocks == [("c", "+", (0, 6))]


@pytest.mark.parametrize(
    ("attributes", "protein", "placed"),
    [
        ("ID=cds-XP_000001.1;protein_id=XP_000001.1", "XP_000001", True),
        ("ID=cds-XP_000001.1;protein_id=XP_000001.1", "gi|12|ref|XP_000001.1|", True),
        ("ID=cds-XP_000001.1;protein_id=XP_000001.1", "lcl|NC_000913.3_prot_XP_000001.1_7", True),
        ("ID=cds-XP_000001.1;protein_id=XP_000001.1", "XP_000001.2", False),
        ("ID=cds-A_1;protein_id=gnl|centre|A_1", "A_1", True),
        ("ID=x;Parent=rna-XM_1.1", "XM_1.1", True),
        ("ID=x;locus_tag=AT1G01010", "AT1G01010", True),
        ("ID=x;locus_tag=AT1G01010", "AT1G01010.2", False),
        ('transcript_id "ENST01.2"; protein_id "ENSP01.3";', "ENSP01.3|ENST01.2|ENSG01.1|-|305", True),
        ('gene_id "ENSG01.1"; transcript_id "ENST01.2"; protein_id "ENSP01.3";', "ENSP02.1|ENST02.1|ENSG01.1", False),
        ('transcript_id "ENST01"; protein_id "ENSP01"; protein_version "3";', "ENSP01.4", False),
        ('transcript_id "ENST01"; transcript_version "2"; protein_id "ENSP01"; protein_version "3";', "ENST01.2", True),
        ('transcript_id "g1.t1"; gene_id "g1";', "c.g1.t1", True),
        ('transcript_id "g1.t1"; gene_id "g1";', "g1.t2", False),
    ],
)
def test_id_spellings_match_but_never_another_version_or_isoform(project, attributes, protein, placed):
    assert project([cds(0, 30, attributes)], [(protein, 0, 1)]).blocks == [("c", "+", (0, 3))] * placed


def test_protein_feature_names_its_transcript(project):
    genes = [cds(0, 30, "Parent=FBtr01"), line("c", "protein", 0, 27, "+", ".", "ID=FBpp01;Derives_from=FBtr01")]
    assert project(genes, [("FBpp01", 0, 1)]).blocks == [("c", "+", (0, 3))]


def test_prodigal_id_is_not_mistaken_on_numbered_contigs(project):
    genes = [cds(0, 30, "ID=1_1;start_type=ATG", contig="2"), cds(60, 90, "ID=2_1;start_type=ATG", contig="1")]
    assert project(genes, [("1_1", 0, 1)]).blocks == [("1", "+", (60, 63))]


def test_one_protein_id_is_placed_at_each_of_its_genes(project):
    genes = [
        cds(0, 30, "ID=cds-WP_1.1;Parent=gene-a;protein_id=WP_1.1"),
        cds(60, 90, "ID=cds-WP_1.1-2;Parent=gene-b;protein_id=WP_1.1"),
        cds(0, 30, "ID=cds-WP_1.1-3;Parent=gene-c;protein_id=WP_1.1", "-", contig="d"),
    ]
    assert project(genes, [("WP_1.1", 0, 1)]).blocks == [("c", "+", (0, 3)), ("c", "+", (60, 63)), ("d", "-", (27, 30))]


@pytest.mark.parametrize(
    ("genes", "reason"),
    [
        ([cds(0, 30, "Parent=t"), cds(0, 30, "Parent=t", contig="d")], "ambiguous"),
        ([cds(0, 30, "ID=a;locus_tag=t"), cds(3, 33, "ID=b;locus_tag=t")], "ambiguous"),
        (
            [line("c", kind, at, at + 15, "+", 0, "t") for at in (0, 60) for kind in ("transcript", "CDS")],
            "several transcripts",
        ),
        ([cds(0, 15, "Parent=t"), cds(3, 18, "Parent=t")], "overlap"),
        ([cds(0, 15, "Parent=t"), cds(30, 45, "Parent=t", "-")], "order"),
        ([cds(0, 30, "Parent=t", ".")], "no strand"),
    ],
)
def test_ambiguous_gene_is_refused_though_its_length_fits(project, genes, reason):
    out = project(genes, [("t", 0, 2)], {"t": "M" * 9})
    assert out.rows == []
    assert reason in out.reasons["t"]


def test_isoforms_share_lines_and_an_mrna_has_two_cds(project):
    genes = [
        cds(0, 9, "Parent=t1,t2"),
        cds(20, 29, "Parent=t1"),
        cds(40, 49, "Parent=t2"),
        *(cds(start, end, f"ID={name};Parent=t3") for name, start, end in [("a", 0, 30), ("b", 9, 30)]),
    ]
    out = project(genes, [("t1", 2, 4), ("t2", 2, 4), ("b", 0, 1), ("t3", 0, 1)])
    assert out.blocks == [("c", "+", (6, 9), (20, 23)), ("c", "+", (6, 9), (40, 43)), ("c", "+", (9, 12))]
    assert list(out.reasons) == ["t3"]


@pytest.mark.parametrize(
    ("layout", "attributes", "lines"),
    [
        ([("c", 0, 30, "+"), ("c", 29, 59, "+")], "exception=ribosomal slippage", 2),
        ([("c", 31, 61, "-"), ("c", 0, 30, "-")], "exception=ribosomal slippage", 1),
        ([("c", 60, 89, "-"), ("d", 10, 21, "+"), ("c", 0, 20, "+")], "exception=trans-splicing", 3),
        ([("c", 60, 90, "+"), ("c", 0, 30, "+")], "exception=trans-splicing", 2),
        ([("c", 30, 50, "+"), ("c", 0, 20, "+"), ("c", 60, 80, "+")], "exon_number={n}", 2),
        ([("c", 80, 100, "+"), ("c", 0, 40, "+")], "", 2),
        ([("c", 80, 140, "+")], "", 2),
        ([("c", 80, 140, "-")], "", 2),
    ],
    ids=["slip back", "slip on", "trans", "trans on one strand", "ranked", "origin", "past the end", "past, minus"],
)
def test_discontinuous_gene_gives_parts_that_translate_in_order(project, tmp_path, layout, attributes, lines):
    rng = random.Random(1)
    contigs = {"c": coding_dna(rng, 33) + "A", "d": bases(rng, 30)}
    genes, dna = [line("c", "region", 0, 100, "+", ".", "ID=c;Is_circular=true")], ""
    for n, (contig, start, end, strand) in enumerate(layout, 1):
        genes.append(cds(start, end, f"ID=t;{attributes.format(n=n)}", strand, -len(dna) % 3, contig))
        piece = (contigs[contig] * 2)[start:end]
        dna += piece if strand == "+" else reverse_complement(piece)
    genome = tmp_path / "genome.fna"
    genome.write_text("".join(f">{name}\n{text}\n" for name, text in contigs.items()))

    out = project(genes, [("t", 1, 19)], {"t": "M" * 19})

    matches = [row for row in out.gff3.read_text().splitlines() if "protein_match" in row]
    order = [row.partition(";part=")[2] for row in matches]
    assert "".join(part for _, (_, part) in sorted(zip(order, cut(out.bed, genome), strict=True))) == dna[3:57]
    assert len(out.rows) == lines
    tool("gt", "gff3validator", "-typecheck", "so", out.gff3)


def test_trans_spliced_gene_of_a_sorted_file_is_refused(project):
    own = "ID=t;exception=trans-splicing"
    genes = [cds(0, 30, own), line("c", "gene", 60, 90, "+", ".", "ID=g"), cds(60, 90, own)]
    assert "order" in project(genes, [("t", 0, 2)]).reasons["t"]


def test_overlapping_isoforms_keep_the_highest_value_and_old_tracks_go(project, tmp_path):
    genes = [cds(0, 9, "ID=a"), cds(4, 13, "ID=b"), cds(0, 30, "ID=wrong")]
    lengths, options = {"a": 3, "b": 3, "wrong": 2}, ("--tracks", tmp_path / "in", "--genome-tracks", tmp_path / "out")
    write_tracks(tmp_path / "in", lengths, {"Old": {"a": [1, 1, 1]}})
    project(genes, [], None, *options)
    (tmp_path / "in" / "Old.bedgraph").unlink()
    write_tracks(tmp_path / "in", lengths, {"M": {"a": [1, 5, -2], "b": [3, -1, -1], "wrong": [9, 9]}})

    out = project(genes, [], None, *options)

    assert {path.name: path.read_text() for path in (tmp_path / "out").glob("[!.]*")} == {
        "M.bedgraph": "c\t0\t3\t1.000\nc\t3\t6\t5.000\nc\t6\t7\t3.000\nc\t7\t13\t-1.000\n"
    }
    assert list(out.reasons) == ["wrong"]


@pytest.mark.parametrize(
    ("genes", "message"),
    [
        ([cds(0, 30, "ID=t"), cds(0, 30, "ID=u", phase=3)], "genes, line 2: the phase"),
        ([cds(0, 30, "ID=t"), "c\tmade\tCDS\t40\t5"], "genes, line 2: GFF3 and GTF have nine columns"),
        ([cds(0, 30, "ID=t", contig="c%09d")], "genes, line 1: the contig"),
        ([cds(-1, 30, "ID=t")], "genes, line 1: the start is 0, but this format counts from 1"),
        ([line("c", "exon", 0, 30, "+", ".", "Parent=t")], "genes: has no CDS lines"),
    ],
)
def test_bad_genes_name_the_line_and_keep_the_old_output(project, tmp_path, genes, message):
    (tmp_path / "out.bed").write_text("old")
    out = project(genes, [("t", 0, 2)])
    assert (out.code, out.bed.read_text()) == (1, "old")
    assert message in out.err


def test_tracks_need_a_folder_to_go_to(project, tmp_path):
    assert project([cds(0, 30, "ID=t")], [], None, "--tracks", tmp_path).code == 2
