"""The merged annotation as nine-column BED: their regions in black, and the calls that only we made in colour."""

from collections.abc import Iterator, Sequence

from cavscan.analysis.comparison import Pair, merge
from cavscan.core import Call, Region
from cavscan.formats.bed import bed_name, bed_score

THEIR_COLOUR, OUR_COLOUR = "0,0,0", "0,114,178"


def column5(region: Region, bits: bool = False) -> int:
    """BED's score. A Call's score, or one in bits, goes on a scan's scale. One read from a BED is on it already."""
    return bed_score(region.score) if bits or isinstance(region, Call) else min(max(round(region.score), 0), 1000)


def merged_lines(pairs: Sequence[Pair], their_bits: bool) -> Iterator[str]:
    theirs = {pair.theirs for pair in pairs}
    for region in merge(pairs):
        score = column5(region, their_bits and region in theirs)
        span, colour = f"{region.start}\t{region.end}", THEIR_COLOUR if region in theirs else OUR_COLOUR
        yield f"{region.protein}\t{span}\t{bed_name(region.motif)}\t{score}\t.\t{span}\t{colour}\n"
