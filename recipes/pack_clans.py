"""The package's table of Pfam's clans: a line for each clan, with its families.

python recipes/pack_clans.py Pfam-A.clans.tsv.gz > cavscan/data/clans.txt
"""

import argparse
from collections import defaultdict

from cavscan.read.clans import read_clans


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clans", help="Pfam-A.clans.tsv")
    families = defaultdict(list)
    for motif in read_clans(parser.parse_args().clans).values():
        if motif.clan:
            families[motif.clan].append(motif.id)
    for clan in sorted(families):
        print(clan, *sorted(families[clan]))


if __name__ == "__main__":
    main()
