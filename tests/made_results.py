"""Results without a model, for testing what happens to them. As a script it is a scan that meets an accident."""

import os
import random
import resource
import signal
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from cavscan.core import Call, Hit, Motif, Protein, Result
from cavscan.write import job
from cavscan.write.kinds import FOLDERS, TEXTS

KINDS = (*TEXTS, *FOLDERS)
MOTIFS = (
    Motif("PF00018", "SH3_1", "SH3 domain", "CL0010"),
    Motif("../../up", "a name; with=signs", "=HYPERLINK(1), 5% <b>Gly</b> & Ser"),
    Motif("é$(id)"),
)
IDS = ("sp|P1|A_HUMAN", "k;v=1,2%3", "P2/11-90", "protéine", "=1+1", "z", "A::b.1")


def made_proteins(count: int) -> list[Protein]:
    rng = random.Random(0)
    return [
        Protein(IDS[n] if n < len(IDS) else f"p{n}", "".join(rng.choices("ACDEFGHIKLMNPQRSTVWY", k=n * 53 % 140)))
        for n in range(1, count + 1)
    ]


def made_scan(proteins: Iterable[Protein]) -> Iterator[Result]:
    """Calls with every mark, and tracks, that depend on the sequence alone."""
    for protein in proteins:
        rng, length = random.Random(protein.sequence), len(protein.sequence)
        calls = tuple(
            Call(
                protein.id,
                start,
                min(length, start + rng.randint(1, 60)),
                rng.choice(MOTIFS),
                round(rng.uniform(5, 2000), 2),
                evalue=float(f"{rng.randint(1, 99)}e-{rng.randint(1, 80)}"),
                partial=rng.choice(["", "", "N", "C", "NC"]),
                level=rng.choice(["family", "family", "clan"]),
                nested_in=rng.choice(["", "", "PF00018"]),
                lost_to=rng.choice(["", "", "", "PF00018"]),
                spans_stop=rng.random() < 0.2,
                probability=start % 8 / 8,
                presence=(start % 8 + 1) / 8,
                motif_start=start % 3,
                motif_end=start % 3 * 20,
            )
            for start in sorted(rng.sample(range(length), min(length, rng.randint(0, 4))))
        )
        tracks = {call.motif.id: np.array([rng.uniform(-2, 8) for _ in range(length)], "f") for call in calls}
        yield Result(protein, calls, tracks, tuple(made_hit(protein, call) for call in calls if not call.lost))


def made_hit(protein: Protein, call: Call) -> Hit:
    count = call.end - call.start
    places, path = (call.start, call.end, 0, count), np.arange(count, dtype=np.int16)
    return Hit(call.motif, "A" * 60, protein, *places, call.score, call.evalue, path, count, 0, 0)


def every_output(folder: Path) -> dict[str, Path]:
    folder.mkdir(exist_ok=True)
    return {kind: folder / kind for kind in KINDS}


def write(outputs: dict[str, Path], results: Iterable[Result], scanned_with: str = "") -> None:
    job.Job(outputs, "made", scanned_with=scanned_with).run(lambda _: iter(results), [])


def contents(folder: Path, *, hidden: bool = True) -> dict[str, bytes]:
    files = {str(path.relative_to(folder)): path for path in folder.rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in files.items() if hidden or "/." not in f"/{name}"}


def _main(folder: str, accident: str, when: str) -> None:
    def scan(proteins: Iterable[Protein]) -> Iterator[Result]:
        for number, result in enumerate(made_scan(proteins)):
            if accident == "kill" and number == int(when):
                os.kill(os.getpid(), signal.SIGKILL)
            yield result

    renames = 0

    def kill_at_rename(event: str, _: object) -> None:
        nonlocal renames
        renames += event == "os.rename"
        if event == "os.rename" and renames == int(when):
            os.kill(os.getpid(), signal.SIGKILL)

    if accident == "kill-at-rename":
        sys.addaudithook(kill_at_rename)
    if accident == "file-size-limit":
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(when), int(when)))
    job.Job(every_output(Path(folder)), "made").run(scan, made_proteins(40))


if __name__ == "__main__":
    _main(*sys.argv[1:])
