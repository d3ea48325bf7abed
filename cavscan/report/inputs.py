"""Putting a scan's files back together, and refusing those that do not belong together."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

from cavscan.analysis.comparison import Pair
from cavscan.core import Call, Protein, Region, Result
from cavscan.errors import InputError, UsageError
from cavscan.formats.bedgraph import MANIFEST, Track, read_lengths, read_tracks, track_files
from cavscan.formats.comparison import read_comparison
from cavscan.formats.summary import read_scanned
from cavscan.read.annotations import read_regions_on
from cavscan.read.names import with_ids
from cavscan.report.layout import as_call, place
from cavscan.system.files import PathLike, numbered_lines, rereadable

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


def _check_inside(regions: Iterable[Region], lengths: Mapping[str, int], path: PathLike) -> None:
    for region in regions:
        if region.protein not in lengths:
            raise InputError(f"{region.protein} is not in the FASTA file; give the one that was scanned", path)
        if region.end > lengths[region.protein]:
            call = f"{region.motif.id} at {region.start + 1}-{region.end}"
            raise InputError(f"{call} lies past the {lengths[region.protein]} residues of {region.protein}", path)


def _check_sequence_regions(path: PathLike, lengths: Mapping[str, int]) -> None:
    """A scan's GFF3 opens with the length of each protein that has a call."""
    for number, line in takewhile(lambda numbered: numbered[1].startswith("#"), numbered_lines(path)):
        match line.split():
            case ["##sequence-region", name, "1", end] if str(length := lengths.get(unquote(name), end)) != end:
                sizes = f"{end} residues here and {length} in the FASTA file"
                raise InputError(f"{unquote(name)} has {sizes}; give the one that was scanned", path, number)


def regions_on(proteins: Sequence[Protein], fasta: PathLike, path: PathLike, only: str = "") -> list[Region]:
    """The regions in `path`, on all the proteins of `fasta` or `only` on one. Each must lie inside its protein."""
    lengths = {protein.id: len(protein.sequence) for protein in proteins}
    with rereadable(path) as source:
        regions = [region for region in read_regions_on(source, lengths, fasta) if only in ("", region.protein)]
        _check_inside(regions, lengths, path)
        if any(isinstance(region, Call) for region in regions):
            _check_sequence_regions(source, {region.protein: lengths[region.protein] for region in regions})
    if only and not regions:
        log.warning("%s has nothing on %s", path, only)
    return regions


def read_pairs(path: PathLike, results: Sequence[Result]) -> list[Pair]:
    """A comparison that was made of these results' calls."""
    pairs, lengths = read_comparison(path), {result.protein.id: len(result.protein.sequence) for result in results}
    # `compare` knows our id of a protein only if we made a call on it.
    renamed = iter(with_ids([region for pair in pairs for region in pair.regions], lengths))
    pairs = [replace(pair, ours=pair.ours and next(renamed), theirs=pair.theirs and next(renamed)) for pair in pairs]
    called = {place(call) for result in results for call in result.winners}
    compared = {place(pair.ours) for pair in pairs if pair.ours}
    if odd := called ^ compared:
        protein, start, end, motif = first = min(odd)
        lacking = "it" if first in called else "the file of calls"
        raise InputError(f"a comparison of other calls: {lacking} has no {motif} at {protein}:{start + 1}-{end}", path)
    _check_inside((pair.theirs for pair in pairs if pair.theirs), lengths, path)
    return pairs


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


def _check_scanned(given: Mapping[str, int], fasta: PathLike, scanned: Mapping[str, int], record: PathLike) -> None:
    if odd := scanned.items() ^ given.items():
        name = min(odd)[0]
        if name in given and name in scanned:
            fault = f"has {given[name]} residues, but had {scanned[name]}"
        else:
            fault = "was not scanned" if name in given else "was scanned, but is not here"
        raise InputError(f"{name} {fault}, going by {record}; give the file that was scanned", fasta)


def check_all_scanned(
    results: Sequence[Result], fasta: PathLike, folder: PathLike | None, summary: PathLike | None
) -> bool:
    """Refuse other proteins than the scan had. False if no file lists those, for the calls name only some of them."""
    given = {result.protein.id: len(result.protein.sequence) for result in results if result.protein.sequence}
    # A folder that was put together from bedGraphs, as in Galaxy, lists only the proteins that have a track.
    lists_all = folder and Path(folder, MANIFEST).exists()
    if folder:
        scanned = read_lengths(folder)
        _check_scanned(given, fasta, scanned if lists_all else given | scanned, folder)
    if summary:
        _check_scanned(given, fasta, {name: size for name, size in read_scanned(summary).items() if size}, summary)
    return bool(summary or lists_all)


def assemble(proteins: Sequence[Protein], regions: Sequence[Region], folder: PathLike | None = None) -> list[Result]:
    """Each protein with its calls and its tracks from `folder`. From BED, E-value and probability are NaN."""
    calls = defaultdict(list)
    has_evalues = all(isinstance(region, Call) for region in regions)
    for call in sorted(map(as_call, regions), key=lambda call: call.start):
        calls[call.protein].append(call if has_evalues else replace(call, evalue=math.nan, probability=math.nan))
    tracks = _tracks(folder, proteins, set(calls)) if folder else {}
    winners = (call for each in calls.values() for call in each if not call.lost)
    if folder and (bare := [call for call in winners if call.motif.id not in tracks.get(call.protein, ())]):
        log.warning(
            "%s has no track for %d of the calls, such as %s on %s; is it from another scan?",
            *(folder, len(bare), bare[0].motif.id, bare[0].protein),
        )
    return [Result(protein, tuple(calls[protein.id]), tracks.get(protein.id, {})) for protein in proteins]
