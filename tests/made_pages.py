"""The pages of a made-up scan, search, training and discovery. No model is needed."""

import random
from dataclasses import replace

import numpy as np
from made_data import ROOT
from showcase import ADAPTOR, RESULTS, SH2, SH3, protein, result, write_scan

from cavscan import Dictionary
from cavscan.analysis.comparison import compare
from cavscan.cli import main
from cavscan.core import AMINO_ACIDS, Call, Example, Hit, Motif, Region
from cavscan.discovered import SharedMotif
from cavscan.formats import tsv
from cavscan.formats.comparison import comparison_lines
from cavscan.methods.interface import Assessment, HeldOut
from cavscan.ranking import Ranking
from cavscan.read.fasta import write_proteins
from cavscan.report.motifs import write_motifs_report
from cavscan.report.training import write_training_report
from cavscan.write.rankings import write_rankings

HOSTILE = "<i>é&amp;\"'#%--></script>"
TRINITY, UNIPROT = "TRINITY_DN102938_c0_g1_i12.p1", "tr|A0A0G2JZ79|A0A0G2JZ79_RAT"
WORDS = "Putative serine/threonine-protein kinase receptor OS=Rattus norvegicus OX=10116 GN=Lastword"


def made_hit(query, name, start, evalue, first=0, length=900):
    """To the query's end, with half of its letters, an insertion of two after 10 columns, and then a deletion of 3."""
    rng, count = random.Random(f"{name}{start}"), len(query.sequence)
    path = np.array([*range(first, first + 10), -1, -1, *range(first + 10, first + 20), *range(first + 23, count)], "h")
    letters = [query.sequence[at] if at >= 0 and rng.random() < 0.5 else rng.choice(AMINO_ACIDS) for at in path]
    whole = protein(name, length, HOSTILE if name == HOSTILE else WORDS)
    whole = replace(whole, sequence=whole.sequence[:start] + "".join(letters) + whole.sequence[start + len(path) :])
    identical = sum(at >= 0 and query.sequence[at] == letter for at, letter in zip(path, letters, strict=True))
    places = start, start + len(path), first, count
    judged = round(20 - 3 * np.log10(evalue), 1), evalue
    return Hit(Motif(query.id), query.sequence, whole, *places, *judged, path, len(path) - 2, int(identical), 2)


QUERIES = [protein("first", 300), protein("lonely", 50), protein(HOSTILE, 60)]
HITS = (
    made_hit(QUERIES[0], UNIPROT, 12_344, 1e-30, length=34_350),
    made_hit(QUERIES[0], TRINITY, 5, 1e-4, first=150),
    made_hit(QUERIES[0], "borderline", 0, 0.0104),
    *(made_hit(QUERIES[0], f"chance{n}", n, 2.0 + n // 10) for n in range(120)),
)
RANKINGS = [
    Ranking(Motif(query.id), query.sequence, hits)
    for query, hits in zip(QUERIES, [HITS, (), (made_hit(QUERIES[2], HOSTILE, 9, 1e-9),)], strict=True)
]


def scan(folder):
    many = [result(protein(f"p{n}", 90, WORDS), Call(f"p{n}", 0, 70, SH2, 50 + n, 0.01)) for n in range(150)]
    long = Motif("PF07714", "PK_Tyr_Ser-Thr", "Protein tyrosine and serine/threonine kinase", "CL0016")
    odd = [
        result(protein(name, 90, HOSTILE), Call(name, 0, 70, long, 20, 0.01, partial="NC", level="clan"))
        for name in ("O15230", HOSTILE, UNIPROT)
    ]
    write_scan(folder, results := [*RESULTS, *odd, *many])
    recorded = (tsv.text(replace(each, scanned_with="mine-1 presence=0.5")) for each in results)
    (folder / "calls.tsv").write_text("".join([tsv.HEADER, *recorded]))
    theirs = [Region(ADAPTOR, 9, 61, SH3, 70), Region(ADAPTOR, 198, 240, SH3, 20)]
    (folder / "both.tsv").write_text("".join(comparison_lines(compare([c for r in results for c in r.calls], theirs))))
    files = {"proteins": "proteins.faa", "tracks": "tracks", "comparison": "both.tsv", "out": "scan.html"}
    options = [f"--{option}={folder / name}" for option, name in files.items()]
    assert main(["report", str(folder / "calls.tsv"), *options, "--other-tool", "HMMER"]) == 0


def search(folder):
    write_rankings(RANKINGS, {"tsv": folder / "hits.tsv"})
    with (folder / "queries.faa").open("w") as handle:
        write_proteins(QUERIES, handle)
    options = f"--queries={folder / 'queries.faa'}", f"--out={folder / 'search.html'}"
    assert main(["report", str(folder / "hits.tsv"), *options]) == 0


def train(folder):
    dictionary = Dictionary.load(ROOT / "test-data/format-2.cavs")
    dictionary = dictionary.subset([dictionary.motifs[0].id])
    [motif], width = dictionary.motifs, int(dictionary.stats.length[0])
    held = []
    for name, found in {UNIPROT: True, TRINITY: False, HOSTILE: False}.items():
        example = Example(protein(name, 200, WORDS), 100, 100 + width, motif)
        row = example.segment[:5] + example.segment[5:7].lower() + example.segment[7:] + "--"
        held.append(HeldOut(example, row, 40.0 * found, found))
    assessment = Assessment(motif, 3, 3, 1, [each.example for each in held[1:]], [], held)
    lines = [[f"{motif.id}: a motif of {width} residues", f"Outliers: {HOSTILE}"]]
    write_training_report(dictionary, lines, [assessment], folder / "train.html", [("warning", HOSTILE)])


def discover(folder):
    motifs = []
    for query in protein("motif1", 40), protein("motif2", 130):
        places = [(UNIPROT, 0), (UNIPROT, 450), (UNIPROT, 675), (TRINITY, 30), (HOSTILE, 30)]
        hits = tuple(made_hit(query, name, start, 1e-9) for name, start in places)
        facts = {"support": 2, "evalue": 1e-5, "copies": {HOSTILE: TRINITY}, "known": (), "called": 0}
        motifs.append(SharedMotif(Motif(query.id), query.sequence, hits, 7, **facts))
    write_motifs_report(motifs, folder / "discover.html", HOSTILE, [("", HOSTILE)], checked=False)
