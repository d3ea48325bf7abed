"""Counting families, clans, GO terms or architectures in many genomes, and testing where they are enriched."""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from operator import itemgetter
from typing import Literal, get_args

import numpy as np
import pandas as pd
from scipy.sparse import csc_array

from cavscan.core import Motif, Region, Result
from cavscan.dictionary import Dictionary
from cavscan.errors import InputError, UsageError
from cavscan.read.families import packaged_facts, packaged_term_names
from cavscan.read.go_terms import read_go_terms
from cavscan.read.lists import find_listed, genome_names
from cavscan.system.files import PathLike
from cavscan.tally.calls import Winners, read_winners, winners_of
from cavscan.write.record import scanned_with

log = logging.getLogger(__name__)

By = Literal["family", "clan", "go", "architecture"]
Count = Literal["proteins", "copies"]
Calls = PathLike | Iterable[Result | Region]

LABELS = "name", "description"
_MOST_MEMBERS = 3  # families in the name of a clan


class Tally:
    """How often each family occurs in each genome. Losers are not counted.

    genomes: files of calls, or by each genome's name its file, its `Result`s or its calls.
    by: what a row is. A family outside every clan is a clan of its own.
    count: the proteins that hold it, or its copies.
    dictionaries: where GO terms come from, and the clans and names that a file leaves out. None is the default one.
    pfam2go: a file whose GO terms stand in place of the dictionaries'.
    all_hits: count the weak and overlapping hits of other programs too.
    """

    def __init__(
        self,
        genomes: Mapping[str, Calls] | Iterable[PathLike] | PathLike,
        *,
        by: By = "family",
        count: Count = "proteins",
        dictionaries: Sequence[Dictionary | PathLike | None] = (None,),
        pfam2go: PathLike | None = None,
        all_hits: bool = False,
    ) -> None:
        for option, value, choices in (("by", by, get_args(By)), ("count", count, get_args(Count))):
            if value not in choices:
                raise UsageError(f"{option} is {value!r}, not one of {', '.join(choices)}")
        if not isinstance(genomes, Mapping):
            paths = [genomes] if isinstance(genomes, str | os.PathLike) else [*genomes]
            if not all(isinstance(path, str | os.PathLike) for path in paths):
                raise UsageError("name the genome of a scan's results, as in Tally({'mine': results})")
            genomes = dict(zip(genome_names(paths), paths, strict=True))
        if not genomes:
            raise UsageError("there is no genome to count")
        self.by, self.count, self._dictionaries, self._pfam2go = by, count, dictionaries, pfam2go
        self._motifs: dict[str, Motif] = {}
        numbers: dict[str, int] = {}
        columns, records = [], dict[str, str]()
        for name, given in genomes.items():
            if isinstance(given, str | os.PathLike):
                self._calls = read_winners(given, self._motifs, lambda: self._known, all_hits)
                records.setdefault(scanned_with(given), str(name))
            else:
                self._calls = winners_of(given, self._motifs)
            if not self._calls.proteins:
                log.warning("%s has no calls", name)
            held = self._held(self._calls)
            counts = Counter(map(itemgetter(1), held if count == "copies" else set(held)))
            rows = [numbers.setdefault(key, len(numbers)) for key in counts]
            columns.append((np.array(rows, np.int32), np.fromiter(counts.values(), np.int32)))
        if len(ways := [f"{name} with {record}" for record, name in records.items() if record]) > 1:
            log.warning("the counts may differ because the scans did: %s, and %s", *ways[:2])
        if by == "go" and self._motifs and not numbers:
            raise InputError("no call has a GO term; give the scan's --dictionary, or a --pfam2go file")
        if by == "go" and (unknown := self._motifs.keys() - self._terms.keys()):
            log.warning("%d motifs, such as %s, have no GO terms without their dictionary", len(unknown), min(unknown))

        keys = sorted(numbers)
        places = np.argsort([numbers[key] for key in keys]).astype(np.int32)
        numbered, values = map(np.concatenate, zip(*columns, strict=True))
        firsts = np.cumsum([0, *(len(column[0]) for column in columns)], dtype=np.int32)
        self.genomes = [*genomes]
        self.matrix = csc_array((values, places[numbered], firsts), (len(keys), len(columns))).tocsr()
        """The counts without their zeros. For the architectures of a thousand genomes, those would fill gigabytes."""
        self.labels = pd.DataFrame([*self._labels(keys)], pd.Index(keys, name=by, dtype=str), LABELS, str)
        """The name and the description of each row."""

    @cached_property
    def counts(self) -> pd.DataFrame:
        """A row for each id, in their order, and a column for each genome."""
        return self.counts_of(self.labels.index)

    def counts_of(self, ids: pd.Index) -> pd.DataFrame:
        return pd.DataFrame(self.matrix[self.labels.index.get_indexer(ids)].toarray(), ids, self.genomes)

    @cached_property
    def _known(self) -> dict[str, Motif]:
        loaded = (each if isinstance(each, Dictionary) else Dictionary.load(each) for each in self._dictionaries)
        return {motif.id: motif for dictionary in loaded for motif in dictionary.motifs}

    @cached_property
    def _terms(self) -> Mapping[str, tuple[str, ...]]:
        """All of Pfam's, whichever of its families the dictionaries hold."""
        terms = {name: facts.go_terms for name, facts in packaged_facts().items()}
        terms |= {name: motif.go_terms or terms.get(name, ()) for name, motif in self._known.items()}
        return dict.fromkeys(terms, ()) | read_go_terms(self._pfam2go, terms) if self._pfam2go else terms

    def _held(self, calls: Winners) -> Iterable[tuple[str, str]]:
        """A protein and the id of a row, for each copy."""
        if self.by == "family":
            return zip(calls.proteins, calls.motifs, strict=True)
        if self.by == "clan":
            return zip(calls.proteins, [self._motifs[motif].clan or motif for motif in calls.motifs], strict=True)
        rows = zip(*calls, strict=True)
        if self.by == "go":  # A call at the level of the clan may be a sister family, whose function can differ.
            sure = ((protein, motif) for protein, _, motif, level in rows if level == "family")
            return [(protein, term) for protein, motif in sure for term in self._terms.get(motif, ())]
        found: dict[str, str] = {}
        for protein, _, motif, _ in sorted(rows, key=itemgetter(1)):
            found[protein] = f"{found[protein]}~{motif}" if protein in found else motif
        return found.items()

    def _labels(self, keys: Iterable[str]) -> Iterator[tuple[str, str]]:
        names = {key: motif.name or key for key, motif in self._motifs.items()}
        members = defaultdict(list)
        for key, motif in sorted(self._motifs.items()):
            for row in self._terms.get(key, ()) if self.by == "go" else [motif.clan]:
                members[row].append(names[key])
        for key in keys:
            if self.by == "architecture":
                yield "~".join(names.get(part, part) for part in key.split("~")), ""
            elif self.by == "go":
                yield packaged_term_names().get(key, ""), ", ".join(members[key])
            elif self.by == "clan" and key in members:
                more = ["..."] * (len(members[key]) > _MOST_MEMBERS)
                yield ", ".join(members[key][:_MOST_MEMBERS] + more), ", ".join(members[key])
            else:
                yield self._motifs[key].name, self._motifs[key].description

    def compare_groups(self, groups: Mapping[str, str]) -> pd.DataFrame:
        """For each row, whether more of one group's genomes have it than of the other's. `groups` names each one's."""
        from cavscan.tally.enrichment import enrichment  # scipy.stats takes a second to import

        if missing := [genome for genome in self.genomes if genome not in groups]:
            raise InputError(f"{missing[0]} is in no group")
        sides = [*dict.fromkeys(group for genome, group in groups.items() if genome in self.genomes)]
        if len(sides) != 2:
            listed = ", ".join(map(str, sides[:5])) + ", ..." * (len(sides) > 5)
            raise InputError(f"a test needs two groups, but the genomes are in {len(sides)}: {listed}")
        members = np.array([[groups[genome] == side for side in sides] for genome in self.genomes], int)
        return enrichment(self.labels, [*map(str, sides)], (self.matrix > 0) @ members, members.sum(axis=0).tolist())

    def compare_proteins(self, listed: Iterable[str], background: Iterable[str] | None = None) -> pd.DataFrame:
        """For each row, whether more of the listed proteins have it than of the rest of the one genome's.

        background: all the proteins that could have been listed. By default, those that have a call.
        """
        from cavscan.tally.enrichment import enrichment

        if len(self.genomes) != 1:
            raise UsageError("a list of proteins is tested against one proteome; give one file of calls")
        called, names = set(self._calls.proteins), [*dict.fromkeys(listed)]
        everyone = called
        if background is not None:
            given = [*background]
            if not (found := find_listed(given, called)):
                raise InputError(f"no protein of the background has a call{_examples(given, called)}")
            everyone = {found.get(name) or "".join(name.split()[:1]) for name in given}
        found = find_listed(names, everyone)
        lack = "have no call" if background is None else "are not in the background"
        if not found:
            raise InputError(f"all the listed proteins {lack}{_examples(names, everyone)}")
        if lost := [name for name in names if name not in found]:
            log.warning("left out %d of %d listed proteins that %s, such as %s", len(lost), len(names), lack, lost[0])
        if (chosen := set(found.values())) == everyone:
            raise InputError("every protein is listed, so none is left to compare them with")
        held = set(self._held(self._calls))
        counts = Counter((key, protein in chosen) for protein, key in held if protein in everyone)
        holders = np.array([[counts[key, True], counts[key, False]] for key in self.labels.index], int).reshape(-1, 2)
        met, sizes = holders.any(axis=1), (len(chosen), len(everyone) - len(chosen))
        return enrichment(self.labels[met], ("listed", "rest"), holders[met], sizes)


def _examples(names: Sequence[str], ids: Iterable[str]) -> str:
    return f"; the ids are {names[0][:40]} and {min(ids)[:40]}, for example" if names and ids else ""
