"""Setting our calls against another tool's, and the table that records how they stand.

Two regions meet when they share half or more of the shorter one. Each region is paired with the best one that it meets.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from cavscan.analysis.evaluation import clan_of, overlap, ranked, winners
from cavscan.core import Motif, Region

Verdict = Literal["agreed", "same_clan", "conflicting", "ours_only", "theirs_only"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)

LEAST_SHARE = 0.5  # of the shorter region
PFAM_ACCESSION = re.compile(r"PF\d{5}")


@dataclass(frozen=True, slots=True)
class Pair:
    """One row of a comparison. `ours` is None for `theirs_only`, and `theirs` for `ours_only`."""

    verdict: Verdict
    ours: Region | None
    theirs: Region | None
    other_tool: str = field(default="", compare=False)
    """The name of their side, if it is known."""

    @property
    def regions(self) -> list[Region]:
        return [region for region in (self.ours, self.theirs) if region]

    @property
    def protein(self) -> str:
        return self.regions[0].protein

    @property
    def start(self) -> int:
        return min(region.start for region in self.regions)


def count(pairs: Iterable[Pair]) -> dict[Verdict, int]:
    """The number of rows with each verdict, in the order of VERDICTS."""
    counts = Counter(pair.verdict for pair in pairs)
    return {verdict: counts[verdict] for verdict in VERDICTS}


def identify(regions: Iterable[Region], known: Mapping[str, Motif]) -> list[Region]:
    """The regions with their motifs as `known` has them.

    An HMM without an accession is recognised by its name, and so is one that a dictionary knows by its name.
    """
    names = Counter(motif.name for motif in known.values())
    motifs = {motif.name: motif for motif in known.values() if names[motif.name] == 1} | dict(known)
    return [
        replace(region, motif=replace(motif, name=motif.name or region.motif.name))
        if (motif := known.get(region.motif.name) or motifs.get(region.motif.id))
        else region
        for region in regions
    ]


def share_motifs(ours: Iterable[Region], theirs: Iterable[Region]) -> bool:
    return not {region.motif.id for region in ours}.isdisjoint(region.motif.id for region in theirs)


def meet(a: Region, b: Region) -> bool:
    return overlap(a, b) >= LEAST_SHARE * min(a.end - a.start, b.end - b.start)


def best_hits(hits: Iterable[Region], curated: bool = False) -> list[Region]:
    """Of hits that meet, the one that scores highest. Hits of two different clans both stay: one may be nested.

    Where the hits have passed Pfam's `curated` thresholds, a family outside every clan is a clan of its own.
    """

    def clan(hit: Region) -> str:
        return hit.motif.clan or (hit.motif.id if curated and PFAM_ACCESSION.fullmatch(hit.motif.id) else "")

    def rivals(a: Region, b: Region) -> bool:
        unrelated = clan(a) and clan(b) and clan(a) != clan(b)
        return not unrelated and meet(a, b)

    best = []
    for found in ranked(hits).values():
        kept: list[Region] = []
        for hit in found:
            if not any(rivals(hit, better) for better in kept):
                kept.append(hit)
        best += kept
    return best


def meetings(ours: Sequence[Region], theirs: Sequence[Region]) -> list[tuple[int, int]]:
    """The indices of every two regions that meet."""
    on_protein = defaultdict(list)
    for j, region in enumerate(theirs):
        on_protein[region.protein].append(j)
    return [(i, j) for i, region in enumerate(ours) for j in on_protein[region.protein] if meet(region, theirs[j])]


def compare(ours: Iterable[Region], theirs: Iterable[Region], clans: Mapping[str, str] | None = None) -> list[Pair]:
    """Rows by protein and start, in which every region but a loser appears at least once.

    `clans` gives the clan by motif id; without it, the regions' own motifs do.
    """
    ours, theirs = winners(ours), winners(theirs)
    if clans is None:
        clans = {region.motif.id: region.motif.clan for region in (*theirs, *ours) if region.motif.clan}

    def pair(i: int, j: int) -> Pair:
        a, b = ours[i], theirs[j]
        if a.motif.id == b.motif.id:
            return Pair("agreed", a, b)
        return Pair("same_clan" if clan_of(a, clans) == clan_of(b, clans) else "conflicting", a, b)

    def merit(meeting: tuple[int, int]) -> tuple[int, int, tuple[int, int]]:
        return VERDICTS.index(pair(*meeting).verdict), -overlap(ours[meeting[0]], theirs[meeting[1]]), meeting

    pairs, paired_ours, paired_theirs = [], set(), set()
    for i, j in sorted(meetings(ours, theirs), key=merit):
        if i not in paired_ours or j not in paired_theirs:
            pairs.append(pair(i, j))
            paired_ours.add(i)
            paired_theirs.add(j)
    pairs += [Pair("ours_only", region, None) for i, region in enumerate(ours) if i not in paired_ours]
    pairs += [Pair("theirs_only", None, region) for j, region in enumerate(theirs) if j not in paired_theirs]
    return sorted(pairs, key=lambda row: (row.protein, row.start))


def merge(pairs: Iterable[Pair]) -> list[Region]:
    """Their regions, and the calls that only we made, by protein and start."""
    regions = dict.fromkeys(pair.regions[-1] for pair in pairs)
    return sorted(regions, key=lambda region: (region.protein, region.start, region.end))
