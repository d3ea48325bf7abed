"""Print HUMAN of cavscan/methods/linear/chance.py: how a human proteome's residues divide by their disorder.

python recipes/measure_disorder.py DATA/pfam/human-train.faa.gz
"""

import argparse

from cavscan import read_proteins
from cavscan.align.sites import Stretch
from cavscan.methods.linear.chance import graded


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("proteins")
    counts = graded(Stretch([protein.sequence for protein in read_proteins(parser.parse_args().proteins)]))
    print(*(round(100 * count / counts.sum()) for count in counts), sep=", ")


if __name__ == "__main__":
    main()
