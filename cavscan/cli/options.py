"""Options that several commands share."""

import argparse
import logging
import math
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, NoReturn

from cavscan.errors import UsageError
from cavscan.system.text import comma_list

if TYPE_CHECKING:
    from tqdm import tqdm

    from cavscan.core import Motif


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def positive(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0")


def share(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) <= 1:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to 1")


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def names(text: str) -> list[str]:
    if not (found := comma_list(text)):
        raise argparse.ArgumentTypeError("name at least one motif")
    return found


def sources(motifs: Iterable["Motif"]) -> str:
    """How many motifs were made from what, the commonest first."""
    counts = Counter(motif.source or "examples" for motif in motifs)
    return ", ".join(f"{number} from {source}" for source, number in counts.most_common())


def default_dictionary() -> str:
    """For a command that names none. The word pfam always stays the shipped one."""
    from cavscan.dictionary import WORDS
    from cavscan.dictionary.default import default_name

    if (path := os.environ.get("CAVSCAN_DICTIONARY") or default_name()) not in WORDS and not os.path.isfile(path):
        raise UsageError(f"CAVSCAN_DICTIONARY is {path}, but there is no such file")
    return path


SEARCH_MODEL_HELP = "small, for the quicker encoder of scan; or a folder with the weights of 35M, the default"


def add_runtime(parser: argparse.ArgumentParser, model: str = "a folder with the dictionary's weights") -> None:
    group = parser.add_argument_group("running the model")
    group.add_argument("--model", metavar="ID_OR_DIR", help=model)
    group.add_argument("--threads", type=count, metavar="N", help="default: every core that this process may use")
    group.add_argument("--device", choices=("auto", "cpu", "cuda", "mps"), default="auto", help="default: auto")


def progress(total: int | None, unit: str, plural: str = "") -> "tqdm[NoReturn]":
    """A bar with the time left, shown on a terminal only."""
    from tqdm import tqdm

    return tqdm(
        total=total, unit=f" {plural or unit + 's'}", unit_scale=True, disable=None, leave=False, smoothing=0.02
    )


@contextmanager
def residue_bar(total: int | None) -> Iterator[Callable[[int, bool], None]]:
    """Gives a function that is told residues, and whether an earlier run did them."""
    from tqdm.contrib.logging import logging_redirect_tqdm

    with progress(total, "residue") as bar, logging_redirect_tqdm([logging.getLogger("cavscan")]):

        def advance(residues: int, earlier: bool) -> None:
            if earlier:  # Work done before does not count towards the rate, or the time left would be too short.
                bar.initial = bar.n = bar.last_print_n = residues
            else:
                bar.update(residues)

        yield advance


def rounded(estimate: float) -> str:
    """To two digits, without an exponent unless it is tiny."""
    value = float(f"{estimate:.2g}")
    return f"{value:,.0f}" if value >= 10 else f"{value:g}"
