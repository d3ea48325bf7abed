"""cavscan fetch"""

import argparse

from cavscan.errors import UsageError
from cavscan.read import interpro


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("families", nargs="+", metavar="PFAM", help="Pfam accessions, such as PF00017")
    parser.add_argument("--fasta", metavar="FILE", help="where to write the proteins (default: FIRST_ACCESSION.faa)")
    parser.add_argument("--bed", metavar="FILE", help="where to write the domains (default: FIRST_ACCESSION.bed)")
    parser.add_argument("--max-proteins", type=int, metavar="N", help="the first N proteins a family (default: all)")
    parser.add_argument("--unreviewed", action="store_true", help="TrEMBL as well as Swiss-Prot; needs --max-proteins")
    parser.add_argument("--api", metavar="URL", help="the address of a mirror of the InterPro API")


def run(args: argparse.Namespace) -> None:
    families = [interpro.family_accession(text) for text in args.families]
    if args.max_proteins is not None and args.max_proteins < 1:
        raise UsageError("--max-proteins must be 1 or more")
    if args.unreviewed and not args.max_proteins:
        raise UsageError("--unreviewed needs --max-proteins, as a family can have millions of proteins")
    fasta, bed = args.fasta or f"{families[0]}.faa", args.bed or f"{families[0]}.bed"
    interpro.fetch(families, fasta, bed, args.api or interpro.API, args.unreviewed, args.max_proteins)
