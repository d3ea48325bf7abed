"""cavscan build"""

import argparse
import logging

from cavscan.cli import options, training

log = logging.getLogger(__name__)


def _variable(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (equals and name.isidentifier()):
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=PATH")
    return name, value


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe", metavar="RECIPE", help="a YAML file")
    parser.add_argument(
        "--set", type=_variable, action="append", default=[], metavar="NAME=PATH", help="what $NAME stands for in it"
    )
    training.add_output(parser)
    options.add_runtime(parser, "in place of the recipe's model")


def run(args: argparse.Namespace) -> None:
    from os.path import abspath

    from cavscan.dictionary import name_of_file
    from cavscan.embed.models import DEFAULT_MODEL
    from cavscan.read.recipe import read_recipe
    from cavscan.train import Trainer

    recipe = read_recipe(args.recipe, {name: abspath(path) for name, path in args.set})
    model = args.model or recipe.model or DEFAULT_MODEL
    training.check_output(args, model, [args.recipe, *recipe.files])
    (examples, profiles), negatives = recipe.material(), training.negatives_of(recipe.negatives)
    with training.cache_folder(args) as cache:
        how = recipe.layer, recipe.method, negatives, recipe.max_examples, recipe.residues_per_motif
        trainer = Trainer(model, *how, threads=args.threads, device=args.device, cache=cache)
        selection = trainer.select(examples) if examples or not profiles else []
        name, count = recipe.name or name_of_file(args.out), len(selection) + sum(len(f.entries) for f in profiles)
        with options.progress(count, "motif") as bar:
            dictionary = trainer.train_selection(selection, name, recipe.version, bar.update, profiles)
        dictionary.save(args.out)
    made = options.counted(len(dictionary.motifs), "motif")
    log.info("wrote %s to %s: %s", made, args.out, options.sources(dictionary.motifs))
