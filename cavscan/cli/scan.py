"""cavscan scan"""

import argparse
import logging
import os

from cavscan.cli import options
from cavscan.cli.reading import add_dna, add_reading, reading, saved, translation
from cavscan.errors import UsageError
from cavscan.read.go_terms import read_go_terms
from cavscan.write.kinds import FAMILIES, FOLDERS, TEXTS, WITH_ALIGNMENTS, WITH_GO_TERMS, WITH_TRACKS

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "proteins",
        metavar="SEQUENCES",
        help="FASTA, GenBank, EMBL or an index; - is standard input",
    )
    search = parser.add_argument_group("what to find")
    search.add_argument(
        "--dictionary",
        action="append",
        metavar="FILE",
        help="repeat it to use several; pfam is the shipped one, and pfam-a what `download pfam` makes; "
        "default: $CAVSCAN_DICTIONARY, or else pfam-a if it is there, or else pfam",
    )
    search.add_argument(
        "--motifs",
        type=options.names,
        action="extend",
        metavar="A,B",
        help="report only these accessions, names or clans; the other motifs still compete with them",
    )
    search.add_argument(
        "--presence",
        type=options.share,
        metavar="P",
        help="the least chance that a curated annotation would put this family or a relative here; "
        "0 reports remote relatives too (default: 0.5, unless --probability is given)",
    )
    search.add_argument(
        "--probability", type=options.share, metavar="P", help="the least chance that it is this very family"
    )
    search.add_argument(
        "--evalue",
        type=options.positive,
        metavar="X",
        help="the most chance hits to expect in the protein, as in hmmscan",
    )
    search.add_argument(
        "--cut-ga",
        action="store_true",
        help="call by the gathering thresholds of the HMMs that the dictionary was made from, and not by presence",
    )
    search.add_argument("--exhaustive", action="store_true", help="align every motif, without the filter; slow")
    search.add_argument("--keep-losers", action="store_true", help="also report, marked, calls that lost their region")
    outputs = parser.add_argument_group("outputs", "With none named, the TSV goes to standard output.")
    for kind, text in TEXTS.items():
        outputs.add_argument(f"--{kind}", dest=kind, metavar="FILE", help=text.help)
    for kind, description in FAMILIES.items():
        outputs.add_argument(f"--{kind}", metavar="FILE", help=description)
    for kind, description in FOLDERS.items():
        outputs.add_argument(f"--{kind}", metavar="DIR", help=description)
    outputs.add_argument(
        "--track-motifs",
        type=options.names,
        action="extend",
        metavar="A,B",
        help="give every protein these motifs' tracks, besides those of its calls",
    )
    outputs.add_argument(
        "--pfam2go", metavar="FILE", help="add the GO terms that this file gives to --interproscan and --gff3"
    )
    outputs.add_argument("--restart", action="store_true", help="start over, and do not resume an unfinished scan")
    add_reading(parser)
    add_dna(parser)
    options.add_runtime(parser)


def run(args: argparse.Namespace) -> None:
    from cavscan.dictionary import DEFAULT_DICTIONARY, DEFAULT_NAME, Dictionary
    from cavscan.dna.source import open_source
    from cavscan.embed.models import model_files
    from cavscan.index import Index
    from cavscan.index.file import is_index
    from cavscan.scan import Scanner
    from cavscan.write.contigs import TEXTS_ON_CONTIGS
    from cavscan.write.folder import check_folder
    from cavscan.write.job import Job, Scan
    from cavscan.write.publish import SUFFIXES, check_publishable

    outputs = {kind: path for kind in (*TEXTS, *FOLDERS, *FAMILIES) if (path := getattr(args, kind)) is not None} or {
        "tsv": "-"
    }
    tracks = any(kind in outputs for kind in WITH_TRACKS)
    if args.track_motifs and not tracks:
        raise UsageError("--track-motifs needs --tracks, --bigwig or --jalview-annotations")
    if args.pfam2go is not None and outputs.keys().isdisjoint(WITH_GO_TERMS):
        raise UsageError("--pfam2go needs --interproscan or --gff3")
    paths = args.dictionary or [options.default_dictionary()]
    inputs = [args.proteins, DEFAULT_DICTIONARY, *paths, *model_files(args.model)]
    check_publishable(outputs | saved(args), [*inputs, *filter(None, [args.pfam2go])])
    index = Index(args.proteins) if is_index(args.proteins) else None
    if index is None:
        proteins, census, from_dna = open_source(args.proteins, translation(args), **reading(args))
    else:
        translation(args).refuse(args.proteins, "an index")
        from_dna = index.from_dna
    dictionaries = [Dictionary.load(path) for path in paths]
    ids = dict.fromkeys(motif.id for each in dictionaries for motif in each.motifs)
    go_terms = None if args.pfam2go is None else read_go_terms(args.pfam2go, ids)
    for kind in FOLDERS.keys() & outputs:
        check_folder(outputs[kind], SUFFIXES[kind], ids)
    scanner = Scanner(
        dictionaries,
        model=args.model,
        threads=args.threads,
        device=args.device,
        evalue=args.evalue,
        probability=args.probability,
        presence=args.presence,
        cut_ga=args.cut_ga,
        exhaustive=args.exhaustive,
        motifs=args.motifs,
        keep_losers=args.keep_losers,
        tracks=tracks,
        track_motifs=args.track_motifs or (),
        alignments=any(kind in outputs for kind in WITH_ALIGNMENTS),
    )
    texts = TEXTS_ON_CONTIGS if from_dna else TEXTS
    if index is None:
        job = Job(outputs, scanner.fingerprint, census.digest if census else "", go_terms, texts, scanner.scanned_with)
        residues = census.residues if census else None
        scan: Scan = scanner.scan
    else:
        numbers = iter(range(len(index)))  # A resumed job uses some up, and the scan takes the rest.
        proteins, scan = map(index.__getitem__, numbers), lambda rest: scanner.scan_index(index, numbers)
        job = Job(outputs, f"index {scanner.fingerprint}", index.digest, go_terms, texts, scanner.scanned_with)
        residues = len(index.residues.letters)
    with options.residue_bar(residues) as advance:
        told = {"resumed": lambda done: advance(done, True), "advanced": lambda done: advance(done, False)}
        tally = job.run(scan, proteins, restart=args.restart, **told)
    log.info(
        "%s in %s of %s (%s)",
        options.counted(tally.calls, "call"),
        f"{tally.proteins_with_calls:,}",
        options.counted(tally.proteins, "protein"),
        options.counted(tally.residues, "residue"),
    )
    if not (args.dictionary or os.environ.get("CAVSCAN_DICTIONARY")) and paths == [DEFAULT_NAME]:
        log.info("the shipped dictionary has only part of Pfam; `cavscan download pfam` completes it")
    for motif, expected in tally.expected.items():
        found = options.counted(tally.by_motif.get(motif, 0), "candidate")
        log.info("%s: %s, beside %s expected by chance", motif, found, options.rounded(expected))
