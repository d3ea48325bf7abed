"""cavscan search"""

import argparse
import logging
import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

from cavscan.cli import options
from cavscan.cli.reading import add_dna, add_reading, reading, saved, translation
from cavscan.core import SIGNIFICANT
from cavscan.errors import UsageError
from cavscan.write.rankings import KINDS

if TYPE_CHECKING:
    from cavscan.dictionary import Dictionary
    from cavscan.system.files import PathLike
    from cavscan.train import Trainer

log = logging.getLogger(__name__)

_SETTINGS = (
    *("evalue", "max_hits", "top", "query_coverage", "protein_coverage"),
    *("database_size", "iterations", "inclusion"),
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "queries",
        metavar="QUERIES",
        help="FASTA, a dictionary, HMMs, a folder of them, or MEME's motifs; each is a query",
    )
    parser.add_argument(
        "targets",
        nargs="+",
        metavar="TARGETS",
        help="FASTA, GenBank, EMBL, an index, the indexes of its parts, or swissprot",
    )
    add = parser.add_argument_group("what to find").add_argument
    add("--alignment", action="store_true", help="QUERIES is an alignment, whose rows make one motif")
    add("--uncalled", metavar="CALLS", help="search with only the stretches of the queries that these calls leave")
    add("--pattern", action="store_true", help="QUERIES is a pattern, as in ELM or PROSITE, and not a file")
    add("--evalue", type=options.positive, metavar="X", help="the highest to report (default: 50); 0.01 is significant")
    add(
        "--max-hits",
        type=options.count,
        metavar="N",
        help="cut a query's list at N proteins, but never before a significant hit (default: 500)",
    )
    add("--top", type=options.count, metavar="N", help="report only a query's N best proteins, significant or not")
    add("--query-coverage", type=options.share, metavar="F", help="the least share of the query that a hit spans")
    add("--protein-coverage", type=options.share, metavar="F", help="the least share of its protein that a hit spans")
    add("--database-size", type=options.count, metavar="N", help="give E-values for N proteins, not for the targets'")
    add("--iterations", type=options.count, metavar="N", help="the most rounds; hits join the query after each")
    add(
        "--inclusion",
        type=options.positive,
        metavar="X",
        help="the highest E-value of a hit that joins; weaker hits count less (default: 20, and less for few targets)",
    )
    add("--exhaustive", action="store_true", help="align every target, and skip the filter; many times as slow")
    outputs = parser.add_argument_group("outputs", "With no table or alignment named, the TSV goes to standard output.")
    for kind, form in KINDS.items():
        outputs.add_argument(f"--{kind}", dest=kind, metavar="FILE", help=form.help)
    outputs.add_argument(
        "--alignment-evalue",
        type=options.positive,
        metavar="X",
        help="the highest E-value of a hit in --a3m and --stockholm (default: 0.01)",
    )
    outputs.add_argument("--report", metavar="HTML", help="a page on which to filter, align and save the hits")
    outputs.add_argument("--save-motifs", metavar="FILE", help="each query's final motif, as a dictionary")
    add_reading(parser)
    add_dna(parser)
    options.add_runtime(parser, options.SEARCH_MODEL_HELP)


def _motif_maker(args: argparse.Namespace, path: "PathLike") -> "Callable[[Trainer], Dictionary] | None":
    """For queries that have to be trained on first."""
    from cavscan.align.pattern import parse_pattern
    from cavscan.read import sniff
    from cavscan.read.examples import read_examples
    from cavscan.system.signatures import binary_kind

    if args.pattern and parse_pattern(args.queries):
        return lambda trainer: trainer.train(name="pattern")
    found = sniff.format_of_file(path) if os.path.isfile(path) and not binary_kind(path) else ""
    if found == sniff.HMMER or os.path.isdir(path):
        return lambda trainer: trainer.import_hmms(path)
    if found == sniff.MEME or args.alignment:
        examples = read_examples(path, allow_dna=args.allow_dna, skip_invalid=args.skip_invalid)
        return lambda trainer: trainer.train(examples)
    return None


def run(args: argparse.Namespace) -> None:
    from cavscan.dictionary import DEFAULT_DICTIONARY, Dictionary, name_of_file
    from cavscan.embed.models import model_files
    from cavscan.index.file import located
    from cavscan.ranking import Ranking
    from cavscan.report.inputs import regions_on
    from cavscan.search import Found, Searcher
    from cavscan.search.inputs import read_queries, read_scanned, read_targets, share_translation
    from cavscan.search.saving import Motifs
    from cavscan.search.uncalled import uncalled_stretches
    from cavscan.system.files import rereadable
    from cavscan.train import Trainer
    from cavscan.write.contigs import KINDS_ON_CONTIGS
    from cavscan.write.publish import check_publishable
    from cavscan.write.rankings import write_rankings

    outputs = {kind: path for kind in KINDS if (path := getattr(args, kind)) is not None} or {"tsv": "-"}
    args.targets = [*map(located, args.targets)]
    inputs = [args.queries, *args.targets, *filter(None, [args.uncalled]), DEFAULT_DICTIONARY, *model_files(args.model)]
    if args.queries == "-" and "-" in args.targets:
        raise UsageError("the queries and the targets cannot both come from standard input")
    if args.uncalled == "-" and "-" in (args.queries, *args.targets):
        raise UsageError("the calls and the proteins cannot both come from standard input")
    if args.pattern and args.alignment:
        raise UsageError("QUERIES is a pattern or an alignment, not both")
    if args.alignment_evalue and outputs.keys().isdisjoint(("a3m", "stockholm")):
        raise UsageError("--alignment-evalue needs --a3m or --stockholm")
    if args.inclusion and (args.iterations or 1) < 2:
        raise UsageError("--inclusion needs --iterations 2 or more")
    others = {name: path for name in ("save_motifs", "report") if (path := getattr(args, name)) is not None}
    check_publishable(outputs | saved(args) | others, inputs)
    settings = {name: value for name in _SETTINGS if (value := getattr(args, name)) is not None}
    runtime, tally, motifs = {"threads": args.threads, "device": args.device}, Counter[str](), Motifs()
    with ExitStack() as stack:
        asked_with = args.queries if args.pattern else stack.enter_context(rereadable(args.queries))
        motifs_of = _motif_maker(args, asked_with)
        if motifs_of and args.uncalled is not None:
            raise UsageError("--uncalled needs the scanned proteins as the queries, not an alignment or motifs")
        for_queries, for_targets = translation(args), translation(args)
        if not motifs_of:
            for_queries, for_targets = share_translation(asked_with, args.targets[0], translation(args))
        targets, residues, from_dna = read_targets(args.targets, for_targets, **reading(args))
        searcher = Searcher(targets, exhaustive=args.exhaustive, model=args.model, **settings, **runtime)
        if motifs_of:
            pattern = args.queries if args.pattern else ""
            made = motifs_of(Trainer(args.model or searcher.space.weights.id, pattern=pattern, **runtime))
            queries: object = made
            count = len(made.motifs)
        elif args.uncalled is not None:
            scanned = read_scanned(asked_with, for_queries, **reading(args))
            queries = (stretches := uncalled_stretches(scanned, regions_on(scanned, args.queries, args.uncalled)))
            count = len(stretches)
        else:
            queries, count = read_queries(asked_with, for_queries, **reading(args))
        space = queries.space if isinstance(queries, Dictionary) else searcher.space
        if isinstance(targets, list) and not all(index.serves(space) for index in targets):
            residues = sum(len(index.residues.letters) for index in targets)
        if residues != 0:
            advance = stack.enter_context(options.residue_bar(residues))
            searcher.progress = lambda done: advance(done, False)
        bar = stack.enter_context(options.progress(count, "search", "searches"))

        reported: list[Ranking] = []

        def counted() -> Iterator[Found]:
            for found in stack.enter_context(closing(searcher.search(queries))):
                tally.update(hits=len(found.hits), significant=sum(hit.significant for hit in found.hits))
                tally.update(converged=found.converged)
                if args.save_motifs:
                    motifs.add(found.final, found.reference)
                if args.report:
                    reported.append(Ranking(found.motif, found.consensus, found.hits))
                bar.update()
                yield found
            if args.save_motifs:
                motifs.dictionary(name_of_file(args.save_motifs)).save(args.save_motifs)

        kinds = KINDS_ON_CONTIGS if from_dna else KINDS
        write_rankings(counted(), outputs, kinds, aligned_evalue=args.alignment_evalue or SIGNIFICANT)
    if args.report:
        from cavscan.report.hits import write_hits_report

        title = f"{Path(args.queries).name} in {', '.join(Path(each).name for each in args.targets)}"
        write_hits_report(reported, args.report, title)
    hits, asked = options.counted(tally["hits"], "hit"), options.counted(count, "query", "queries")
    converged = f"; {tally['converged']:,} converged" * (searcher.iterations > 1)
    log.info("%s, %s of them significant, for %s%s", hits, f"{tally['significant']:,}", asked, converged)
