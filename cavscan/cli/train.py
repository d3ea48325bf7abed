"""cavscan train"""

import argparse
import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from cavscan.cli import importing, options, training
from cavscan.cli.warned import kept_warnings
from cavscan.errors import UsageError

if TYPE_CHECKING:
    from cavscan.align.sites import LinearMotif
    from cavscan.dictionary import Dictionary
    from cavscan.dictionary.selection import Selection
    from cavscan.judge.calling import Judge
    from cavscan.methods.interface import Assessment

log = logging.getLogger(__name__)

ASSESSED = 100  # motifs; cross-validation costs more than the training itself
PROTEOME = 11_400_000  # residues in the human one, with one protein for each gene


def configure(parser: argparse.ArgumentParser) -> None:
    training.add_examples(parser, or_hmms=True)
    training.add_output(parser)
    parser.add_argument(
        "--report", metavar="HTML", help="also write a page with each motif's verdict, logo and examples"
    )
    group = parser.add_argument_group("method")
    group.add_argument(
        "--pattern",
        default="",
        metavar="TEXT",
        help="as in ELM, Q..[ILM]..FF, or PROSITE, Q-x(2)-[ILM]-x(2)-F-F: only its matches are candidates",
    )
    group.add_argument("--method", choices=("profile", "window"), default="profile", help="default: profile")
    group.add_argument("--layer", type=options.count, metavar="N", help="default: ESM-2's last; see `cavscan layers`")
    group.add_argument("--negatives", metavar="FILE", help="proteins without the motifs; none are needed")
    group.add_argument("--max-examples", type=options.count, metavar="N", help="of one motif; default: 100")
    options.add_runtime(parser, training.MODEL_HELP)


def _assessed(assessment: "Assessment", linear: bool) -> Iterator[str]:
    from cavscan.dictionary.selection import FEWEST_GROUPS
    from cavscan.methods.profile.assessment import FOLDS

    if assessment.found is None:
        yield f"Held-out recall: not measured; it needs {FEWEST_GROUPS} examples that are not near duplicates"
    else:
        split = "one group at a time" if linear or assessment.groups <= FOLDS else f"in {FOLDS} folds"
        yield (
            f"Held-out recall: {assessment.found} of {assessment.trained} "
            f"(leave-one-out over {assessment.groups} groups of near duplicates, {split})"
        )
        odd = ", ".join(f"{e.protein.id} {e.start + 1}-{e.end}" for e in assessment.outliers)
        yield f"Outliers: {odd or 'none'}"
    if assessment.nearest is not None:
        yield f"Nearest shipped motifs: {', '.join(f'{m.id} ({m.name})' for m in assessment.nearest) or 'none'}"
    elif not linear:
        yield "Nearest shipped motifs: not compared, since they are for another model, layer or method"


def _linear(motif: "LinearMotif", negatives: bool) -> Iterator[str]:
    scoring, expected = motif.scoring, options.rounded(motif.threshold * PROTEOME)
    proteome = "a proteome like the negatives" if negatives else "a human proteome"
    context = "and the model's context" if scoring.weights.any() else "alone, since the examples are bare segments"
    yield f"Ranked by: the letters {context}"
    for end, (reach, _) in zip("NC", scoring.termini.tolist(), strict=True):
        if reach:
            yield f"Place: {'at' if reach == 1 else f'within {reach:.0f} residues of'} the {end}-terminus"
    if scoring.pattern:
        matches = options.rounded(motif.highest * PROTEOME)
        yield f"Pattern: {scoring.pattern} matches about {matches} times in {proteome}"
    yield f"Threshold: P-value {motif.threshold:.1e} a residue"
    yield f"Expected by chance: {expected} candidates in {proteome} ({PROTEOME / 1e6:g} million residues)"


def _described(
    dictionary: "Dictionary",
    selection: "Selection",
    given: Mapping[str, int],
    assessments: Sequence["Assessment"],
    judge: "Judge",
    negatives: bool,
) -> Iterator[list[str]]:
    """For each motif a heading, and the lines under it."""
    from cavscan.judge.evidence import DEFAULT_PRESENCE
    from cavscan.judge.significance import STANDARD_LENGTH, default_rates

    stats = dictionary.stats
    fitted, rates = judge.fitted(stats), default_rates(stats)
    for number, motif in enumerate(dictionary.motifs):
        distinct, linear = len(selection[number].distinct), dictionary.linear.get(motif.id)
        lines = [
            f"{motif.id}: a {'linear ' * bool(linear)}motif of {stats.length[number]} residues",
            f"Examples: {given[motif.id]} given, {distinct} distinct, {stats.examples[number]} trained on",
            *(_assessed(assessments[number], bool(linear)) if assessments else ()),
        ]
        by_chance = f"1 in {1 / rates[number]:,.0f} proteins of {STANDARD_LENGTH} residues"
        if linear:
            lines += _linear(linear, negatives)
        elif fitted[number]:
            lines.append(f"Threshold: presence {DEFAULT_PRESENCE}")
        else:
            lines.append(f"Threshold: estimated false-call rate by chance at most {by_chance}")
        if window := dictionary.windows.get(motif.id):
            lines.append(f"Window: {window.length} residues; the threshold is for the hit of the motif's profile in it")
        yield lines


def run(args: argparse.Namespace) -> None:
    with kept_warnings() as notes:
        _run(args, notes)


def _run(args: argparse.Namespace, notes: Sequence[tuple[str, str]]) -> None:
    from cavscan.align.pattern import parse_pattern
    from cavscan.dictionary import name_of_file
    from cavscan.embed.models import DEFAULT_MODEL
    from cavscan.train import Trainer

    model = args.model or DEFAULT_MODEL
    if args.fasta is None:
        importing.run(args, model)
        return
    if args.thresholds:
        raise UsageError("--thresholds goes with --hmm")
    if args.clans:
        raise UsageError("--clans goes with --hmm; to give clans to examples, list them in a recipe for `build`")
    if args.pattern:
        parse_pattern(args.pattern)
    training.check_output(args, model, [args.fasta, args.annotations, args.negatives], prints=True)
    examples, negatives = training.examples_of(args), training.negatives_of(args.negatives)
    given = Counter(example.motif.id for example in examples)
    with training.cache_folder(args) as cache:
        how = args.layer, args.method, negatives, args.max_examples
        trainer = Trainer(model, *how, threads=args.threads, device=args.device, cache=cache, pattern=args.pattern)
        selection = trainer.select(examples)
        for distinct, _ in selection:
            if len(distinct) == 1 < given[motif := distinct[0].motif.id]:
                log.warning("the %d examples of %s are identical: there is one distinct example", given[motif], motif)
        dictionary = training.train_with_bar(trainer, selection, name_of_file(args.out))
        dictionary.save(args.out)
        if not args.quiet or args.report:
            assessments = trainer.learner.assess(dictionary, selection) if len(selection) <= ASSESSED else []
            described = [*_described(dictionary, selection, given, assessments, trainer.learner.judge, bool(negatives))]
            unmeasured = [] if assessments else [f"Held-out recall is measured only for up to {ASSESSED} motifs."]
            if failed := ", ".join(each.motif.id for each in assessments if each.failed):
                hint = "; if they are whole proteins, mark the motif in them with --annotations" * (
                    not args.annotations
                )
                log.warning("the examples of %s hardly find one another, so a scan will miss much%s", failed, hint)
        if args.report:
            logging.getLogger("matplotlib").setLevel(logging.ERROR)  # as in `plot`
            from cavscan.report.training import write_training_report

            said = [*notes, *(("warning", line) for line in unmeasured)]
            write_training_report(dictionary, described, assessments, args.report, said)
    for path in filter(None, (args.out, args.report)):
        log.info("wrote %s", path)
    if args.quiet:
        return
    print(*map("\n  ".join, described), *unmeasured, sep="\n", flush=True)
