"""What a scan costs with as many motifs as Pfam has families, beside one with the shipped dictionary.

The larger dictionary is the shipped one and copies of its rarest motifs. Like `pfam-a`, it holds an HMM for each.
"""

import json
import subprocess
import sys
from dataclasses import replace

import common
import numpy as np
from hmm_import import MEASURED, PFAM

from cavscan import Dictionary
from cavscan.dictionary import merge
from cavscan.native.forward import NODE, Gathering
from cavscan.read.fasta import write_proteins


def padded(shipped: Dictionary) -> Dictionary:
    rarest = np.argsort(shipped.stats.share, kind="stable")[: PFAM - len(shipped.motifs)]
    copies = shipped.subset({shipped.motifs[number].id for number in rarest})
    whole = merge([shipped, replace(copies, motifs=[replace(m, id=f"{m.id}_copy") for m in copies.motifs])], "padded")
    sizes = zip(whole.motifs, whole.stats.length.tolist(), strict=True)
    return replace(whole, gathering={m.id: Gathering(25, 25, np.ones((n + 1, NODE), np.uint8)) for m, n in sizes})


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--proteins", type=int, default=200, metavar="N")
    args = parser.parse_args()
    shipped, proteins = Dictionary.load("pfam"), common.dev_sample(args.data, args.proteins)
    (whole := padded(shipped)).save(file := args.work / "padded.cavs")
    rows = []
    for dictionary, name in (shipped, "pfam"), (whole, file):
        costs = []
        for some in proteins[:1], proteins:
            with open(fasta := args.work / "some.faa", "w") as handle:
                write_proteins(some, handle)
            scan = "scan", fasta, "--dictionary", name, "--threads", args.threads, "--bed", args.work / "some.bed"
            command = [sys.executable, "-c", MEASURED, sys.executable, "-m", "cavscan", *map(str, scan), "--quiet"]
            costs.append(json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout))
        (start, _), (seconds, peak) = costs
        each = 1e6 * (seconds - start) / sum(len(protein.sequence) for protein in proteins[1:])
        rows.append([len(dictionary.motifs), f"{start:.1f}", round(each), round(peak)])
    common.table(["motifs", "core-seconds for one protein", "core-microseconds a residue", "peak memory, MB"], rows)
    print(f"\nThe larger file has {file.stat().st_size / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
