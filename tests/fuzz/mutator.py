"""Feed parsers damaged files. Any exception but CavscanError is a fault, and so is a hang or a Python warning.

python -m tests.fuzz.mutator --seconds 600 [TARGET ...]
"""

import argparse
import logging
import random
import re
import signal
import sys
import tempfile
import time
import traceback
import warnings
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from cavscan.errors import CavscanError

from .targets import TARGETS

HANG = 5
"""Seconds of processor time for one file."""

TOKENS = [
    *(bytes([byte]) for byte in b"\0\t\n\r \"'#%*+,-./0123456789:;<=>?[\\]{|}\x0b\x1c\x7f\xff"),
    *(text.encode() for text in ("\ufeff", "\xa0", "\u2028", "\xb2", "\u0663", "\xdf", "\U0001f9ec")),
    *b"nan inf -inf -1 1e999 1e-999 0.5 1,234 1_0 %00 %ff %0A %20 null true [] {} .. // ##FASTA \\ud800".split(),
    *(b"", b"4294967296", b"999999999999999", b"9" * 5000, b"\n\n", b"\n//\n", b"\n>", b"track name=x"),
]


class Hang(BaseException):
    """Not an Exception, so that no parser can catch it."""


def _hang(*_: object) -> None:
    raise Hang


def mutate(data: bytes, seeds: list[bytes], rng: random.Random) -> bytes:
    # Bytes find faults in decoding; words and lines keep enough of the layout to reach the checks behind it.
    pattern = rng.choice([rb"(?s).", rb"\w+|\W", rb"\w+|\W", rb"[^\t\n]+|[\t\n]", rb"[^\n]*\n|[^\n]+"])
    parts = re.findall(pattern, data[:50_000]) or [b""]
    at, other = rng.randrange(len(parts)), rng.randrange(len(parts))
    match rng.randrange(9):
        case 0:
            del parts[at : at + rng.choice([1, 1, 2, 10])]
        case 1:
            parts.insert(at, rng.choice(TOKENS))
        case 2 | 3:
            parts[at] = rng.choice(TOKENS)
        case 4:
            parts[at], parts[other] = parts[other], parts[at]
        case 5:
            parts[at] = rng.choice(re.findall(pattern, rng.choice(seeds)))
        case 6:
            parts[at] *= rng.choice([2, 2, 2, 50, 30_000 // (len(parts[at]) + 1)])
        case 7:
            del parts[at:]
        case 8:
            return data.replace(parts[at], rng.choice(TOKENS), 100)
    return b"".join(parts)


def trials(target: str, seed: int, folder: Path) -> Iterator[bool]:
    """For mutant after mutant, whether it was accepted. One that raises is left in `folder`."""
    parse, seeds = TARGETS[target]
    rng = random.Random(seed)
    pool = list(seeds)
    path = folder / target
    signal.signal(signal.SIGPROF, _hang)
    while True:
        data = rng.choice(rng.choice([seeds, pool]))
        for _ in range(rng.choice([1, 1, 2, 4])):
            data = mutate(data, seeds, rng)
        path.write_bytes(data)
        signal.setitimer(signal.ITIMER_PROF, HANG)
        try:
            with warnings.catch_warnings(action="error"):
                parse(path)
            accepted = True
        except CavscanError:
            accepted = False
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        if accepted and 50 < len(data) < 10_000:
            pool = [*pool[-200:], data]
        yield accepted


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"default: {' '.join(TARGETS)}")
    parser.add_argument("--seconds", type=float, default=15, help="of processor time, for each target")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    logging.disable()
    faults = 0
    for target in args.targets or TARGETS:
        end = time.process_time() + args.seconds
        with tempfile.TemporaryDirectory() as folder:
            try:
                runs = list(
                    takewhile(lambda _, end=end: time.process_time() < end, trials(target, args.seed, Path(folder)))
                )
                print(f"{target}: {len(runs):,} files, {sum(runs):,} accepted, no fault", flush=True)
            except (Exception, Hang):
                faults += 1
                traceback.print_exc(limit=-3)
                kept = Path(tempfile.mkdtemp(prefix="cavscan-fuzz-"), target)
                kept.write_bytes(Path(folder, target).read_bytes())
                print(f"{target}: FAULT on {kept}", flush=True)
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
