"""KOfam's ko_list, which has the thresholds that its HMMs lack: an id, bits, and `full` or `domain`."""

from cavscan.errors import InputError
from cavscan.formats.tables import rows
from cavscan.system.files import PathLike

LEAST_DOMAIN = 20.0  # bits that a part of a protein needs where only the whole has a threshold


def read_thresholds(path: PathLike) -> dict[str, tuple[float, float]]:
    """By id, the bits that a protein and a domain need. A family whose threshold is `-` is left out."""
    thresholds = {}
    for index, row in enumerate(rows(path)):
        if row[1] == "-" or (index == 0 and row[1].lower() == "threshold"):
            continue
        if row[2] not in ("full", "domain", ""):
            raise row.error("expected the columns of ko_list: an id, its threshold in bits, and full or domain")
        bits = row.number(1, "threshold")
        thresholds[row[0]] = bits, min(bits, LEAST_DOMAIN) if row[2] == "full" else bits
    if not thresholds:
        raise InputError("lists no threshold", path)
    return thresholds
