"""Gene models, and the ids by which each annotation pipeline ties a protein to its coding sequence."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import takewhile

from cavscan.cds import Cds
from cavscan.genome.assembly import assemble
from cavscan.genome.features import Coding, Features, Key, first, jgi_name, read_features
from cavscan.system.files import PathLike

_PREFIX = re.compile(r"(rna|cds|gene)-|cds\.|(transcript|Transcript|CDS|mRNA|extdb):|gnl\|[^|]+\||(file_\d+_)+")
_ACCESSION = re.compile(r"([A-Z]{2,}_?\d{5,})\.\d+")
_ENSEMBL_GENE = re.compile(r"ENS[A-Z]*G\d")
_PRODIGAL_ID = re.compile(r"\d+_(\d+)")
_PHYTOZOME_ID = re.compile(r"(.+)\.v\d+(\.\d+)*")  # the transcript's name and the annotation's version
_PEPTIDE_ID = re.compile(r"id-(.+:\d+)\.\.(\d+)")  # NCBI's: the protein, and its residues that make the peptide
# Target, contig and strand; score, E-value and number of exons; lowest and highest base; then the exons.
_METAEUK = re.compile(r"(.+\|[+-])\|\d+\|[^|]+\|\d+\|(\d+)\|\d+(\|.*)?")
_MAIZE_PROTEIN = re.compile(r"(_|_FG)P(\d+)$")
_JGI_PROTEIN = re.compile(r"jgi\|[^|]+\|(\d+)(\|.*)?")
_FROM_FIRST_RESIDUE = re.compile(r":1-\d+$")  # as NCBI cuts a protein out; its positions hold in the whole
_FROM_LATER_RESIDUE = re.compile(r":(?!1-)\d+-\d+$")
_TRANSLATED_CDS = re.compile(r"lcl\|.+_prot_(.+)_\d+")


class Claim(IntEnum):
    """How a CDS comes by a name. Only the strongest claims to a name count."""

    PROTEIN = 0
    TRANSCRIPT = 1
    ALIAS = 2
    PEPTIDE = 3


def _names(key: Key, coding: Coding, cds_id: str, cds: Cds, features: Features) -> Iterator[tuple[Claim, str]]:
    values, contig = coding.attributes, cds.pieces[0].contig
    if key.peptide:
        ranged = _PEPTIDE_ID.sub(r"\1-\2", key.transcript)
        names = key.protein, _ACCESSION.sub(r"\1", key.protein), key.transcript, ranged, first(values, "Name")
        yield from ((Claim.PEPTIDE, name) for name in names)
        return
    yield Claim.PROTEIN, key.protein
    if key.protein and (version := first(values, "protein_version")):
        yield Claim.PROTEIN, f"{key.protein}.{version}"
    if version := first(values, "transcript_version"):
        yield Claim.TRANSCRIPT, f"{key.transcript}.{version}"
    # Prodigal's ID counts the contigs, and its protein's id names the contig. Contigs may be named by numbers too.
    prodigal = coding.source.lower().startswith(("prodigal", "pyrodigal")) or "start_type" in values
    if prodigal and (match := _PRODIGAL_ID.fullmatch(cds_id)):
        yield from ((Claim.TRANSCRIPT, f"{contig}_{match[1]}"), (Claim.ALIAS, cds_id))
        return
    yield from ((Claim.TRANSCRIPT, key.transcript), (Claim.TRANSCRIPT, cds_id))
    for claim, name in ((Claim.PROTEIN, key.protein), (Claim.ALIAS, key.transcript), (Claim.ALIAS, cds_id)):
        if prefix := _PREFIX.match(name):
            yield claim, name[prefix.end() :]
    if match := _ACCESSION.fullmatch(key.protein):
        yield Claim.PROTEIN, match[1]
    if match := _PHYTOZOME_ID.fullmatch(key.transcript):
        yield Claim.ALIAS, match[1]
    aliases = first(values, "Name"), first(values, "locus_tag"), key.gene, f"{contig}.{key.transcript}"
    for alias in (*aliases, jgi_name(values), *features.transcripts[contig, key.transcript].aliases):
        yield Claim.ALIAS, alias


class Genes:
    """The coding sequences of a GFF3 or GTF file, by every name that their proteins may have."""

    def __init__(self, path: PathLike) -> None:
        self.path, features = path, read_features(path)
        self._claims: dict[str, tuple[Claim, list[Cds]]] = {}
        self._unversioned: set[str] = set()
        for key, coding in features.codings.items():
            for cds_id, cds in assemble(key, coding, features):
                for claim, name in _names(key, coding, cds_id, cds, features):
                    self._add(claim, name, cds)
                    if cds.ensembl and name.startswith("ENS") and "protein_version" not in coding.attributes:
                        self._unversioned.add(name)
        self._claims.pop("", None)

    def _add(self, claim: Claim, name: str, cds: Cds) -> None:
        best, holders = self._claims.setdefault(name, (claim, [cds]))
        if claim < best:
            self._claims[name] = (claim, [cds])
        elif claim == best and holders[-1] is not cds:
            holders.append(cds)

    @property
    def example(self) -> str:
        """An id that a protein would be found by."""
        return next(iter(self._claims), "")

    def _spellings(self, protein: str) -> Iterator[str]:
        if match := _METAEUK.fullmatch(protein):
            yield from (protein, f"{match[1]}|{match[2]}", match[1])  # Release 5's GFF lacks the lowest base.
            return
        fields = [field for field in protein.split("|") if not field.isdecimal()] if "|" in protein else []
        # From the gene's id on, GENCODE's fields could lead to another isoform.
        fields = list(takewhile(lambda field: not _ENSEMBL_GENE.match(field), fields)) or fields
        if match := _TRANSLATED_CDS.fullmatch(protein):
            fields = [match[1]]
        if match := _JGI_PROTEIN.fullmatch(protein):
            fields = [f"jgi|{match[1]}", *fields]
        if _FROM_LATER_RESIDUE.search(protein):
            fields = []  # gi|1|ref|XP_1.1|:50-90 does not start where XP_1.1 does.
        for name in (protein, *fields, _FROM_FIRST_RESIDUE.sub("", protein)):
            yield name
            # Ensembl's FASTA has versions and its GFF3 none. Elsewhere a final .2 is another isoform or sequence.
            stem, _, version = name.rpartition(".")
            if version.isdecimal() and stem in self._unversioned:
                yield stem
            # Phytozome's GFF3 names only the transcript.
            yield from (name.removesuffix(".p"), _MAIZE_PROTEIN.sub(r"\1T\2", name))

    def find(self, protein: str) -> tuple[list[Cds], bool]:
        """The coding sequences that answer to a protein's id, and whether all of them encode that one protein."""
        for name in self._spellings(protein):
            if name in self._claims:
                claim, holders = self._claims[name]
                return holders, claim == Claim.PROTEIN or len({(cds.pieces, cds.phase) for cds in holders}) == 1
        return [], False
