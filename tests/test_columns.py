import zlib

import numpy as np
import pytest

from cavscan import Dictionary
from cavscan.dictionary import columns
from cavscan.records import COLUMN


@pytest.fixture
def voted(monkeypatch):
    monkeypatch.setattr(columns, "VOTED_FROM", 4)


def noise(count):
    return np.random.default_rng(count).integers(0, 256, (count, COLUMN.itemsize), np.uint8).view(COLUMN)[:, 0]


@pytest.mark.parametrize("count", [5, 256, 1001])
def test_voted_columns_come_back_whole(voted, count):
    assert columns.unpack(columns.pack(noise(count)), count).tobytes() == noise(count).tobytes()


def test_a_file_with_voted_signs_holds_the_same_columns_as_one_without(data):
    plain, packed = (Dictionary.load(data / name).vectors for name in ("format-4.cavs", "format-4-voted.cavs"))
    assert plain.tobytes() == packed.tobytes()


def test_an_archive_shrinks_voted_signs_by_a_twentieth_more(monkeypatch):
    some = Dictionary.load().vectors[:60_000]
    plain = len(zlib.compress(columns.pack(some)["sign_changes"].tobytes()))
    monkeypatch.setattr(columns, "VOTED_FROM", 4)
    assert len(zlib.compress(columns.pack(some)["sign_misses"].tobytes())) < 0.95 * plain


def test_voters_misses_or_letters_that_do_not_add_up_are_refused(voted):
    sound = columns.pack(noise(300))
    faults = [{"sign_voters": sound["sign_voters"] + 768}, {"letters": columns.pack(noise(299))["letters"]}]
    faults += [{name: sound[name][1:]} for name in ("sign_voters", "sign_misses")]
    for fault in faults:
        with pytest.raises(ValueError, match=r"add up|reshape"):
            columns.unpack(sound | fault, 300)
