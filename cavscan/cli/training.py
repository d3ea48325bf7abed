"""What `train`, `build` and `layers` share."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from cavscan.cli import options
from cavscan.cli.reading import add_reading, reading
from cavscan.core import Example

if TYPE_CHECKING:
    from cavscan.dictionary import Dictionary
    from cavscan.dictionary.selection import Selection
    from cavscan.train import Trainer

MODEL_HELP = "small (the default), 8M, 35M, 150M, 650M, ESMC-300M, ESMC-600M, a hub id or a folder"


def add_examples(parser: argparse.ArgumentParser, or_hmms: bool = False) -> None:
    group = parser.add_argument_group("examples")
    source = group.add_mutually_exclusive_group() if or_hmms else group
    source.add_argument(
        "--fasta",
        required=not or_hmms,
        metavar="FILE",
        help="segments or proteins in FASTA, an alignment (Stockholm, A3M, Clustal, ...) or a UniProt flat file",
    )
    if or_hmms:
        source.add_argument("--meme", dest="fasta", metavar="FILE", help="MEME's or STREME's motifs, as text")
        source.add_argument("--hmm", metavar="PATH", help="HMMER3 profiles, as in Pfam-A.hmm.gz, or a folder of them")
        group.add_argument("--clans", metavar="FILE", help="for --hmm: Pfam-A.clans.tsv; default: Pfam 38's clans")
        group.add_argument("--thresholds", metavar="FILE", help="for --hmm: KOfam's ko_list, for `scan --cut-ga`")
    group.add_argument(
        "--annotations",
        metavar="FILE",
        help="where the motifs lie in whole proteins: BED, GFF3, or a table of HMMER, InterProScan, UniProt and others",
    )
    group.add_argument("--name", metavar="MOTIF", help="names the only motif, or picks one of several")
    group.add_argument("--feature-type", metavar="TYPE", help="only UniProt or GFF3 features of this type")
    group.add_argument("--note", metavar="TEXT", help="only features with this note")
    add_reading(parser)


def examples_of(args: argparse.Namespace) -> list[Example]:
    from cavscan.read.examples import read_examples

    chosen = {"name": args.name, "feature_type": args.feature_type, "note": args.note}
    return read_examples(args.fasta, args.annotations, **chosen, **reading(args))  # type: ignore[arg-type]


def add_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", required=True, metavar="FILE", help="the dictionary to write, by custom FILE.cavs")
    parser.add_argument(
        "--cache",
        type=Path,
        metavar="DIR",
        help="keep embeddings here for later runs; by default they lie beside --out until training has finished",
    )


def check_output(args: argparse.Namespace, model: str, inputs: Sequence[str | None], prints: bool = False) -> None:
    from cavscan.embed.models import model_files
    from cavscan.system.outputs import check_outputs

    cache = args.cache if args.cache and args.cache.parent.exists() else None  # missing folders are made
    check_outputs(
        [args.out, getattr(args, "report", None), "-" if prints else None], [*inputs, *model_files(model)], [cache]
    )


def negatives_of(path: str | None) -> list[str]:
    from cavscan.errors import InputError
    from cavscan.read.fasta import read_proteins

    found = [protein.sequence for protein in read_proteins(path) if protein.sequence] if path else []
    if path and not found:
        raise InputError("holds no proteins to use as negatives", path)
    return found


@contextmanager
def cache_folder(args: argparse.Namespace) -> Iterator[Path]:
    """What the block writes is in its place before a cache that was not asked for goes."""
    from cavscan.embed.store import folder_beside
    from cavscan.system.publication import publishing

    with nullcontext(args.cache) if args.cache else folder_beside(args.out) as folder, publishing(alone=True):
        yield folder


def train_with_bar(trainer: "Trainer", selection: "Selection", name: str, version: str = "1") -> "Dictionary":
    with options.progress(len(selection), "motif") as bar:
        return trainer.train_selection(selection, name, version, bar.update)
