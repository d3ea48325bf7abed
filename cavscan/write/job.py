"""A scan that saves checkpoints, and goes on from the last one when it is run again."""

import hashlib
import logging
import os
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

from cavscan import __version__
from cavscan.core import Protein, Result
from cavscan.errors import InputError, OutputError
from cavscan.formats.bedgraph import length_line
from cavscan.system.files import PathLike, hidden_path, is_stream, text_output
from cavscan.write.families import spool_members
from cavscan.write.kinds import FAMILIES, FOLDERS, TEXTS, is_live
from cavscan.write.publish import publish
from cavscan.write.spool import DamagedSpoolError, Spool, open_spool, remove

log = logging.getLogger(__name__)

# Seconds. A checkpoint is due after a tenth of the time run so far, within these bounds.
SHORTEST_INTERVAL, LONGEST_INTERVAL = 0.5, 30.0
# Seconds. Less work than this is not kept after bad input, where it could stand in the way of the corrected run.
WORTH_KEEPING = 60.0

Scan = Callable[[Iterable[Protein]], Iterator[Result]]


@dataclass
class Tally:
    """What a scan has done, in this run and in those before it. Losers are not calls here."""

    proteins: int = 0
    residues: int = 0
    calls: int = 0
    proteins_with_calls: int = 0
    seconds: float = 0.0
    digest: str = ""
    by_motif: dict[str, int] = field(default_factory=dict)
    expected: dict[str, float] = field(default_factory=dict)

    def read(self, protein: Protein) -> None:
        self.proteins += 1
        self.residues += len(protein.sequence)
        chained = f"{self.digest}>{protein.id} {protein.description}\n{protein.sequence}"
        self.digest = hashlib.sha256(chained.encode()).hexdigest()

    def count(self, result: Result) -> None:
        self.read(result.protein)
        self.calls += len(result.winners)
        self.proteins_with_calls += bool(result.winners)
        for call in result.winners:
            self.by_motif[call.motif.id] = self.by_motif.get(call.motif.id, 0) + 1
        for motif, count in result.expected.items():
            self.expected[motif] = self.expected.get(motif, 0) + count


def checkpoint_path(outputs: Mapping[str, PathLike]) -> Path | None:
    """It lies with the first output that is no stream and has a folder that can be written."""
    paths = (
        hidden_path(outputs[kind], "checkpoint")
        for kind in (*TEXTS, *FOLDERS, *FAMILIES)
        if kind in outputs and not is_stream(outputs[kind])
    )
    return next((path for path in paths if os.access(path.parent, os.W_OK)), None)


class Job:
    """One scan into `outputs`, which holds a path by kind.

    `fingerprint` is the scanner's. `input_digest` stands for the whole input, where that is known beforehand; in any
    case the proteins that a checkpoint covers are compared as they are skipped. `go_terms` holds GO ids by motif id.
    """

    def __init__(
        self,
        outputs: Mapping[str, PathLike],
        fingerprint: str,
        input_digest: str = "",
        go_terms: Mapping[str, tuple[str, ...]] | None = None,
    ) -> None:
        self._outputs, self._go_terms = outputs, go_terms
        self._checkpoint = checkpoint_path(outputs)
        self._input_digest = input_digest
        self._settings = {
            "another version of cavscan": __version__,
            "other dictionaries, settings or arithmetic": fingerprint,
            "other kinds of output": " ".join(sorted(outputs)),
            "other GO terms": hashlib.sha256(repr(sorted((go_terms or {}).items())).encode()).hexdigest(),
        }
        self._saved = Tally()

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
        if restart:
            with suppress(DamagedSpoolError), open_spool(self._checkpoint):
                pass  # Opening it proves that no scan is using it.
            self._discard()
        with open_spool(self._checkpoint) as spool:
            proteins = iter(proteins)
            self._resume(spool, proteins)
            resumed(self._saved.residues)
            try:
                self._record(spool, scan(proteins), advanced)
                publish(spool, self._outputs)
            except BaseException as error:
                if not self._saved.proteins or (isinstance(error, InputError) and self._saved.seconds < WORTH_KEEPING):
                    self._discard()
                elif self._checkpoint and not isinstance(error, BrokenPipeError):
                    done = f"{self._saved.proteins:,}"
                    log.info("the same command goes on after protein %s, from %s", done, self._checkpoint)
                raise
            self._discard()
        return self._saved

    def _discard(self) -> None:
        if self._checkpoint:
            remove(self._checkpoint)

    def _refusal(self, difference: str) -> OutputError:
        return OutputError(
            f"cannot resume: {self._checkpoint} is from an unfinished scan with {difference}; "
            "repeat that scan's command to finish it, or add --restart to start over"
        )

    def _resume(self, spool: Spool, proteins: Iterator[Protein]) -> None:
        if not (state := spool.state()):
            return
        for difference, value in self._settings.items():
            if state["settings"].get(difference) != value:
                raise self._refusal(difference)
        if state["input"] and self._input_digest not in ("", state["input"]):
            raise self._refusal("other input")
        self._saved, skipped = Tally(**state["tally"]), Tally()
        for protein in islice(proteins, self._saved.proteins):
            skipped.read(protein)
        if skipped.digest != self._saved.digest:
            raise self._refusal("other input")
        log.info("resuming after protein %s", f"{skipped.proteins:,}")

    def _save(self, spool: Spool, tally: Tally) -> None:
        spool.save({"settings": self._settings, "input": self._input_digest, "tally": asdict(tally)})
        self._saved = replace(tally)

    def _record(self, spool: Spool, results: Iterator[Result], advanced: Callable[[int], object]) -> None:
        tally = replace(self._saved)
        started = time.monotonic() - tally.seconds
        texts = {kind: path for kind, path in self._outputs.items() if kind in TEXTS}
        spooled = {kind for kind, path in texts.items() if self._checkpoint or not is_live(kind, path)}
        with ExitStack() as stack:
            if isinstance(results, Generator):
                stack.callback(results.close)  # This stops the scanner's workers.
            # A scan that fails at once sends no header, which would pass for a result without calls.
            first = list(islice(results, 1))
            streams = {
                kind: stack.enter_context(text_output(path)) for kind, path in texts.items() if is_live(kind, path)
            }
            for kind, stream in streams.items():
                stream.writelines(chain([TEXTS[kind].header], spool.texts(kind)))
            for result in chain(first, results):
                result = replace(result, go_terms=self._go_terms)
                for kind in texts:
                    text = TEXTS[kind].text(result)
                    if preamble := TEXTS[kind].preamble:
                        spool.add_text(f"{kind} preamble", preamble(result))
                    if kind in spooled:
                        spool.add_text(kind, text)
                    if kind in streams:
                        streams[kind].write(text)
                if FAMILIES.keys() & self._outputs:
                    spool_members(spool, result.alignments)
                if FOLDERS.keys() & self._outputs:
                    spool.add_text("lengths", length_line(result))
                    for motif, track in result.tracks.items():
                        spool.add_track(motif, result.protein.id, track)
                tally.count(result)
                advanced(len(result.protein.sequence))
                tally.seconds = time.monotonic() - started
                interval = min(max(tally.seconds / 10, SHORTEST_INTERVAL), LONGEST_INTERVAL)
                if tally.seconds - self._saved.seconds >= interval:
                    self._save(spool, tally)
                    for stream in streams.values():
                        stream.flush()
        self._save(spool, tally)
