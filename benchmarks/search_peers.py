"""The peers of `cavscan search`, each at its most sensitive settings, with their hits kept in WORK."""

import hashlib
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

PEERS = "phmmer", "jackhmmer, 3 rounds", "MMseqs2", "MMseqs2, 3 rounds"


class Pair(NamedTuple):
    query: str
    target: str
    evalue: float


def hmmer_command(peer: str, queries: Path, targets: Path, threads: int, table: Path) -> list[str]:
    program = ["phmmer"] if peer == "phmmer" else ["jackhmmer", "-N", "3"]
    # HMMER counts the threads beside the one that reads, and 0 is its fastest way to use one core.
    options = ["--noali", "--cpu", str(threads if threads > 1 else 0), "-o", "/dev/null", "--tblout", str(table)]
    return [*program, *options, str(queries), str(targets)]


def _run(peer: str, queries: Path, targets: Path, threads: int, table: Path) -> None:
    if "hmmer" in peer:
        command = hmmer_command(peer, queries, targets, threads, table)
        subprocess.run([command[0], "-E", "1000", *command[1:]], check=True)
        return
    with tempfile.TemporaryDirectory() as scratch:
        options = ["-s", "7.5", "--max-seqs", "2000", "--threads", str(threads), "-v", "1"]
        options += ["--num-iterations", "3", "-e", "10"] if "rounds" in peer else ["-e", "1000"]
        subprocess.run(
            ["mmseqs", "easy-search", queries, targets, table, scratch, *options], check=True, capture_output=True
        )


def pairs_of(peer: str, queries: Path, targets: Path, work: Path, threads: int) -> list[Pair]:
    """Each query's hits, best first. Both files are plain FASTA."""
    key = hashlib.sha256(peer.encode() + queries.read_bytes() + targets.read_bytes()).hexdigest()[:16]
    if not (table := work / f"peer-{key}.txt").exists():
        _run(peer, queries, targets, threads, table.with_suffix(".part"))
        table.with_suffix(".part").rename(table)
    rows = [line.split() for line in table.read_text().splitlines() if not line.startswith("#")]
    query, target, evalue = (2, 0, 4) if "hmmer" in peer else (0, 1, 10)
    return sorted(
        (Pair(row[query], row[target], float(row[evalue])) for row in rows), key=lambda p: (p.query, p.evalue)
    )
