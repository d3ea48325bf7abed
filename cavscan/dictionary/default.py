"""Which dictionary a word stands for: the shipped one, or all of Pfam as `cavscan download pfam` installed it."""

import hashlib
import logging
import os
from dataclasses import replace
from pathlib import Path

from cavscan.dictionary import COMPLETE_NAME, DEFAULT_DICTIONARY, DEFAULT_NAME, Dictionary, merge
from cavscan.dictionary.file import read, stated_checksum
from cavscan.errors import DictionaryError
from cavscan.system.files import PathLike
from cavscan.system.publication import publishing
from cavscan.system.transfer import data_folder

log = logging.getLogger(__name__)

COMPLETE_FILE = f"{COMPLETE_NAME}.cavs"


def default_name() -> str:
    return COMPLETE_NAME if os.path.isfile(data_folder() / COMPLETE_FILE) else DEFAULT_NAME


def file_of(name: PathLike) -> PathLike:
    if name != COMPLETE_NAME:
        return DEFAULT_DICTIONARY if name == DEFAULT_NAME else name
    if default_name() != COMPLETE_NAME:
        raise DictionaryError(f"{name} is not installed in {data_folder()}; `cavscan download pfam` makes it")
    return data_folder() / COMPLETE_FILE


def load(name: PathLike | None) -> Dictionary:
    name = default_name() if name is None else name
    if name != COMPLETE_NAME:
        return read(file_of(name))
    with publishing() as publication:
        publication.reads(path := Path(file_of(name)))
    complete = read(path)
    return complete if complete.based_on == stated_checksum(DEFAULT_DICTIONARY) else _renewed(complete, path)


def _renewed(complete: Dictionary, path: Path) -> Dictionary:
    """After an upgrade: the shipped dictionary of today, with those families of the completed one that it lacks."""
    shipped, stale = read(DEFAULT_DICTIONARY), f"{path} was made with another release of cavscan"
    if complete.space.name != shipped.space.name:
        log.warning("%s and its encoder, so only the shipped families are used; run `cavscan download pfam`", stale)
        return shipped
    log.warning("%s, so it only adds what the shipped dictionary lacks; `cavscan download pfam` renews it", stale)
    added = complete.subset(set(complete.ids) - set(shipped.ids))
    checksum = hashlib.sha256(f"{shipped.checksum} {complete.checksum}".encode()).hexdigest()
    joined = merge([shipped, added], complete.name, complete.version)
    return replace(joined, checksum=checksum, gathering=complete.gathering)
