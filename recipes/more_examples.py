"""Model-labelled examples: sure matches of thin families in unlabelled proteins, which no other family claims."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from letter_search import Alignment, Match, search

from cavscan import Protein
from cavscan.core import Region

# Each round's sensitivity, and the examples with which a family leaves the search. The first is for all, as rivals.
ROUNDS = (4.0, 1 << 30), (6.5, 6), (7.0, 16), (7.5, 12)
ENOUGH = 50  # examples of a family, labelled or not
COVERAGE = 0.7  # of the family's columns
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

        family = family_of(match.query)
        return (
            match.evalue <= 1e-3 / max(1, self._sisters[self.clans.get(family)]) ** 3
            and match.coverage >= COVERAGE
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
        self, alignments: Mapping[str, Alignment], counts: Mapping[str, int], fixed: Collection[str], folder: Path
    ) -> dict[str, list[Span]]:
        """Spans that bring each motif from its `counts` towards ENOUGH. The `fixed` ones are only rivals."""
        folder.mkdir(parents=True, exist_ok=True)
        sequences = {name: protein.sequence for name, protein in self.proteins.items()}
        alignments, wanted = dict(alignments), list(alignments)
        found: dict[str, dict[str, Span]] = defaultdict(dict)  # by motif and protein
        for number, (sensitivity, limit) in enumerate(ROUNDS):
            if not (wanted := [each for each in wanted if counts[each] + len(found[each]) < limit]):
                break
            matches, queries = defaultdict(list), ((each, alignments[each]) for each in wanted)
            for match in search(queries, sequences, folder / f"round-{number + 1}.tsv", sensitivity, self.threads):
                matches[match.query].append(match)
                self.claims[match.target][match.query] = match
            wanted, gained = [each for each in wanted if each not in fixed], []
            for motif in wanted:
                new = [each for each in matches[motif] if each.target not in found[motif] and self.is_sure(each)]
                room = max(0, ENOUGH - counts[motif] - len(found[motif]))
                # The matches come best first, and an even sample of them is as diverse as they are.
                new = new if len(new) <= room else [new[n * len(new) // room] for n in range(room)]
                if spans := dict(self._spans(alignments[motif], new)):
                    found[motif] |= {span[0]: span for span in spans}
                    gained.append(motif)
                    if counts[motif] + len(found[motif]) < max((limit for _, limit in ROUNDS[1:]), default=0):
                        alignments[motif] = alignments[motif].joined([*spans.values()])
            wanted = gained if number else wanted
        # A rival may have come later than the match.
        return {
            motif: [span for protein, span in own.items() if self.is_sure(self.claims[protein][motif])]
            for motif, own in found.items()
        }
