"""cavscan train"""

import argparse
import logging
from collections.abc import Iterator
from typing import TYPE_CHECKING

from cavscan.cli import options, training

if TYPE_CHECKING:
    from cavscan.training.assessment import Assessment

log = logging.getLogger(__name__)

ASSESSED = 100  # motifs; cross-validation costs more than the training itself


def configure(parser: argparse.ArgumentParser) -> None:
    training.add_examples(parser)
    training.add_output(parser)
    group = parser.add_argument_group("method")
    group.add_argument("--method", choices=("profile", "window"), default="profile", help="default: profile")
    group.add_argument("--layer", type=options.count, metavar="N", help="default: ESM-2's last; see `cavscan layers`")
    group.add_argument("--negatives", metavar="FILE", help="proteins without the motifs; none are needed")
    group.add_argument("--max-examples", type=options.count, metavar="N", help="of one motif; default: 100")
    options.add_runtime(parser, training.MODEL_HELP)


def _assessed(assessment: "Assessment") -> Iterator[str]:
    from cavscan.training.assessment import FEWEST_GROUPS, FOLDS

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
        yield "Nearest shipped motifs: not compared, since they are for another model or layer"
    else:
        yield f"Nearest shipped motifs: {', '.join(f'{m.id} ({m.name})' for m in assessment.nearest) or 'none'}"


def run(args: argparse.Namespace) -> None:
    from collections import Counter

    from cavscan.dictionary import Dictionary, name_of_file
    from cavscan.encoders.models import DEFAULT_MODEL
    from cavscan.files import check_outputs
    from cavscan.probability import DEFAULT_PROBABILITY, SHORTEST
    from cavscan.significance import STANDARD_LENGTH, default_rate, score_for
    from cavscan.training import Trainer
    from cavscan.training.assessment import assess
    from cavscan.training.selection import group_examples

    check_outputs([args.out, "-"], [args.fasta, args.annotations, args.negatives])
    examples, negatives = training.examples_of(args), training.negatives_of(args.negatives)
    given, groups = Counter(example.motif.id for example in examples), group_examples(examples)
    for motif, distinct in groups.items():
        if len(distinct) == 1 < given[motif]:
            log.warning("the %d examples of %s are identical: there is one distinct example", given[motif], motif)
    with training.cache_folder(args) as cache:
        trainer = Trainer(
            args.model or DEFAULT_MODEL,
            args.layer,
            args.method,
            negatives,
            args.max_examples,
            threads=args.threads,
            device=args.device,
            cache=cache,
        )
        dictionary = training.train_with_bar(trainer, examples, name_of_file(args.out))
        dictionary.save(args.out)
        log.info("wrote %s", args.out)
        if args.quiet:
            return
        assessed = args.method == "profile" and len(groups) <= ASSESSED
        assessments = assess(trainer, dictionary, trainer.choose(groups), Dictionary.load()) if assessed else None
        for motif, facts in zip(groups, dictionary.facts, strict=True):
            print(f"{motif}: a motif of {facts['length']} residues")
            print(f"  Examples: {given[motif]} given, {len(groups[motif])} distinct, {facts['examples']} trained on")
            for line in _assessed(next(assessments)) if assessments else ():
                print(f"  {line}")
            alone = args.method == "window" or facts["length"] < SHORTEST
            rate, also = default_rate(len(groups), alone), "" if alone else f" and probability {DEFAULT_PROBABILITY}"
            print(
                f"  Threshold: score {max(0, score_for(rate, facts)):.1f}{also}; estimated false-call rate by chance "
                f"at most 1 in {1 / rate:,.0f} proteins of {STANDARD_LENGTH} residues"
            )
        if args.method == "window":
            print("The window method's false-call rates rest on 100 windows, and can be far too low.")
        if assessments:
            assessments.close()
        else:
            print(f"Held-out recall is measured only for the profile method, and up to {ASSESSED} motifs.")
