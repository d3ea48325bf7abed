"""Gene models as other programs write them: frameshifts, circles, peptides, and ids that only the proteins have."""

import pytest
from made_genomes import line
from test_project import cds
from test_project import project as project


def mrna(start, end, attributes, strand="+"):
    return line("c", "mRNA", start, end, strand, ".", attributes)


def aligned(start, end, attributes, strand="+", phase=0):
    return line("c", "CDS", start, end, strand, phase, attributes, "miniprot")


@pytest.mark.parametrize("proteins", [None, {"t": "M" * 9}, {"t": "M" * 10}])
@pytest.mark.parametrize(
    "genes",
    [
        [mrna(0, 31, "ID=t;Frameshift=1"), aligned(0, 31, "Parent=t;Frameshift=1;Target=q 1 10")],
        [mrna(0, 30, "ID=t;Frameshift=2", "-"), aligned(0, 30, "Parent=t", "-")],
        [cds(0, 30, "Parent=t;Frameshift=true")],
        [cds(0, 30, "ID=t;Gap=M3 F1 M3 R1 M4")],
        [aligned(0, 31, 'transcript_id "t";')],
        [aligned(0, 13, 'transcript_id "t";'), aligned(20, 37, 'transcript_id "t";')],
    ],
    ids=["one", "two that cancel", "older miniprot", "Gap", "GTF", "GTF, two that cancel"],
)
def test_gene_with_a_frameshift_is_not_placed_out_of_frame(project, genes, proteins):
    out = project(genes, [("t", 6, 9)], proteins)
    assert out.rows == [] and "frameshift" in out.reasons["t"]


def test_aligned_gene_without_a_frameshift_is_placed(project):
    genes = [
        mrna(0, 40, "ID=t;Frameshift=0", "-"),
        aligned(0, 20, "Parent=t", "-", 2),
        aligned(30, 40, "Parent=t", "-"),
    ]
    assert project(genes, [("t", 3, 5)]).blocks == [("c", "-", (15, 20), (30, 31))]


def test_stop_codon_out_of_frame_needs_the_protein(project):
    genes = [cds(0, 31, "Parent=t"), line("c", "stop_codon", 28, 31, "+", 0, "Parent=t")]
    assert "out of frame; give --proteins" in project(genes, [("t", 6, 9)]).reasons["t"]


@pytest.mark.parametrize("kind", ["chromosome", "plasmid", "supercontig", "region"])
@pytest.mark.parametrize(
    ("genes", "blocks"),
    [
        ([cds(88, 118, "ID=t")], [("c", "+", (0, 6)), ("c", "+", (97, 100))]),
        ([cds(-12, 18, "ID=t")], [("c", "+", (0, 6)), ("c", "+", (97, 100))]),
        ([cds(88, 18, "ID=t")], [("c", "+", (0, 6)), ("c", "+", (97, 100))]),
        ([cds(0, 18, "ID=t"), cds(88, 100, "ID=t")], [("c", "+", (0, 6)), ("c", "+", (97, 100))]),
        ([cds(82, 112, "ID=t", "-")], [("c", "-", (0, 3)), ("c", "-", (94, 100))]),
        (
            [mrna(80, 128, "ID=t"), cds(10, 28, "Parent=t"), cds(80, 92, "Parent=t")],
            [("c", "+", (10, 16)), ("c", "+", (89, 92))],
        ),
    ],
    ids=["past the end", "negative start", "end before start", "two sorted lines", "minus", "origin in an intron"],
)
def test_gene_across_the_origin_stays_on_its_contig(project, kind, genes, blocks):
    out = project([line("c", kind, 0, 100, ".", ".", "ID=chromosome:c;Is_circular=true"), *genes], [("t", 3, 6)])
    assert out.blocks == blocks


@pytest.mark.parametrize(
    "genes", [[cds(88, 118, "ID=t")], [mrna(80, 128, "ID=t"), cds(10, 28, "Parent=t"), cds(80, 92, "Parent=t")]]
)
def test_gene_past_the_end_of_an_unmarked_contig_is_not_placed(project, genes):
    others = [mrna(60, 110, "ID=u"), cds(60, 90, "Parent=u")]
    out = project(["##sequence-region   c 1 100\n", *genes, *others], [("t", 3, 6), ("u", 0, 1)])
    assert out.blocks == [("c", "+", (60, 63))] and "past the 100 bases of c" in out.reasons["t"]


def gtf(start, end, strand="+", rank=None, kind="CDS", name="t"):
    numbered = f' exon_number "{rank}";' if rank else ""
    return line("c", kind, start, end, strand, 0, f'gene_id "g{name}"; transcript_id "{name}";{numbered}')


NEIGHBOUR = gtf(30, 60, name="u")


@pytest.mark.parametrize(
    ("genes", "blocks"),
    [
        ([gtf(0, 18, rank=2), gtf(88, 100, rank=1)], [("c", "+", (0, 6)), ("c", "+", (97, 100))]),
        ([gtf(0, 12, "-", 1), gtf(82, 100, "-", 2), NEIGHBOUR], [("c", "-", (0, 3)), ("c", "-", (94, 100))]),
        (
            [gtf(0, 12, "-", 1), gtf(82, 100, "-", 2), gtf(79, 82, "-", kind="stop_codon")],
            [("c", "-", (0, 3)), ("c", "-", (94, 100))],
        ),
    ],
    ids=["ranks", "a gene between", "stop codon"],
)
def test_numbered_pieces_across_the_origin_of_a_gtf_keep_their_order(project, genes, blocks):
    assert project(genes, [("t", 3, 6)], {"t": "M" * 10}).blocks == blocks


@pytest.mark.parametrize(
    "genes",
    [
        [gtf(0, 18), gtf(88, 100)],
        [gtf(0, 18, rank=1), gtf(88, 100, rank=2)],
        [gtf(10, 28), gtf(28, 31, kind="stop_codon"), gtf(80, 92)],
        [gtf(-12, 18)],
        [gtf(88, 18)],
    ],
    ids=["no ranks", "ranks by position", "origin in an intron", "negative start", "end before start"],
)
def test_gene_across_the_origin_of_a_gtf_is_left_out_alone(project, genes):
    out = project([*genes, NEIGHBOUR], [("t", 3, 6), ("u", 0, 1)])
    assert out.blocks == [("c", "+", (30, 33))]
    assert "origin" in out.reasons["t"] or "Is_circular" in out.reasons["t"]


@pytest.mark.parametrize("others", [[], [NEIGHBOUR, gtf(120, 150, name="v")], [gtf(0, 18, name="u"), NEIGHBOUR]])
def test_spliced_gene_at_the_start_of_a_linear_contig_is_placed(project, others):
    out = project([gtf(0, 18, "-", 1), gtf(88, 100, "-", 2), *others], [("t", 3, 6)])
    assert out.blocks == [("c", "-", (12, 18), (88, 91))]


@pytest.mark.parametrize("name", ["YP_00001.1", "gi|7|ref|YP_00001.1|"])
def test_cut_protein_is_placed_only_if_it_starts_where_the_whole_does(project, name):
    out = project([cds(0, 30, "ID=t;protein_id=YP_00001.1")], [(f"{name}:1-9", 1, 2), (f"{name}:4-9", 1, 2)])
    assert (out.blocks, list(out.reasons)) == ([("c", "+", (3, 6))], [f"{name}:4-9"])


@pytest.mark.parametrize(
    ("genes", "protein"),
    [
        ([mrna(0, 30, "ID=mRNA_3;proteinId=2"), cds(0, 30, "Parent=mRNA_3")], "jgi|Made1|2|gw1.2"),
        ([cds(0, 30, 'name "a"; proteinId 2; exonNumber 1'), cds(60, 90, 'name "b"; proteinId 5')], "jgi|Made1|2|x"),
        ([mrna(0, 30, "ID=PAC:7;Name=Made.1G5.2"), cds(0, 30, "Parent=PAC:7")], "Made.1G5.2.p"),
        ([cds(0, 30, 'transcript_id "Made.1G5.2.v3.1";')], "Made.1G5.2.p"),
        ([mrna(0, 30, "ID=7;Name=Zm1_T002"), cds(0, 30, "Parent=7")], "Zm1_P002"),
    ],
)
def test_protein_from_phytozome_or_jgi_finds_its_own_isoform(project, genes, protein):
    other = protein.replace("2", "3")
    out = project(genes, [(protein, 0, 1), (other, 0, 1)])
    assert (out.blocks, list(out.reasons)) == ([("c", "+", (0, 3))], [other])


@pytest.mark.parametrize(
    ("key", "gene", "number"), [("Target_ID", "|10", "_{}"), ("ID", "|10", "_{}"), ("Target_ID", "", "")]
)
@pytest.mark.parametrize("target", ["Q1", "sp|Q1|MADE"])
def test_metaeuk_exons_are_joined_and_found_by_the_header(project, target, key, gene, number):
    tcs = f"{target}|c|-{gene}"
    ids = [f"{key}={target};TCS_ID={tcs}_CDS{number};Parent={tcs}_exon{number}".format(n, n) for n in (0, 1)]
    protein = f"{target}|c|-|90|1e-20|2|10|61|61[61]:50[50]:12[12]|30[27]:10[10]:21[18]"
    calls = [(protein, 3, 6), (target, 0, 1), (protein.replace("|-|", "|+|"), 0, 1)]
    out = project([cds(50, 62, ids[0], "-", "."), cds(10, 28, ids[1], "-", ".")], calls)
    assert out.blocks == [("c", "-", (22, 28), (50, 53))]
    assert len(out.reasons) == 2


def peptide(start, end, attributes, kind="mature_protein_region_of_CDS"):
    return line("c", kind, start, end, "+", ".", f"Parent=cds-YP_00001.1;locus_tag=gp1;{attributes}")


POLYPROTEIN = [
    cds(start, end, "ID=cds-YP_00001.1;locus_tag=gp1;protein_id=YP_00001.1;exception=ribosomal slippage")
    for start, end in [(0, 30), (29, 62)]
]


@pytest.mark.parametrize("name", ["YP_00003.1", "YP_00003", "YP_00001.1:7-20"])
@pytest.mark.parametrize("kind", ["mature_protein_region_of_CDS", "mat_peptide", "propeptide_region_of_CDS"])
def test_peptide_is_placed_across_its_polyproteins_slip(project, name, kind):
    own = "ID=id-YP_00001.1:7..20;protein_id=YP_00003.1"
    peptides = [peptide(0, 18, "protein_id=YP_00002.1"), peptide(18, 30, own, kind), peptide(29, 59, own, kind)]
    out = project(
        [*POLYPROTEIN, *peptides], [(name, 3, 6), ("YP_00002.1", 1, 2)], {name: "M" * 14, "YP_00002.1": "M" * 6}
    )
    assert out.blocks == [("c", "+", (3, 6)), ("c", "+", (27, 30)), ("c", "+", (29, 35))]


def test_peptide_does_not_take_the_names_of_its_polyprotein(project):
    out = project([*POLYPROTEIN, peptide(18, 30, "ID=p;protein_id=YP_00001.1")], [("YP_00001.1", 0, 1), ("gp1", 1, 2)])
    assert out.blocks == [("c", "+", (0, 3)), ("c", "+", (3, 6))]


def test_peptide_without_its_start_has_no_frame(project):
    out = project([*POLYPROTEIN, peptide(0, 19, "ID=p;partial=true;start_range=.,1")], [("p", 0, 1)], {"p": "M" * 6})
    assert "frame is unknown" in out.reasons["p"]


@pytest.mark.parametrize("header", [">c", ">c a contig of 40 bases, in 1 2 3 4 5 pieces"])
def test_sequences_may_follow_the_genes_without_a_fasta_line(project, header):
    assert project([cds(0, 30, "ID=t"), f"{header}\n{'ACGT' * 10}\n"], [("t", 0, 1)]).blocks == [("c", "+", (0, 3))]
