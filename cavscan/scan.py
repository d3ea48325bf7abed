"""Scanning: embed, search, call."""

import hashlib
import logging
import math
import os
from collections import OrderedDict, deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain

import numpy as np

from cavscan import __version__
from cavscan.core import Motif, Protein, Result
from cavscan.dictionary import Dictionary, find_motifs, together
from cavscan.errors import UsageError
from cavscan.index import Index
from cavscan.index.restoring import Restorer
from cavscan.judge.calling import Caller, Limits
from cavscan.judge.gathering import Gate
from cavscan.methods import METHODS
from cavscan.methods.profile.finder import ProfileFinder
from cavscan.native.devices import GPU_BATCH
from cavscan.read.given import as_proteins
from cavscan.records import Embedded, Floats, MotifStats
from cavscan.system.files import PathLike
from cavscan.system.parallel import Workers, batched
from cavscan.system.stages import stage
from cavscan.write.record import record_of, short_list

log = logging.getLogger(__name__)

REMEMBERED = 1_000_000  # residues of the latest distinct sequences, whose copies are not embedded again
CPU_BATCH = 2000  # residues in one piece of work, at the least, which are judged together
SHORTEST = 400  # residues that a protein counts as there, since few should wait for their results
INDEX_BATCH = 10_000  # residues of an index in one piece of work


@dataclass
class _Answer:
    """Shared by the proteins that have one sequence. The first of them fills it in."""

    result: Result | None = None


class Scanner:
    """Finds the motifs of dictionaries in proteins; with no dictionary, those of `Dictionary.load()`.

    dictionaries: one or several, loaded or as paths. Of two that hold one id, the later wins.
    model: a folder with the dictionary's weights, in place of the hub's copy.
    presence, probability, evalue: a call must pass each that is given. With neither of the first two, the presence
        has its default.
    cut_ga: a call must pass the gathering thresholds of its family's HMM, and needs no presence unless one is given.
    exhaustive: align every motif, without the filter.
    motifs: report only these accessions, names or clans. The others still compete with them.
    tracks: give each protein the tracks of the motifs called in it, and those of `track_motifs`.
    alignments: give each protein the alignments of its calls.
    """

    def __init__(
        self,
        dictionaries: Sequence[Dictionary | PathLike] | Dictionary | PathLike = (),
        *,
        model: PathLike | None = None,
        threads: int | None = None,
        device: str = "auto",
        evalue: float | None = None,
        probability: float | None = None,
        presence: float | None = None,
        cut_ga: bool = False,
        exhaustive: bool = False,
        motifs: Iterable[str] | None = None,
        keep_losers: bool = False,
        tracks: bool = False,
        track_motifs: Iterable[str] = (),
        alignments: bool = False,
    ) -> None:
        given = [dictionaries] if isinstance(dictionaries, Dictionary | str | os.PathLike) else dictionaries
        loaded = [each if isinstance(each, Dictionary) else Dictionary.load(each) for each in given]
        loaded = loaded or [Dictionary.load()]
        named = "+".join(f"{each.name}:{each.version}:{each.checksum[:12] or 'unsaved'}" for each in loaded)
        loaded = together(loaded)
        known = [motif for dictionary in loaded for motif in dictionary.motifs]
        self._numbers: dict[str, list[int]] = {}
        for number, motif in enumerate(known):
            if variants := self._numbers.setdefault(motif.id, []):
                known[number] = replace(motif, variant=len(variants))
            variants.append(number)
        self._reported = set(self._numbers) if motifs is None else find_motifs(known, motifs)
        self._tracked = find_motifs(known, track_motifs)
        self._tracks = tracks or bool(self._tracked)
        self._threads, self.finder = threads, METHODS[loaded[0].method].finder(loaded, model, device, exhaustive)
        self._aligner = self.finder if alignments and isinstance(self.finder, ProfileFinder) else None
        if alignments and not self._aligner:
            raise UsageError("the window method calls windows, which have no alignments")
        stats = MotifStats.join(dictionary.stats for dictionary in loaded)
        profiles = {name: profile for each in loaded for name, profile in each.gathering.items()}
        if cut_ga:
            _check_thresholds(self._numbers, profiles)
        limits = Limits(presence, probability, evalue)
        limits, self._evalue = Limits(presence or 0, probability, evalue or math.inf) if cut_ga else limits, evalue
        linear = {self._numbers[name][0]: (m.threshold, m.highest) for d in loaded for name, m in d.linear.items()}
        self._in_context = any(m.scoring.weights.any() for each in loaded for m in each.linear.values())
        gate = Gate(known, stats, profiles, strict=cut_ga) if profiles else None
        self.caller = Caller(known, stats, self.finder.judge, limits, keep_losers, linear, gate)

        settings = {
            **{"presence": presence, "probability": probability, "evalue": evalue},
            **{"cut_ga": cut_ga, "exhaustive": exhaustive, "keep_losers": keep_losers},
            "motifs": None if motifs is None else short_list(self._reported),
            "track_motifs": short_list(self._tracked) or None,
        }
        self.scanned_with = record_of(named, settings)
        """Each dictionary's name, version and checksum, and the settings that were given, as outputs record them."""
        arithmetic = __version__, [each.arithmetic for each in self.finder.embedders]
        self.fingerprint = hashlib.sha256(repr((self.scanned_with, self._tracks, arithmetic)).encode()).hexdigest()
        """Equal for two scanners of saved dictionaries if they give the same results."""

    def scan(self, proteins: object) -> Iterator[Result]:
        """One result a protein, in their order. They may also be strings, Biopython records, or a mapping of ids.

        The model loads when the first protein arrives. An `Index` of the same encoder needs none.
        """
        if isinstance(proteins, Index):
            yield from self.scan_index(proteins, range(len(proteins)))
            return
        proteins = as_proteins(proteins)
        if (first := next(proteins, None)) is None:
            return
        waiting: deque[tuple[Protein, _Answer]] = deque()

        def distinct() -> Iterator[Protein]:
            for protein, answer, is_copy in _with_answers(chain([first], proteins)):
                waiting.append((protein, answer))
                # A copy keeps its place in the line as an empty protein, which costs nothing.
                yield replace(protein, sequence="") if is_copy else protein

        with Workers(self._threads) as workers:
            for result in self.scan_embedded(self.finder.embed(distinct(), workers), workers):
                protein, answer = waiting.popleft()
                known = answer.result = answer.result or result
                calls = tuple(replace(call, protein=protein.id) for call in known.calls)
                alignments = tuple(replace(each, protein=protein) for each in known.alignments)
                yield replace(known, protein=protein, calls=calls, alignments=alignments)

    def expected(self, proteins: int, residues: int) -> dict[str, float]:
        """By the id of each linear motif, the candidates that chance would give to so much of a human proteome."""
        linear = {self.caller.motifs[number].id: number for number in sorted(self.caller.linear)}
        return {
            name: self.caller.expected(n, proteins, residues) for name, n in linear.items() if name in self._reported
        }

    def reads(self, index: Index) -> bool:
        """Whether the index has the features that the dictionaries need."""
        return index.serves(*(each.space for each in self.finder.embedders))

    def scan_index(self, index: Index, numbers: Iterable[int]) -> Iterator[Result]:
        """As `scan`, for these proteins of an index. If it lacks the features that are needed, they are embedded."""
        if not (reads := self.reads(index)):
            index.warn_of_embedding(*(each.space for each in self.finder.embedders))
        elif self._in_context:
            log.info("%s: signs are too coarse for short motifs, so the proteins are embedded again", index.path)
        if self._in_context or not reads:
            yield from self.scan(index[number] for number in numbers)
            return
        with Workers(self._threads) as workers:
            restore = Restorer(index.space, workers.threads)
            batches = batched(numbers, lambda n: len(index.signs(n)), INDEX_BATCH)

            def results(batch: list[int]) -> list[Result]:
                return self._results([Embedded(index[number], restore(index.signs(number))) for number in batch])

            yield from chain.from_iterable(workers.map(results, batches, ahead=2))

    def scan_embedded(self, embedded: Iterable[Embedded], workers: Workers) -> Iterator[Result]:
        """As `scan`, for proteins that come with their features as `finder.embed` gives them."""
        budget = CPU_BATCH if self.finder.embedders[0].device == "cpu" else GPU_BATCH
        batches = batched(embedded, lambda each: max(len(each.protein.sequence), SHORTEST), budget)
        return chain.from_iterable(workers.map(self._results, batches, ahead=2))

    def _results(self, batch: Sequence[Embedded]) -> list[Result]:
        whole = [embedded for embedded in batch if embedded.protein.sequence]
        found = self.finder.hits(whole)
        with stage("judging", sum(map(len, found))) as count:
            judged = self.caller.batch([embedded.protein for embedded in whole], found)
            count.passed = sum(map(len, judged))
        results, answers = [], zip(found, judged, strict=True)
        for embedded in batch:
            protein = embedded.protein
            if not protein.sequence:
                results.append(Result(protein))
                continue
            hits, made = next(answers)
            limit = math.inf if self._evalue else protein.max_evalue
            calls = tuple(call for call in made if call.motif.id in self._reported and call.evalue <= limit)
            tracked = self._tracked | {call.motif.id for call in calls if self._tracks and not call.lost}
            tracks = {motif: self._track(embedded, motif) for motif in sorted(tracked)}
            aligner, winners = self._aligner, (call for call in calls if not call.lost)
            aligned = (aligner.alignment(protein, hits, self._number(c.motif), c) for c in winners) if aligner else ()
            result = Result(protein, calls, tracks, tuple(aligned), expected=self._expected(embedded))
            results.append(replace(result, scanned_with=self.scanned_with))
        return results

    def _number(self, motif: Motif) -> int:
        return self._numbers[motif.id][motif.variant]

    def _track(self, embedded: Embedded, motif: str) -> Floats:
        return reduce(np.maximum, (self.finder.track(embedded, number) for number in self._numbers[motif]))

    def _expected(self, embedded: Embedded) -> dict[str, float]:
        if not (self.caller.linear and isinstance(self.finder, ProfileFinder)):
            return {}
        counts = self.finder.expected(embedded, self.caller.highest(len(embedded.protein.sequence)))
        return {name: count for n, count in counts if (name := self.caller.motifs[n].id) in self._reported}


def _check_thresholds(motifs: Iterable[str], gathered: Collection[str]) -> None:
    if not gathered:
        raise UsageError(
            "--cut-ga needs gathering thresholds, and the dictionary has none; `cavscan download pfam` "
            "and `cavscan train --hmm` keep those of the HMMs, and `--thresholds` adds those of KOfam"
        )
    if without := [name for name in motifs if name not in gathered]:
        log.warning("motifs without a gathering threshold get no call: %s, such as %s", len(without), without[0])


def _with_answers(proteins: Iterable[Protein]) -> Iterator[tuple[Protein, _Answer, bool]]:
    """Each protein, the answer for its sequence, and whether an earlier protein will have filled that in."""
    answers: OrderedDict[tuple[str, float], _Answer] = OrderedDict()
    held = 0
    for protein in proteins:
        protein.check()
        is_copy = (question := (protein.sequence, protein.max_evalue)) in answers
        yield protein, answers.setdefault(question, _Answer()), is_copy
        held += 0 if is_copy else max(100, len(protein.sequence))
        while held > REMEMBERED:
            held -= max(100, len(answers.popitem(last=False)[0][0]))
