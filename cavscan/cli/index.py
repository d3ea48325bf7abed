"""cavscan index"""

import argparse
import logging
from itertools import chain, islice

from cavscan.cli import options
from cavscan.cli.reading import add_dna, add_reading, reading, saved, translation
from cavscan.errors import InputError

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("proteins", metavar="SEQUENCES", help="FASTA, GenBank or EMBL; - is standard input")
    parser.add_argument("--out", required=True, metavar="FILE", help="the index, about 34 bytes a residue")
    parser.add_argument("--dictionary", metavar="FILE", help="use this dictionary's model and layer, not the default")
    parser.add_argument("--restart", action="store_true", help="start over, and do not resume an unfinished index")
    add_reading(parser)
    add_dna(parser)
    options.add_runtime(parser, options.SEARCH_MODEL_HELP)


def run(args: argparse.Namespace) -> None:
    from cavscan.dictionary import Dictionary
    from cavscan.dna.source import open_source
    from cavscan.embed.models import model_files
    from cavscan.index import Index
    from cavscan.system.files import is_stream
    from cavscan.system.outputs import check_outputs

    check_outputs([args.out, *saved(args).values()], [args.proteins, args.dictionary, *model_files(args.model)])
    proteins, census, _ = open_source(args.proteins, translation(args), **reading(args))
    proteins = proteins
    if not (first := [*islice(proteins, 1)]) and is_stream(args.proteins):
        raise InputError("no protein came through the pipe; did the command before it fail?", args.proteins)
    with options.residue_bar(census.residues if census else None) as advance:
        index = Index.build(
            chain(first, proteins),
            args.out,
            space=Dictionary.load(args.dictionary).space if args.dictionary else None,
            model=args.model,
            threads=args.threads,
            device=args.device,
            restart=args.restart,
            progress=advance,
            source=args.proteins,
        )
    sizes = options.counted(len(index), "protein"), options.counted(len(index.residues.letters), "residue")
    log.info("wrote %s: %s, %s", args.out, *sizes)
