"""The proteins of the CDS features of a GenBank or EMBL file."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

from Bio.SeqFeature import SeqFeature

from cavscan.cds import Cds, Piece
from cavscan.core import Protein
from cavscan.dna.code import Code, genetic_code, reverse_complement
from cavscan.errors import InputError, UsageError
from cavscan.read.contigs import Contig, checked
from cavscan.read.fasta import MAX_RESIDUES
from cavscan.read.genbank import AnnotatedContig, annotated_contigs
from cavscan.read.seen import SeenIds
from cavscan.system.files import PathLike

log = logging.getLogger(__name__)

_UNPLACED = "whose translation does not fit the location, so that its calls have no place on the contig"


class _LeftOutError(Exception):
    """Why a CDS gives no protein, in words that follow "3 CDS features"."""


def _first(feature: SeqFeature, *keys: str) -> str:
    return next((str(feature.qualifiers[key][0]) for key in keys if feature.qualifiers.get(key)), "")


def _cds(feature: SeqFeature, contig: str) -> Cds:
    phase = {"": 0, "1": 0, "2": 1, "3": 2}.get(_first(feature, "codon_start"))
    try:
        parts = feature.location.parts if feature.location else []
        pieces = [Piece(p.ref or contig, int(p.start), int(p.end), "-" if p.strand == -1 else "+") for p in parts]
    except TypeError:  # a position that is "?"
        pieces = []
    if not pieces or phase is None:
        raise _LeftOutError("whose location or codon_start cannot be read")
    opening = parts[0].end if pieces[0].strand == "-" else parts[0].start
    closing = parts[-1].start if pieces[-1].strand == "-" else parts[-1].end
    partial = "N" * (str(opening)[0] in "<>") + "C" * (str(closing)[0] in "<>")
    return Cds("", tuple(pieces), phase, partial=partial)


def _translation(cds: Cds, contig: Contig, code: Code) -> str:
    if any(piece.contig != contig.id or piece.end > len(contig.bases) for piece in cds.pieces):
        raise _LeftOutError("without a translation, whose bases are not all in the record")
    stretches = ((bytes(contig.bases[piece.start : piece.end]), piece.strand) for piece in cds.pieces)
    bases = b"".join(own if strand == "+" else reverse_complement(own) for own, strand in stretches)[cds.phase :]
    letters = code.translate(bases).tobytes().decode()
    return "M" + letters[1:] if bases[:3] in code.starts and not cds.phase and "N" not in cds.partial else letters


def _protein(feature: SeqFeature, contig: AnnotatedContig, code: int | None) -> Protein:
    """Still without its id."""
    cds, table = _cds(feature, contig.id), _first(feature, "transl_table")
    if not (sequence := "".join(_first(feature, "translation").split()).upper()):
        if not feature.qualifiers.keys().isdisjoint(("pseudo", "pseudogene")):
            raise _LeftOutError("of pseudogenes")
        try:
            sequence = _translation(cds, contig, genetic_code(int(table) if table else code or 1))
        except (ValueError, UsageError):
            raise _LeftOutError("with an unknown transl_table") from None
    sequence = sequence.rstrip("*")
    if not (0 < len(sequence) <= MAX_RESIDUES and sequence.isascii() and sequence.replace("*", "X").isalpha()):
        raise _LeftOutError(f"whose translation is not 1 to {MAX_RESIDUES:,} residues")
    cds = replace(cds, fault="" if cds.encodes(len(sequence)) else _UNPLACED)
    organism = f"[{contig.organism}]" * bool(contig.organism)
    description = " ".join(f"{_first(feature, 'product', 'gene')} {organism}".split())
    return Protein("", sequence, description, cds)


def annotated_proteins(path: PathLike, code: int | None, skip_invalid: bool) -> Iterator[Protein]:
    """Each is named by its protein_id, or where that is missing or taken by its locus_tag, or else by its number."""
    counts, named, read = Counter[str](), defaultdict[str, list[str]](list), 0

    def note(cause: str, name: str) -> None:
        counts[cause] += 1
        named[cause] = [*named[cause], name][:5]

    with closing(SeenIds()) as seen:
        for contig in checked(annotated_contigs(path), path, skip_invalid):
            for number, feature in enumerate(contig.features, 1):
                given = ("_".join(_first(feature, key).split()) for key in ("protein_id", "locus_tag"))
                names = [*filter(None, given), f"{contig.id}_{number}"]
                try:
                    protein = _protein(feature, contig, code)
                except _LeftOutError as cause:
                    note(f"{cause}, left out", names[0])
                    continue
                if not (name := next((each for each in names if seen.first_place(each, read) == read), "")):
                    raise InputError(f"duplicate id {names[-1]}; give each CDS its own locus_tag", path, contig.line)
                assert protein.cds
                if protein.cds.fault:
                    note(protein.cds.fault, name)
                read += 1
                yield replace(protein, id=name, cds=replace(protein.cds, id=name))
    for notice, times in counts.items():
        listed = ", ".join(named[notice]) + ", ..." * (times > len(named[notice]))
        log.warning("%s: %s CDS feature%s %s: %s", path, f"{times:,}", "s" * (times > 1), notice, listed)
    if not read:
        raise InputError("no CDS feature gives a protein; --genes prokaryote, meta or frames finds genes anew", path)
