"""Speed and memory beside the peers, on the same cores. Run nothing else meanwhile.

cavscan is timed as a whole command, start-up included. Peers are timed once loaded; the slow ones on a sample.
"""

import random
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import common
import hmmer
import numpy as np
from pyhmmer import plan7

from cavscan import Dictionary, Protein, Scanner, native, read_proteins
from cavscan.embed.esm2 import Checkpoint
from cavscan.embed.models import find_weights
from cavscan.native.transformer import Matrix
from cavscan.read.fasta import write_proteins
from cavscan.system.stages import counting

PEERS = "hmmsearch", "onnxruntime, int8", "transformers", "esm-cpp, float32", "esm-cpp, int8"


def timed(*arguments: object) -> tuple[float, float]:
    """Seconds and peak megabytes of a Python command. A small parent starts it, since a child inherits the peak."""
    parent = (
        "import os, sys, time; started = time.perf_counter(); "
        "_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.executable, [sys.executable, *sys.argv[1:]]), 0); "
        "print(time.perf_counter() - started, usage.ru_maxrss); sys.exit(status != 0)"
    )
    seconds, peak = subprocess.check_output([sys.executable, "-c", parent, *map(str, arguments)]).split()[-2:]
    return float(seconds), int(peak) / (1e6 if sys.platform == "darwin" else 1e3)


def product_limit(dictionary: Dictionary, threads: int) -> float:
    """Residues a second if the model's linear layers were all, at the rate of our own product of large matrices."""
    products = 12 * dictionary.layer * Checkpoint(find_weights(dictionary.model, dictionary.weights)).width ** 2
    matrix, x = Matrix.of(np.ones((4096, 2048), "f4")), np.ones((1024, 2048), "f4")
    rates = []
    with ThreadPoolExecutor(threads) as pool:
        for _ in range(5):
            started = time.perf_counter()
            list(pool.map(lambda _: len(matrix.apply(x)), range(2 * threads)))
            rates.append(2 * threads * 4096 * 2048 * 1024 / (time.perf_counter() - started))
    return max(rates) / products


def stage_seconds(dictionary: Dictionary, proteins: Sequence[Protein]) -> dict[str, float]:
    """Of the processor's time, in one thread and once loaded."""
    scanner = Scanner(dictionary, threads=1, device="cpu")
    list(scanner.scan(["MKV"]))
    with counting() as counts:
        started = time.process_time()
        list(scanner.scan(proteins))
        spent = {name: each.seconds for name, each in counts.items()}
    return spent | {"all else": time.process_time() - started - sum(spent.values())}


def real_profiles(data: Path, count: int, path: Path) -> Path:
    """So many of Pfam's own HMMs. DATA has about a thousand, which are repeated."""
    hmms = [hmm for file in sorted(data.glob("families/*.hmm.gz")) for hmm in plan7.HMMFile(file)]
    hmmer.save(islice(cycle(hmms), count), path)
    return path


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--step", type=int, default=1, metavar="N", help="scan every Nth protein of paper/test")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument("--model", default="8M", help="the one on which encoders are compared")
    parser.add_argument("--dictionary", default="pfam")
    args = parser.parse_args()
    proteins, work = list(read_proteins(args.data / "paper/test.faa"))[:: args.step], args.work
    work.mkdir(parents=True, exist_ok=True)
    dictionary = Dictionary.load(args.dictionary)
    joined, generator = "".join(protein.sequence for protein in proteins), random.Random(0)
    starts = range(0, min(len(joined), 60_000), 30)
    inputs = {
        "one protein": [min(proteins, key=lambda protein: abs(len(protein.sequence) - 400))],
        "all": proteins,
        "peptides": [Protein(f"p{at}", joined[at : at + generator.randint(10, 30)]) for at in starts],
        "fragments of 50": [Protein(f"f{at}", joined[at : at + 50]) for at in range(0, min(len(joined), 50_000), 50)],
        "one long protein": [Protein("long", joined[:35000])],
        "sample": proteins[:: max(1, len(joined) // 20_000)],
    }
    residues = {name: sum(len(protein.sequence) for protein in made) for name, made in inputs.items()}
    for name, made in inputs.items():
        with open(work / f"{name}.faa", "w") as file:
            write_proteins(made, file)

    def scan(name: str) -> tuple[float, float]:
        files = work / f"{name}.faa", "--dictionary", args.dictionary, "--bed", work / f"{name}.bed"
        return timed("-m", "cavscan", "scan", *files, "--threads", args.threads, "--device", "cpu", "--quiet")

    def peer(name: str, fasta: str, source: object) -> float:
        command = [
            sys.executable,
            Path(__file__).with_name("peers.py"),
            name,
            work / f"{fasta}.faa",
            args.threads,
            source,
        ]
        return residues[fasta] / float(subprocess.check_output(list(map(str, command))).split()[-1])

    scan("one protein")  # brings the files into memory
    scans = {name: scan(name) for name in inputs if name != "sample"}
    common.table(
        [f"input, with {native.BUILD} kernels", "residues", "seconds", "residues a second", "peak MB"],
        ([n, f"{residues[n]:,}", f"{s:.2f}", f"{residues[n] / s:,.0f}", f"{mb:.0f}"] for n, (s, mb) in scans.items()),
    )
    if "hmmsearch" in args.peers:
        ours, count = residues["all"] / scans["all"][0], len(dictionary.motifs)
        theirs = peer("hmmsearch", "all", real_profiles(args.data, count, work / "speed.hmm"))
        rows = [[f"{count:,} families", f"{ours:,.0f}", f"{theirs:,.0f}", ours / theirs]]
        common.table(["residues a second", "cavscan", "hmmsearch", "over hmmsearch"], rows)
    if others := [name for name in args.peers if name != "hmmsearch"]:
        rates = {name: peer(name, "sample", args.model) for name in ("our encoder", *others)}
        rows = [[name, f"{rate:,.0f}", rates["our encoder"] / rate] for name, rate in rates.items()]
        common.table([f"ESM-2 {args.model} alone", "residues a second", "ours over this"], rows)

    spent = stage_seconds(dictionary, inputs["sample"])
    total, limit = sum(spent.values()), product_limit(dictionary, args.threads)
    rows = [[stage, f"{1e6 * s / residues['sample']:.1f}", f"{s / total:.0%}"] for stage, s in spent.items()]
    common.table(["stage", "microseconds a residue and core", "share"], rows)
    reached = residues["all"] / scans["all"][0] / limit
    print(f"\nThe matrix products alone would allow {limit:,.0f} residues a second. The scan reaches {reached:.0%}.")


if __name__ == "__main__":
    main()
