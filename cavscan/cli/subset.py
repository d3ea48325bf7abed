"""cavscan subset"""

import argparse
import logging
from dataclasses import replace

from cavscan.cli import options
from cavscan.errors import UsageError

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dictionary", nargs="?", metavar="DICTIONARY", help="default: as for scan")
    for name, purpose in (("motifs", "keep"), ("without", "drop")):
        parser.add_argument(
            f"--{name}",
            type=options.names,
            action="extend",
            metavar="A,B",
            help=f"accessions, names or clans to {purpose}",
        )
    parser.add_argument("--out", required=True, metavar="FILE", help="the dictionary to write")


def run(args: argparse.Namespace) -> None:
    from cavscan.dictionary import DEFAULT_DICTIONARY, Dictionary, find_motifs, name_of_file
    from cavscan.system.outputs import check_outputs

    if not (args.motifs or args.without):
        raise UsageError("give --motifs, --without or both")
    check_outputs([args.out], [path := args.dictionary or options.default_dictionary(), DEFAULT_DICTIONARY])
    dictionary = Dictionary.load(path)
    kept = find_motifs(dictionary.motifs, args.motifs) if args.motifs else {motif.id for motif in dictionary.motifs}
    if not (kept := kept - find_motifs(dictionary.motifs, args.without or ())):
        raise UsageError("no motif is left")
    replace(dictionary.subset(kept), name=name_of_file(args.out)).save(args.out)
    log.info("wrote %s of %s to %s", f"{len(kept):,}", options.counted(len(dictionary.motifs), "motif"), args.out)
