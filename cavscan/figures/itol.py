"""Architectures as a DATASET_DOMAINS file, which iTOL draws beside a tree."""

from collections.abc import Iterable, Iterator, Sequence

from cavscan.core import Result
from cavscan.figures.rows import OTHER, Row, looks_of, ordered, rows_of
from cavscan.report.layout import PALETTE, label, motifs_of
from cavscan.system.files import PathLike
from cavscan.system.outputs import text_output
from cavscan.system.text import plain


def itol_lines(rows: Sequence[Row]) -> Iterator[str]:
    looks, motifs = looks_of(rows), motifs_of(call for row in rows for call in row.calls)
    names = {key: plain(label(motif)).replace("|", "_") for key, motif in motifs.items()}
    keys = {look: "other" if look == OTHER else names[key] for key, look in looks.items()}
    yield f"DATASET_DOMAINS\nSEPARATOR TAB\nDATASET_LABEL\tcavscan\nCOLOR\t{PALETTE[0]}\n"
    yield "BACKBONE_COLOR\t#c3c9d0\nSHOW_DOMAIN_LABELS\t1\n"
    if keys:
        yield "LEGEND_TITLE\tDomains\n"
        yield "\t".join(["LEGEND_SHAPES", *(look.shape for look in keys)]) + "\n"
        yield "\t".join(["LEGEND_COLORS", *(look.colour for look in keys)]) + "\n"
        yield "\t".join(["LEGEND_LABELS", *keys.values()]) + "\n"
    yield "DATA\n"
    for row in (row for row in rows if row.length):
        domains = []
        for call in sorted(row.calls, key=lambda call: (call.start, -call.end)):
            shape, colour = looks[call.motif.id]
            domains.append(f"{shape}|{call.start + 1}|{call.end}|{colour}|{names[call.motif.id]}")
        yield "\t".join([plain(row.label), str(row.length), *domains]) + "\n"


def write_itol(results: Iterable[Result], path: PathLike, order: PathLike | Iterable[str] | None = None) -> None:
    """Write iTOL's file for the results of a scan. With a tree as `order`, ids are spelled as its leaves are."""
    rows, _ = ordered(rows_of(results), order)
    with text_output(path) as handle:
        handle.writelines(itol_lines(rows))
