"""How long the page of a large, made-up search takes to write, to open and to use, in Chromium and in Firefox.

CPU time is that of all the browser's processes, so it holds on a busy machine too. It needs the packages of the tests.
"""

import argparse
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from cavscan.cli import main
from cavscan.core import AMINO_ACIDS
from cavscan.formats.hits import HEADER

sys.path.append(str(Path(__file__).parent.parent / "tests"))
import browsers

LETTERS = np.frombuffer(AMINO_ACIDS.encode(), np.uint8)


def made_rows(queries: int, hits: int) -> Iterator[str]:
    """Every hit is in a protein of its own. It has 100 to 300 residues, of which a third are the query's."""
    rng = np.random.default_rng(0)
    for query in range(queries):
        own = rng.choice(LETTERS, 350)
        for rank, (first, size) in enumerate(rng.integers((0, 100), (50, 300), (hits // queries, 2)).tolist()):
            upper, name = own[first : first + size], f"A0A{query:04}{rank:03}"
            lower, evalue = np.where(rng.random(size) < 0.3, upper, rng.choice(LETTERS, size)), 10 ** (rank / 2 - 23)
            place = f"TRINITY_DN{query}_c0_g1_i1.p1", f"tr|{name}|{name}_RAT", 11, 10 + size, first + 1, first + size
            judged = f"{90 - rank:.1f}", f"{evalue:.2g}", "yes" if evalue <= 0.01 else "no", 0.3, 0.5, 0.5, 350, 400
            words = f"Uncharacterized protein {rng.integers(99999)} OS=Rattus norvegicus OX=10116 PE=4 SV=1"
            yield (
                "\t".join(map(str, [*place, *judged, words, upper.tobytes().decode(), lower.tobytes().decode()])) + "\n"
            )


def cpu_seconds() -> dict[int, float]:
    spent = {}
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            spent[process.pid] = sum(process.cpu_times()[:2])
    return spent


@contextmanager
def timed(step: str) -> Iterator[None]:
    before, start = cpu_seconds(), time.perf_counter()
    yield
    spent = sum(seconds - before.get(process, 0) for process, seconds in cpu_seconds().items())
    print(f"| {step} | {time.perf_counter() - start:.1f} | {spent:.1f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the table and the page, which are kept between runs")
    parser.add_argument("--queries", type=int, default=2000)
    parser.add_argument("--hits", type=int, default=100_000)
    parser.add_argument("--browsers", nargs="+", default=["chromium", "firefox"])
    args = parser.parse_args()
    page = args.work.resolve() / f"{args.queries}-{args.hits}.html"
    print("| step | seconds | CPU seconds |\n|---|---|---|")
    if not page.exists():
        (table := page.with_suffix(".tsv")).write_text("".join([HEADER, *made_rows(args.queries, args.hits)]))
        with timed("cavscan report"):
            main(["report", str(table), "--out", str(page), "--quiet"])
    for name in args.browsers:
        with TemporaryDirectory() as folder, getattr(browsers, name)(Path(folder)) as browser:
            browser.resize(1280)
            browsers.until(lambda: sum(cpu_seconds().values()) + 0.1 > (time.sleep(1) or sum(cpu_seconds().values())))
            with timed(f"{name}: open {page.stat().st_size / 1e6:.0f} MB"):
                browser.open(page)
            with timed(f"{name}: list all hits"):
                browser.click("#tabs button", "Hits")
                browser.shows("#count", f"of {args.hits:,}")
            with timed(f"{name}: sort"):
                browser.click("#rows th button", "E-value")
            with timed(f"{name}: find a protein"):
                browser.fill("search", "A0A0001001")
                browser.shows("#count", "1 to 1 of 1")
