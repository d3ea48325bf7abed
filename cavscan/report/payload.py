"""The data behind the report's scripts, which assets/data.js reads.

The `index` is JSON and is read at once. Sequences and tracks lie in blocks, and one block is read when a protein is
opened: for each protein its letters, then each of its tracks as one signed byte a residue.
"""

import base64
import json
import math
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from cavscan.analysis.comparison import Pair
from cavscan.core import Call, Motif, Region, Result
from cavscan.report import layout
from cavscan.report.links import entry_url, protein_url

BLOCK = 1 << 18  # bytes before compression
LEVELS = 63  # on each side of zero; about one for each pixel of a track's height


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


def _known(number: float) -> float | None:
    return number if math.isfinite(number) else None


def _regions(
    regions: Sequence[Region], numbers: Mapping[str, int], verdicts: Mapping[layout.Place, str]
) -> list[object]:
    return [
        {
            "start": region.start,
            "end": region.end,
            "motif": numbers[region.motif.id],
            "score": round(region.score, 2),
            "evalue": _known(region.evalue) if isinstance(region, Call) else None,
            "probability": _known(region.probability) if isinstance(region, Call) else None,
            "lane": lane,
            "lacks": layout.missing_ends(region),
            "look": "lost" if layout.lost(region) else "clan" if layout.clan_level(region) else "",
            "marks": [*filter(None, [verdicts.get(layout.place(region))]), *layout.marks(region)],
        }
        for region, lane in zip(regions, layout.lanes(regions), strict=True)
    ]


def _annotations(calls: Sequence[Call], pairs: Sequence[Pair], numbers: Mapping[str, int]) -> dict[str, object]:
    ours = {layout.place(call): i for i, call in enumerate(calls)}
    theirs = list(dict.fromkeys(pair.theirs for pair in pairs if pair.theirs))
    return {
        "calls": _regions(calls, numbers, layout.verdicts(pairs)),
        "theirs": _regions(theirs, numbers, {}),
        "pairs": [
            {
                "verdict": layout.spoken(pair.verdict),
                "ours": pair.ours and ours[layout.place(pair.ours)],
                "theirs": pair.theirs and theirs.index(pair.theirs),
            }
            for pair in pairs
        ],
    }


def data_elements(
    results: Sequence[Result], pairs: Sequence[Pair], motifs: Mapping[str, Motif], colours: Mapping[str, str]
) -> Iterator[str]:
    numbers = {motif: number for number, motif in enumerate(motifs)}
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
                "url": protein_url(protein.id),
                "block": blocks,
                "offset": len(block),
                "tracks": [{"motif": numbers[motif]} for motif in tracks],
                "step": step,
                **_annotations(result.calls, pairs_of[protein.id], numbers),
            }
        )
        block += protein.sequence.encode("ascii")
        for motif in tracks:
            block += np.rint(result.tracks[motif] / step).astype(np.int8).tobytes()
    yield _element(f"block-{blocks}", block)
    described = [
        {
            "id": motif.id,
            "label": layout.label(motif),
            "description": motif.description,
            "clan": motif.clan,
            "colour": colours[motif.id],
            "url": entry_url(motif.id),
            "clanUrl": entry_url(motif.clan),
        }
        for motif in motifs.values()
    ]
    index = json.dumps({"motifs": described, "proteins": proteins}, separators=(",", ":"))
    yield _element("index", index.encode(), zlib.Z_DEFAULT_STRATEGY)
