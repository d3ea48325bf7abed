"""Make the files of this folder from Swiss-Prot, with HMMER on PATH: python test-data/make.py SWISSPROT.faa"""

import gzip
import random
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np
from Bio import SeqIO
from Bio.Data.CodonTable import standard_dna_table
from Bio.Seq import Seq, reverse_complement
from Bio.SeqFeature import SeqFeature, SimpleLocation
from Bio.SeqRecord import SeqRecord

from cavscan.core import AMINO_ACIDS, Motif, Protein, Region
from cavscan.formats.bed import bed_name
from cavscan.formats.meme import meme_lines
from cavscan.read.annotations import read_regions
from cavscan.read.fasta import read_proteins, write_proteins

HERE = Path(__file__).parent
PROTEINS = {
    "P09067": "HXB5_HUMAN Homeobox protein Hox-B5",
    "P06239": "LCK_HUMAN Tyrosine-protein kinase Lck",
    "P17026": "ZNF22_HUMAN Zinc finger protein 22",
    "P01112": "RASH_HUMAN GTPase HRas",
    "P62993": "GRB2_HUMAN Growth factor receptor-bound protein 2",
    "O96001": "PPR17_HUMAN Protein phosphatase 1 regulatory subunit 17",
}
NESTING = {"P0AED7": "DAPE_ECOLI Succinyl-diaminopimelate desuccinylase", "P08622": "DNAJ_ECOLI Chaperone protein DnaJ"}
HARD = {
    "Q9NUS5": "AP5S1_HUMAN AP-5 complex subunit sigma-1",
    "P04529": "UVSX_BPT4 Recombination and repair protein",
    "A3EWL3": "REV1_ARATH DNA repair protein REV1",
    "Q8IWE5": "PKHM2_HUMAN Pleckstrin homology domain-containing family M member 2",
    "P04050": "RPB1_YEAST DNA-directed RNA polymerase II subunit RPB1",
    "Q0D2J5": "ZN763_HUMAN Zinc finger protein 763",
}
RELATIVES = {
    "P62987": "RL40_HUMAN Ubiquitin-60S ribosomal protein L40",
    "Q15843": "NEDD8_HUMAN NEDD8",
    "O60260": "PRKN2_HUMAN E3 ubiquitin-protein ligase parkin",
    "P63165": "SUMO1_HUMAN Small ubiquitin-related modifier 1",
    "Q15370": "ELOB_HUMAN Elongin-B",
    "P61960": "UFM1_HUMAN Ubiquitin-fold modifier 1",
    "O94817": "ATG12_HUMAN Ubiquitin-like protein ATG12",
    "O95166": "GBRAP_HUMAN GABA receptor-associated protein",
    "Q9BTM9": "URM1_HUMAN Ubiquitin-related modifier 1",
    "O32583": "THIS_ECOLI Sulfur carrier protein ThiS",
    "P30748": "MOAD_ECOLI Molybdopterin synthase sulfur carrier subunit",
    "P00698": "LYSC_CHICK Lysozyme C",
    "P02144": "MYG_HUMAN Myoglobin",
    "P10599": "THIO_HUMAN Thioredoxin",
    "P99999": "CYC_HUMAN Cytochrome c",
}
NO_DOMAINS = ("O96001", "P0C7Q2", "P59020")
SH3 = ("P15891", "P46108", "P14598", "P41240", "P39743", "P40073", "Q14847", "Q99962")
# Partners of PCNA, to train on and to scan, and proteins of the endoplasmic reticulum.
PIP = ("P38936", "P39748", "P13051", "Q15054", "Q15004", "P47110", "Q9UBZ4", "P12887")
PIP_TARGETS = {"Q9UIF7": "MUTYH_HUMAN A/G-specific adenine DNA glycosylase", "P04819": "DNLI1_YEAST DNA ligase 1"}
PIP_BOX = "Q..[ILM]..[FY][FY]"
KDEL = ("P30040", "Q15084", "P27797", "P55145", "Q9Y680", "Q15293")
HOMEODOMAIN = ("P02833", "P02836", "P26367", "P52952", "P61371", "P32243", "P28360", "Q01860")
# The proteins of each contig: DnaJ, DapE, thioredoxin, MoaD, ThiS, UvsX and GFP.
ASSEMBLIES = {
    "a": (("P08622", "P0AED7"), ("P10599", "P30748")),
    "b": (("P10599", "P08622"), ("O32583", "P30748", "P10599")),
    "c": (("P04529", "P08622"), ("P10599", "P42212")),
}
COMMON_CODONS = (
    "GCG GCC GCA TGC GAT GAC GAA TTT TTC GGC GGT CAT CAC ATT ATC AAA CTG ATG AAC CCG CAG CGT CGC AGC TCT ACC GTG GTT "
    "TGG TAT TAC"
)
# Each profile grows from one instance (1-based, inclusive), and is named after the Pfam family that it stands for.
SEEDS = {
    "PF00017": ("SH2", "P12931", 151, 233),
    "PF00018": ("SH3_1", "P12931", 90, 137),
    "PF00046": ("Homeodomain", "P02836", 455, 511),
    "PF00071": ("Ras", "P01116", 5, 164),
    "PF00096": ("zf-C2H2", "P18146", 368, 390),
    "PF07714": ("PK_Tyr_Ser-Thr", "P12931", 270, 519),
}


def save(path: Path, proteins: list[Protein]) -> None:
    with open(path, "w") as handle:
        write_proteins(proteins, handle)


def hmmer(work: Path, command: str) -> None:
    subprocess.run(command.split(), cwd=work, check=True, stdout=subprocess.DEVNULL)


def build_profiles(work: Path, swissprot: dict[str, str]) -> None:
    save(work / "sample.faa", [Protein(key, swissprot[key]) for key in sorted(swissprot)[::40]])
    profiles = ""
    for accession, (name, protein, start, end) in SEEDS.items():
        save(work / "seed.faa", [Protein(name, swissprot[protein][start - 1 : end])])
        hmmer(work, f"jackhmmer --cpu 0 -N 3 --chkhmm {accession} seed.faa sample.faa")
        first, _, *rest = max(work.glob(f"{accession}-*.hmm")).read_text().splitlines(keepends=True)
        profiles += "".join([first, f"NAME  {name}\nACC   {accession}\n", *rest])
    (work / "profiles.hmm").write_text(profiles)
    two = [text + "//\n" for text in profiles.split("//\n") if re.search("ACC +(PF00018|PF00096)", text)]
    (HERE / "two.hmm").write_text(re.sub("DATE .*\n", "", "".join(two)))


def search(work: Path, proteins: list[Protein]) -> list[Region]:
    save(work / "proteins.faa", proteins)
    hmmer(work, "hmmsearch --cpu 0 -T 20 --domT 15 --domtblout proteins.domtblout profiles.hmm proteins.faa")
    order = [protein.id for protein in proteins]
    return sorted(read_regions(work / "proteins.domtblout"), key=lambda hit: (order.index(hit.protein), hit.start))


def best_copies(work: Path, proteins: list[Protein], accession: str) -> list[tuple[Region, Protein]]:
    hits = [hit for hit in search(work, proteins) if hit.motif.id == accession]
    copies = []
    for protein in proteins:
        hit = max((hit for hit in hits if hit.protein == protein.id), key=lambda hit: hit.score)
        copies.append((hit, Protein(f"{protein.id}/{hit.start + 1}-{hit.end}", protein.sequence[hit.start : hit.end])))
    return copies


def write_genome(proteins: list[Protein]) -> None:
    """Two contigs of genes on alternate strands. A gene has three exons, and its introns split codons."""
    rng = random.Random(1)
    table = sorted(standard_dna_table.forward_table.items())
    contigs = {"chr1": "", "chr2": ""}
    rows = []
    coding = []
    for number, protein in enumerate(proteins):
        cds = "".join(rng.choice([codon for codon, acid in table if acid == residue]) for residue in protein.sequence)
        cds += "TAA"
        coding.append(Protein(f"{protein.id}_cds", cds))
        contig, strand = f"chr{number * 2 // len(proteins) + 1}", "+-"[number % 2]
        contigs[contig] += "".join(rng.choices("ACGT", k=100))
        gene, exons = "", []
        for start, end in pairwise([0, len(cds) // 9 * 3 + 1, len(cds) // 15 * 12 + 2, len(cds)]):
            gene += "GT" + "".join(rng.choices("ACGT", k=66)) + "AG" if gene else ""
            exons.append((len(gene), len(gene) + end - start, -start % 3))
            gene += cds[start:end]
        if strand == "-":
            gene = reverse_complement(gene)
            exons = [(len(gene) - end, len(gene) - start, phase) for start, end, phase in reversed(exons)]
        features = [
            ("gene", 0, len(gene), ".", f"ID=gene{number + 1}"),
            ("mRNA", 0, len(gene), ".", f"ID=rna{number + 1};Parent=gene{number + 1}"),
            *(("CDS", *exon, f"ID=cds{number + 1};Parent=rna{number + 1};protein_id={protein.id}") for exon in exons),
        ]
        offset = len(contigs[contig])
        for kind, start, end, phase, values in features:
            rows.append(
                f"{contig}\tsynthetic\t{kind}\t{offset + start + 1}\t{offset + end}\t.\t{strand}\t{phase}\t{values}\n"
            )
        contigs[contig] += gene
    regions = [f"##sequence-region {contig} 1 {len(bases)}\n" for contig, bases in contigs.items()]
    (HERE / "genes.gff3").write_text("".join(["##gff-version 3\n", *regions, *rows]))
    save(HERE / "genome.fna", [Protein(contig, bases) for contig, bases in contigs.items()])
    save(HERE / "dna.fna", coding[:1])


def write_assemblies(proteins: dict[str, str]) -> None:
    """Genes with the commonest codons of E. coli, each after a ribosome binding site, on alternate strands."""
    rng = random.Random(2)
    codons = defaultdict(list)
    for codon in COMMON_CODONS.split():
        codons[standard_dna_table.forward_table[codon]].append(codon)
    for name, contigs in ASSEMBLIES.items():
        records = []
        for number, accessions in enumerate(contigs, 1):
            bases, features = "", []
            for place, accession in enumerate(accessions):
                before, after = ("".join(rng.choices("ACT", k=40)) + "TTAATTAATTAA" for _ in range(2))
                cds = "".join(rng.choice(codons[residue]) for residue in proteins[accession]) + "TAA"
                gene, strand = f"{before}AGGAGGTAACAT{cds}{after}", (1, -1)[place % 2]
                start = len(bases) + (gene.index(cds) if strand == 1 else len(after))
                values = {"locus_tag": f"{name}{number}_{place + 1}", "protein_id": accession, "transl_table": 11}
                features.append(SeqFeature(SimpleLocation(start, start + len(cds), strand), "CDS", qualifiers=values))
                bases += gene if strand == 1 else reverse_complement(gene)
            known = {"molecule_type": "DNA", "organism": "synthetic construct"}
            contig = f"{name}{number}"
            records.append(SeqRecord(Seq(bases), contig, contig, "", features=features, annotations=known))
        SeqIO.write(records, HERE / f"assembly-{name}.fna", "fasta")
        if name == "a":
            SeqIO.write(records, HERE / "assembly-a.gbk", "genbank")


def write_linear(swissprot: dict[str, str]) -> None:
    save(HERE / "pip-proteins.faa", [Protein(key, swissprot[key]) for key in PIP])
    boxes = [(key, box) for key in PIP for box in re.finditer(PIP_BOX, swissprot[key])]
    (HERE / "pip.bed").write_text("".join(f"{key}\t{box.start()}\t{box.end()}\tPIP\n" for key, box in boxes))
    fingers = [swissprot["P17026"][start : start + 23] for start in range(54, 167, 28)]
    sites = {"PIP": [swissprot[key][box.start() : box.end()] for key, box in boxes], "finger": fingers}
    shares = {name: np.equal.outer([[*site] for site in own], [*AMINO_ACIDS]).mean(0) for name, own in sites.items()}
    lines = meme_lines((Motif(name), shares[name], len(own)) for name, own in sites.items())
    (HERE / "two.meme").write_text("".join(lines).replace("0.000000", "0"))
    others = {key: PROTEINS[key] for key in ("P09067", "P01112", "O96001")}
    save(HERE / "pip-targets.faa", [Protein(key, swissprot[key], name) for key, name in (PIP_TARGETS | others).items()])
    save(HERE / "er-proteins.faa", [Protein(key, swissprot[key]) for key in KDEL])


def main(work: Path) -> None:
    swissprot = {protein.id: protein.sequence for protein in read_proteins(sys.argv[1])}

    def pick(*accessions: str) -> list[Protein]:
        return [Protein(key, swissprot[key], PROTEINS.get(key, "")) for key in accessions]

    build_profiles(work, swissprot)
    proteins = pick(*PROTEINS)
    save(HERE / "proteins.faa", proteins)
    (HERE / "proteins.faa.gz").write_bytes(gzip.compress((HERE / "proteins.faa").read_bytes(), mtime=0))
    save(HERE / "no-domains.faa", pick(*NO_DOMAINS))
    save(HERE / "vav.faa", [Protein("Q9NHV9", swissprot["Q9NHV9"], "VAV_DROME Protein vav")])
    save(HERE / "gfp.faa", [Protein("P42212", swissprot["P42212"], "GFP_AEQVI Green fluorescent protein")])
    save(HERE / "hard.faa", [Protein(key, swissprot[key], name) for key, name in HARD.items()])
    save(HERE / "nested.faa", [Protein(key, swissprot[key], name) for key, name in NESTING.items()])
    save(HERE / "relatives.faa", [Protein(key, swissprot[key], name) for key, name in RELATIVES.items()])
    save(HERE / "ubiquitin.faa", [Protein("ubiquitin", swissprot["P62987"][:76])])
    known = [f"{hit.protein}\t{hit.start}\t{hit.end}\t{bed_name(hit.motif)}\n" for hit in search(work, proteins)]
    (HERE / "proteins.bed").write_text("".join(known))
    table = (work / "proteins.domtblout").read_text().splitlines(keepends=True)
    (HERE / "proteins.domtblout").write_text("".join(x for x in table if not x.startswith(("# Current", "# Date"))))

    save(HERE / "homeodomain.faa", [segment for _, segment in best_copies(work, pick(*HOMEODOMAIN), "PF00046")])
    copies = best_copies(work, pick(*SH3), "PF00018")
    save(HERE / "sh3-proteins.faa", pick(*SH3))
    (HERE / "sh3.bed").write_text("".join(f"{hit.protein}\t{hit.start}\t{hit.end}\tsh3\n" for hit, _ in copies))
    for folder in (HERE, work):
        save(folder / "sh3.faa", [segment for _, segment in copies])
    hmmer(work, f"hmmalign -o sh3.sto {max(work.glob('PF00018-*.hmm')).name} sh3.faa")
    (HERE / "sh3.sto").write_text((work / "sh3.sto").read_text())
    write_genome(proteins)
    write_linear(swissprot)
    write_assemblies(swissprot)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
