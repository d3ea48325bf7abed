"""Work that goes through proteins in order, and goes on where it stopped when it is run again."""

import hashlib
import logging
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path

from cavscan.core import Protein
from cavscan.errors import InputError, OutputError
from cavscan.system.files import PathLike
from cavscan.system.ledger import Ledger
from cavscan.system.outputs import hidden_path
from cavscan.system.publication import keep_access

log = logging.getLogger(__name__)

# Seconds. Less work than this is not kept after bad input, where it could stand in the way of the corrected run.
WORTH_KEEPING = 60.0

Done = Generator[tuple[Protein, bytes], None, None]
"""Each protein with what was made of it."""
Progress = Callable[[int, bool], object]
"""Is told residues as they are done, and whether an earlier run did them."""


def _digest(protein: Protein) -> bytes:
    return hashlib.sha256(repr(astuple(protein)).encode()).digest()


@dataclass
class Checkpoint:
    """A ledger of each protein's result, by its number."""

    ledger: Ledger | None
    earlier: int = 0
    saved: int = 0

    def refusal(self, difference: str) -> OutputError:
        return OutputError(
            f"cannot resume: {self.ledger and self.ledger.path} is from an unfinished run with {difference}; "
            "repeat that run's command to finish it, or add --restart to start over"
        )

    def _key(self) -> bytes:
        return self.saved.to_bytes(8, "big")

    def results(
        self, proteins: Iterable[Protein], work: Callable[[Iterator[Protein]], Done], progress: Progress
    ) -> Done:
        """Those that are saved and whole, and from there on those that `work` makes of the other proteins."""
        proteins, residues = iter(proteins), 0
        while self.ledger and (value := self.ledger.get(self._key())):
            self.earlier = self.saved = self.saved + 1
            if (protein := next(proteins, None)) is None or not value.startswith(digest := _digest(protein)):
                raise self.refusal("other input")
            residues += len(protein.sequence)
            yield protein, value[len(digest) :]
        if self.earlier:
            log.info("resuming after protein %s", f"{self.earlier:,}")
        progress(residues, True)
        with closing(work(proteins)) as made:  # Closing it stops the workers.
            for protein, value in made:
                if self.ledger:
                    self.ledger.put(self._key(), _digest(protein) + value)
                    self.saved += 1
                progress(len(protein.sequence), False)
                yield protein, value


@contextmanager
def resuming(output: PathLike | None, settings: Mapping[str, str], restart: bool) -> Iterator[Checkpoint]:
    """A checkpoint beside `output`, which the block must publish. It outlives only a block that fails.

    `settings` holds all that the results depend on, each under the words for a difference in it. Empty is unknown.
    """
    if output is None:
        yield Checkpoint(None)
        return
    with closing(Ledger(hidden_path(output, "checkpoint"), shared=False)) as ledger:
        checkpoint, started = Checkpoint(ledger), time.monotonic()
        # Results are of no use once the settings that they were made with are lost.
        if restart or (bytes(8) in ledger and any(ledger.get(name.encode()) is None for name in settings)):
            ledger.clear()
        for ending in ("", "-wal"):
            keep_access(Path(output), Path(f"{ledger.path}{ending}"))
        for name, value in settings.items():
            if bytes(8) not in ledger:
                ledger.put(name.encode(), value.encode())
            elif value and ledger.get(name.encode()) not in (b"", value.encode()):
                raise checkpoint.refusal(name)
        try:
            yield checkpoint
        except BaseException as error:
            slight = not checkpoint.earlier and time.monotonic() - started < WORTH_KEEPING
            if bytes(8) not in ledger or (isinstance(error, InputError) and checkpoint.saved and slight):
                ledger.remove()
            elif checkpoint.saved > checkpoint.earlier and not isinstance(error, BrokenPipeError):
                log.info("the same command goes on after protein %s, from %s", f"{checkpoint.saved:,}", ledger.path)
            raise
        ledger.remove()
