"""What the report and the figures agree on: a motif's colour and label, and a region's lane and marks."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import nan

from cavscan.analysis.comparison import Verdict
from cavscan.core import Call, Motif, Region, Result

# White text has a contrast of 4 or more on each.
PALETTE = ("#0072b2", "#c95400", "#008563", "#a8508c", "#9a7300", "#5e57b5", "#c0394b", "#1b8195", "#67801f", "#80604a")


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


def colours(groups: Iterable[Iterable[str]]) -> dict[str, str]:
    """One colour for each motif id, such that the motifs of a group (a protein) differ where the palette allows."""
    counts: Counter[str] = Counter()
    met: defaultdict[str, list[list[str]]] = defaultdict(list)
    for group in groups:
        members = list(dict.fromkeys(group))
        counts.update(members)
        for motif in members:
            met[motif].append(members)
    chosen: dict[str, str] = {}
    used: Counter[str] = Counter()
    for motif, _ in counts.most_common():
        clashes = Counter(chosen.get(other) for members in met[motif] for other in members)
        chosen[motif] = min(PALETTE, key=lambda colour: (clashes[colour], used[colour]))
        used[chosen[motif]] += 1
    return chosen


def colours_of(results: Iterable[Result], others: Iterable[Region]) -> dict[str, str]:
    """A colour for each motif of the calls, the tracks and the other regions. Losers take none away from the rest."""
    shown: defaultdict[str, list[str]] = defaultdict(list)
    losers = []
    for result in results:
        losers.append([call.motif.id for call in result.calls if call.lost])
        shown[result.protein.id] = [call.motif.id for call in result.winners]
        shown[result.protein.id] += [motif for motif in result.tracks if motif not in losers[-1]]
    for region in others:
        shown[region.protein].append(region.motif.id)
    return colours(losers) | colours(shown.values())


def lanes(regions: Sequence[Region]) -> list[int]:
    """A row for each region, counted from 0, so that none hides another. Losers get rows below all the winners."""
    rows = [0] * len(regions)
    order = sorted(range(len(regions)), key=lambda i: (regions[i].start, -regions[i].end))
    first = 0
    for losers in (False, True):
        ends: list[int] = []
        for i in (i for i in order if regions[i].lost == losers):
            lane = next((lane for lane, end in enumerate(ends) if end <= regions[i].start), len(ends))
            ends[lane : lane + 1] = [regions[i].end]
            rows[i] = first + lane
        first += len(ends)
    return rows


def track_order(result: Result) -> list[str]:
    """The motifs that have a track: those called, from the N-terminus on, then the others by their highest score."""
    calls = sorted(result.calls, key=lambda call: (call.lost, call.start))
    called = dict.fromkeys(call.motif.id for call in calls if call.motif.id in result.tracks)
    others = (motif for motif in result.tracks if motif not in called)
    return [*called, *sorted(others, key=lambda motif: -result.tracks[motif].max(initial=0))]


def place(region: Region) -> tuple[str, int, int, str]:
    """What tells one call from another in any format."""
    return region.protein, region.start, region.end, region.motif.id


def spoken(verdict: Verdict, other_tool: str) -> str:
    return {"ours_only": "cavscan only", "theirs_only": f"{other_tool} only"}.get(verdict, verdict.replace("_", " "))


def as_call(region: Region) -> Call:
    """Any region is drawn as a call is, but one from another source has no marks, E-value or probability."""
    if isinstance(region, Call):
        return region
    return Call(region.protein, region.start, region.end, region.motif, region.score, evalue=nan, probability=nan)


def is_weak(call: Call) -> bool:
    """A site of a linear motif that is not significant by itself. Other unsure calls are at clan level."""
    return call.probability < 0.5 and call.level == "family" and not call.lost


def is_pale(call: Call) -> bool:
    return call.level == "clan" or is_weak(call)


def marks(call: Call) -> list[str]:
    """In words, what a reader should know before trusting a call."""
    candidates = {
        f"partial: lacks {' and '.join(call.partial)} end": call.partial,
        "clan level": call.level == "clan",
        "weak candidate": is_weak(call),
        f"nested in {call.nested_in}": call.nested_in,
        f"lost to {call.lost_to}": call.lost,
        "spans a stop": call.spans_stop,
    }
    return [words for words, applies in candidates.items() if applies]


def label(motif: Motif) -> str:
    return motif.name or motif.id


def shorten(text: str, width: int) -> str:
    """`text` in at most `width` printable characters."""
    text = text if len(text) <= width else text[: width - 1] + "…"
    return "".join(letter if letter.isprintable() else " " for letter in text)
