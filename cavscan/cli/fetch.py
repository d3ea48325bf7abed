"""cavscan fetch"""

import argparse
import logging
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

from cavscan.errors import CavscanError, UsageError

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("families", nargs="+", metavar="PFAM", help="Pfam accessions, such as PF00017")
    parser.add_argument("--fasta", metavar="FILE", help="where to write the proteins (default: FIRST_ACCESSION.faa)")
    parser.add_argument("--bed", metavar="FILE", help="where to write the domains (default: FIRST_ACCESSION.bed)")
    parser.add_argument("--max-proteins", type=int, metavar="N", help="the first N proteins a family (default: all)")
    parser.add_argument("--unreviewed", action="store_true", help="TrEMBL as well as Swiss-Prot; needs --max-proteins")
    parser.add_argument("--api", metavar="URL", help="the address of a mirror of the InterPro API")


def run(args: argparse.Namespace) -> None:
    from cavscan.read import interpro
    from cavscan.read.fasta import write_proteins
    from cavscan.system.files import check_outputs, is_stream, text_output

    families = [interpro.family_accession(text) for text in args.families]
    if args.max_proteins is not None and args.max_proteins < 1:
        raise UsageError("--max-proteins must be 1 or more")
    if args.unreviewed and not args.max_proteins:
        raise UsageError("--unreviewed needs --max-proteins, as a family can have millions of proteins")
    fasta, bed = args.fasta or f"{families[0]}.faa", args.bed or f"{families[0]}.bed"
    beside = next((Path(path) for path in (fasta, bed) if not is_stream(path)), None)
    with ExitStack() as stack:
        folder = beside.parent if beside else Path(stack.enter_context(tempfile.TemporaryDirectory()))
        cache = folder / f".{beside.name if beside else ''}.cavscan-pages"
        check_outputs([fasta, bed], [], folders=[cache])
        try:
            instances = interpro.fetch(
                families,
                cache,
                api=args.api or interpro.API,
                unreviewed=args.unreviewed,
                max_proteins=args.max_proteins,
            )
        except CavscanError:
            if beside and cache.exists():
                log.warning("the pages so far are kept in %s; the same command resumes from them", cache)
            raise
        proteins = {instance.protein.id: instance.protein for instance in instances}
        if instances:
            with text_output(fasta) as sequences:
                write_proteins(proteins.values(), sequences)
                sequences.flush()  # A full disk must show before either file is replaced.
                with text_output(bed) as domains:
                    domains.writelines(map(interpro.bed_line, instances))
        shutil.rmtree(cache)
    if not instances:
        raise CavscanError("nothing was found, and nothing was written")
    log.info("wrote %d proteins to %s and %d domains to %s", len(proteins), fasta, len(instances), bed)
