"""The classes of ELM, cross-validated by protein cluster, beside a position weight matrix (PWM) and their patterns.

ELM is for non-commercial use, so nothing that ships may be fitted or tuned on what this prints.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from statistics import mean

import common
import numpy as np
from sites import CHANCE_HEADER, FOLDS, Proteome, Sites, average_precision, chance_rows, matrix_sites, true_ranks

from cavscan import Example, Motif, Protein, Trainer, read_proteins
from cavscan.bundle import background_proteins, human_pieces
from cavscan.dictionary import merge
from cavscan.embed.models import DEFAULT_MODEL
from cavscan.errors import InputError

FEWEST = 5  # proteins of a class
OURS, MATRIX = "cavscan", "PWM"
WITH_PATTERN = "cavscan --pattern"
SHUFFLED, BY_MATRIX = "the pattern's matches, in random order", "the pattern's matches, ranked by the PWM"
OVERLAPPING = ", with those that overlap"


def unseen(proteins: Iterable[Protein]) -> list[Protein]:
    """Without those that gave a piece to the backgrounds, on which P-values are counted."""
    openings = [piece[:60] for piece in (*background_proteins(), *human_pieces())]
    return [protein for protein in proteins if not any(opening in protein.sequence for opening in openings)]


def pattern_matches(proteome: Proteome, pattern: str, overlapping: bool) -> Sites:
    """By Python's regular expressions. Their P-values are all 1."""
    compiled = re.compile(f"(?=({pattern}))" if overlapping else f"({pattern})")
    firsts = zip(proteome.proteins, proteome.whole.starts.tolist(), strict=True)
    spans = [(first + m.start(1), first + m.end(1)) for p, first in firsts for m in compiled.finditer(p.sequence)]
    return Sites(*np.reshape(spans, (-1, 2)).astype(int).T, np.ones(len(spans)))


def by_matrix(matches: Sites, width: int, p_values: np.ndarray) -> Sites:
    """A match of another length than the matrix's has the P-value of the best placing of one in the other."""
    slack, best = matches.ends - matches.starts - width, p_values[matches.starts]
    for step in range(slack.min(initial=0), slack.max(initial=0) + 1):
        placed = slack * step >= step * step
        best[placed] = np.minimum(best[placed], p_values[matches.starts[placed] + step])
    return matches._replace(p_values=best)


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--classes", type=Path, help="write each class's figures to this file")
    args = parser.parse_args()
    logging.getLogger("cavscan").setLevel(logging.ERROR)  # a few instances do not match their class's pattern
    proteins = {protein.id: protein for protein in unseen(read_proteins(args.data / "elm/proteins.faa.gz"))}
    patterns = dict(line.split() for line in (args.data / "elm/classes.tsv").read_text().splitlines())
    classes = defaultdict(list)
    for protein, start, end, name in map(str.split, (args.data / "elm/instances.bed").read_text().splitlines()):
        if protein in proteins:
            classes[name].append(Example(proteins[protein], int(start), int(end), Motif(name)))
    classes = {name: own for name, own in classes.items() if len({e.protein.id for e in own}) >= FEWEST}
    proteome = Proteome([*proteins.values()], args)
    matches = {
        (name, kind): pattern_matches(proteome, patterns[name], bool(kind))
        for name in classes
        for kind in ("", OVERLAPPING)
    }

    trainer = Trainer(args.model, threads=args.threads, cache=args.work / "features")
    ranked, reported = (defaultdict(lambda: defaultdict(list)) for _ in range(2))  # by method and class
    expected = defaultdict(lambda: defaultdict(float))
    for fold in range(FOLDS):
        known = {name: [e for e in own if proteome.fold_of(e) != fold] for name, own in classes.items()}
        for method in OURS, WITH_PATTERN:
            trained = []
            for name, own in known.items():
                trainer.pattern = patterns[name] * (method == WITH_PATTERN)
                with suppress(InputError):  # all of a class's proteins may lie in this fold
                    trained.append(trainer.train(own))
            found = proteome.scan(merge(trained, "elm"), fold) if trained else ({}, {}, {})
            for name, counts in found[2].items():
                expected[method][name] += counts
            for name in found[0]:
                ranked[method][name].append(found[0][name])
                reported[method][name].append(found[1][name])
        for name, own in known.items():
            matrix = proteome.matrix_p_values(own, fold) if own else None
            ranked[MATRIX][name] += [matrix_sites(*matrix)] if matrix else []
            for kind in "", OVERLAPPING:
                held = matches[name, kind].where(proteome.fold_at(matches[name, kind].starts) == fold)
                ranked[SHUFFLED + kind][name].append(held)
                ranked[BY_MATRIX + kind][name].append(by_matrix(held, *matrix) if matrix else held)
                # Without examples there is nothing to rank by, and every method is left with the matches.
                ranked[WITH_PATTERN][name] += [held] * (name not in found[0] and not kind)

    truths = {name: proteome.truth(own) for name, own in classes.items()}
    ranked, reported = (
        {method: {name: Sites.join(parts[name]) for name in classes} for method, parts in each.items()}
        for each in (ranked, reported)
    )
    precisions = {
        method: [
            mean(average_precision(sites, truths[name], seed) for seed in range(10 if SHUFFLED in method else 1))
            for name, sites in by_class.items()
        ]
        for method, by_class in ranked.items()
    }
    instances = sum(map(len, truths.values()))
    print(f"{len(classes)} classes with {instances:,} instances, in {len(proteins):,} proteins")
    ahead = {
        method: sum(np.greater(scores, precisions[WITH_PATTERN if "pattern" in method else OURS]))
        for method, scores in precisions.items()
    }
    rows = [
        [method, mean(scores), "" if "cavscan" in method else ahead[method]] for method, scores in precisions.items()
    ]
    common.table(["ranking", "mean average precision", "classes in which it beats cavscan"], rows)

    rows, reported["the pattern's matches"] = [], ranked[SHUFFLED]
    for method, by_class in reported.items():
        right = [len(true_ranks(sites, truths[name])) for name, sites in by_class.items()]
        counts = [len(sites.starts) for sites in by_class.values()]
        recalls = sum(right) / instances, mean(np.divide(right, [*map(len, truths.values())]))
        rows.append([method, *recalls, f"{sum(counts):,}", f"{np.median(counts):,.0f}"])
    header = "by default", "instances reported", "mean of the classes", "candidates", "of the median class"
    common.table(header, rows)
    by_chance = (
        chance_rows(method, ranked[method], truths, expected[method], proteome.residues) for method in expected
    )
    common.table(CHANCE_HEADER, [row for part in by_chance for row in part])
    if args.classes:
        lines = [["class", *precisions], *zip(classes, *np.round([*precisions.values()], 3), strict=True)]
        args.classes.write_text("".join("\t".join(map(str, line)) + "\n" for line in lines))


if __name__ == "__main__":
    main()
