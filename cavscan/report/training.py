"""The page of a training."""

import re
from collections.abc import Sequence

from cavscan.dictionary import Dictionary
from cavscan.formats.aligned import Member
from cavscan.formats.headed import cell
from cavscan.methods.interface import Assessment, HeldOut
from cavscan.records import consensus
from cavscan.report.aligned import Group, Kind, Row, write_aligned_report
from cavscan.report.numbers import SCORE
from cavscan.report.static import Notes
from cavscan.system.files import PathLike

_WORDS = {"call": "example", "calls": "examples", "motif": "motif", "motifs": "motifs", "only": "Found only"}
_KEY = "An example is found or missed, and scored, by a motif that was trained without it and its near duplicates."
_TRAIN = Kind("train", _WORDS, "protein", (SCORE,), "motif\tprotein\tstart\tend\tscore\theld_out\toutlier\n", _KEY)


def _verdict(each: Assessment) -> tuple[str, str]:
    if each.found is None:
        return "warning", f"{each.motif.id} is untested: too few of its examples differ for any to be held out."
    found, odd = f"it finds {each.found} of its {each.trained} examples when they are held out", len(each.outliers)
    if each.failed:
        return "warning", f"Do not rely on {each.motif.id}: {found}."
    return "verdict", f"{each.motif.id} works: {found}." + f" Check the {odd} marked as an outlier." * bool(odd)


def _row(held: HeldOut, outlier: bool) -> Row:
    (example, row, score, found), protein = held, held.example.protein
    result, scored = (
        {True: "found", False: "missed", None: "not tested"}[found],
        "" if score is None else f"{score:.1f}",
    )
    fields = cell(example.motif.id), cell(protein.id), example.start + 1, example.end, scored, result
    tsv = "\t".join(map(str, [*fields, "yes" if outlier else "no"])) + "\n"
    member = Member(f"{protein.id}/{example.start + 1}-{example.end}", protein.description, row)
    place = protein, example.start, example.end, (0, len(re.sub("[a-z]", "", row)))
    return Row(*place, [scored], [result, *["outlier"] * outlier], not found, tsv, member)


def write_training_report(
    dictionary: Dictionary,
    described: Sequence[Sequence[str]],
    assessments: Sequence[Assessment],
    path: PathLike,
    notes: Notes,
) -> None:
    """`described` has the lines of each motif. There is an assessment for each, or for none."""
    groups, verdicts = [], [*map(_verdict, assessments)]
    for n, (motif, lines) in enumerate(zip(dictionary.motifs, described, strict=True)):
        rows = [_row(held, held.example in each.outliers) for each in assessments[n : n + 1] for held in each.examples]
        logo = dictionary.frequencies(motif.id)
        facts = {"Verdict": verdicts[n][1] if verdicts else "not tested"}
        groups.append(Group(motif, consensus(logo), rows, facts, lines, logo))
    worst = sorted(verdicts, reverse=True)[:10]  # warnings first; the table has them all
    totals = {"motifs": len(groups), "examples": int(dictionary.stats.examples.sum())}
    write_aligned_report(path, _TRAIN, dictionary.name, groups, totals, [*worst, *notes])
