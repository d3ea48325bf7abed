"""The proteins that encoders are distilled on, cut to pieces that lie end to end; and stretches of them as tokens."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from cavscan.core import AMINO_ACIDS
from cavscan.embed.esm2 import END, START, tokenize
from cavscan.records import FEATURES, Features, Field, Table

CORPUS, TAUGHT = "corpus.npz", "features.bytes"  # in WORK; the second has the teacher's features of the first pieces
LONGEST = 766  # residues of a piece
BACKGROUND, UNKNOWN = -1, -2  # in place of a clan
ALPHABET = AMINO_ACIDS + "X"
TOKENS = tokenize(ALPHABET)[1:-1].astype(np.int32)  # of each letter

Batch = dict[str, np.ndarray]


class Domains(Table):
    """Positions count from the start of the corpus. A family without a clan is a clan of its own."""

    start = Field(np.int32)
    end = Field(np.int32)
    piece = Field(np.int32)
    family = Field(np.int16)
    clan = Field(np.int16)
    paired = Field(np.bool_)  # whether it may be one of a pair


@dataclass
class Corpus:
    """First come SCOP's domains, which are never trained on; then the sample for the teacher's head; then the rest."""

    letters: np.ndarray  # places in ALPHABET
    bounds: np.ndarray  # of the pieces
    sampled: np.ndarray  # the number of the first piece after the sample
    late: np.ndarray  # whether a piece holds one of the folds that join late in the training
    complete: np.ndarray  # whether a piece has no domain but those that are labelled
    domains: np.ndarray  # of Domains.DTYPE
    lineages: np.ndarray  # [SCOP's domain, 3]: numbers for its fold, superfamily and family
    queries: np.ndarray  # SCOP's domains that serve for tuning
    substitutes: np.ndarray  # [letter, any]: what it mutates to, each as often as is likely

    @classmethod
    def load(cls, work: Path) -> "Corpus":
        with np.load(work / CORPUS) as arrays:
            return cls(**arrays)

    @property
    def tested(self) -> int:
        return len(self.lineages)

    @cached_property
    def clans(self) -> np.ndarray:
        """Of each residue."""
        clans = np.repeat(np.where(self.complete, BACKGROUND, UNKNOWN).astype(np.int16), np.diff(self.bounds))
        for start, end, clan in self.domains[["start", "end", "clan"]].tolist():
            clans[start:end] = clan
        return clans

    def sequence(self, piece: int) -> str:
        letters = self.letters[self.bounds[piece] : self.bounds[piece + 1]]
        return np.frombuffer(ALPHABET.encode(), np.uint8)[letters].tobytes().decode()

    def pieces_in(self, residues: int) -> int:
        """How many lie whole within the first so many residues."""
        return int(np.searchsorted(self.bounds, residues, "right")) - 1

    def taught(self, work: Path) -> Features:
        """The teacher's features, of as many pieces as it has done."""
        done = self.pieces_in((work / TAUGHT).stat().st_size // FEATURES)
        return np.asarray(np.memmap(work / TAUGHT, np.int8, "r", shape=(self.bounds[done], FEATURES)))

    def lay_out(self, size: int, starts: np.ndarray, lengths: np.ndarray, joined: np.ndarray) -> Batch:
        """Stretches as exactly `size` tokens. One that is `joined` continues the sequence of the one before it.

        `source` is a token's residue and `owners` its sequence; both are -1 where it is no residue.
        `stretches` is a token's stretch, and `firsts` has the token of each stretch's first residue.
        """
        opens = ~joined
        sizes = lengths + opens + np.r_[opens[1:], True]
        begins, used = np.cumsum(sizes) - sizes, sizes.sum()
        stretches = np.repeat(np.arange(len(sizes) + 1), [*sizes, size - used]).clip(max=len(sizes) - 1)
        offsets = np.arange(size) - (begins + opens)[stretches]
        real = (offsets >= 0) & (offsets < lengths[stretches])
        source = np.where(real, starts[stretches] + offsets, -1)
        bounds = np.r_[begins[opens], np.arange(used, size, 128), size]  # the padding is short sequences of END
        owners = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
        batch = {
            "tokens": np.where(real, TOKENS[self.letters[source]], np.where(offsets < 0, START, END)),
            "positions": np.arange(size) - bounds[owners],
            "bounds": bounds,
            "source": source,
            "owners": np.where(real, owners, -1),
            "stretches": stretches,
            "firsts": begins + opens,
        }
        return {name: each.astype(np.int32) for name, each in batch.items()}

    def in_order(self, size: int, first: int, last: int) -> Iterator[tuple[slice, Batch]]:
        """These pieces as they lie: their residues, and a batch in which `real` lists the tokens of those."""
        while first < last:
            lengths = np.diff(self.bounds[first : min(last, first + size // 3) + 1])
            count = int(np.searchsorted(np.cumsum(lengths + 2), size, "right"))
            batch = self.lay_out(size, self.bounds[first : first + count], lengths[:count], np.zeros(count, bool))
            batch["real"] = np.flatnonzero(batch["source"] >= 0)
            yield slice(self.bounds[first], self.bounds[first + count]), batch
            first += count
