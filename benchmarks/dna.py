"""DNA as input: agreement with Prodigal, what six frames find, and the cost of finding genes.

Needs prodigal and bedtools on PATH. The bacterium is Corynebacterium diphtheriae NCTC11397, which pyrodigal ships.
"""

import argparse
import gzip
import os
import subprocess
import sys
import time
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import numpy as np
from Bio import SeqIO
from Bio.Seq import translate
from common import parser, table

from cavscan import Scanner, read_genes, read_proteins
from cavscan.genome.genes import Genes
from cavscan.genome.projection import Projector

BACTERIUM = files("pyrodigal") / "tests/data/GCF_001457455.1_NCTC11397_genomic.fna.gz"
FLY = "genome/fly_chr2R.first7.6Mb.fa.gz"


def bases_of(path: object) -> bytes:
    with gzip.open(str(path), "rt") as handle:
        return bytes(next(SeqIO.parse(handle, "fasta")).seq).upper()


def fasta(path: Path, bases: bytes, size: int | None = None, copies: int = 1, joined: bool = False) -> Path:
    """`bases` in contigs of this size, so many times over, or all `joined` in one."""
    size = size or len(bases)
    with path.open("wb") as file:
        for copy in range(copies):
            for start in range(0, len(bases), size):
                file.write(b">c%d.%d\n" % (copy, start) * (not joined or copy == start == 0))
                file.writelines(bases[at : min(at + 80, start + size)] + b"\n" for at in range(start, start + size, 80))
    return path


def run(work: Path, command: str) -> str:
    command = command.replace("cavscan", f"{sys.executable} -m cavscan")
    return subprocess.run(command.split(), cwd=work, check=True, stdout=subprocess.PIPE, text=True).stdout


def prodigal(args: argparse.Namespace) -> None:
    genome, work = bases_of(BACTERIUM), args.work
    fasta(work / "contig.fna", genome[: args.sample])
    run(work, "prodigal -q -i contig.fna -a p.faa -f gff -o p.gff")
    run(work, f"cavscan scan p.faa --tsv p.tsv --threads {args.threads}")
    theirs = run(work, "cavscan project p.tsv --genes p.gff --proteins p.faa").splitlines()
    run(work, f"cavscan scan contig.fna --genes prokaryote --bed d.bed --domains d.faa --threads {args.threads}")
    ours = (work / "d.bed").read_text().splitlines()
    # `project` scales a score that the table has rounded.
    alike = [{(*row[:4], *row[5:]) for row in map(str.split, lines)} for lines in (ours, theirs)]
    (work / "contig.fna.fai").unlink(missing_ok=True)
    cut = run(work, "bedtools getfasta -fi contig.fna -bed d.bed -split -s -tab").split()[1::2]
    called = {domain.sequence for domain in read_proteins(work / "d.faa")}
    exact = sum(translate(bases) in called for bases in cut)
    started = sum(translate(bases) not in called and "M" + translate(bases)[1:] in called for bases in cut)
    header = "calls from DNA", "from Prodigal and project", "the same", "translate back", "but for a GTG or TTG start"
    table(header, [(len(ours), len(theirs), len(alike[0] & alike[1]), exact, started)])
    rows = []
    for way, mode, size in (("prokaryote", "single", None), ("meta", "meta", 20_000)):
        fasta(work / "genome.fna", genome[: 500_000 if size else None], size)
        run(work, f"prodigal -q -p {mode} -i genome.fna -a p.faa -o p.gbk")
        sets = read_genes(work / "genome.fna", way), read_proteins(work / "p.faa")
        own, other = ({protein.sequence for protein in proteins} for proteins in sets)
        rows.append((way, len(own), len(other), len(own & other)))
    table(("--genes", "distinct proteins", "Prodigal's", "the same"), rows)


def frames(args: argparse.Namespace) -> None:
    """Stretches are scanned each by itself, so those that touch no domain are left out without changing the result."""
    scanner = Scanner(threads=args.threads)
    projector = Projector(Genes(args.data / "genome/fly_chr2R.augustus.gtf"))
    results = scanner.scan(read_proteins(args.data / "genome/fly_chr2R.proteins.faa"))
    placed, _ = projector.project_all(call for result in results for call in result.calls)
    domains = {(each.blocks[0], each.call.motif) for each in placed if len(each.blocks) == 1}

    def shared(a, b) -> int:
        return (a.strand == b.strand) * (min(a.end, b.end) - max(a.start, b.start))

    stretches = list(read_genes(args.data / FLY, "frames", threads=args.threads))
    near = [each for each in stretches if any(shared(each.cds.pieces[0], piece) > 0 for piece, _ in domains)]
    calls = [(r.protein.cds.place(c.start, c.end)[0], c.motif) for r in scanner.scan(near) for c in r.calls]
    found = [
        [motif for place, motif in calls if 2 * shared(place, piece) >= max(place.length, piece.length)]
        for piece, _ in domains
    ]
    family = sum(motif in names for (_, motif), names in zip(domains, found, strict=True))
    kept = sum(len(each.sequence) for each in stretches) / 2 / len(bases_of(args.data / FLY))
    header = "domains in one exon", "found", "with the same family", "share of the six frames that is scanned"
    table(header, [(len(domains), sum(map(bool, found)), family, kept)])


def shuffled(args: argparse.Namespace) -> None:
    bases = np.frombuffer(bases_of(args.data / FLY).replace(b"N", b""), np.uint8)
    path = fasta(args.work / "shuffled.fna", np.random.default_rng(0).permutation(bases)[: args.shuffled].tobytes())
    stretches = list(read_genes(path, "frames"))
    results = Scanner(threads=args.threads).scan(replace(each, max_evalue=np.inf) for each in stretches)
    calls = [call.evalue <= each.max_evalue for each, r in zip(stretches, results, strict=True) for call in r.calls]
    row = f"{args.shuffled:,}", len(stretches), sum(calls), len(calls)
    table(("shuffled bases", "stretches", "calls", "calls without the limit on E-values"), [row])


def speed(args: argparse.Namespace) -> None:
    """In CPU time. The scan's is from a sample of the proteins, and leaves out loading the model."""
    genome, scanner, rows = bases_of(BACTERIUM), Scanner(threads=1), []
    list(scanner.scan("MKV" * 20))
    for way, size, length in (
        ("prokaryote", None, None),
        ("meta", 5_000, 300_000),
        ("transcripts", 1_500, 300_000),
        ("frames", None, None),
    ):
        path, start = fasta(args.work / "timed.fna", genome[:length], size), time.process_time()
        proteins = list(read_genes(path, way, threads=1))
        finding, sample, start = time.process_time() - start, proteins[:: len(proteins) // 30], time.process_time()
        list(scanner.scan(sample))
        residues, sampled = (sum(len(protein.sequence) for protein in each) for each in (proteins, sample))
        scanning, megabases = (time.process_time() - start) * residues / sampled, len(genome[:length]) / 1e6
        rows.append((way, f"{finding / megabases:.2f}", f"{scanning / megabases:.0f}", finding / scanning))
    table(("--genes", "finding genes, seconds a megabase", "scanning them", "ratio"), rows)


def memory(args: argparse.Namespace) -> None:
    """Of finding all genes, as a command does before it loads its model."""
    fly, rows = bases_of(args.data / FLY)[:5_000_000], []
    program = "import sys; from cavscan.dna.source import *; open_source(sys.argv[1], Translation(sys.argv[2]))"
    for way, name, options in (
        ("frames", "1,000 contigs of 240 bases", {"bases": fly[:240_000], "size": 240}),
        ("frames", "10,000 contigs of 240 bases", {"bases": fly[:2_400_000], "size": 240}),
        *((way, "one of 250 megabases", {"bases": fly, "copies": 50, "joined": True}) for way in args.large),
    ):
        path = fasta(args.work / "large.fna", **options)
        _, status, usage = os.wait4(subprocess.Popen([sys.executable, "-c", program, path, way]).pid, 0)
        assert status == 0
        rows.append((way, name, f"{usage.ru_maxrss / 1024:.0f}", f"{usage.ru_utime + usage.ru_stime:.0f}"))
        path.unlink()
    table(("--genes", "input", "peak MB", "CPU seconds"), rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (prodigal, frames, shuffled, speed, memory)}
    options = parser(__doc__)
    options.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    options.add_argument("--sample", type=int, default=100_000, help="bases of the bacterium that are scanned")
    options.add_argument("--shuffled", type=int, default=2_000_000, help="bases of shuffled DNA")
    options.add_argument("--large", nargs="+", default=["frames"], help="the ways to try on 250 megabases")
    arguments = options.parse_args()
    arguments.work.mkdir(exist_ok=True)
    for chosen in arguments.parts:
        parts[chosen](arguments)
