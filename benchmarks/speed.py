"""Speed and memory beside the peers, on the same cores. Run paper.py and human.py first, and nothing else meanwhile.

cavscan is timed as a whole command, start-up included. Peers are timed once loaded; the slow ones on a sample.
"""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import common
import hmmer
import numpy as np

from cavscan import Protein, native, read_examples, read_proteins, read_regions
from cavscan.dictionary.selection import group_examples
from cavscan.native.transformer import Matrix
from cavscan.read.fasta import write_proteins

# What holds torch's libraries, and cavscan, to AVX2.
AVX2 = dict.fromkeys(("MKL_ENABLE_INSTRUCTIONS", "ONEDNN_MAX_CPU_ISA"), "AVX2")
AVX2 |= dict.fromkeys(("ATEN_CPU_CAPABILITY", "CAVSCAN_KERNELS"), "avx2")
PRODUCTS = 12 * 12 * 480**2  # multiplications a residue in the linear layers of ESM-2 35M


def timed(*arguments: object, environment: dict[str, str] | None = None) -> tuple[float, float]:
    """Seconds and peak megabytes of a Python command."""
    started = time.perf_counter()
    command = ["/usr/bin/time", "-f", "%M", sys.executable, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | (environment or {}), capture_output=True, text=True, check=True)
    return time.perf_counter() - started, int(done.stderr.split()[-1]) / 1000


def product_limit(threads: int) -> float:
    """Residues a second if the linear layers were all, at the rate of our own product of large matrices."""
    matrix, x = Matrix.of(np.ones((4096, 2048), "f4")), np.ones((1024, 2048), "f4")
    rates = []
    with ThreadPoolExecutor(threads) as pool:
        for _ in range(5):
            started = time.perf_counter()
            list(pool.map(lambda _: len(matrix.apply(x)), range(8 * threads)))
            rates.append(8 * threads * 4096 * 2048 * 1024 / (time.perf_counter() - started))
    return max(rates) / PRODUCTS


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--float32", type=int, default=1, metavar="N", help="compare F1 on every Nth protein")
    args = parser.parse_args()
    proteins, work = list(read_proteins(args.data / "paper/test.faa")), args.work
    joined = "".join(protein.sequence for protein in proteins)
    inputs = {
        "all": proteins,
        "tenth": proteins[::10],
        "sample": proteins[::25],
        "float32": proteins[:: args.float32],
        "one": [next(protein for protein in proteins if 380 < len(protein.sequence) < 420)],
        "3500": [Protein("long", joined[:3500])],
        "35000": [Protein("long", joined[:35000])],
    }
    residues = {name: sum(len(protein.sequence) for protein in made) for name, made in inputs.items()}
    for name, made in inputs.items():
        with open(work / f"{name}.faa", "w") as file:
            write_proteins(made, file)
    groups = group_examples(read_examples(args.data / "paper/train.faa.gz", args.data / "paper/train.bed"))
    hmmer.save(hmmer.build_hmms(groups, work / "hmm"), work / "paper.hmm")

    def scan(name: str, dictionary: str = "pfam-held-out", **more: dict[str, str]) -> tuple[float, float]:
        files = work / f"{name}.faa", "--dictionary", work / f"{dictionary}.cavs", "--bed", work / f"{name}.bed"
        return timed("-m", "cavscan", "scan", *files, "--threads", args.threads, "--device", "cpu", **more)

    def peer(name: str, fasta: str, *more: object, environment: dict[str, str] | None = None) -> float:
        command = [sys.executable, Path(__file__).with_name("peers.py"), name, work / f"{fasta}.faa", str(args.threads)]
        printed = subprocess.check_output(
            [*command, *more], env=os.environ | (environment or {}), stderr=subprocess.DEVNULL
        )
        return residues[fasta] / float(printed.split()[-1])

    scan("one")  # brings the files into memory
    scans = {name: scan(name) for name in ("all", "tenth", "3500", "35000")}
    few = scan("all", "paper-train")[0]
    rates = {"cavscan scan, 7,952 families": residues["all"] / scans["all"][0]}
    rates["cavscan scan, 69 families"] = residues["all"] / few
    rates |= {name: peer(name, "sample") for name in ("transformers", "esm-cpp, float32", "esm-cpp, int8")}
    rates["hmmsearch, 7,952 families"] = peer("hmmsearch", "all", work / "pfam-held-out.hmm")
    rates["hmmsearch, 69 families"] = peer("hmmsearch", "all", work / "paper.hmm")
    rates["the matrix-product limit"] = product_limit(args.threads)
    rates["transformers held to AVX2"] = peer("transformers", "sample", environment=AVX2)

    ours = [call for call in read_regions(work / "all.bed") if call.protein in {p.id for p in inputs["float32"]}]
    seconds = scan("float32", "paper-train", environment=AVX2)[0]
    rates["cavscan scan held to AVX2 (float32), 69 families"] = residues["float32"] / seconds
    rows = ([name, f"{rate:,.0f}", f"{rate / rates['transformers']:.2f}"] for name, rate in rates.items())
    common.table(["", "residues a second", "over transformers"], rows)
    common.table(
        ["input", "residues", "seconds", "peak MB"],
        ([name, f"{residues[name]:,}", f"{cost[0]:.1f}", f"{cost[1]:.0f}"] for name, cost in scans.items()),
    )
    truth = [r for r in read_regions(args.data / "paper/test.bed") if r.protein in {p.id for p in inputs["float32"]}]
    both = {native.BUILD: ours, "float32": read_regions(work / "float32.bed")}
    common.table(["", *common.FIGURES[:4]], ([name, *common.figures(c, truth, {})[:4]] for name, c in both.items()))

    with open(work / "hundred.faa", "w") as file:
        write_proteins(proteins[::7][:100], file)
    sh3 = Path(__file__).parent.parent / "test-data/sh3.faa"
    opening = "import time, cavscan.dictionary.file as f; t = time.time(); f.Dictionary.load(); print(time.time() - t)"
    short = {
        "cavscan --help": median(timed("-m", "cavscan", "--help")[0] for _ in range(3)),
        "import torch": median(timed("-c", "import torch")[0] for _ in range(3)),
        "scan of one protein": median(scan("one")[0] for _ in range(3)),
        "opening the shipped dictionary": float(subprocess.check_output([sys.executable, "-c", opening])),
        "train on eight examples": timed("-m", "cavscan", "train", "--fasta", sh3, "--out", work / "sh3.cavs")[0],
        "scan of 100 proteins": scan("hundred")[0],
    }
    common.table(["", "seconds"], ([name, f"{seconds:.2f}"] for name, seconds in short.items()))


if __name__ == "__main__":
    main()
