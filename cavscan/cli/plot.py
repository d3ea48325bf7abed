"""`cavscan plot`."""

import argparse
import logging

from cavscan.cli.reading import reading
from cavscan.cli.report import add_scan_files
from cavscan.core import Region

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

    from cavscan.formats.bedgraph import track_paths
    from cavscan.read.annotations import read_regions_on
    from cavscan.read.fasta import read_proteins
    from cavscan.report.canvas import figure_format
    from cavscan.report.figure import plot_protein
    from cavscan.report.inputs import assemble, check_regions, find_protein
    from cavscan.system.files import check_outputs

    figure_format(args.out)
    check_outputs([args.out], [args.calls, args.proteins, args.known, *track_paths(args.tracks)])
    proteins = list(read_proteins(args.proteins, **reading(args)))
    protein = find_protein(proteins, args.protein)
    lengths = {each.id: len(each.sequence) for each in proteins}

    def regions_in(path: str, what: str) -> list[Region]:
        found = [region for region in read_regions_on(path, lengths, args.proteins) if region.protein == protein.id]
        check_regions(found, lengths, path)
        if not found:
            log.warning("%s has no %s %s", path, what, protein.id)
        return found

    own = regions_in(args.calls, "call on")
    known = regions_in(args.known, "annotation of") if args.known else []
    plot_protein(assemble([protein], own, args.tracks)[0], args.out, known)
    log.info("wrote %s", args.out)
