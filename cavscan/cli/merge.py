"""cavscan merge"""

import argparse
import logging

from cavscan.cli import options

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dictionaries", nargs="+", metavar="DICTIONARY", help="the word pfam names the shipped one")
    parser.add_argument("--out", required=True, metavar="FILE", help="the dictionary to write")


def run(args: argparse.Namespace) -> None:
    from cavscan.dictionary import DEFAULT_DICTIONARY, Dictionary, merge, name_of_file
    from cavscan.system.outputs import check_outputs

    check_outputs([args.out], [*args.dictionaries, DEFAULT_DICTIONARY])
    merged = merge([Dictionary.load(path) for path in args.dictionaries], name_of_file(args.out))
    merged.save(args.out)
    log.info("wrote %s to %s", options.counted(len(merged.motifs), "motif"), args.out)
