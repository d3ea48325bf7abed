from itertools import islice

import pytest

from cavscan.errors import DictionaryError, InputError

from .dictionaries import PROFILE, PROFILED_WINDOW, WINDOW, use_plan
from .mutator import trials
from .targets import TARGETS


@pytest.mark.parametrize("target", TARGETS)
def test_damaged_file_gives_no_traceback(target, tmp_path):
    """Some mutants must be refused and some accepted, or they do not reach far into the parser."""
    assert set(islice(trials(target, 0, tmp_path), 100)) == {True, False}


@pytest.mark.parametrize(
    ("target", "content", "message"),
    [
        ("lengths", "a\t" + "9" * 5000, "its length"),
        ("bedgraph", "a\t0\t5\t1e99\n", "finite"),
        ("bedgraph", "a\t0\t5\tnan\n", "finite"),
    ],
    ids=["endless length", "overflow", "nan"],
)
def test_fault_that_fuzzing_found_stays_fixed(target, content, message, tmp_path):
    (tmp_path / "input").write_text(content)
    with pytest.raises(InputError, match=message):
        TARGETS[target][0](tmp_path / "input")


@pytest.mark.parametrize(
    ("method", "line"),
    [
        ("window", "layer 0"),
        ("window", "windows f4 [2,3] 1e30"),
        ("window", "windows f8 [2,3] 1e300"),
        ("window", "motifs.location f8 [2] 1e300"),
        ("window", f"motifs.length i8 [2] {2**32 + 3}"),
        ("both", "window_lengths i4 [2] 0"),
        ("both", "window_lengths i4 [2] 5000"),
        ("both", "windows f4 [2,3] 1"),
        ("both", "windows f4 [2,2] 1e30"),
        ("profile", "motifs.length i4 [2] 3 4"),
        ("profile", "projection.scale f4 [2] 0"),
        ("profile", "projection.weights f4 [256,2] 1e9"),
    ],
)
def test_unusable_number_under_a_right_checksum_is_refused(method, line, tmp_path):
    plan, path = {"profile": PROFILE, "window": WINDOW, "both": PROFILED_WINDOW}[method], tmp_path / "plan"
    path.write_text(plan)
    use_plan(path)
    path.write_text(plan + line)
    with pytest.raises(DictionaryError, match="damaged"):
        use_plan(path)
