"""Synthetic genes, written as each annotation pipeline writes them, and real bedtools to read them back."""

import random
import subprocess
from dataclasses import dataclass
from itertools import pairwise

from Bio.Data.CodonTable import standard_dna_table
from Bio.Seq import reverse_complement, translate

CODONS = sorted(standard_dna_table.forward_table)


def tool(*command):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stdout


def coding_dna(rng, residues):
    return "".join(rng.choices(CODONS, k=residues))


def bases(rng, count):
    return "".join(rng.choices("ACGT", k=count))


def cut(bed, genome):
    """The name and the spliced bases of each BED12 line."""
    genome.with_name(genome.name + ".fai").unlink(missing_ok=True)
    table = tool("bedtools", "getfasta", "-fi", genome, "-bed", bed, "-split", "-s", "-nameOnly", "-tab")
    return [(name[:-3], dna) for name, dna in map(str.split, table.splitlines())]


def line(contig, kind, start, end, strand, phase, attributes, source="made"):
    """A GFF line, from 0-based half-open positions."""
    return f"{contig}\t{source}\t{kind}\t{start + 1}\t{end}\t.\t{strand}\t{phase}\t{attributes}\n"


@dataclass
class Gene:
    number: int
    strand: str
    dna: str
    """The whole contig."""
    protein: str
    phase: int
    positions: list[int]
    """Of each base of the CDS with its stop codon, from 5' to 3'."""

    @property
    def contig(self):
        return f"ctg{self.number}"

    def lines(self, kind, attributes, *, stop=True, source="made"):
        """CDS or stop_codon lines. `{n}` in the attributes is the line's number."""
        positions = self.positions[-3:] if kind == "stop_codon" else self.positions[: None if stop else -3]
        phase = 0 if kind == "stop_codon" else self.phase
        breaks = [0, *(i for i in range(1, len(positions)) if abs(positions[i] - positions[i - 1]) > 1), len(positions)]
        spans = [(min(positions[a:b]), max(positions[a:b]) + 1, (phase - a) % 3) for a, b in pairwise(breaks)]
        return [
            line(self.contig, kind, start, end, self.strand, phase, attributes.replace("{n}", str(n)), source)
            for n, (start, end, phase) in enumerate(spans, 1)
        ]

    def whole(self, kind, attributes):
        return line(self.contig, kind, min(self.positions), max(self.positions) + 1, self.strand, ".", attributes)


def make_gene(rng: random.Random, number, *, spliced=True):
    """Introns fall anywhere: inside codons, inside the stop codon, and one base apart."""
    phase = rng.choice((0, 0, 1, 2)) if spliced else 0
    coding = coding_dna(rng, rng.randint(4, 40))
    cds = bases(rng, phase) + coding + "TAA"
    introns = set(rng.sample(range(3, len(cds)), rng.randint(0, 6))) if spliced else ()
    dna, positions = bases(rng, rng.randint(0, 20)), []
    for index, base in enumerate(cds):
        dna += bases(rng, rng.randint(1, 30)) if index in introns else ""
        positions.append(len(dna))
        dna += base
    dna += bases(rng, rng.randint(0, 20))
    if rng.random() < 0.5:
        return Gene(number, "+", dna, translate(coding), phase, positions)
    return Gene(number, "-", reverse_complement(dna), translate(coding), phase, [len(dna) - 1 - p for p in positions])


def ncbi_gff3(gene):
    protein, rna = f"XP_00000{gene.number}.2", f"rna-XM_00000{gene.number}.2"
    cds = gene.lines("CDS", f"ID=cds-{protein};Parent={rna};Name={protein};product=a%3B b;protein_id={protein}")
    return protein, [gene.whole("mRNA", f"ID={rna};Parent=gene-G{gene.number}"), *cds]


def ncbi_gtf(gene):
    protein = f"WP_00000{gene.number}.1"
    ids = f'gene_id "G{gene.number}"; transcript_id ""; product "a; b"; protein_id "{protein}"; exon_number "{{n}}";'
    return protein, gene.lines("CDS", ids, stop=False) + gene.lines("stop_codon", ids)


def ensembl_gff3(gene):
    protein, rna = f"ENSP0000{gene.number}", f"transcript:ENST0000{gene.number}"
    cds = gene.lines("CDS", f"ID=CDS:{protein};Parent={rna};protein_id={protein}")
    return f"{protein}.7", [gene.whole("mRNA", f"ID={rna};version=4"), *cds]


def ensembl_gtf(gene):
    ids = f'gene_id "ENSG0000{gene.number}"; transcript_id "ENST0000{gene.number}"; exon_number "{{n}}";'
    cds = gene.lines("CDS", f'{ids} protein_id "ENSP0000{gene.number}"; protein_version "7";', stop=False)
    return f"ENSP0000{gene.number}.7", [gene.whole("transcript", ids), *cds, *gene.lines("stop_codon", ids)]


def augustus(gene):
    name = f"g{gene.number}.t1"
    ids = f'transcript_id "{name}"; gene_id "g{gene.number}";'
    heads = [gene.whole("gene", f"g{gene.number}"), gene.whole("transcript", name), "# protein sequence = [MA]\n"]
    return name, heads + gene.lines("CDS", ids) + gene.lines("stop_codon", ids)


def braker_gtf(gene):
    ids = f'transcript_id "file_1_file_1_g{gene.number}.t1"; gene_id "file_1_file_1_g{gene.number}";'
    return f"g{gene.number}.t1", gene.lines("CDS", ids, stop=gene.number % 2)


def braker_gff3(gene):
    name = f"g{gene.number}.t1"
    cds = gene.lines("CDS", f"ID={name}.CDS{{n}};Parent={name};", stop=gene.number % 2)
    return name, [gene.whole("mRNA", f"ID={name};"), *cds, *gene.lines("stop_codon", f"ID={name}.stop1;Parent={name};")]


def prodigal(gene):
    return f"{gene.contig}_1", gene.lines("CDS", f"ID={gene.number + 5}_1;partial=00;", source="Prodigal_v2.6.3")


PIPELINES = [ncbi_gff3, ncbi_gtf, ensembl_gff3, ensembl_gtf, augustus, braker_gtf, braker_gff3, prodigal]
