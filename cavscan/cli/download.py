"""cavscan download"""

import argparse
import json
from pathlib import Path

from cavscan.errors import OutputError, UsageError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--to", required=True, type=Path, metavar="DIR", help="the folder to install in; it is made if need be"
    )
    parser.add_argument(
        "--model",
        metavar="ID_OR_DIR",
        help="8M, 35M, 150M, 650M, ESMC-300M, ESMC-600M, a hub id or a folder; default: the dictionary's, or 35M",
    )
    parser.add_argument("--dictionary", metavar="FILE_OR_URL", help="also install this; pfam names the shipped one")
    parser.add_argument("--sha256", metavar="HEX", help="the checksum that the dictionary's file must have")
    parser.add_argument("--no-model", action="store_true", help="install the dictionary alone")
    parser.add_argument("--json", action="store_true", help="print what was installed as JSON")


def run(args: argparse.Namespace) -> None:
    from cavscan.dictionary.download import install_dictionary, install_weights
    from cavscan.embed.models import SEARCH_MODEL, find_weights
    from cavscan.system.files import file_checksum

    if (args.no_model or args.sha256) and not args.dictionary:
        raise UsageError("--no-model and --sha256 need --dictionary")
    if args.no_model and args.model:
        raise UsageError("give --model or --no-model, not both")
    if args.to.exists() and not args.to.is_dir():
        raise OutputError(f"cannot install in {args.to}: it is not a folder")
    args.to.mkdir(parents=True, exist_ok=True)
    installed: dict[str, dict[str, str | int]] = {}
    expected = None
    if args.dictionary:
        path, dictionary = install_dictionary(args.dictionary, args.to, args.sha256)
        expected = dictionary.weights
        installed["dictionary"] = {
            "path": str(path.resolve()),
            "name": dictionary.name,
            "version": dictionary.version,
            "motifs": len(dictionary.motifs),
            "model": dictionary.model,
            "sha256": file_checksum(path),
        }
    if not args.no_model:
        source = args.model or (expected.id if expected else SEARCH_MODEL)
        weights = install_weights(find_weights(source, expected), args.to)
        installed["model"] = {
            "path": str(weights.folder.resolve()),
            "id": weights.model.id,
            "revision": weights.model.revision,
            "sha256": weights.model.checksum,
        }
    if args.json:
        print(json.dumps(installed, indent=1))
    else:
        for option, entry in installed.items():
            print(f"--{option} {entry['path']}  # SHA-256 {entry['sha256']}")
