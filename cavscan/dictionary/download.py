"""Putting weights and dictionaries where machines with no network can read them."""

import hashlib
import re
import shutil
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from cavscan.dictionary import Dictionary
from cavscan.dictionary.default import file_of
from cavscan.dictionary.file import MAX_BYTES
from cavscan.embed.models import FILES, Weights, find_weights
from cavscan.errors import DictionaryError, InputError, OutputError, UsageError
from cavscan.system.files import file_checksum
from cavscan.system.outputs import replacing, staging
from cavscan.system.publication import publishing


def _safe(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.-]", "_", name).lstrip(".-")[:80] or "_"


def install_weights(weights: Weights, folder: Path) -> Weights:
    """Copy a model's files into a folder of their own under `folder`, and check the copy."""
    target = folder / _safe(weights.model.id.rpartition("/")[2])
    if (earlier := target / weights.file.name).exists() and file_checksum(earlier) != weights.model.checksum:
        raise OutputError(
            f"{target} holds other weights, which a dictionary may need; delete it, or choose another --to"
        )
    target.mkdir(exist_ok=True)
    with publishing(alone=True):
        for name in FILES:
            with replacing(target / name) as temporary:
                shutil.copyfile(weights.folder / name, temporary)
    return find_weights(target, weights.model)


def install_dictionary(source: str, folder: Path, checksum: str | None = None) -> tuple[Path, Dictionary]:
    """Copy a dictionary from a file, a web address or, for the word `pfam`, the package. It is named by its content."""
    remote = source.startswith(("http://", "https://"))
    if remote and not checksum:
        raise UsageError("a dictionary from a web address needs its SHA-256: give --sha256")
    try:
        with urlopen(source, timeout=60) if remote else open(file_of(source), "rb") as origin:
            content = origin.read(MAX_BYTES + 1)
    except (OSError, HTTPException, ValueError) as error:
        raise InputError(f"cannot be {'downloaded' if remote else 'read'}: {error}", source) from None
    found = hashlib.sha256(content).hexdigest()
    if checksum and found != checksum.strip().lower():
        raise DictionaryError(f"{source} has SHA-256 {found}, not {checksum}")
    with staging(folder, wait=True) as stage:
        (arriving := stage / "dictionary").write_bytes(content)
        try:
            dictionary = Dictionary.load(arriving)
        except DictionaryError as error:
            raise DictionaryError(str(error).replace(str(arriving), source)) from None
        name = f"{_safe(dictionary.name)}-{_safe(dictionary.version)}-{dictionary.checksum[:8]}.cavs"
        return arriving.replace(folder / name), dictionary
