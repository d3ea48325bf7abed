"""cavscan info"""

import argparse
import json
from collections import Counter
from dataclasses import asdict

from cavscan.cli import options

COLUMNS = "id", "name", "description", "clan", "length", "examples", "source"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dictionary", nargs="?", metavar="DICTIONARY", help="default: $CAVSCAN_DICTIONARY, or pfam")
    parser.add_argument("--list", action="store_true", help="list the motifs")
    parser.add_argument("--search", metavar="WORDS", help="list the motifs whose id, name, description or clan has all")
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true", help="print JSON")
    formats.add_argument("--meme", action="store_true", help="print the motifs' letters in MEME's format")


def run(args: argparse.Namespace) -> None:
    from cavscan.dictionary import Dictionary
    from cavscan.formats.headed import cell

    dictionary = Dictionary.load(args.dictionary or options.default_dictionary())
    sources = [motif.source or "examples" for motif in dictionary.motifs]
    if args.list or args.meme or args.search is not None:
        words = (args.search or "").casefold().split()
        rows = [
            dict.fromkeys(COLUMNS)
            | asdict(motif)
            | {"length": int(dictionary.stats.length[number]), "examples": int(dictionary.stats.examples[number])}
            | {"source": sources[number]}
            for number, motif in enumerate(dictionary.motifs)
            if all(word in f"{motif.id} {motif.name} {motif.description} {motif.clan}".casefold() for word in words)
        ]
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
        "clans": len({motif.clan for motif in dictionary.motifs} - {""}),
        "examples": int(dictionary.stats.examples.sum()),
        "sources": ", ".join(f"{count} from {source}" for source, count in Counter(sources).most_common()),
        "model": dictionary.model,
        "layer": dictionary.layer,
        "model_revision": dictionary.weights.revision,
        "model_checksum": dictionary.weights.checksum,
        "checksum": dictionary.checksum,
    }
    print(json.dumps(summary, indent=1) if args.json else "\n".join(f"{k:16}{v}" for k, v in summary.items()))
