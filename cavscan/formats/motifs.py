"""Discovered motifs as a table, with one row each."""

from collections.abc import Iterable, Iterator

from cavscan.discovered import SharedMotif
from cavscan.formats.bed import bed_name
from cavscan.formats.headed import cell

COLUMNS = "motif", "support", "instances", "columns", "evalue", "called", "known", "consensus"
LISTED = 3  # known families of a motif


def known_text(shared: SharedMotif) -> str:
    return ", ".join(f"{bed_name(family)} ({count})" for family, count in shared.known[:LISTED])


def table(motifs: Iterable[SharedMotif]) -> Iterator[str]:
    yield "\t".join(COLUMNS) + "\n"
    for each in motifs:
        yield (
            f"{cell(each.motif.id)}\t{each.support}\t{len(each.hits)}\t{len(each.consensus)}\t{each.evalue:.2g}\t"
            f"{each.called:.2f}\t{cell(known_text(each) or 'none')}\t{each.consensus}\n"
        )
