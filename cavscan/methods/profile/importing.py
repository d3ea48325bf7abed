"""Making a motif from a profile: sequences are drawn from it and embedded, and then averaged column by column."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from hashlib import sha256
from itertools import islice, tee
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavscan import __version__
from cavscan.builder.fitting import CONTEXT, FLANK, USUAL_LIKENESS, blosum
from cavscan.bundle import background_proteins
from cavscan.core import AMINO_ACIDS
from cavscan.dictionary import DEFAULT_NAME, Dictionary
from cavscan.embed.embedder import Embedder
from cavscan.embed.store import stored
from cavscan.methods.interface import Fit
from cavscan.read.hmm import Profile
from cavscan.read.profiles import SOURCES, Entry, ProfileFile
from cavscan.records import COLUMN, Columns, Features, Floats, MotifStats, to_columns
from cavscan.system.parallel import Workers

DRAWS = 3
LONGEST_REPEAT, COPIES, LINKER = 50, 5, 5  # a profile of so few columns is also drawn as an array of repeats

# The regressions were fitted on motifs from examples. A deep HMM is judged as one that has these.
EXAMPLES, DIVERSITY, LIKENESS = 20, 8, 0.57
INSTANCES = 5  # how common an HMM's family counts as if that is not known, in examples of the shipped dictionary


class Drawn(NamedTuple):
    """A made-up protein, with an instance of the profile at each start."""

    sequence: str
    starts: Sequence[int]


@cache
def _background() -> str:
    return "".join(background_proteins())


def _letters(places: Iterable[int]) -> str:
    return "".join(AMINO_ACIDS[place] for place in places)


def drawn(profile: Profile) -> list[Drawn]:
    """The consensus, and sequences drawn from the squared emissions. The same profile always gives the same."""
    generator, emissions = random.Random(profile.checksum), profile.emissions.astype(np.float64)
    likeliest, length = _letters(emissions.argmax(axis=1)), len(emissions)
    if profile.is_consensus:  # draws from BLOSUM62 tell the model nothing that it does not know
        return [Drawn("".join(np.where(emissions.any(axis=1), list(likeliest), "X")), [0])]

    def draw(power: int) -> str:
        sums = np.cumsum(emissions**power, axis=1)
        return _letters((sums < sums[:, -1:] * [[generator.random()] for _ in sums]).sum(axis=1))

    def protein(instances: Sequence[str], around: int) -> Drawn:
        starts = (generator.randrange(len(_background()) - around) for _ in range(len(instances) + 1))
        first, *after = (_background()[start : start + around] for start in starts)
        sequence = first + "".join(instance + rest for instance, rest in zip(instances, after, strict=True))
        return Drawn(sequence, range(around, len(sequence), length + around))

    flank = min(FLANK, max(0, CONTEXT - length) // 2)
    proteins = [protein([each], flank) for each in (likeliest, *(draw(2) for _ in range(DRAWS)))]
    if length <= LONGEST_REPEAT:  # Copies must be as unlike as real ones, or the model reads each off the others.
        proteins.append(protein([draw(1) for _ in range(COPIES)], LINKER))
    return proteins


def _letter_bits(profile: Profile) -> Floats:
    (usual, substitutes), emissions = blosum(), profile.emissions
    if profile.is_consensus:
        emissions = emissions @ substitutes + (1 - emissions.sum(axis=1, keepdims=True)) * usual
    return np.asarray(np.log2(emissions / usual + 1e-6), np.float32)


def columns_of(profile: Profile, proteins: Sequence[Drawn], features: Sequence[Features]) -> Columns:
    pairs, length = zip(proteins, features, strict=True), len(profile.emissions)
    instances = [rows[start : start + length] for each, rows in pairs for start in each.starts]
    return to_columns(np.sum(instances, axis=0), _letter_bits(profile))


def instances(entries: Sequence[Entry]) -> list[float]:
    """How common each is, in examples. An HMM does not tell, but the shipped dictionary does for Pfam's families."""
    known: dict[str, float] = {}
    if any(entry.motif.id.startswith("PF") for entry in entries):
        shipped = Dictionary.load(DEFAULT_NAME)
        counts = (shipped.stats.share / shipped.stats.share.min()).tolist()
        known = {
            m.id: count for m, count in zip(shipped.motifs, counts, strict=True) if m.source not in SOURCES.values()
        }
    return [1 if each.sequences == 1 else max(INSTANCES, known.get(each.motif.id, 0)) for each in entries]


def stored_fits(
    make: Callable[[Iterable[str]], Iterator[Fit]], keys: Iterable[str], store: Path | None, name: str, encoder: str
) -> Iterator[Fit]:
    """As `embed.store.stored`, for finished profiles."""

    def packed(missing: Iterable[str]) -> Iterator[NDArray[np.uint8]]:
        return (np.frombuffer(fit.stats.rows.tobytes() + fit.rows.tobytes(), np.uint8) for fit in make(missing))

    size = MotifStats.DTYPE.itemsize
    for row in stored(packed, keys, store, name, encoder):
        yield Fit(row[size:].view(COLUMN), MotifStats(row[:size].view(MotifStats.DTYPE)))


class Importer:
    """`embedder` has no store. `calibrate` gives the location and spread of columns, and has seen `negatives`."""

    def __init__(
        self, embedder: Embedder, calibrate: Callable[[Columns], tuple[float, float]], negatives: Sequence[str]
    ) -> None:
        self._embedder, self._calibrate = embedder, calibrate
        made = __version__, MotifStats.DTYPE, DRAWS, LONGEST_REPEAT, EXAMPLES, DIVERSITY, LIKENESS, list(negatives)
        self._name = f"motifs of {embedder.space.name}, made as {sha256(repr(made).encode()).hexdigest()}"

    def fits(self, file: ProfileFile, store: Path | None, workers: Workers) -> Iterator[Fit]:
        """One for each entry. The store keeps finished motifs, which take a 25th of the room of their features."""

        def make(checksums: Iterable[str]) -> Iterator[Fit]:
            return workers.map(lambda job: self.fit(*job), self._embedded(file.profiles(checksums), workers))

        checksums = (entry.checksum for entry in file.entries)
        return stored_fits(make, checksums, store, self._name, self._embedder.arithmetic)

    def _embedded(
        self, profiles: Iterable[Profile], workers: Workers
    ) -> Iterator[tuple[Profile, list[Drawn], list[Features]]]:
        ahead, behind = tee((profile, drawn(profile)) for profile in profiles)
        features = self._embedder.features((each.sequence for _, proteins in ahead for each in proteins), workers)
        return ((profile, proteins, list(islice(features, len(proteins)))) for profile, proteins in behind)

    def fit(self, profile: Profile, proteins: Sequence[Drawn], features: Sequence[Features]) -> Fit:
        columns, examples = columns_of(profile, proteins, features), min(profile.sequences, EXAMPLES)
        stats = MotifStats.zeros(1, length=len(columns), examples=examples, share=1)
        stats.diversity = DIVERSITY ** (np.log(examples) / np.log(EXAMPLES))
        stats.likeness = LIKENESS if examples > 1 else USUAL_LIKENESS
        stats.location, stats.spread = self._calibrate(columns)
        return Fit(columns, stats)
