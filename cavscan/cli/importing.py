"""cavscan train without examples: from --hmm, or from --pattern alone."""

import argparse
import logging
from dataclasses import replace

from cavscan.cli import options, training
from cavscan.errors import InputError, UsageError

log = logging.getLogger(__name__)

_FOR_EXAMPLES = ("annotations", "feature_type", "note", "max_examples", "pattern", "report")


def _pattern(args: argparse.Namespace, model: str) -> None:
    from cavscan.dictionary import name_of_file
    from cavscan.train import Trainer

    if not args.pattern:
        raise UsageError("give one of --fasta, --meme, --hmm and --pattern")
    if given := [name for name in (*_FOR_EXAMPLES, "clans", "thresholds") if name != "pattern" and getattr(args, name)]:
        raise UsageError(f"--{given[0].replace('_', '-')} is of no use to a pattern without the examples of --fasta")
    training.check_output(args, model, [args.negatives], prints=True)
    how, name = (args.layer, args.method, training.negatives_of(args.negatives)), name_of_file(args.out)
    trainer = Trainer(model, *how, threads=args.threads, device=args.device, cache=args.cache, pattern=args.pattern)
    dictionary = replace(trainer.train(name=args.name or name), name=name)
    dictionary.save(args.out)
    log.info("wrote %s", args.out)
    for motif, linear in {} if args.quiet else dictionary.linear.items():
        matches = options.rounded(linear.highest * 1e6)
        print(f"{motif}: every match of {args.pattern}; chance gives about {matches} in a million residues")


def run(args: argparse.Namespace, model: str) -> None:
    from cavscan.dictionary import name_of_file
    from cavscan.read.clans import read_clans
    from cavscan.read.profiles import list_profiles
    from cavscan.read.thresholds import read_thresholds
    from cavscan.system.files import rereadable
    from cavscan.train import Trainer

    if args.hmm is None:
        _pattern(args, model)
        return
    if given := [name for name in _FOR_EXAMPLES if getattr(args, name)]:
        raise UsageError(f"--{given[0].replace('_', '-')} is for the examples of --fasta, and --hmm has none")
    training.check_output(args, model, [args.hmm, args.clans, args.thresholds, args.negatives], prints=True)
    known, negatives = read_clans(args.clans) if args.clans else None, training.negatives_of(args.negatives)
    thresholds = read_thresholds(args.thresholds) if args.thresholds else None
    with rereadable(args.hmm) as path, training.cache_folder(args) as cache:
        file = list_profiles("hmm", path, known, thresholds=thresholds)
        if thresholds and thresholds.keys().isdisjoint(entry.motif.id for entry in file.entries):
            raise InputError(f"lists none of the profiles, such as {file.entries[0].motif.id}", args.thresholds)
        file = file.only(args.name) if args.name else file
        trainer = Trainer(
            model, args.layer, args.method, negatives, threads=args.threads, device=args.device, cache=cache
        )
        with options.progress(len(file.entries), "profile") as bar:
            dictionary = trainer.train_selection([], name_of_file(args.out), progress=bar.update, profiles=[file])
        dictionary.save(args.out)
    log.info("wrote %s", args.out)
    if not args.quiet:
        made, in_clans = len(dictionary.motifs), sum(bool(motif.clan) for motif in dictionary.motifs)
        print(f"{options.counted(made, 'motif')} from HMMs, {in_clans:,} of them in a clan", flush=True)
