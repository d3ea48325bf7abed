"""The command line: the only part of cavscan that prints or exits.

Each command is a module with `configure(parser)` and `run(args)`. It imports heavy libraries inside `run`.
"""

import argparse
import gc
import importlib
import logging
import os
import signal
import sys
from collections.abc import Mapping, Sequence
from types import FrameType

from cavscan import __version__
from cavscan.cli.usage import Parser
from cavscan.errors import CavscanError, UsageError
from cavscan.system.publication import publishing
from cavscan.system.stages import Count, counting
from cavscan.system.text import plain_line

_STAGED = "scan", "search", "discover"
GROUPS = {
    "everyday commands": {
        "scan": "find known motifs and domains in proteins",
        "search": "find the relatives of sequences or motifs among proteins",
        "index": "embed proteins once, for searches and scans",
        "train": "make a dictionary from examples of motifs",
        "discover": "find the regions that some proteins share, without labels",
        "tally": "count families in many genomes, and test their enrichment",
        "report": "write a self-contained HTML report",
        "plot": "draw the domains of many proteins, one protein's tracks, or a motif's logo",
    },
    "dictionaries": {
        "info": "describe a dictionary, or list and search its motifs",
        "fetch": "download examples of Pfam families from InterPro",
        "build": "make a dictionary from a YAML recipe",
        "subset": "copy some motifs of a dictionary into a new one",
        "merge": "join dictionaries into one",
        "layers": "find the model layer that suits a training set",
        "download": "complete Pfam, or install weights and dictionaries for offline use",
    },
    "checking and placing calls": {
        "evaluate": "score calls against known annotations",
        "compare": "set calls against HMMER's or InterProScan's",
        "project": "map calls and tracks onto the genome",
    },
    "large jobs": {
        "split": "cut a FASTA file into parts with equal numbers of residues",
        "gather": "join the scans of those parts",
    },
}
COMMANDS = {name: summary for group in GROUPS.values() for name, summary in group.items()}


class _Terminated(BaseException):
    """SIGTERM, raised so that clean-up runs as it does after Ctrl-C."""


def _terminate(number: int, frame: FrameType | None) -> None:
    raise _Terminated


def _overview() -> Parser:
    listed = (
        f"{title}:" + "".join(f"\n  {name:<10}{summary}" for name, summary in group.items())
        for title, group in GROUPS.items()
    )
    parser = Parser(
        prog="cavscan",
        usage="cavscan [-h] [--version] COMMAND ...",
        description="\n\n".join(["Find motifs, domains and remote relatives in proteins.", *listed]),
        epilog="Each command has its own --help.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"cavscan {__version__}")
    return parser


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    if not argv or argv[0] not in COMMANDS:
        (overview := _overview()).parse_known_args(argv[:1])  # --help and --version end here
        if not argv:
            overview.print_help(sys.stderr)
        if not argv or argv[0].startswith("-"):
            raise UsageError("name a command first, as in `cavscan scan proteins.faa`")
        overview.refuse("command", argv[0], [*COMMANDS, "--help", "--version"])
    summary, module = COMMANDS[argv[0]], importlib.import_module(f"cavscan.cli.{argv[0]}")
    parser = Parser(prog=f"cavscan {argv[0]}", description=f"{summary[0].upper()}{summary[1:]}.")
    parser.add_argument("--quiet", action="store_true", help="print only warnings and errors")
    if argv[0] in _STAGED:
        parser.add_argument("--verbose", action="store_true", help="print what passes each stage, and its time")
    module.configure(parser)
    parser.set_defaults(run=module.run)
    return parser.parse_all(argv[1:])


def _print_stages(counts: Mapping[str, Count]) -> None:
    rows = [(name, f"{each.given:,}", f"{each.passed:,}", f"{each.seconds:.2f}") for name, each in counts.items()]
    for row in [("stage", "given", "passed", "core-seconds"), *rows]:
        print("{:<18} {:>14} {:>14} {:>13}".format(*row), file=sys.stderr)


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        label = "" if record.levelno == logging.INFO else f"{record.levelname.lower()}: "
        return f"cavscan: {label}" + "\n".join(map(plain_line, record.getMessage().split("\n")))


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    return str(error)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. Returns 0, 1 for bad data, 2 for bad usage, or 128 plus the number of the signal that ended it."""
    argv = sys.argv[1:] if argv is None else argv
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    if sys.stdout is None:
        print("cavscan: error: standard output is closed; to discard it, use > /dev/null", file=sys.stderr)
        return 2
    # cavscan runs threads of its own, which --threads counts. The numerical libraries read these when imported.
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"))
    gc.set_threshold(50_000)  # a dictionary is many small objects that stay, and collecting among them is in vain
    log = logging.getLogger("cavscan")
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    log.addHandler(handler)
    previous = signal.signal(signal.SIGTERM, _terminate)
    try:
        args = _parse(argv)
        log.setLevel(logging.WARNING if args.quiet else logging.INFO)
        with publishing(), counting() as counts:
            args.run(args)
            sys.stdout.flush()
        if getattr(args, "verbose", False):
            _print_stages(counts)
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except (CavscanError, OSError) as error:
        log.error("%s", _cause(error))
        return 2 if isinstance(error, UsageError) else 1
    except MemoryError:
        log.error("out of memory")
        return 1
    except KeyboardInterrupt:
        log.error("interrupted")
        return 128 + signal.SIGINT
    except _Terminated:
        log.error("terminated")
        return 128 + signal.SIGTERM
    finally:
        signal.signal(signal.SIGTERM, previous)
        log.removeHandler(handler)
        try:
            sys.stdout.flush()
        except OSError:  # Python flushes once more at exit, and would complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
