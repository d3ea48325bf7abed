"""cavscan train"""

import argparse
import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from cavscan.cli import importing, options, training
from cavscan.errors import UsageError

if TYPE_CHECKING:
    from cavscan.dictionary import Dictionary
    from cavscan.dictionary.selection import Selection
    from cavscan.judge.calling import Judge
    from cavscan.methods.interface import Assessment

log = logging.getLogger(__name__)

ASSESSED = 100  # motifs; cross-validation costs more than the training itself


def configure(parser: argparse.ArgumentParser) -> None:
    training.add_examples(parser, or_hmms=True)
    training.add_output(parser)
    group = parser.add_argument_group("method")
    group.add_argument("--method", choices=("profile", "window"), default="profile", help="default: profile")
    group.add_argument("--layer", type=options.count, metavar="N", help="default: ESM-2's last; see `cavscan layers`")
    group.add_argument("--negatives", metavar="FILE", help="proteins without the motifs; none are needed")
    group.add_argument("--max-examples", type=options.count, metavar="N", help="of one motif; default: 100")
    options.add_runtime(parser, training.MODEL_HELP)


def _assessed(assessment: "Assessment") -> Iterator[str]:
    from cavscan.dictionary.selection import FEWEST_GROUPS
    from cavscan.methods.profile.assessment import FOLDS

    if assessment.found is None:
        yield f"Held-out recall: not measured; it needs {FEWEST_GROUPS} examples that are not near duplicates"
    else:
        split = "one group at a time" if assessment.groups <= FOLDS else f"in {FOLDS} folds"
        yield (
            f"Held-out recall: {assessment.found} of {assessment.trained} "
            f"(leave-one-out over {assessment.groups} groups of near duplicates, {split})"
        )
        odd = ", ".join(f"{e.protein.id} {e.start + 1}-{e.end}" for e in assessment.outliers)
        yield f"Outliers: {odd or 'none'}"
    if assessment.nearest is None:
        yield "Nearest shipped motifs: not compared, since they are for another model, layer or method"
    else:
        yield f"Nearest shipped motifs: {', '.join(f'{m.id} ({m.name})' for m in assessment.nearest) or 'none'}"


def _described(
    dictionary: "Dictionary",
    selection: "Selection",
    given: Mapping[str, int],
    assessments: Sequence["Assessment"],
    judge: "Judge",
) -> Iterator[str]:
    from cavscan.judge.evidence import DEFAULT_PRESENCE
    from cavscan.judge.significance import STANDARD_LENGTH, default_rates

    stats = dictionary.stats
    fitted, rates = judge.fitted(stats), default_rates(stats)
    for number, motif in enumerate(dictionary.motifs):
        distinct = len(selection[number].distinct)
        yield f"{motif.id}: a motif of {stats.length[number]} residues"
        yield f"  Examples: {given[motif.id]} given, {distinct} distinct, {stats.examples[number]} trained on"
        if assessments:
            yield from (f"  {line}" for line in _assessed(assessments[number]))
        score = stats.location[number] + stats.spread[number] * judge.null_curve.spreads(rates[number])
        by_chance = f"1 in {1 / rates[number]:,.0f} proteins of {STANDARD_LENGTH} residues"
        if fitted[number]:
            yield f"  Threshold: presence {DEFAULT_PRESENCE}"
        else:
            measure = "score" if dictionary.projection else "check"
            yield f"  Threshold: {measure} {max(0, score):.1f}; estimated false-call rate by chance at most {by_chance}"
    if not assessments:
        yield f"Held-out recall is measured only for up to {ASSESSED} motifs."


def run(args: argparse.Namespace) -> None:
    from cavscan.dictionary import name_of_file
    from cavscan.embed.models import DEFAULT_MODEL
    from cavscan.train import Trainer

    model = args.model or DEFAULT_MODEL
    if args.hmm is not None:
        importing.run(args, model)
        return
    if args.clans:
        raise UsageError("--clans goes with --hmm; to give clans to examples, list them in a recipe for `build`")
    training.check_output(args, model, [args.fasta, args.annotations, args.negatives], prints=True)
    examples, negatives = training.examples_of(args), training.negatives_of(args.negatives)
    given = Counter(example.motif.id for example in examples)
    with training.cache_folder(args) as cache:
        how = args.layer, args.method, negatives, args.max_examples
        trainer = Trainer(model, *how, threads=args.threads, device=args.device, cache=cache)
        selection = trainer.select(examples)
        for distinct, _ in selection:
            if len(distinct) == 1 < given[motif := distinct[0].motif.id]:
                log.warning("the %d examples of %s are identical: there is one distinct example", given[motif], motif)
        dictionary = training.train_with_bar(trainer, selection, name_of_file(args.out))
        dictionary.save(args.out)
        log.info("wrote %s", args.out)
        if args.quiet:
            return
        assessments = trainer.learner.assess(dictionary, selection) if len(selection) <= ASSESSED else []
    print(*_described(dictionary, selection, given, assessments, trainer.learner.judge), sep="\n", flush=True)
    if failed := [each.motif.id for each in assessments if each.found is not None and 2 * each.found < each.trained]:
        hint = "" if args.annotations else "; if they are whole proteins, mark the motif in them with --annotations"
        log.warning("the examples of %s hardly find one another, so a scan will miss much%s", ", ".join(failed), hint)
