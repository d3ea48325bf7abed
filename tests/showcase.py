"""A made-up scan with every kind of call, written by the real writers, for the tests of reports and figures."""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cavscan.core import Call, Motif, Protein, Result
from cavscan.read.fasta import write_proteins
from cavscan.write.job import Job

SH2 = Motif("PF00017", "SH2", "SH2 domain", "CL0541")
SH3 = Motif("PF00018", "SH3_1", "SH3 domain", "CL0010")
SISTER = Motif("PF07653", "SH3_2", "Variant SH3 domain", "CL0010")
KINASE = Motif("PF00069", "Pkinase", "Protein kinase domain", "CL0016")
OWN = Motif("insert")

ADAPTOR = "sp|P62993|ADAPTOR"


def protein(name: str, length: int, description: str = "") -> Protein:
    return Protein(name, "".join(random.Random(name).choices("ACDEFGHIKLMNPQRSTVWY", k=length)), description)


def result(protein: Protein, *calls: Call) -> Result:
    """Each track is -1 outside its calls and 3 inside, but 6 on the first residue of each and 5 on the last."""
    tracks = {call.motif.id: np.full(len(protein.sequence), -1, np.float32) for call in calls}
    for call in calls:
        tracks[call.motif.id][call.start : call.end] = [6, *[3] * (call.end - call.start - 2), 5]
    return Result(protein, calls, tracks)


RESULTS = [
    result(
        protein(ADAPTOR, 240, "Growth factor adaptor"),
        Call(ADAPTOR, 10, 60, SH3, 95.5, 2e-20, probability=0.985),
        Call(ADAPTOR, 12, 62, SISTER, 41.0, 3e-6, lost_to=SH3.id),
        Call(ADAPTOR, 70, 150, SH2, 120.25, 1e-31),
        Call(ADAPTOR, 200, 240, SH3, 9.5, 0.4, partial="C"),
    ),
    result(protein("blank", 90, "Nothing to find")),
    result(
        protein("enzyme", 400),
        Call("enzyme", 0, 80, SH2, 30.0, 1e-4, level="clan"),
        Call("enzyme", 100, 380, KINASE, 1000.0, 1e-200),
        Call("enzyme", 200, 230, OWN, 18.0, 0.02, nested_in=KINASE.id),
    ),
]


def write_scan(folder: Path, results: Sequence[Result] = RESULTS, tracks: Sequence[str] = ("tracks",)) -> Path:
    """proteins.faa, calls.tsv, calls.bed, calls.gff3, calls.domains and the folders of tracks."""
    proteins = [each.protein for each in results]
    with (folder / "proteins.faa").open("w", encoding="utf-8") as handle:
        write_proteins(proteins, handle)
    outputs = {kind: folder / f"calls.{kind}" for kind in ("tsv", "bed", "gff3", "domains")}
    Job(outputs | {kind: folder / kind for kind in tracks}, "showcase").run(lambda _: iter(results), proteins)
    return folder
