"""The package's tables of the types, InterPro entries and GO terms of Pfam's families, and of the terms' names.

python recipes/pack_facts.py Pfam-A.clans.tsv.gz TYPES INTERPRO_NAMES PFAM2GO
"""

import argparse
import lzma
import re

from cavscan.read.clans import read_clans
from cavscan.read.families import FACTS, TERM_NAMES, read_facts
from cavscan.system.files import numbered_lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clans", help="Pfam-A.clans.tsv, which lists the families")
    for name in ("types", "interpro_names", "go_terms"):
        parser.add_argument(name, help=f"the file of a recipe's key {name}")
    args = parser.parse_args()
    facts = read_facts(sorted(read_clans(args.clans)), args.types, args.interpro_names, args.go_terms)
    rows = ([family, *known[:3], " ".join(known.go_terms)] for family, known in facts.items())
    named = (re.search(r"> GO:(.+) ; (GO:\d+)", line) for _, line in numbered_lines(args.go_terms))
    for path, table in (FACTS, rows), (TERM_NAMES, sorted({(each[2], each[1]) for each in named if each})):
        path.write_bytes(lzma.compress("".join("\t".join(row) + "\n" for row in table).encode()))


if __name__ == "__main__":
    main()
