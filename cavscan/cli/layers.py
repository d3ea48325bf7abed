"""cavscan layers"""

import argparse

from cavscan.cli import options, training
from cavscan.errors import UsageError


def configure(parser: argparse.ArgumentParser) -> None:
    training.add_examples(parser)
    group = parser.add_argument_group("figure")
    group.add_argument("--plot", metavar="FILE", help="one protein's track at every layer, as SVG, PDF or PNG")
    group.add_argument(
        "--query", metavar="FASTA", help="for --plot: draw this file's first protein; default: the longest example's"
    )
    options.add_runtime(parser, training.MODEL_HELP)


def run(args: argparse.Namespace) -> None:
    from cavscan.core import Region
    from cavscan.dictionary.selection import group_examples
    from cavscan.embed.models import DEFAULT_MODEL, find_weights, model_files
    from cavscan.methods.sweep import sweep
    from cavscan.read.fasta import read_proteins
    from cavscan.report.canvas import figure_format
    from cavscan.report.layers import plot_layers
    from cavscan.system.outputs import check_outputs

    if args.query and not args.plot:
        raise UsageError("--query chooses the protein that --plot draws, so give that too")
    check_outputs([args.plot], [args.fasta, args.annotations, args.query, *model_files(args.model)])
    if args.plot:
        figure_format(args.plot)
    examples = training.examples_of(args)
    groups = group_examples(examples)
    motif = max(groups, key=lambda each: len(groups[each]))
    protein = max((example.protein for example in groups[motif]), key=lambda each: len(each.sequence))
    if args.query:
        if not (queries := [each for each in read_proteins(args.query) if each.sequence]):
            raise UsageError(f"{args.query} holds no protein")
        protein = queries[0]
    swept = sweep(find_weights(args.model or DEFAULT_MODEL), groups, (motif, protein), args.threads, args.device)
    print("layer\theld_out_accuracy")
    for layer, accuracy in swept.accuracy.items():
        print(f"{layer}\t{accuracy:.3f}")
    if args.plot:
        known = [Region(protein.id, e.start, e.end, e.motif) for e in examples if e.protein == protein]
        plot_layers(protein, swept.tracks, [region for region in known if region.motif.id == motif], args.plot)
