"""Calls as nine-column BED. The colour carries a call's mark, and a loser is drawn thin."""

from cavscan.core import Call, Motif, Result

HALF_SCORE = 100.0  # the score that lands on 500
LOSER_COLOUR = "170,170,170"


def bed_name(motif: Motif) -> str:
    """`ID|name` without blanks, or `ID` where the name would add nothing. Only a query's id can hold a pipe."""
    label, name = "_".join(motif.id.replace("|", " ").split()) or "motif", "_".join(motif.name.split())
    return label if name in ("", label) else f"{label}|{name}"


def bed_score(score: float) -> int:
    """An integer from 0 to 1000 that rises with the score and nears 1000 only slowly."""
    score = max(score, 0.0)
    return round(1000 * score / (score + HALF_SCORE))


def colour(call: Call) -> str:
    """`red,green,blue` for the gravest mark of a call."""
    if call.lost:
        return LOSER_COLOUR
    if call.spans_stop:
        return "213,94,0"
    if call.level == "clan":
        return "204,121,167"
    if call.partial:
        return "86,180,233"
    return "0,158,115" if call.nested_in else "0,114,178"


def text(result: Result) -> str:
    return "".join(
        f"{call.protein}\t{call.start}\t{call.end}\t{bed_name(call.motif)}\t{bed_score(call.score)}\t.\t"
        f"{call.start}\t{call.start if call.lost else call.end}\t{colour(call)}\n"
        for call in result.calls
    )
