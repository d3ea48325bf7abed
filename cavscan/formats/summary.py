"""One row a protein, with or without calls, and its architecture."""

from cavscan.core import Call, Result
from cavscan.errors import InputError
from cavscan.formats.headed import cell, uncell
from cavscan.formats.tables import rows
from cavscan.system.files import PathLike

HEADER = "protein\tlength\tcalls\tcovered\tarchitecture\tmotifs\tdescription\n"


def marks(call: Call) -> str:
    """What sets a call apart from a whole instance of its family, as `[partial=N,spans_stop]`, or nothing."""
    found = {
        f"lost_to={call.lost_to}": call.lost_to,
        f"clan={call.motif.clan or call.motif.id}": call.level == "clan",
        f"partial={call.partial}": call.partial,
        f"nested_in={call.nested_in}": call.nested_in,
        "spans_stop": call.spans_stop,
    }
    listed = ",".join(mark for mark, applies in found.items() if applies)
    return f"[{listed}]" if listed else ""


def text(result: Result) -> str:
    protein, calls = result.protein, result.winners
    covered = reach = 0
    for call in calls:
        covered += max(0, call.end - max(call.start, reach))
        reach = max(reach, call.end)
    architecture = "~".join((call.motif.name or call.motif.id) + marks(call) for call in calls)
    motifs = "~".join(call.motif.id for call in calls)
    return (
        f"{cell(protein.id)}\t{len(protein.sequence)}\t{len(calls)}\t{covered}\t"
        f"{cell(architecture)}\t{cell(motifs)}\t{cell(protein.description)}\n"
    )


def read_scanned(path: PathLike) -> dict[str, int]:
    """The length of each protein of a summary, also after a spreadsheet has sorted its rows or moved its columns."""
    table = list(rows(path, comments=False))
    wanted = "protein", "length", "architecture"
    header = next((row for row in table if set(wanted) <= set(map(str.lower, row))), None)
    if header is None:
        raise InputError("not a scan's --summary: no header names the columns protein, length and architecture", path)
    titles = [title.lower() for title in header]
    protein, length, architecture = map(titles.index, wanted)
    listed = [
        row for row in table if row.fields != header.fields and (row.line > header.line or row.is_integer(length))
    ]
    for row in listed:
        if "calls" in titles and row.number(titles.index("calls"), "number of calls", 0) and not row[architecture]:
            raise row.error(f"{row[protein][:30]!r} has calls but no architecture; if it sums up other rows, delete it")
    return {uncell(row[protein]): row.integer(length, "length") for row in listed}
