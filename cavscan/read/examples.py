"""Examples to train on, from whatever people have."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from cavscan.core import Example, Motif, Protein
from cavscan.errors import InputError, UsageError
from cavscan.formats.aligned import QUERY_MARK
from cavscan.formats.tables import Faults
from cavscan.read import sniff
from cavscan.read.alignments import read_rows
from cavscan.read.annotations import read_features
from cavscan.read.fasta import MAX_RESIDUES, looks_like_dna, read_proteins, read_segments
from cavscan.read.features import Feature, commonest, label_of, select, without_weak
from cavscan.read.meme import read_meme
from cavscan.read.names import aliases, match_ids, motif_named, motif_of_file
from cavscan.read.notes import with_copies_pooled
from cavscan.read.stockholm import read_families
from cavscan.read.uniprot import read_entries
from cavscan.system.files import PathLike, rereadable


def _whole(segments: Iterable[Protein], motif: Motif) -> Iterator[Example]:
    for segment in segments:
        if segment.sequence:
            yield Example(segment, 0, len(segment.sequence), motif)


def _by_query(segments: list[Protein], motif: Motif) -> Iterator[Example]:
    """Segments are all of `motif`, unless they are cavscan's A3M of several queries."""
    several = sum(bool(QUERY_MARK.match(segment.description)) for segment in segments) > 1
    for segment in segments:
        if several and (mark := QUERY_MARK.match(segment.description)):
            motif = motif_named(segment.id, description=segment.description[mark.end() :])
        yield from _whole([segment], motif)


def _aligned(path: PathLike, found: str, allow_dna: bool) -> Iterator[Example]:
    families = read_families(path) if found == sniff.STOCKHOLM else [(motif_of_file(path), read_rows(path, found))]
    for motif, segments in families:
        if not allow_dna and looks_like_dna("".join(segment.sequence for segment in segments)):
            raise InputError(f"the alignment of {motif.id} looks like DNA or RNA, not protein", path)
        if any(len(segment.sequence) > MAX_RESIDUES for segment in segments):
            raise InputError(f"a row of {motif.id} is over the limit of {MAX_RESIDUES:,} residues", path)
        yield from _whole(segments, motif)


def _joined(example: Example, gaps: tuple[tuple[int, int], ...]) -> Example:
    """A discontinuous domain in a copy of its protein without the insertions, which are no part of the motif."""
    if not gaps:
        return example
    sequence = example.protein.sequence
    for start, end in reversed(gaps):
        sequence = sequence[:start] + sequence[end:]
    protein = Protein(f"{example.protein.id}/{example.start + 1}-{example.end}", sequence)
    return replace(example, protein=protein, end=example.end - sum(end - start for start, end in gaps))


def _cut(
    features: list[Feature], proteins: Iterable[Protein], faults: Faults, path: PathLike, source: PathLike
) -> list[Example]:
    """The examples that the features of `path` mark in the proteins of `source`."""
    wanted = {feature.region.protein for feature in features}
    names = {alias for identifier in wanted for alias in aliases(identifier)}
    by_id = {protein.id: protein for protein in proteins if not names.isdisjoint(aliases(protein.id))}
    matches = match_ids(wanted, by_id)
    motifs: dict[str, Motif] = {}
    for motif in sorted((feature.region.motif for feature in features), key=lambda motif: not motif.name):
        motifs.setdefault(motif.id, motif)
    examples = {}
    for feature in features:
        region = feature.region
        protein = by_id.get(matches.get(region.protein, ""))
        with faults.at(feature.line):
            if protein is None:
                cause = f"the id {region.protein} matches no protein in {source}, or matches several"
                raise InputError(cause, path, feature.line)
            feature.check_length(length := len(protein.sequence), path, source)
            if not 0 <= region.start < region.end <= length:
                past = f"the end, {region.end}, is past the end of {region.protein}, which has {length} residues"
                cause = (
                    past if region.end > length else f"{region.start + 1}-{region.end} is no part of {region.protein}"
                )
                raise InputError(cause, path, feature.line)
            example = _joined(Example(protein, region.start, region.end, motifs[region.motif.id]), feature.gaps)
            examples[protein.id, region.start, region.end, region.motif.id] = example
    faults.check()
    return list(examples.values())


def _named(examples: list[Example], name: str, pool: bool, path: PathLike) -> list[Example]:
    """The examples of the motif that has this name, or else all of them under it."""
    named = motif_named(name)
    motifs = {example.motif for example in examples}
    known = {motif.id for motif in motifs if named.id == motif.id or name == motif.name}
    if known and not (pool and len(motifs) > 1):
        return [example for example in examples if example.motif.id in known]
    if len(motifs) > 1 and not pool:
        present = commonest(label_of(example.motif) for example in examples)
        raise UsageError(f"{path} holds {len(motifs)} motifs, and none is named {name!r}; they are: {present}")
    if len(motifs) == 1:
        named = replace(examples[0].motif, id=named.id, name=named.name)
    return [replace(example, motif=named) for example in examples]


def read_examples(
    fasta: PathLike,
    annotations: PathLike | None = None,
    *,
    name: str | None = None,
    feature_type: str | None = None,
    note: str | None = None,
    exclude_labels: Collection[str] = (),
    ungap: bool = False,
    allow_dna: bool = False,
    skip_invalid: bool = False,
) -> list[Example]:
    """Examples from segments, an alignment, a UniProt flat file, MEME's motifs, or proteins with annotations.

    name: picks the motif of that id or name. If there is none, it names the file's only motif, or all that
        `feature_type` and `note` chose.
    exclude_labels: BED rows with one of these words in a column past the sixth are dropped.
    ungap, allow_dna, skip_invalid: as for `read_proteins`. Segments without annotations always lose their gaps.
    """
    faults = Faults()
    with rereadable(fasta) as source:
        found = sniff.format_of_file(source)
        if found in sniff.ALIGNMENTS and annotations:
            raise UsageError(f"{source} is an alignment, whose rows are the examples; it takes no annotations")
        if annotations:
            with rereadable(annotations) as table:
                features = select(read_features(table, faults), annotations, feature_type, note)
            trusted = [each for each in without_weak(features, annotations) if not each.region.lost]
            features = [each for each in trusted if not any(label in exclude_labels for label in each.labels)]
            records = read_proteins(source, ungap=ungap, allow_dna=allow_dna, skip_invalid=skip_invalid)
            proteins = (entry[0] for entry in read_entries(source)) if found == sniff.UNIPROT else records
            examples = _cut(features, proteins, faults, annotations, source)
        elif found == sniff.MEME:
            examples = read_meme(source)
        elif found == sniff.UNIPROT:
            entries = list(read_entries(source))
            features = with_copies_pooled([feature for _, own in entries for feature in own])
            features = select(features, source, feature_type, note)
            examples = _cut(features, (protein for protein, _ in entries), faults, source, source)
        elif feature_type or note:
            raise UsageError(f"{source} has no features to choose by type or note; give annotations as well")
        elif found in sniff.ALIGNMENTS:
            examples = list(_aligned(source, found, allow_dna))
        else:
            examples = list(_by_query([*read_segments(source, allow_dna, skip_invalid)], motif_of_file(source)))
    if not examples:
        raise InputError("holds no examples to train on", annotations or fasta)
    return _named(examples, name, bool(feature_type or note), annotations or fasta) if name else examples
