"""Which known families lie in a motif's instances."""

from collections import Counter
from collections.abc import Mapping, Sequence

from cavscan.core import Hit, Motif, Region


def known_in(hits: Sequence[Hit], calls: Mapping[str, Sequence[Region]]) -> tuple[tuple[tuple[Motif, int], ...], float]:
    """As SharedMotif's `known` and `called`. A call counts if it and the instance share half of the shorter."""
    families, called = Counter[Motif](), 0
    for hit in hits:
        inside = [
            (call.motif, shared)
            for call in calls.get(hit.protein.id, ())
            if 2 * len(shared := range(max(call.start, hit.start), min(call.end, hit.end)))
            >= min(call.end - call.start, hit.end - hit.start)
        ]
        families.update(list(dict(inside)))
        called += len({residue for _, shared in inside for residue in shared})
    return tuple(families.most_common()), called / sum(hit.end - hit.start for hit in hits)
