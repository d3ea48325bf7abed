"""A scan that saves each protein's results, and goes on from there when it is run again."""

import hashlib
import json
import os
import zlib
from base64 import b64decode, b64encode
from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any

import numpy as np

from cavscan import __version__
from cavscan.core import Protein, Result
from cavscan.formats.aligned import member
from cavscan.formats.bedgraph import length_line
from cavscan.system.checkpoint import Done, resuming
from cavscan.system.files import PathLike, is_stream
from cavscan.system.outputs import hidden_path, text_output
from cavscan.write.families import member_row
from cavscan.write.kinds import FAMILIES, FOLDERS, TEXTS, TextKind
from cavscan.write.publish import publish
from cavscan.write.record import with_record
from cavscan.write.spool import Spool, open_spool

Scan = Callable[[Iterable[Protein]], Iterator[Result]]


@dataclass
class Tally:
    """What a scan has done, in this run and in those before it. Losers are not calls here."""

    proteins: int = 0
    residues: int = 0
    calls: int = 0
    proteins_with_calls: int = 0
    by_motif: Counter[str] = field(default_factory=Counter)
    expected: dict[str, float] = field(default_factory=lambda: defaultdict(float))

    def count(self, protein: Protein, called: list[str], expected: Mapping[str, float]) -> None:
        self.proteins += 1
        self.residues += len(protein.sequence)
        self.calls += len(called)
        self.proteins_with_calls += bool(called)
        self.by_motif.update(called)
        for motif, count in expected.items():
            self.expected[motif] += count


def first_file(outputs: Mapping[str, PathLike]) -> PathLike | None:
    """The checkpoint lies with the first output that is no stream and has a folder that can be written."""
    paths = (outputs[kind] for kind in (*TEXTS, *FOLDERS, *FAMILIES) if kind in outputs)
    return next(
        (path for path in paths if not is_stream(path) and os.access(hidden_path(path, "").parent, os.W_OK)), None
    )


class Job:
    """One scan into `outputs`, which holds a path by kind, in the forms of `texts`.

    `fingerprint` and `scanned_with` are the scanner's. `input_digest` stands for the whole input, where that is known
    beforehand; in any case the proteins that a checkpoint covers are compared as they are skipped. `go_terms` holds GO
    ids by motif id.
    """

    def __init__(
        self,
        outputs: Mapping[str, PathLike],
        fingerprint: str,
        input_digest: str = "",
        go_terms: Mapping[str, tuple[str, ...]] | None = None,
        texts: Mapping[str, TextKind] = TEXTS,
        scanned_with: str = "",
    ) -> None:
        terms = hashlib.sha256(repr(sorted((go_terms or {}).items())).encode()).hexdigest()
        scanned_with += f" pfam2go=#{terms[:8]}" * bool(scanned_with and go_terms)
        self._outputs, self._go_terms, self._scanned_with = outputs, go_terms, scanned_with
        self._texts = {kind: texts[kind] for kind in outputs if kind in texts}
        self._settings = {
            "another version of cavscan": __version__,
            "other dictionaries, settings or arithmetic": fingerprint,
            "other kinds of output": " ".join(sorted(outputs)),
            "other GO terms": terms,
            "other input": input_digest,
        }

    def run(
        self,
        scan: Scan,
        proteins: Iterable[Protein],
        *,
        restart: bool = False,
        resumed: Callable[[int], object] = lambda residues: None,
        advanced: Callable[[int], object] = lambda residues: None,
    ) -> Tally:
        """`resumed` is told the residues that earlier runs have done, and `advanced` those of each protein scanned."""

        def work(rest: Iterator[Protein]) -> Done:
            with ExitStack() as stack:
                if isinstance(results := scan(rest), Generator):
                    stack.callback(results.close)
                for result in results:
                    yield result.protein, zlib.compress(json.dumps(self._piece(result), default=float).encode(), 1)

        def progress(residues: int, earlier: bool) -> None:
            (resumed if earlier else advanced)(residues)

        beside = first_file(self._outputs)
        with (
            resuming(beside, self._settings, restart) as checkpoint,
            open_spool(hidden_path(beside, "").parent if beside else None) as spool,
            closing(checkpoint.results(proteins, work, progress)) as pieces,
        ):
            tally = self._spool(spool, pieces)
            publish(spool, self._outputs, self._texts, self._scanned_with)
        return tally

    def _piece(self, result: Result) -> dict[str, Any]:
        """All that the outputs need of one protein."""
        result = replace(result, go_terms=self._go_terms, scanned_with=self._scanned_with)
        texts = {kind: form.text(result) for kind, form in self._texts.items()}
        texts |= {f"{kind} preamble": form.preamble(result) for kind, form in self._texts.items() if form.preamble}
        rows = [(kind, *row) for kind, form in self._texts.items() if form.rows for row in form.rows(result)]
        if FAMILIES.keys() & self._outputs:
            rows += [member_row(hit.motif, hit.consensus, member(hit)) for hit in result.alignments]
        tracks = {}
        if FOLDERS.keys() & self._outputs:
            texts["lengths"] = length_line(result)
            tracks = {
                motif: b64encode(track.astype("<f4").tobytes()).decode() for motif, track in result.tracks.items()
            }
        called = [call.motif.id for call in result.winners]
        return {"texts": texts, "rows": rows, "tracks": tracks, "called": called, "expected": dict(result.expected)}

    def _spool(self, spool: Spool, pieces: Done) -> Tally:
        """Streams are written at once, and the rest is kept for the end."""
        tally = Tally()
        # A scan that fails at once sends no header, which would pass for a result without calls.
        first = list(islice(pieces, 1))
        with ExitStack() as stack:
            live = {kind: form for kind, form in self._texts.items() if form.is_live(self._outputs[kind])}
            streams = {kind: stack.enter_context(text_output(self._outputs[kind])) for kind in live}
            for kind, form in live.items():
                streams[kind].write(with_record(form.header, form.record_line, self._scanned_with))
            for protein, value in chain(first, pieces):
                piece = json.loads(zlib.decompress(value))
                for kind, text in piece["texts"].items():
                    if kind not in streams:
                        spool.add_text(kind, text)
                    elif text:
                        streams[kind].write(text)
                        streams[kind].flush()
                for row in piece["rows"]:
                    spool.add_sorted(*row)
                for motif, track in piece["tracks"].items():
                    spool.add_track(motif, protein.id, np.frombuffer(b64decode(track), "<f4"))
                tally.count(protein, piece["called"], piece["expected"])
            for kind, form in live.items():
                streams[kind].write(form.footer)
        return tally
