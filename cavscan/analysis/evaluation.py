"""Scoring calls against true regions.

Matching is one to one, best call first, so a second call on one true region is a false call.

>>> from cavscan.core import Motif, Region
>>> truth = [Region("P1", 10, 60, Motif("SH3")), Region("P1", 100, 190, Motif("SH2"))]
>>> matching = match([Region("P1", 12, 58, Motif("SH3"), 40.0)], truth, by_iou(0.5))
>>> matching.tally.precision, matching.tally.recall, [region.motif.id for region in matching.missed]
(1.0, 0.5, ['SH2'])
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from cavscan.core import Region

Rule = Callable[[Region, Region], bool]
"""Whether a call, the first argument, is right for a true region."""

TOP_K_PERCENTS = range(10, 101, 10)


def overlap(a: Region, b: Region) -> int:
    """The number of residues that two regions of one protein share."""
    return max(0, min(a.end, b.end) - max(a.start, b.start))


def iou(a: Region, b: Region) -> float:
    """Intersection over union."""
    return overlap(a, b) / (max(a.end, b.end) - min(a.start, b.start))


def winners(regions: Iterable[Region]) -> list[Region]:
    """The regions, less the calls that lost to another motif."""
    return [region for region in regions if not region.lost]


def clan_of(region: Region, clans: Mapping[str, str]) -> str:
    """The clan that `clans` gives for the region's motif. A family outside every clan is a clan of its own."""
    return clans.get(region.motif.id) or region.motif.id


def ranked(regions: Iterable[Region]) -> dict[str, list[Region]]:
    """Regions by protein, best first."""
    by_protein = defaultdict(list)
    for region in sorted(regions, key=lambda region: (-region.score, region.start, region.motif.id)):
        by_protein[region.protein].append(region)
    return dict(by_protein)


def by_iou(least: float, clans: Mapping[str, str] | None = None) -> Rule:
    """Right family, or with `clans` (by motif id) right clan, and an intersection over union of `least` or more."""
    groups = clans or {}
    return lambda call, true: clan_of(call, groups) == clan_of(true, groups) and iou(call, true) >= least


def by_coverage(percent: int) -> Rule:
    """Right family, and `percent` or more of the true region covered: the paper's rule, which long calls flatter."""
    return lambda call, true: (
        call.motif.id == true.motif.id and 100 * overlap(call, true) >= percent * (true.end - true.start)
    )


@dataclass(frozen=True, slots=True)
class Tally:
    """Counts of calls, true regions and matches between them. A ratio with nothing to divide by is 0."""

    calls: int
    truth: int
    matched: int

    @property
    def precision(self) -> float:
        return self.matched / max(self.calls, 1)

    @property
    def recall(self) -> float:
        return self.matched / max(self.truth, 1)

    @property
    def f1(self) -> float:
        return 2 * self.matched / max(self.calls + self.truth, 1)


@dataclass(frozen=True, slots=True)
class Matching:
    """What became of every call and every true region. They are the objects that `match` was given."""

    pairs: tuple[tuple[Region, Region], ...]
    """Each right call with its true region."""
    false: tuple[Region, ...]
    missed: tuple[Region, ...]

    @property
    def found(self) -> tuple[Region, ...]:
        """The true regions that a call matched."""
        return tuple(true for _, true in self.pairs)

    @property
    def tally(self) -> Tally:
        return Tally(len(self.pairs) + len(self.false), len(self.pairs) + len(self.missed), len(self.pairs))

    def tally_by(self, key: Callable[[Region], str]) -> dict[str, Tally]:
        """A tally for each value of `key`, such as the family or a band of length. A pair goes by its true region."""
        matched, false, missed = (Counter(map(key, regions)) for regions in (self.found, self.false, self.missed))
        return {
            group: Tally(matched[group] + false[group], matched[group] + missed[group], matched[group])
            for group in sorted({*matched, *false, *missed})
        }


def match(calls: Iterable[Region], truth: Iterable[Region], right: Rule) -> Matching:
    """Give each call, best first, the unmatched true region that it is right for and overlaps most."""
    unmatched = ranked(truth)
    pairs, false = [], []
    for protein, found in ranked(winners(calls)).items():
        left = unmatched.get(protein, [])
        for call in found:
            # The negated index sends a tie to the first region.
            choices = [(overlap(call, true), -index) for index, true in enumerate(left) if right(call, true)]
            if choices:
                pairs.append((call, left.pop(-max(choices)[1])))
            else:
                false.append(call)
    return Matching(tuple(pairs), tuple(false), tuple(true for left in unmatched.values() for true in left))


def top_k(calls: Iterable[Region], truth: Iterable[Region]) -> dict[int, Tally]:
    """The paper's table, by percent covered: each protein keeps as many calls as it has true regions."""
    truth = list(truth)
    counts = Counter(true.protein for true in truth)
    kept = [call for protein, found in ranked(winners(calls)).items() for call in found[: counts[protein]]]
    return {percent: match(kept, truth, by_coverage(percent)).tally for percent in TOP_K_PERCENTS}


@dataclass(frozen=True, slots=True)
class Evaluation:
    """Matchings by family and by clan at an intersection over union of 0.5 and 0.8, and their breakdowns at 0.5."""

    iou50: Matching
    iou80: Matching
    clan50: Matching
    clan80: Matching
    top_k: Mapping[int, Tally]
    families: Mapping[str, Tally]
    clans: Mapping[str, Tally]
    """Matched by clan. Families outside every clan are left out."""


def evaluate(calls: Iterable[Region], truth: Iterable[Region], clans: Mapping[str, str] | None = None) -> Evaluation:
    """Every measure at once. `clans` gives the clan by motif id; without it, the regions' own motifs do."""
    calls, truth = winners(calls), winners(truth)
    if clans is None:
        clans = {region.motif.id: region.motif.clan for region in (*truth, *calls) if region.motif.clan}
    iou50, clan50 = match(calls, truth, by_iou(0.5)), match(calls, truth, by_iou(0.5, clans))
    by_clan = clan50.tally_by(lambda region: clans.get(region.motif.id, ""))
    return Evaluation(
        iou50=iou50,
        iou80=match(calls, truth, by_iou(0.8)),
        clan50=clan50,
        clan80=match(calls, truth, by_iou(0.8, clans)),
        top_k=top_k(calls, truth),
        families=iou50.tally_by(lambda region: region.motif.id),
        clans={clan: tally for clan, tally in by_clan.items() if clan},
    )
