"""Motifs in MEME's minimal format, which FIMO, MAST and Tomtom read."""

from collections.abc import Iterable, Iterator

from cavscan.core import AMINO_ACIDS, Motif
from cavscan.records import USUAL_SHARES, Floats

_ALPHABET = sorted(AMINO_ACIDS)
_ORDER = [AMINO_ACIDS.index(letter) for letter in _ALPHABET]


def meme_lines(motifs: Iterable[tuple[Motif, Floats, int]]) -> Iterator[str]:
    """From each motif with its [column, amino acid] of frequencies and its number of examples."""
    yield f"MEME version 4\n\nALPHABET= {''.join(_ALPHABET)}\n\nBackground letter frequencies\n"
    yield (
        " ".join(f"{letter} {share:.5f}" for letter, share in zip(_ALPHABET, USUAL_SHARES[_ORDER], strict=True)) + "\n"
    )
    for motif, frequencies, examples in motifs:
        yield f"\nMOTIF {motif.id} {'_'.join(motif.name.split()) or motif.id}\n"
        yield f"letter-probability matrix: alength= {len(_ORDER)} w= {len(frequencies)} nsites= {examples} E= 0\n"
        yield from (" ".join(f"{share:.6f}" for share in row) + "\n" for row in frequencies[:, _ORDER].tolist())
