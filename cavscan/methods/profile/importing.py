"""Making a motif from a profile: sequences are drawn from it and embedded, and then averaged column by column."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from hashlib import sha256
from itertools import islice, tee
from pathlib import Path

import numpy as np

from cavscan import __version__
from cavscan.bundle import background_proteins
from cavscan.core import AMINO_ACIDS
from cavscan.embed.embedder import Embedder
from cavscan.embed.store import stored
from cavscan.methods.interface import Fit
from cavscan.methods.profile.fitting import USUAL_LIKENESS, Crop, _blosum
from cavscan.read.hmm import Profile
from cavscan.read.profiles import ProfileFile
from cavscan.records import COLUMN, Columns, Features, Floats, MotifStats, to_columns
from cavscan.system.parallel import Workers

DRAWS = 3
CONTEXT = 64


def emissions_of(profile: Profile) -> Floats:
    if not profile.is_consensus:
        return profile.emissions
    usual, substitutes = _blosum()
    unknown = 1 - profile.emissions.sum(axis=1, keepdims=True)
    return np.asarray(profile.emissions @ substitutes + unknown * usual, np.float32)


@cache
def _context() -> str:
    return "".join(background_proteins())


def drawn(profile: Profile) -> list[Crop]:
    """The consensus, and sequences drawn from the squared emissions. The same profile always gives the same."""
    generator, emissions = random.Random(profile.checksum), emissions_of(profile)
    sums = np.cumsum(emissions.astype(np.float64) ** 2, axis=1)
    points = np.array([[generator.random() for _ in sums] for _ in range(DRAWS)]) * sums[:, -1]
    flank, crops = max(0, CONTEXT - len(emissions)) // 2, []
    for letters in (emissions.argmax(axis=1), *(sums < points[..., None]).sum(axis=2)):
        start = generator.randrange(len(_context()) - 2 * flank)
        around, segment = _context()[start : start + 2 * flank], "".join(AMINO_ACIDS[each] for each in letters)
        crops.append(Crop(around[:flank] + segment + around[flank:], flank, flank + len(segment)))
    return crops


def columns_of(profile: Profile, crops: Sequence[Crop], features: Sequence[Features]) -> Columns:
    sums = np.sum([rows[each.start : each.end] for each, rows in zip(crops, features, strict=True)], axis=0)
    return to_columns(sums, np.log2(emissions_of(profile) / _blosum()[0] + 1e-6))


class Importer:
    """`embedder` has no store. `calibrate` gives the location and spread of columns, as `negatives` influence them."""

    def __init__(
        self, embedder: Embedder, calibrate: Callable[[Columns], tuple[float, float]], negatives: Sequence[str]
    ) -> None:
        self._embedder, self._calibrate = embedder, calibrate
        made = __version__, MotifStats.DTYPE, DRAWS, CONTEXT, negatives
        self._name = f"motifs of {embedder.space.name}, made as {sha256(repr(made).encode()).hexdigest()}"

    def fits(self, file: ProfileFile, store: Path | None, workers: Workers) -> Iterator[Fit]:
        """One for each entry. The store keeps finished motifs, which take a 25th of the room of their features."""

        def packed(checksums: Iterable[str]) -> Iterator[np.ndarray]:
            for fit in workers.map(lambda job: self.fit(*job), self._embedded(file.profiles(checksums), workers)):
                yield np.frombuffer(fit.stats.rows.tobytes() + fit.rows.tobytes(), np.uint8)

        checksums, size = (entry.checksum for entry in file.entries), MotifStats.DTYPE.itemsize
        for row in stored(packed, checksums, store, self._name, self._embedder.arithmetic):
            yield Fit(row[size:].view(COLUMN), MotifStats(row[:size].view(MotifStats.DTYPE)))

    def _embedded(
        self, profiles: Iterable[Profile], workers: Workers
    ) -> Iterator[tuple[Profile, list[Crop], list[Features]]]:
        ahead, behind = tee((profile, drawn(profile)) for profile in profiles)
        features = self._embedder.features((each.sequence for _, crops in ahead for each in crops), workers)
        return ((profile, crops, list(islice(features, len(crops)))) for profile, crops in behind)

    def fit(self, profile: Profile, crops: Sequence[Crop], features: Sequence[Features]) -> Fit:
        columns = columns_of(profile, crops, features)
        stats = MotifStats.zeros(1, length=len(columns), examples=profile.sequences, likeness=USUAL_LIKENESS, share=1)
        stats.diversity = min(profile.sequences, 20)
        stats.location, stats.spread = self._calibrate(columns)
        return Fit(columns, stats)
