"""Model-labelled examples: sure matches of thin families in unlabelled proteins, which no other family claims."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from letter_search import Alignment, Match, search

from cavscan import Protein
from cavscan.core import Region

ENOUGH = 50  # examples of a family, labelled or not
COVERAGE = 0.7  # of the family's columns
CLOSE = 0.9  # bits a column, about 45% identity. A short family cannot reach a small E-value
PARTS = 10
MARGIN = 1.25  # times the bits of any other family in the same place
SURE_BITS = 22  # over those that the same letters earn in any order

Span = tuple[str, int, int]  # a protein, and a start and an end in it


def family_of(motif: str) -> str:
    """A family's second motif is called PF00297/2 until the dictionary is put together."""
    return motif.partition("/")[0]


@dataclass
class Pool:
    """Proteins to search, the `labels` that some of them have, and the matches so far of every family."""

    proteins: Mapping[str, Protein]
    labels: Mapping[str, Sequence[Region]]
    clans: Mapping[str, str]
    threads: int
    claims: dict[str, dict[str, Match]] = field(default_factory=lambda: defaultdict(dict))  # by protein and motif

    def __post_init__(self) -> None:
        self._sisters = Counter(self.clans.values())

    def is_sure(self, match: Match) -> bool:
        """The larger its clan, the likelier that a weak match belongs to a family that we lack."""

        def overlaps(other: Match | Region) -> bool:
            return min(match.end, other.end) - max(match.start, other.start) > 0.3 * (match.end - match.start)

        def is_rival(other: Match) -> bool:
            return overlaps(other) and other.bits * (1 if family_of(other.query) == family else MARGIN) > match.bits

        family, is_close = family_of(match.query), match.bits >= CLOSE * match.width
        return (
            match.evalue <= 1e-3 / (1 if is_close else max(1, self._sisters[self.clans.get(family)])) ** 3
            and match.end - match.start <= 1.5 * match.width
            and not any(overlaps(label) for label in self.labels.get(match.target, ()))
            and not any(map(is_rival, self.claims[match.target].values()))
        )

    def _spans(self, alignment: Alignment, matches: Sequence[Match]) -> Iterator[tuple[Span, str]]:
        """A local alignment stops short of the family's ends, so each match is drawn out to them."""
        wide = []
        for match in matches:
            sequence = self.proteins[match.target].sequence
            start = max(0, match.start - match.first)
            wide.append((match.target, start, sequence[start : match.end + match.width - match.last]))
        hits = alignment.hits([segment for _, _, segment in wide])
        for (protein, start, segment), bits in zip(wide, hits.letter_score - hits.bias, strict=True):
            if bits >= SURE_BITS:
                yield (protein, start, start + len(segment)), segment

    def more(
        self,
        alignments: Mapping[str, Alignment],
        counts: Mapping[str, int],
        fixed: Collection[str],
        rounds: Sequence[tuple[float, int]],
        folder: Path,
    ) -> dict[str, list[Span]]:
        """Spans that bring each motif from its `counts` towards ENOUGH. The `fixed` ones are only rivals.

        Each of the `rounds` has a sensitivity, and the examples with which a motif leaves the search. From the third,
        it also leaves if the last round taught it nothing.
        """
        folder.mkdir(parents=True, exist_ok=True)
        sequences = {name: protein.sequence for name, protein in self.proteins.items()}
        alignments, wanted = dict(alignments), list(alignments)
        found: dict[str, dict[str, Span]] = defaultdict(dict)  # by motif and protein
        for number, (sensitivity, limit) in enumerate(rounds):
            if not (wanted := [each for each in wanted if counts[each] + len(found[each]) < limit]):
                break
            matches, queries = defaultdict(list), ((each, alignments[each]) for each in wanted)
            for match in search(queries, sequences, folder / f"round-{number + 1}.tsv", sensitivity, self.threads):
                matches[match.query].append(match)
                self.claims[match.target][match.query] = match
            wanted, taught = [each for each in wanted if each not in fixed], []
            for motif in wanted:
                new = [each for each in matches[motif] if each.target not in found[motif] and self.is_sure(each)]
                whole = [each for each in new if each.coverage >= COVERAGE]
                room = max(0, ENOUGH - counts[motif] - len(found[motif]))
                # The matches come best first, and an even sample of them is as diverse as they are.
                whole = whole if len(whole) <= room else [whole[n * len(whole) // room] for n in range(room)]
                spans = dict(self._spans(alignments[motif], whole)) if whole else {}
                found[motif] |= {span[0]: span for span in spans}
                if any(counts[motif] + len(found[motif]) < later for _, later in rounds[number + 1 :]):
                    # A match of a part is no example, but it can lead the next round to whole ones.
                    parts = [sequences[m.target][m.start : m.end] for m in new if m.coverage < COVERAGE][:PARTS]
                    if more := [each for each in (*spans.values(), *parts) if each not in alignments[motif].segments]:
                        alignments[motif] = alignments[motif].joined(more)
                        taught.append(motif)
            wanted = taught if number else wanted
        # A rival may have come later than the match.
        return {
            motif: [span for protein, span in own.items() if self.is_sure(self.claims[protein][motif])]
            for motif, own in found.items()
        }
