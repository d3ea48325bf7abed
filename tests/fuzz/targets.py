"""One target a parser: a function of a path, and good files to mutate."""

import bz2
import gzip
import lzma
from collections.abc import Callable
from dataclasses import astuple
from pathlib import Path

from cavscan.align.pattern import parse_pattern
from cavscan.analysis.comparison import Pair
from cavscan.core import Call, Motif, Protein, Result
from cavscan.dna.reading import read_genes
from cavscan.errors import InputError
from cavscan.formats import aligned, bed, bedgraph, families, gff3, summary, tsv
from cavscan.formats.comparison import comparison_lines, read_comparison
from cavscan.formats.labels import label, labelled
from cavscan.formats.rankings import read_rankings
from cavscan.genome.genes import Genes
from cavscan.read.annotations import read_regions
from cavscan.read.clans import read_clans
from cavscan.read.examples import read_examples
from cavscan.read.exclusions import read_ids
from cavscan.read.families import read_facts
from cavscan.read.fasta import read_proteins
from cavscan.read.go_terms import read_go_terms
from cavscan.read.interpro import parse_page
from cavscan.read.lists import read_groups, read_list
from cavscan.read.pfam_release import read_families
from cavscan.read.profiles import list_profiles
from cavscan.read.recipe import read_recipe
from cavscan.read.thresholds import read_thresholds
from cavscan.records import to_letters
from cavscan.report.hits import write_hits_report
from cavscan.system.text import CONTROL
from cavscan.tally import Tally
from cavscan.tally.tables import count_lines

from . import dictionaries, indexes

DATA = Path(__file__).parents[2] / "test-data"
SEEDS = Path(__file__).parent / "seeds"

CALLS = (
    Call("P01112", 4, 164, Motif("PF00071", "Ras", "Ras family", "CL0023"), 190.5, 1e-50, "N"),
    Call("P01112", 9, 20, Motif("=x", "a;b"), 8.0, 0.5, level="clan", lost_to="PF00071", spans_stop=True),
)
RESULT = Result(Protein("P01112", "A" * 189), CALLS)
CALLS_TSV = (tsv.HEADER + tsv.text(RESULT)).encode()
TRACKS = {
    "m.bedgraph": b"a\t0\t2\t0.5\na\t2\t5\t-1.25\nb\t0\t3\t2\n",
    bedgraph.LENGTHS: b"a\t5\nb\t3\n",
    bedgraph.MANIFEST: b'{"m.bedgraph": "m"}',
}


def files(*names: str) -> list[bytes]:
    return [(SEEDS / name if (SEEDS / name).exists() else DATA / name).read_bytes() for name in names]


def fasta(path: Path) -> None:
    loose = path.stat().st_size % 2 == 1
    for protein in read_proteins(path, ungap=loose, skip_invalid=loose):
        assert protein.id.split() == [protein.id]
        assert not protein.sequence.strip("ABCDEFGHIJKLMNOPQRSTUVWXYZ*")


def examples(path: Path, annotations: Path | None = None) -> None:
    for example in read_examples(path, annotations):
        assert 0 <= example.start < example.end <= len(example.protein.sequence)
        assert example.motif.id.split() == [example.motif.id] and "|" not in example.motif.id


def annotations(path: Path) -> None:
    for region in read_regions(path):
        assert 0 <= region.start < region.end
        assert not CONTROL.search("".join([region.protein, *map(str, astuple(region.motif))]))
    examples(DATA / "proteins.faa", path)


def hmms(path: Path) -> None:
    listed = list_profiles("hmm", path)
    for profile in listed.profiles(dict.fromkeys(entry.checksum for entry in listed.entries)):
        assert profile.emissions.shape[1] == 20 and (abs(profile.emissions.sum(axis=1) - 1) < 1e-4).all()
        assert profile.sequences > 0 and not CONTROL.search("".join(map(str, astuple(profile.motif))))


def pattern(path: Path) -> None:
    starts, ends = parse_pattern(path.read_text(errors="replace")).matches(to_letters("MQTSMTDFYKDEL"), 4)
    assert ((starts >= 0) & (starts < ends) & (ends <= 13)).all()


def hits(path: Path) -> None:
    write_hits_report(read_rankings(path), path.with_name("page.html"))


def family(kind: str) -> tuple[Callable[[Path], object], list[bytes]]:
    """What `gather` reads, it must be able to write."""

    def rewrite(path: Path) -> list[str]:
        return [line for each in families.READERS[kind](path) for line in aligned.FORMS[kind](*each)]

    rows = [aligned.Member(f"p/{start}-9", "bits=9.0 evalue=0.1 a", row) for start, row in enumerate(["MaK-", "-KW"])]
    return rewrite, ["".join(line for name in "ab" for line in aligned.FORMS[kind](Motif(name), "MKW", rows)).encode()]


def tallied(path: Path) -> None:
    """The quick reader may pass over a fault in a column that it does not count by, but must not count otherwise."""
    tally = Tally({"a": path}, by="architecture", dictionaries=())
    try:
        calls = tsv.read_calls(path)
    except InputError:
        return
    assert [*count_lines(tally)] == [*count_lines(Tally({"a": calls}, by="architecture"))]


def genes(path: Path) -> None:
    Genes(path).find("P01112")


def dna(way: str) -> Callable[[Path], object]:
    def read(path: Path) -> None:
        for protein in read_genes(path, way, threads=1):
            protein.check()
            assert protein.id.split() == [protein.id] and labelled(label(protein), protein.sequence) == protein
            protein.place(0, len(protein.sequence))

    return read


def recipe(path: Path) -> None:
    """The files that a mutant names are not opened, since they can lie anywhere."""
    read = read_recipe(path, {"DATA": "data"})
    assert read.sources and read.method in ("profile", "window")
    assert not any(CONTROL.search(file) for file in read.files if file)


def tracks(name: str) -> Callable[[Path], object]:
    """A folder of tracks in which the file `name` is the mutant."""

    def read(path: Path) -> object:
        for file, content in (TRACKS | {name: path.read_bytes()}).items():
            path.with_name(file).write_bytes(content)
        return bedgraph.read_tracks(path.parent)

    return read


PLANS = (dictionaries.PROFILE, dictionaries.PACKED, dictionaries.LINEAR, dictionaries.WINDOW)
PLANS += (dictionaries.PROFILED_WINDOW,)
PAIRS = [Pair("agreed", CALLS[0], CALLS[0]), Pair("ours_only", CALLS[1], None)]
TARGETS: dict[str, tuple[Callable[[Path], object], list[bytes]]] = {
    "fasta": (fasta, [*files("proteins.faa", "sh3.faa"), b">a x\n 1 mkw.l ppq 10\n//\n>b\n>c\nMK*\n"]),
    "compressed": (fasta, [module.compress(*files("sh3.faa")) for module in (gzip, bz2, lzma)]),
    "bed": (annotations, [*files("proteins.bed", "blocks.bed"), bed.text(RESULT).encode()]),
    "gff3": (annotations, [(gff3.HEADER + gff3.text(RESULT)).encode(), *files("uniprot.gff")]),
    "domtblout": (annotations, files("proteins.domtblout")),
    "interproscan": (annotations, files("interproscan.tsv", "pfam_scan.txt")),
    "interproscan-gff3": (annotations, files("interproscan6.gff3")),
    "programs": (annotations, files("hmmer-web.tsv", "emapper.pfam", "dbcan.out", "hmmer-web-search.tsv")),
    "dbcan-overview": (annotations, files("dbcan-overview.tsv")),
    "uniprot-table": (annotations, files("uniprot.tsv")),
    **{suffix: (examples, files(f"three.{suffix}")) for suffix in ("a3m", "aln", "msf", "phy", "nex", "pir")},
    "stockholm": (examples, files("sh3.sto")),
    "uniprot": (examples, files("uniprot-new.txt", "uniprot-old.txt")),
    "prosite": (annotations, files("ps_scan.pff", "ps_scan.epff", "ps_scan.gff", "scanprosite.tsv")),
    "prosite-listing": (annotations, files("ps_scan.scan")),
    "fimo": (annotations, files("fimo.tsv", "fimo.gff")),
    "counted": (annotations, [b"# counts from 1\nprotein,from,to,family\nP01112,5,164,Ras\nP06239,61,121,SH3\n"]),
    "meme": (examples, files("two.meme")),
    "hmm": (hmms, files("short.hmm")),
    "clans": (read_clans, files("clans.tsv")),
    "ko_list": (read_thresholds, [b"knum\tthreshold\tscore_type\nK00001\t329.57\tdomain\nK00002\t-\t-\n"]),
    "types": (
        lambda path: read_facts(["PF00018"], path, None, None),
        [b"pfam\ttype\tinterpro\nPF00018\tdomain\tIPR001452\n"],
    ),
    "hmm.dat": (read_families, [b"# STOCKHOLM 1.0\n#=GF ID   SH3_1\n#=GF AC   PF00018.33\n#=GF CL   CL0010\n//\n"]),
    "pfam2go": (lambda path: read_go_terms(path, {"PF00071", "PF00018"}), files("pfam2go.txt")),
    "ids": (read_ids, [b'P01112\n"P62993",GRB2\n>sp|P06239|LCK_HUMAN Tyrosine-protein kinase\nP09067\t1\t9\n']),
    "list": (read_list, [b'"","id"\n"1","P1"\n"2","P2"\n', b">P1 a\nMK\n>P2\nMK\n"]),
    "tree": (read_list, [b"(('P 1':0.1,P2:0.2)95:0.1,P3:1e-2);\n", b"#NEXUS\nbegin trees;\ntree a = (P1,P2);\nend;\n"]),
    "groups": (lambda path: read_groups(path, "ab"), [b"genome,group\na.fna,soil\nb,gut\nc,gut\nd,sea\n"]),
    "tally": (tallied, [CALLS_TSV]),
    "interpro": (lambda path: parse_page(path.read_bytes(), "PF00017"), files("interpro.json")),
    "calls": (tsv.read_with_lengths, [CALLS_TSV]),
    "summary": (summary.read_scanned, [(summary.HEADER + summary.text(RESULT)).encode()]),
    **{f"gathered-{kind}": family(kind) for kind in families.READERS},
    "comparison": (read_comparison, ["".join(comparison_lines(PAIRS)).encode()]),
    "bedgraph": (tracks("m.bedgraph"), [TRACKS["m.bedgraph"]]),
    "lengths": (tracks(bedgraph.LENGTHS), [TRACKS[bedgraph.LENGTHS]]),
    "manifest": (tracks(bedgraph.MANIFEST), [TRACKS[bedgraph.MANIFEST]]),
    "pattern": (pattern, [b"(^M{0,1}|[^P].{1,3})[ILM]..(FY|F)?$", b"<M-x(2,4)-{P}-[ST](2)-[G>]."]),
    "genes": (genes, files("genes.gff3", "genes.gtf")),
    "contigs": (dna("transcripts"), [b">a x\n 1 ATGgcn uuRACG\n>b\n>c\n" + b"ATGAAAGAA" * 20]),
    "genbank": (dna("annotated"), files("assembly-a.gbk")),
    "recipe": (recipe, files("recipe.yaml")),
    "dictionary": (dictionaries.use, [dictionaries.build(plan) for plan in PLANS]),
    "hits": (hits, files("ubiquitin-hits.tsv")),
    "hits-annotation": (read_regions, files("ubiquitin-hits.tsv")),
    "index": (indexes.use, [indexes.build(indexes.PLAN.encode())]),
    "index-content": (indexes.use_plan, [indexes.PLAN.encode()]),
    "dictionary-content": (dictionaries.use_plan, [plan.encode() for plan in PLANS]),
}
