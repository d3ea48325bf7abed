"""Scanning: embed, search, call."""

import hashlib
import os
from collections import OrderedDict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from cavscan import __version__, native
from cavscan.core import Protein, Result
from cavscan.dictionary import DEFAULT_NAME, Dictionary, check_together, find_motifs
from cavscan.embed import Encoder, choose_device, open_encoder
from cavscan.embed.models import find_weights
from cavscan.embed.projection import layers_read
from cavscan.judge.calling import Caller
from cavscan.judge.probability import DEFAULT_PROBABILITY
from cavscan.search import Search
from cavscan.search.profile import ProfileSearch
from cavscan.search.window import WindowSearch
from cavscan.system.files import PathLike
from cavscan.system.parallel import Workers, batched

REMEMBERED = 1_000_000  # residues of the latest distinct sequences, whose copies are not embedded again


@dataclass
class _Answer:
    """Shared by the proteins that have one sequence. The first of them fills it in."""

    result: Result | None = None


class Scanner:
    """Finds the motifs of dictionaries in proteins; with no dictionary, those of the shipped one.

    dictionaries: one or several, loaded or as paths.
    model: a folder with the dictionary's weights, in place of the hub's copy.
    evalue, probability: a call must pass both.
    motifs: report only these accessions, names or clans. The others still compete with them.
    tracks: give each protein the tracks of the motifs called in it, and those of `track_motifs`.
    """

    def __init__(
        self,
        dictionaries: Sequence[Dictionary | PathLike] | Dictionary | PathLike = (),
        *,
        model: PathLike | None = None,
        threads: int | None = None,
        device: str = "auto",
        evalue: float | None = None,
        probability: float = DEFAULT_PROBABILITY,
        motifs: Iterable[str] | None = None,
        keep_losers: bool = False,
        tracks: bool = False,
        track_motifs: Iterable[str] = (),
    ) -> None:
        given = [dictionaries] if isinstance(dictionaries, Dictionary | str | os.PathLike) else dictionaries
        loaded = [each if isinstance(each, Dictionary) else Dictionary.load(each) for each in given or [DEFAULT_NAME]]
        self._dictionaries = loaded
        check_together(loaded)
        known = [motif for dictionary in loaded for motif in dictionary.motifs]
        self._numbers = {motif.id: number for number, motif in enumerate(known)}
        self._reported = set(self._numbers) if motifs is None else find_motifs(known, motifs)
        self._tracked = find_motifs(known, track_motifs)
        self._tracks = tracks or bool(self._tracked)
        self._model, self._threads, self._device = model, threads, choose_device(device)
        self._profiles = loaded[0].method == "profile"
        facts = np.concatenate([dictionary.facts for dictionary in loaded])
        self._caller = Caller(known, facts, self._profiles, evalue, probability, keep_losers)

        settings = evalue, probability, keep_losers, self._tracks, sorted(self._reported), sorted(self._tracked)
        arithmetic = __version__, self._device, native.BUILD
        checksums = [dictionary.checksum for dictionary in loaded]
        self.fingerprint = hashlib.sha256(repr((checksums, settings, arithmetic)).encode()).hexdigest()
        """Equal for two scanners of saved dictionaries if they give the same results."""

    @cached_property
    def _encoder(self) -> Encoder:
        first = self._dictionaries[0]
        weights = find_weights(self._model or first.model, first.weights)
        return open_encoder(weights, layers_read(first.layer) if self._profiles else [first.layer], self._device)

    @cached_property
    def _search(self) -> Search:
        return (ProfileSearch if self._profiles else WindowSearch)(self._dictionaries, self._encoder)

    def scan(self, proteins: Iterable[Protein]) -> Iterator[Result]:
        """One result a protein, in their order. The model loads when the first protein arrives."""
        proteins = iter(proteins)
        if (first := next(proteins, None)) is None:
            return
        waiting: deque[tuple[Protein, _Answer]] = deque()
        under_way: deque[Protein] = deque()

        def sequences() -> Iterator[str]:
            for protein, answer, is_copy in _with_answers(chain([first], proteins)):
                waiting.append((protein, answer))
                # A copy keeps its place in the line as an empty protein, which costs nothing.
                under_way.append(replace(protein, sequence="") if is_copy else protein)
                yield under_way[-1].sequence

        with Workers(self._threads) as workers:
            embedded = ((under_way.popleft(), each) for each in self._search.embed(sequences(), workers))
            batches = batched(embedded, lambda pair: len(pair[0].sequence), self._encoder.batch_residues)
            for result in chain.from_iterable(workers.map(self._results, batches, ahead=2)):
                protein, answer = waiting.popleft()
                known = answer.result = answer.result or result
                yield Result(protein, tuple(replace(call, protein=protein.id) for call in known.calls), known.tracks)

    def _results(self, batch: Sequence[tuple[Protein, Any]]) -> list[Result]:
        found = iter(self._search.hits([embedded for protein, embedded in batch if protein.sequence]))
        results = []
        for protein, embedded in batch:
            if not protein.sequence:
                results.append(Result(protein))
                continue
            calls = tuple(call for call in self._caller(protein, next(found)) if call.motif.id in self._reported)
            tracked = self._tracked | {call.motif.id for call in calls if self._tracks and not call.lost_to}
            tracks = {motif: self._search.track(embedded, self._numbers[motif]) for motif in sorted(tracked)}
            results.append(Result(protein, calls, tracks))
        return results


def _with_answers(proteins: Iterable[Protein]) -> Iterator[tuple[Protein, _Answer, bool]]:
    """Each protein, the answer for its sequence, and whether an earlier protein will have filled that in."""
    answers: OrderedDict[str, _Answer] = OrderedDict()
    held = 0
    for protein in proteins:
        protein.check()
        is_copy = protein.sequence in answers
        yield protein, answers.setdefault(protein.sequence, _Answer()), is_copy
        held += 0 if is_copy else max(100, len(protein.sequence))
        while held > REMEMBERED:
            held -= max(100, len(answers.popitem(last=False)[0]))
