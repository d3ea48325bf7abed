"""`cavscan plot`."""

import argparse
import logging
from dataclasses import replace

from cavscan.cli.reading import reading
from cavscan.cli.report import add_scan_files

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    add_scan_files(parser)
    parser.add_argument(
        "--protein",
        metavar="ID",
        help="the protein to draw, if there are several: its id, or one field of an id like sp|Q9NHV9|VAV_DROME",
    )
    parser.add_argument(
        "--known", metavar="FILE", help="annotations to draw too: BED, GFF3, --domtblout or InterProScan"
    )
    parser.add_argument("--out", required=True, metavar="FILE", help="the figure: .svg, .pdf or .png")


def run(args: argparse.Namespace) -> None:
    # Without a home folder matplotlib keeps its cache in a temporary one, which is no cause for alarm.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)

    from cavscan.files import check_outputs
    from cavscan.formats.annotations import read_regions
    from cavscan.formats.fasta import read_proteins
    from cavscan.formats.names import match_ids
    from cavscan.report.canvas import figure_format
    from cavscan.report.figure import plot_protein
    from cavscan.report.inputs import assemble, check_regions, find_protein, track_paths

    figure_format(args.out)
    check_outputs([args.out], [args.calls, args.proteins, args.known, *track_paths(args.tracks)])
    proteins = list(read_proteins(args.proteins, **reading(args)))
    protein = find_protein(proteins, args.protein)
    calls = read_regions(args.calls)
    own = [call for call in calls if call.protein == protein.id]
    check_regions(own, [protein], args.calls)
    if not own:
        log.warning("%s has no call on %s", args.calls, protein.id)
    known = []
    if args.known:
        regions = read_regions(args.known)
        ids = match_ids({region.protein for region in regions}, (each.id for each in proteins))
        known = [replace(region, protein=protein.id) for region in regions if ids.get(region.protein) == protein.id]
        check_regions(known, [protein], args.known)
        if not known:
            log.warning("%s has no annotation of %s", args.known, protein.id)
    plot_protein(assemble([protein], own, args.tracks)[0], args.out, known)
    log.info("wrote %s", args.out)
