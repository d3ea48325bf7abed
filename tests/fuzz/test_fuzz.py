from itertools import islice

import pytest

from .mutator import trials
from .targets import TARGETS


@pytest.mark.parametrize("target", TARGETS)
def test_damaged_file_gives_no_traceback(target, tmp_path):
    parse, seeds = TARGETS[target]
    for seed in seeds:
        (tmp_path / "seed").write_bytes(seed)
        try:
            parse(tmp_path / "seed")
        except Exception as error:
            assert "matches no protein" in str(error)  # UniProt's GFF is about a protein of its own.
    assert not all(list(islice(trials(target, 0, tmp_path), 100)))
