"""`cavscan plot`."""

import argparse
import logging
from collections.abc import Sequence
from functools import cache

from cavscan.cli.clans import shipped_motifs
from cavscan.cli.lines import write_lines
from cavscan.cli.reading import add_reading
from cavscan.cli.report import scanned_proteins
from cavscan.core import Protein
from cavscan.errors import UsageError
from cavscan.system.outputs import check_outputs, replacing
from cavscan.system.signatures import binary_kind

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    logo = "or, for a logo, a dictionary or the word pfam"
    add("calls", nargs="+", metavar="CALLS", help=f"a scan's TSV, GFF3 or BED, or one for each genome; {logo}")
    add("--proteins", metavar="FASTA", help="the proteins that were scanned, or their index")
    add("--motif", metavar="NAME", help="draw the proteins that have this motif or clan; of a dictionary, its logo")
    add("--out", metavar="FILE", help="the figure: .svg, .pdf or .png")
    add = parser.add_argument_group("many proteins, one a row").add_argument
    add("--order", metavar="FILE", help="the proteins to draw, in their order: a list, FASTA, or a Newick tree")
    add("--itol", metavar="FILE", help="the same as a dataset of domains for iTOL")
    add = parser.add_argument_group("one protein, in detail").add_argument
    add("--protein", metavar="ID", help="its id, or one field of an id like sp|Q9NHV9|VAV_DROME")
    add("--tracks", metavar="DIR", help="the folder from `scan --tracks`")
    add("--known", metavar="FILE", help="annotations to draw too: BED, GFF3, --domtblout or InterProScan")
    add_reading(parser)


def run(args: argparse.Namespace) -> None:
    # Without a home folder matplotlib keeps its cache in a temporary one, which is no cause for alarm.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)

    from cavscan.formats.bedgraph import track_paths
    from cavscan.report.canvas import figure_format

    if not (args.out or args.itol):
        raise UsageError("name the figure with --out, or iTOL's file with --itol")
    kind = figure_format(args.out) if args.out else ""
    given = [*args.calls, args.proteins, args.known, args.order, *track_paths(args.tracks)]
    check_outputs([args.out, args.itol], given)
    one = args.protein or args.tracks or args.known
    many = args.order or args.itol or len(args.calls) > 1
    if args.calls[0] in ("pfam", "pfam-a") or args.calls[0].endswith(".cavs") or binary_kind(args.calls[0]):
        if one or many or args.proteins:
            raise UsageError("give calls to draw proteins, or else only a dictionary and --motif for a logo")
        _logo(args)
    elif one and (many or args.motif):
        options = "--order, --itol, --motif or several files of calls"
        raise UsageError(f"--protein, --tracks and --known draw one protein, and do not go with {options}")
    elif one and not args.proteins:
        raise UsageError("the calls of one protein need --proteins, the FASTA file that was scanned")
    else:
        proteins = scanned_proteins(args) if args.proteins else []
        if one or (len(proteins) == 1 and not (many or args.motif)):
            _protein(args, proteins)
        else:
            _architectures(args, proteins, kind)
    log.info("wrote %s", " and ".join(filter(None, (args.out, args.itol))))


def _logo(args: argparse.Namespace) -> None:
    from cavscan.dictionary import DEFAULT_DICTIONARY, Dictionary
    from cavscan.report.logo import plot_logo

    check_outputs([args.out], [DEFAULT_DICTIONARY])
    dictionary = Dictionary.load(path := args.calls[0])
    if not args.motif and len(dictionary.motifs) != 1:
        raise UsageError(f"{path} holds {len(dictionary.motifs):,} motifs; choose one with --motif")
    name = args.motif or dictionary.motifs[0].id
    frequencies, (motif, *_) = dictionary.frequencies(name), dictionary.subset([name]).motifs
    plot_logo(frequencies, args.out, " ".join(dict.fromkeys([motif.id, motif.name])).strip())


def _protein(args: argparse.Namespace, proteins: Sequence[Protein]) -> None:
    from cavscan.report.figure import plot_protein
    from cavscan.report.inputs import assemble, find_protein, regions_on

    protein = find_protein(proteins, args.protein)
    own = regions_on(proteins, args.proteins, args.calls[0], protein.id)
    known = regions_on(proteins, args.proteins, args.known, protein.id) if args.known else []
    plot_protein(assemble([protein], own, args.tracks)[0], args.out, known)


def _architectures(args: argparse.Namespace, proteins: Sequence[Protein], kind: str) -> None:
    from cavscan.figures.architectures import architectures
    from cavscan.figures.itol import itol_lines
    from cavscan.figures.rows import holding, ordered, read_rows

    if args.motif and args.order:
        raise UsageError("--order and --motif both choose the proteins; give one")
    known = cache(lambda: {motif.id: motif for motif in shipped_motifs()})
    rows = read_rows(args.calls, proteins, args.proteins, known)
    rows, tree = ordered(holding(rows, args.motif) if args.motif else rows, args.order)
    if args.out:
        with replacing(args.out) as temporary:
            temporary.write_bytes(architectures(rows, tree, kind))
    write_lines([(args.itol, itol_lines(rows))])
