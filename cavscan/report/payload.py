"""The data of a scan's page.

Sequences and tracks lie in blocks, and one block is read when a protein is opened: for each protein its letters, then
each of its tracks as one signed byte a residue.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace

import numpy as np
from numpy.typing import NDArray

from cavscan.analysis.comparison import Pair
from cavscan.core import Call, Motif, Region, Result
from cavscan.formats.comparison import comparison_lines
from cavscan.report import layout
from cavscan.report.numbers import Number, are_whole, cells, known_numbers
from cavscan.report.packing import download, element, json_element, text_elements
from cavscan.write.kinds import TEXTS

BLOCK = 1 << 18  # bytes before compression
LEVELS = 63  # on each side of zero; about one for each pixel of a track's height
_FILES = {"tsv": ("TSV", "calls.tsv"), "bed": ("BED", "calls.bed"), "domains": ("FASTA", "calls.faa")}


def _step(tracks: Iterable[NDArray[np.float32]]) -> float:
    """The finest round step that takes a protein's tracks to their extreme in LEVELS steps."""
    least = max([0.001, *(float(np.abs(track).max(initial=0)) / LEVELS for track in tracks)])
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)


def _regions(calls: Sequence[Call], numbers: Sequence[Number], protein: int) -> list[object]:
    return [
        {"protein": protein, "start": call.start, "end": call.end, "motif": call.motif.id, "lane": lane}
        | {"cells": cells(call, numbers), "lacks": call.partial, "marks": layout.marks(call)}
        | {"look": "lost" if call.lost else "pale" if layout.is_pale(call) else "solid"}
        for call, lane in zip(calls, layout.lanes(calls), strict=True)
    ]


def _texts(result: Result, call: Call) -> list[str]:
    """A scan writes no loser's residues, but a reader who lists losers wants them."""
    tsv, bed = (TEXTS[kind].text(replace(result, calls=(call,))) for kind in ("tsv", "bed"))
    fasta = TEXTS["domains"].text(replace(result, calls=(replace(call, lost_to=""),)))
    return [tsv, bed, fasta.replace("\n", f" lost_to={call.lost_to}\n", call.lost)]


def _compared(pairs: Sequence[Pair]) -> Iterator[tuple[Pair, list[Region]]]:
    """Each pair. A region of theirs also comes alone, with the calls that must all be hidden for it to be so."""
    rivals = defaultdict(list)
    for pair in pairs:
        if pair.ours and pair.theirs:
            rivals[pair.theirs].append(pair.ours)
    for pair in pairs:
        yield pair, []
        if pair.theirs and pair.theirs in rivals:
            yield replace(pair, verdict="theirs_only", ours=None), rivals.pop(pair.theirs)


def data_elements(results: Sequence[Result], pairs: Sequence[Pair], tool: str, all_scanned: bool) -> Iterator[str]:
    calls, theirs = [call for each in results for call in each.calls], defaultdict[str, list[Region]](list)
    for region in dict.fromkeys(pair.theirs for pair in pairs if pair.theirs):
        theirs[region.protein].append(region)
    others = [region for result in results for region in theirs[result.protein.id]]
    colours, numbers = layout.colours_of(results, others), known_numbers(results)
    motifs = {motif: Motif(motif) for motif in colours} | layout.motifs_of([*calls, *others])
    index, block, blocks = defaultdict[str, list[object]](list), bytearray(), 0
    for number, result in enumerate(results):
        if len(block) > BLOCK:
            yield element(f"block-{blocks}", block)
            block, blocks = bytearray(), blocks + 1
        protein, tracks, step = result.protein, layout.track_order(result), _step(result.tracks.values())
        index["proteins"].append(
            {"id": protein.id, "description": protein.description, "length": len(protein.sequence), "step": step}
            | {"scanned": all_scanned or bool(result.calls or result.tracks), "tracks": tracks}
            | {"block": blocks, "offset": len(block)}
        )
        index["calls"] += _regions(result.calls, numbers, number)
        index["theirs"] += _regions([*map(layout.as_call, theirs[protein.id])], (), number)
        block += protein.sequence.encode("ascii")
        for motif in tracks:
            block += np.rint(result.tracks[motif] / step).astype(np.int8).tobytes()
    yield element(f"block-{blocks}", block)
    if are_whole(results):
        index["downloads"] = [download("texts", *file, TEXTS[kind].header) for kind, file in _FILES.items()]
        yield from text_elements("texts", (_texts(each, call) for each in results for call in each.calls))
    order = {result.protein.id: n for n, result in enumerate(results)}
    compared = sorted(_compared(pairs), key=lambda each: order[each[0].protein])
    their = {region: n for n, region in enumerate(others)}
    our = {layout.place(call): n for n, call in enumerate(calls)}
    for pair, rivals in compared:
        sides = pair.ours and our[layout.place(pair.ours)], pair.theirs and their[pair.theirs]
        index["pairs"].append([layout.spoken(pair.verdict, tool), *sides, [our[layout.place(r)] for r in rivals]])
    header, *lines = comparison_lines(pair for pair, _ in compared)
    yield from text_elements("pairs", ([line] for line in lines))
    index["pairDownloads"] = [download("pairs", "TSV", "comparison.tsv", header)]
    index["motifs"] = [asdict(m) | {"label": layout.label(m), "colour": colours[m.id]} for m in motifs.values()]
    index["numbers"], words = [*map(asdict, numbers)], {word: word for word in ("call", "calls", "motif", "motifs")}
    lists = {name: index[name] for name in ("proteins", "calls", "downloads", *index)}
    yield json_element("index", {**lists, "words": words, "otherTool": tool if pairs else None})
