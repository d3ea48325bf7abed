"""`cavscan tally`."""

import argparse
import logging
from collections.abc import Mapping
from typing import TYPE_CHECKING

from cavscan.cli.lines import write_lines
from cavscan.cli.options import count, counted, default_dictionary
from cavscan.errors import InputError, UsageError
from cavscan.system.outputs import check_outputs, replacing

if TYPE_CHECKING:
    from cavscan.read.lists import Listed

log = logging.getLogger(__name__)

_ROWS = {"family": "families", "clan": "clans", "go": "GO terms", "architecture": "architectures"}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("calls", nargs="+", metavar="CALLS", help="for each genome a scan's TSV, or another program's table")
    add("--by", choices=_ROWS, default="family", help="what a row is (default: family)")
    add("--count", choices=("proteins", "copies"), default="proteins", help="default: proteins")
    add("--order", metavar="FILE", help="the order of the genomes: a list, or a Newick tree")
    add("--dictionary", action="append", metavar="FILE", help="that of the scans, for GO terms; can be repeated")
    add("--pfam2go", metavar="FILE", help="GO terms to use in place of the dictionary's")
    add("--all-hits", action="store_true", help="count HMMER's weak and overlapping hits, and every analysis")
    test = parser.add_argument_group("testing enrichment")
    either = test.add_mutually_exclusive_group().add_argument
    either("--groups", metavar="FILE", help="a table of each genome's name and its group, of which there are two")
    either("--list", metavar="FILE", help="some proteins of one genome, as ids or FASTA, to test against the rest")
    known = "ids, FASTA or a scan's summary (default: those with a call)"
    test.add_argument("--background", metavar="FILE", help=f"all the proteins that could have been listed: {known}")
    add = parser.add_argument_group("outputs", "Standard output gets the test, or else the counts.").add_argument
    add("--tsv", metavar="FILE", help="the counts: a row a family, and a column a genome")
    add("--enrichment", metavar="FILE", help="the test of each family, the lowest P-value first")
    add("--heatmap", metavar="FILE", help="the families that differ most: .svg, .pdf or .png")
    add("--top", type=count, default=40, metavar="N", help="the rows of the heatmap (default: 40)")


def _ordered(genomes: Mapping[str, str], path: str) -> tuple[dict[str, str], "Listed"]:
    from cavscan.read.lists import Listed, find_genomes, read_list

    listed = read_list(path)
    found = find_genomes(listed.names, genomes)
    ordered = {found[name]: genomes[found[name]] for name in listed.names if name in found}
    if missing := [genome for genome in genomes if genome not in ordered]:
        raise InputError(f"lacks {counted(len(missing), 'genome')}, such as {missing[0]}", path)
    if listed.branches and len(ordered) < len(listed.names):
        log.warning("%s has leaves besides these genomes, so it gives their order but is not drawn", path)
        listed = Listed([*ordered])
    return ordered, listed


def run(args: argparse.Namespace) -> None:
    logging.getLogger("matplotlib").setLevel(logging.ERROR)  # Without a home folder its cache is a temporary one.

    from cavscan.read.lists import genome_names, read_groups, read_list
    from cavscan.tally import Tally
    from cavscan.tally.tables import count_lines, enrichment_lines

    testing = args.groups or args.list
    for option, needed, named in (
        ("enrichment", testing, "--groups or --list"),
        ("background", args.list, "--list"),
        ("pfam2go", args.by == "go", "--by go"),
        ("list", len(args.calls) == 1, "one file of calls, the proteome's"),
    ):
        if getattr(args, option) and not needed:
            raise UsageError(f"--{option} needs {named}")
    test = args.enrichment or ("-" if testing else None)
    table = args.tsv or (None if test or args.heatmap else "-")
    dictionaries = args.dictionary or [default_dictionary()]
    given = [*args.calls, *dictionaries, args.order, args.pfam2go, args.groups, args.list, args.background]
    check_outputs([table, test, args.heatmap], given)
    if args.heatmap:
        from cavscan.figures.heatmap import heatmap
        from cavscan.report.canvas import figure_format

        kind = figure_format(args.heatmap)

    genomes = dict(zip(genome_names(args.calls), args.calls, strict=True))
    genomes, order = _ordered(genomes, args.order) if args.order else (genomes, None)
    groups = read_groups(args.groups, genomes) if args.groups else {}
    listed, background = (read_list(path).names if path else None for path in (args.list, args.background))
    options = {"dictionaries": dictionaries, "pfam2go": args.pfam2go, "all_hits": args.all_hits}
    tally = Tally(genomes, by=args.by, count=args.count, **options)
    tested = tally.compare_groups(groups) if groups else tally.compare_proteins(listed, background) if listed else None
    if args.heatmap:
        with replacing(args.heatmap) as temporary:
            temporary.write_bytes(heatmap(tally, kind, tested, groups, args.top, order))
    write_lines([(table, count_lines(tally)), (test, () if tested is None else enrichment_lines(tested))])
    outcome = "" if tested is None else f"; {(tested['q_value'] < 0.05).sum():,} with a q-value under 0.05"
    log.info("%s: %s in %s%s", _ROWS[args.by], f"{len(tally.labels):,}", counted(len(genomes), "genome"), outcome)
