"""Mistakes on the command line. Each gets one line, with what was probably meant."""

import argparse
import re
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from typing import NoReturn

from cavscan.errors import UsageError

# What a user of HMMER types by habit, and our words for it. The first that the command has is offered.
_HABITS = {
    "hmmscan": ["scan"],
    "hmmsearch": ["scan"],
    "phmmer": ["search"],
    "jackhmmer": ["search"],
    "hmmbuild": ["train"],
    "--cpu": ["--threads"],
    "-E": ["--evalue"],
    "--domE": ["--evalue"],
    "--incE": ["--inclusion"],
    "--cut_ga": ["--presence"],
    "-N": ["--iterations"],
    "-Z": ["--database-size"],
    "--max": ["--exhaustive"],
    "-A": ["--stockholm"],
    "--tblout": ["--tsv"],
    "-o": ["--out", "--tsv", "--bed", "--to"],
    "--out": ["--tsv", "--bed", "--to"],
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see `{self.prog} --help`")

    def refuse(self, kind: str, word: str, known: Collection[str]) -> NoReturn:
        """For a command or an option that is not among the known ones."""
        meant = [each for each in _HABITS.get(word, ()) if each in known] or get_close_matches(word, known, 1, 0.7)
        if meant:
            raise UsageError(f"there is no {kind} {word}; did you mean {meant[0]}?")
        self.error(f"there is no {kind} {word}")

    def parse_all(self, words: Sequence[str]) -> argparse.Namespace:
        args, left = self.parse_known_args(words)
        # An unknown option's value is taken for an input, so the option is the cause and is named first.
        if options := [word.partition("=")[0] for word in left if re.match(r"--?[A-Za-z]", word)]:
            self.refuse("option", options[0], ["--help", *re.findall(r"--[\w-]+", self.format_usage())])
        if left:
            self.error(f"{left[0]} is one input too many, or lacks an option before it")
        return args
