"""`cavscan plot`."""

import argparse
import logging

from cavscan.cli.report import add_scan_files, scanned_proteins
from cavscan.errors import UsageError

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    add_scan_files(parser, "a scan's TSV, GFF3 or BED; or, for a logo, a dictionary or the word pfam")
    parser.add_argument(
        "--protein",
        metavar="ID",
        help="the protein to draw, if there are several: its id, or one field of an id like sp|Q9NHV9|VAV_DROME",
    )
    parser.add_argument(
        "--known", metavar="FILE", help="annotations to draw too: BED, GFF3, --domtblout or InterProScan"
    )
    parser.add_argument("--motif", metavar="NAME", help="the motif whose logo to draw, if the dictionary has several")
    parser.add_argument("--out", required=True, metavar="FILE", help="the figure: .svg, .pdf or .png")


def _logo(args: argparse.Namespace) -> None:
    from cavscan.dictionary import DEFAULT_DICTIONARY, Dictionary
    from cavscan.errors import DictionaryError
    from cavscan.report.logo import plot_logo
    from cavscan.system.files import check_outputs

    if args.proteins or args.tracks or args.protein or args.known:
        raise UsageError("give --proteins to draw a protein's calls, or else only a dictionary and --motif for a logo")
    check_outputs([args.out], [args.calls, DEFAULT_DICTIONARY])
    try:
        dictionary = Dictionary.load(args.calls)
    except DictionaryError as error:
        if args.motif or args.calls.endswith(".cavs"):
            raise
        raise UsageError(
            f"a scan's calls need --proteins, and {args.calls} is no dictionary to draw a logo from"
        ) from error
    if not args.motif and len(dictionary.motifs) != 1:
        raise UsageError(f"{args.calls} holds {len(dictionary.motifs):,} motifs; choose one with --motif")
    name = args.motif or dictionary.motifs[0].id
    frequencies, (motif,) = dictionary.frequencies(name), dictionary.subset([name]).motifs
    plot_logo(frequencies, args.out, " ".join(dict.fromkeys([motif.id, motif.name])).strip())


def run(args: argparse.Namespace) -> None:
    # Without a home folder matplotlib keeps its cache in a temporary one, which is no cause for alarm.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)

    from cavscan.report.canvas import figure_format

    figure_format(args.out)
    (_protein if args.proteins and not args.motif else _logo)(args)
    log.info("wrote %s", args.out)


def _protein(args: argparse.Namespace) -> None:
    from cavscan.formats.bedgraph import track_paths
    from cavscan.report.figure import plot_protein
    from cavscan.report.inputs import assemble, find_protein, regions_on
    from cavscan.system.files import check_outputs

    check_outputs([args.out], [args.calls, args.proteins, args.known, *track_paths(args.tracks)])
    proteins = scanned_proteins(args)
    protein = find_protein(proteins, args.protein)
    own = regions_on(proteins, args.proteins, args.calls, protein.id)
    known = regions_on(proteins, args.proteins, args.known, protein.id) if args.known else []
    plot_protein(assemble([protein], own, args.tracks)[0], args.out, known)
