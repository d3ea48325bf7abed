"""Python that is started in the checkout imports the source, which has no compiled kernels. An installed copy has."""

import sys
from pathlib import Path


def _sources(folder: Path) -> dict[Path, bytes]:
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*.[ch]")}


def twins(folder: Path) -> list[str]:
    """The copies of this folder on Python's path whose C is the same, byte for byte, so that their kernels fit."""
    own = _sources(folder)
    copies = (Path(entry, "cavscan", folder.name).absolute() for entry in sys.path)
    return [str(copy) for copy in copies if own and copy != folder and _sources(copy) == own]
