"""Telling cavscan's own binary files by their first bytes, so that one in the wrong place is named."""

import os

INDEX, DICTIONARY = "an index", "a dictionary"
INDEX_MAGIC = b"\x89cavscan index\r\n"


def binary_kind(path: str | os.PathLike[str]) -> str:
    """INDEX, DICTIONARY or nothing. A dictionary opens with the length of its header, in eight bytes, and then that."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return ""
    with open(path, "rb") as file:
        head = file.read(len(INDEX_MAGIC))
    return INDEX if head == INDEX_MAGIC else DICTIONARY if head[5:9] == b"\0\0\0{" else ""
