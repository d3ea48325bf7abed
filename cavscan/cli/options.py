"""Options that several commands share."""

import argparse
from typing import TYPE_CHECKING, NoReturn

from cavscan.system.text import comma_list

if TYPE_CHECKING:
    from tqdm import tqdm


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def names(text: str) -> list[str]:
    if not (found := comma_list(text)):
        raise argparse.ArgumentTypeError("name at least one motif")
    return found


def add_runtime(parser: argparse.ArgumentParser, model: str = "a folder with the dictionary's weights") -> None:
    group = parser.add_argument_group("running the model")
    group.add_argument("--model", metavar="ID_OR_DIR", help=model)
    group.add_argument("--threads", type=count, metavar="N", help="default: every core that this process may use")
    group.add_argument("--device", choices=("auto", "cpu", "cuda", "mps"), default="auto", help="default: auto")


def progress(total: int | None, unit: str) -> "tqdm[NoReturn]":
    """A bar with the time left, shown on a terminal only."""
    from tqdm import tqdm

    return tqdm(total=total, unit=f" {unit}s", unit_scale=True, disable=None, leave=False, smoothing=0.02)
