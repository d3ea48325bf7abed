"""The data behind the report's scripts, which assets/data.js reads.

The `index` is JSON and is read at once. Sequences and tracks lie in blocks, and one block is read when a protein is
opened: for each protein its letters, then each of its tracks as one signed byte a residue. Each download is a
list of the text that its writer gives for each call, and is read when it is asked for.
"""

import base64
import json
import math
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict

import numpy as np
from numpy.typing import NDArray

from cavscan.analysis.comparison import Pair
from cavscan.core import Call, Motif, Result
from cavscan.report import layout
from cavscan.report.numbers import Number, are_whole, cells, known_numbers
from cavscan.write.kinds import TEXTS

BLOCK = 1 << 18  # bytes before compression
LEVELS = 63  # on each side of zero; about one for each pixel of a track's height
DOWNLOADS = (
    ("TSV", "calls.tsv", TEXTS["tsv"]),
    ("BED", "calls.bed", TEXTS["bed"]),
    ("FASTA", "calls.faa", TEXTS["domains"]),
)


def _step(tracks: Iterable[NDArray[np.float32]]) -> float:
    """The finest round step that takes a protein's tracks to their extreme in LEVELS steps."""
    least = max([0.001, *(float(np.abs(track).max(initial=0)) / LEVELS for track in tracks)])
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)


def _element(name: str, content: bytes | bytearray, strategy: int = zlib.Z_RLE) -> str:
    """Residues and scores hardly repeat, so looking for more than runs in them would cost both time and size."""
    compressor = zlib.compressobj(strategy=strategy)
    packed = base64.b64encode(compressor.compress(content) + compressor.flush()).decode()
    # In an attribute, because a sanitiser that drops an element leaves its text on the page.
    return f'<data id="{name}" value="{packed}"></data>'


def _json(name: str, value: object) -> str:
    return _element(name, json.dumps(value, separators=(",", ":")).encode(), zlib.Z_DEFAULT_STRATEGY)


def _regions(calls: Sequence[Call], numbers: Sequence[Number]) -> list[object]:
    return [
        {
            "start": call.start,
            "end": call.end,
            "motif": call.motif.id,
            "cells": cells(call, numbers),
            "lane": lane,
            "lacks": call.partial,
            "look": "lost" if call.lost else "pale" if layout.is_pale(call) else "solid",
            "marks": layout.marks(call),
        }
        for call, lane in zip(calls, layout.lanes(calls), strict=True)
    ]


def _annotations(
    calls: Sequence[Call], pairs: Sequence[Pair], numbers: Sequence[Number], tool: str
) -> dict[str, object]:
    """A pair is its verdict, then its places in the lists of calls and of their regions."""
    ours = {layout.place(call): i for i, call in enumerate(calls)}
    theirs = list(dict.fromkeys(pair.theirs for pair in pairs if pair.theirs))
    links = [
        (layout.spoken(p.verdict, tool), p.ours and ours[layout.place(p.ours)], p.theirs and theirs.index(p.theirs))
        for p in pairs
    ]
    return {"calls": _regions(calls, numbers), "theirs": _regions([*map(layout.as_call, theirs)], ()), "pairs": links}


def data_elements(
    results: Sequence[Result], pairs: Sequence[Pair], other_tool: str, all_scanned: bool
) -> Iterator[str]:
    theirs = [pair.theirs for pair in pairs if pair.theirs]
    colours, numbers = layout.colours_of(results, theirs), known_numbers(results)
    calls = (call for result in results for call in result.calls)
    motifs = {motif: Motif(motif) for motif in colours} | layout.motifs_of([*calls, *theirs])
    pairs_of = defaultdict(list)
    for pair in pairs:
        pairs_of[pair.protein].append(pair)
    proteins, block, blocks = [], bytearray(), 0
    for result in results:
        if len(block) > BLOCK:
            yield _element(f"block-{blocks}", block)
            block, blocks = bytearray(), blocks + 1
        protein = result.protein
        tracks, step = layout.track_order(result), _step(result.tracks.values())
        proteins.append(
            {
                "id": protein.id,
                "description": protein.description,
                "length": len(protein.sequence),
                "scanned": all_scanned or bool(result.calls or result.tracks),
                "block": blocks,
                "offset": len(block),
                "tracks": tracks,
                "step": step,
                **_annotations(result.calls, pairs_of[protein.id], numbers, other_tool),
            }
        )
        block += protein.sequence.encode("ascii")
        for motif in tracks:
            block += np.rint(result.tracks[motif] / step).astype(np.int8).tobytes()
    yield _element(f"block-{blocks}", block)
    described = [
        asdict(motif) | {"label": layout.label(motif), "colour": colours[motif.id]} for motif in motifs.values()
    ]
    downloads = DOWNLOADS if are_whole(results) else ()
    for name, _, kind in downloads:
        texts = [kind.text(Result(result.protein, (call,))) for result in results for call in result.calls]
        yield _json(f"download-{name}", texts)
    index = {
        "motifs": described,
        "proteins": proteins,
        "numbers": [*map(asdict, numbers)],
        "downloads": [{"name": name, "file": file, "header": kind.header} for name, file, kind in downloads],
        "otherTool": other_tool if pairs else None,
    }
    yield _json("index", index)
