"""cavscan download"""

import argparse
import json
import logging
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from cavscan.cli import options
from cavscan.cli.steps import step_bars
from cavscan.errors import OutputError, UsageError

if TYPE_CHECKING:
    from cavscan.dictionary import Dictionary

log = logging.getLogger(__name__)

Installed = dict[str, dict[str, str | int]]
"""By the option that takes it, what was installed."""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "database",
        nargs="?",
        choices=DATABASES,
        help="pfam completes the shipped dictionary, and makes that your default; swissprot is indexed for searches. "
        "Without one, weights are installed",
    )
    parser.add_argument(
        "--to", type=Path, metavar="DIR", help="the folder to install in; default for a database: your data folder"
    )
    parser.add_argument("--json", action="store_true", help="print what was installed as JSON")
    database = parser.add_argument_group("a database")
    source = database.add_mutually_exclusive_group()
    source.add_argument("--from", dest="source", metavar="FILE", help="such as Pfam-A.hmm.gz, in place of a download")
    source.add_argument("--site", metavar="URL", help="the folder of another release, or of a mirror")
    database.add_argument("--restart", action="store_true", help="for swissprot: drop what a stopped run has indexed")
    database.add_argument("--threads", type=options.count, metavar="N", help="default: every core")
    database.add_argument("--device", choices=("auto", "cpu", "cuda", "mps"), default="auto", help="default: auto")
    offline = parser.add_argument_group("weights and dictionaries, for machines without a network")
    offline.add_argument(
        "--model",
        metavar="ID_OR_DIR",
        help="8M, 35M, 150M, 650M, ESMC-300M, ESMC-600M, a hub id or a folder; default: the dictionary's, or 35M. "
        "For swissprot: small, or a folder with 35M",
    )
    offline.add_argument("--dictionary", metavar="FILE_OR_URL", help="also install this; pfam names the shipped one")
    offline.add_argument("--sha256", metavar="HEX", help="the checksum that the dictionary's file must have")
    offline.add_argument("--no-model", action="store_true", help="install the dictionary alone")


def run(args: argparse.Namespace) -> None:
    if args.database and (args.dictionary or args.sha256 or args.no_model):
        raise UsageError(f"--dictionary, --sha256 and --no-model do not go with {args.database}")
    if not args.database and (args.source or args.site or not args.to):
        raise UsageError(f"name what to download ({', '.join(DATABASES)}), or give only --to for weights")
    if args.restart and args.database != "swissprot":
        raise UsageError("--restart goes with swissprot")
    installed = DATABASES[args.database](args) if args.database else _for_offline_use(args)
    if args.json:
        print(json.dumps(installed, indent=1))
    else:
        for option, entry in installed.items():
            print(f"--{option} {entry['path']}  # SHA-256 {entry['sha256']}" if "sha256" in entry else entry["path"])


def _described(path: Path, dictionary: "Dictionary") -> dict[str, str | int]:
    from cavscan.system.files import file_checksum

    return {
        "path": str(path.resolve()),
        "name": dictionary.name,
        "version": dictionary.version,
        "motifs": len(dictionary.motifs),
        "model": dictionary.model,
        "sha256": file_checksum(path),
    }


def _pfam(args: argparse.Namespace) -> Installed:
    import os

    from cavscan.completion import SITE, download_pfam
    from cavscan.system.transfer import data_folder

    if args.model:
        raise UsageError("Pfam is completed with the shipped dictionary's model; `train --hmm` takes another")
    with step_bars() as progress:
        how = {"site": args.site or SITE, "threads": args.threads, "device": args.device, "progress": progress}
        path, dictionary = download_pfam(args.source, args.to, **how)
    if path.parent.resolve() != data_folder().resolve():
        use = f"give it as --dictionary, or set CAVSCAN_DATA={path.parent.resolve()} to make it the default"
    elif os.environ.get("CAVSCAN_DICTIONARY"):
        use = "it is your default once CAVSCAN_DICTIONARY is unset"
    else:
        use = "it is now your default"
    log.info("%s has %s; %s", dictionary.name, options.counted(len(dictionary.ids), "family", "families"), use)
    return {"dictionary": _described(path, dictionary)}


def _swissprot(args: argparse.Namespace) -> Installed:
    from cavscan.index.swissprot import download_swissprot
    from cavscan.system.transfer import data_folder

    how = {name: getattr(args, name) for name in ("source", "site", "model", "threads", "device", "restart")}
    with step_bars() as progress:
        index, release = download_swissprot(args.to, **how, progress=progress)
    path = Path(index.path).resolve()
    word = "swissprot" if Path(index.path).parent.resolve() == data_folder().resolve() else path
    log.info("%s; search them with `cavscan search QUERIES %s`", options.counted(len(index), "protein"), word)
    return {"index": {"path": str(path), "release": release, "proteins": len(index)}}


DATABASES: dict[str, Callable[[argparse.Namespace], Installed]] = {"pfam": _pfam, "swissprot": _swissprot}


def _for_offline_use(args: argparse.Namespace) -> Installed:
    from cavscan.dictionary.download import install_dictionary, install_weights
    from cavscan.embed.models import SEARCH_MODEL, find_weights

    if (args.no_model or args.sha256) and not args.dictionary:
        raise UsageError("--no-model and --sha256 need --dictionary")
    if args.no_model and args.model:
        raise UsageError("give --model or --no-model, not both")
    if args.to.exists() and not args.to.is_dir():
        raise OutputError(f"cannot install in {args.to}: it is not a folder")
    args.to.mkdir(parents=True, exist_ok=True)
    installed: Installed = {}
    expected = None
    if args.dictionary:
        path, dictionary = install_dictionary(args.dictionary, args.to, args.sha256)
        expected, installed["dictionary"] = dictionary.weights, _described(path, dictionary)
    if not args.no_model:
        source = args.model or (expected.id if expected else SEARCH_MODEL)
        weights = install_weights(find_weights(source, expected), args.to)
        installed["model"] = {
            "path": str(weights.folder.resolve()),
            "id": weights.model.id,
            "revision": weights.model.revision,
            "sha256": weights.model.checksum,
        }
    return installed
