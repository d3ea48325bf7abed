"""Putting a scan's files back together, and refusing those that do not belong together."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from cavscan.analysis.comparison import Pair
from cavscan.core import Call, Motif, Protein, Region, Result
from cavscan.errors import InputError, UsageError
from cavscan.formats.bedgraph import Track, read_lengths, read_tracks, track_files
from cavscan.read.names import with_ids
from cavscan.report.layout import place
from cavscan.system.files import PathLike

log = logging.getLogger(__name__)


def find_protein(proteins: Sequence[Protein], name: str | None) -> Protein:
    """The protein with this id, or with this field of an id such as `sp|Q9NHV9|VAV_DROME`. No name: the only one."""
    found = [protein for protein in proteins if protein.id == name]
    found = found or [protein for protein in proteins if name is None or name in protein.id.split("|")]
    if len(found) == 1:
        return found[0]
    if not found:
        raise UsageError(f"the FASTA file has no protein {name or ''}".strip())
    some = ", ".join(protein.id for protein in found[:3])
    raise UsageError(f"name one of these {len(found):,} proteins with --protein: {some}{', ...' * (len(found) > 3)}")


def check_regions(regions: Iterable[Region], lengths: Mapping[str, int], path: PathLike) -> None:
    """Refuse a region, read from `path`, that does not lie inside one of the proteins."""
    for region in regions:
        if region.protein not in lengths:
            raise InputError(f"{region.protein} is not in the FASTA file; give the one that was scanned", path)
        if region.end > lengths[region.protein]:
            call = f"{region.motif.id} at {region.start + 1}-{region.end}"
            raise InputError(f"{call} lies past the {lengths[region.protein]} residues of {region.protein}", path)


def pairs_with_ids(pairs: Sequence[Pair], ids: Iterable[str]) -> list[Pair]:
    """`compare` knows our id of a protein only if we made a call on it."""
    renamed = iter(with_ids([region for pair in pairs for region in pair.regions], ids))
    return [replace(pair, ours=pair.ours and next(renamed), theirs=pair.theirs and next(renamed)) for pair in pairs]


def check_pairs(pairs: Iterable[Pair], calls: Iterable[Region], path: PathLike) -> None:
    """Refuse a comparison, read from `path`, that was made of other calls."""
    places = set(map(place, calls))
    for pair in pairs:
        if (ours := pair.ours) and place(ours) not in places:
            call = f"{ours.motif.id} at {ours.protein}:{ours.start + 1}-{ours.end}"
            raise InputError(f"a comparison of other calls: the file of calls has no {call}", path)


def motifs_of(regions: Iterable[Region]) -> dict[str, Motif]:
    """By id, each motif with all that any of the regions says of it. Where two differ, the earlier counts."""
    motifs: dict[str, Motif] = {}
    for motif in dict.fromkeys(region.motif for region in regions):
        first = motifs.get(motif.id, motif)
        motifs[motif.id] = replace(
            first,
            name=first.name or motif.name,
            description=first.description or motif.description,
            clan=first.clan or motif.clan,
        )
    return motifs


def _tracks(folder: PathLike, proteins: Sequence[Protein], called: set[str]) -> dict[str, dict[str, Track]]:
    if called and not track_files(folder):
        raise InputError("holds no bedGraph; give the folder from `scan --tracks`", folder)
    lengths = read_lengths(folder)
    for protein in proteins:
        length = lengths.get(protein.id, 0)
        if length != len(protein.sequence) and (length or protein.id in called):
            sizes = f"{length or 'no'} residues here and {len(protein.sequence)} in the FASTA file"
            raise InputError(f"tracks of another scan: {protein.id} has {sizes}", folder)
    return read_tracks(folder, proteins[0].id if len(proteins) == 1 else None)


def assemble(proteins: Sequence[Protein], regions: Sequence[Region], folder: PathLike | None = None) -> list[Result]:
    """Each protein with its calls and its tracks from `folder`. From BED, E-value and probability are NaN."""
    calls = defaultdict(list)
    has_evalues = all(isinstance(region, Call) for region in regions)
    for region in sorted(regions, key=lambda region: region.start):
        if not isinstance(region, Call):
            region = Call(region.protein, region.start, region.end, region.motif, region.score)
        calls[region.protein].append(region if has_evalues else replace(region, evalue=math.nan, probability=math.nan))
    tracks = _tracks(folder, proteins, set(calls)) if folder else {}
    winners = (call for each in calls.values() for call in each if not call.lost_to)
    if folder and (bare := [call for call in winners if call.motif.id not in tracks.get(call.protein, ())]):
        log.warning(
            "%s has no track for %d of the calls, such as %s on %s; is it from another scan?",
            *(folder, len(bare), bare[0].motif.id, bare[0].protein),
        )
    return [Result(protein, tuple(calls[protein.id]), tracks.get(protein.id, {})) for protein in proteins]
