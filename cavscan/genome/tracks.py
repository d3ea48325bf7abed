"""Tracks on the genome. Each base has the value of its residue; where isoforms overlap, the highest."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cavscan.cds import Piece
from cavscan.formats.bedgraph import SUFFIX, Track, read_bedgraph
from cavscan.genome.projection import Locus, Projector, Unplaced
from cavscan.system.files import PathLike
from cavscan.write.folder import replacing_tracks


def _per_base(locus: Locus, track: Track) -> Iterator[tuple[Piece, Track]]:
    """Each piece of the CDS with its values, by rising position."""
    values = np.repeat(track[locus.skipped :], 3)
    for piece in locus.locate(0, len(track)):
        own, values = values[: piece.length], values[piece.length :]
        yield piece, own if piece.strand == "+" else own[::-1]


def _highest(pieces: list[tuple[Piece, Track]]) -> tuple[NDArray[np.int64], Track]:
    """The positions that the pieces cover, rising, and the highest value at each."""
    positions = np.concatenate([np.arange(piece.start, piece.end, dtype=np.int64) for piece, _ in pieces])
    order = np.argsort(positions, kind="stable")
    positions, values = positions[order], np.concatenate([values for _, values in pieces])[order]
    firsts = np.flatnonzero(np.diff(positions, prepend=-1))
    return positions[firsts], np.maximum.reduceat(values, firsts)


def bedgraph_lines(tracks: Iterable[tuple[Locus, Track]]) -> Iterator[str]:
    """One motif's tracks as a sorted bedGraph without overlaps. Introns have no value."""
    by_contig = defaultdict(list)
    for locus, track in tracks:
        for piece, values in _per_base(locus, track):
            by_contig[piece.contig].append((piece, values))
    for contig in sorted(by_contig):
        positions, values = _highest(by_contig[contig])
        breaks = np.flatnonzero((np.diff(positions) > 1) | (np.diff(values) != 0))
        firsts, lasts = np.append(0, breaks + 1), np.append(breaks, len(positions) - 1)
        columns = (positions[firsts].tolist(), (positions[lasts] + 1).tolist(), values[firsts].tolist())
        for start, end, value in zip(*columns, strict=True):
            yield f"{contig}\t{start}\t{end}\t{value:.3f}\n"


def _placed(path: Path, projector: Projector) -> Iterator[tuple[Locus, Track]]:
    for protein, track in read_bedgraph(path, projector.lengths):
        loci = projector.place(protein)
        if not isinstance(loci, Unplaced):
            yield from ((locus, track) for locus in loci)


@contextmanager
def projecting_tracks(paths: Mapping[str, Path], projector: Projector, folder: PathLike) -> Iterator[None]:
    """Project each motif's bedGraph. They replace the folder's earlier tracks when the block ends without an error."""
    # Gene models do not give the lengths of contigs, and a lengths file marks a folder as one of protein tracks.
    with replacing_tracks(folder, SUFFIX, paths, lengths=False) as stage:
        for motif, path in paths.items():
            with stage.track(motif).open("w", encoding="utf-8") as handle:
                handle.writelines(bedgraph_lines(_placed(path, projector)))
        yield
