"""cavscan info"""

import argparse
import json
import logging
import os
import re
from dataclasses import asdict

from cavscan.cli import options
from cavscan.errors import DictionaryError

log = logging.getLogger(__name__)

COLUMNS = "id", "name", "description", "clan", "length", "examples", "source"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dictionary", nargs="?", metavar="DICTIONARY", help="default: as for scan")
    parser.add_argument("--list", action="store_true", help="list the motifs")
    parser.add_argument(
        "--search", metavar="WORDS", help="list the motifs with every word in their id, name, description or clan"
    )
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true", help="print JSON")
    formats.add_argument("--meme", action="store_true", help="print the motifs' letters in MEME's format")


def run(args: argparse.Namespace) -> None:
    from cavscan.dictionary import WORDS, Dictionary
    from cavscan.formats.headed import cell

    path = args.dictionary or options.default_dictionary()
    if path not in WORDS and re.fullmatch(r"\w[\w-]*", path) and not os.path.exists(path):
        raise DictionaryError(f"{path}: there is no such dictionary file; to look for a motif, use --search {path}")
    dictionary = Dictionary.load(path)
    if args.list or args.meme or args.search is not None:
        words = (args.search or "").casefold().split()
        rows = [
            dict.fromkeys(COLUMNS)
            | asdict(motif)
            | {"length": int(dictionary.stats.length[number]), "examples": int(dictionary.stats.examples[number])}
            | {"source": motif.source or "examples"}
            for number, motif in enumerate(dictionary.motifs)
            if all(word in f"{motif.id} {motif.name} {motif.description} {motif.clan}".casefold() for word in words)
        ]
        if words and not rows:
            log.info("no motif of %s has %s", dictionary.name, " and ".join(map(repr, args.search.split())))
        if args.meme:
            print((dictionary.subset(str(row["id"]) for row in rows) if words else dictionary).meme(), end="")
            return
        if args.json:
            print(json.dumps(rows, indent=1))
            return
        print(*COLUMNS, sep="\t")
        for row in rows:
            print(*(cell(str(value)) for value in map(row.get, COLUMNS)), sep="\t")
        return
    summary = {
        "name": dictionary.name,
        "version": dictionary.version,
        "format": dictionary.format,
        "method": dictionary.method,
        "motifs": len(dictionary.motifs),
        "gathering": len(dictionary.gathering),
        "clans": len({motif.clan for motif in dictionary.motifs} - {""}),
        "examples": int(dictionary.stats.examples.sum()),
        "sources": options.sources(dictionary.motifs),
        "model": dictionary.model,
        "layer": dictionary.layer,
        "model_revision": dictionary.weights.revision,
        "model_checksum": dictionary.weights.checksum,
        "checksum": dictionary.checksum,
    }
    print(json.dumps(summary, indent=1) if args.json else "\n".join(f"{k:16}{v}" for k, v in summary.items()))
