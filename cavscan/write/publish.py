"""From a spool to the finished files."""

import os
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path

from cavscan.errors import UsageError
from cavscan.formats import bedgraph, bigwig
from cavscan.system.files import PathLike, is_stream
from cavscan.system.outputs import check_outputs, text_output
from cavscan.system.publication import publishing
from cavscan.write.families import family_writer, is_folder, spooled_families
from cavscan.write.folder import check_neighbours, replacing_tracks
from cavscan.write.kinds import FAMILIES, TEXTS, TextKind
from cavscan.write.record import attach, with_record
from cavscan.write.spool import Spool

SUFFIXES = {"tracks": bedgraph.SUFFIX, "bigwig": bigwig.SUFFIX}


def check_publishable(outputs: Mapping[str, PathLike], inputs: Iterable[PathLike]) -> None:
    """Refuse, before any work is done, outputs that could not be written at the end."""
    for kind, path in outputs.items():
        if not os.fspath(path) or (kind in SUFFIXES and is_stream(path)):
            raise UsageError(f"the {kind} output needs the name of a {'folder' if kind in SUFFIXES else 'file'}")
    folders = [path for kind, path in outputs.items() if kind in SUFFIXES]
    others = [path for kind, path in outputs.items() if is_folder(kind, path)]
    files = [path for kind, path in outputs.items() if kind not in SUFFIXES and not is_folder(kind, path)]
    for kind in SUFFIXES.keys() & outputs:
        check_neighbours(files, outputs[kind], SUFFIXES[kind])
    lengths = [Path(folder, bedgraph.LENGTHS) for folder in folders if os.path.isdir(folder)]
    check_outputs([*files, *lengths], inputs, [*folders, *others])
    if "bigwig" in outputs:
        bigwig.library()


def _write_folder(spool: Spool, kind: str, folder: PathLike) -> None:
    motifs = spool.motifs()
    with replacing_tracks(folder, SUFFIXES[kind], motifs) as stage:
        with stage.lengths.open("w", encoding="utf-8") as lengths:
            lengths.writelines(spool.texts("lengths"))
        for motif in motifs:
            if kind == "bigwig":
                bigwig.write_bigwig(stage.track(motif), spool.lengths(motif), spool.tracks(motif, by_id=True))
            else:
                with stage.track(motif).open("wb") as handle:
                    handle.writelines(bedgraph.track_lines(*track) for track in spool.tracks(motif))


def publish(
    spool: Spool, outputs: Mapping[str, PathLike], texts: Mapping[str, TextKind] = TEXTS, scanned_with: str = ""
) -> None:
    """Write every output but the live ones. All are in their places when it returns, so the checkpoint can go."""
    with publishing(alone=True):
        for kind, path in outputs.items():
            if kind in SUFFIXES:
                _write_folder(spool, kind, path)
            elif kind in FAMILIES:
                with family_writer(kind, path) as write:
                    for family in spooled_families(spool):
                        write(*family)
            elif not (form := texts[kind]).is_live(path):
                body = chain(spool.texts(f"{kind} preamble"), spool.texts(kind), spool.sorted_texts(kind))
                with text_output(path) as handle:
                    handle.write(with_record(form.header, form.record_line, scanned_with))
                    handle.writelines(chain(body, [form.footer]))
    for path in outputs.values():
        attach(path, scanned_with)
