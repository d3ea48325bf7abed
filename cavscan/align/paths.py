"""A call's alignment, residue by residue. A scan keeps only the ends of its hits, so it is found again."""

from dataclasses import replace
from itertools import product

import numpy as np

from cavscan.align.aligner import by_letters
from cavscan.core import Call, Hit, Protein
from cavscan.native.alignment import Costs, Target, Tasks, align
from cavscan.records import Columns, Features, consensus, letter_bits, to_letters


def aligned_call(call: Call, protein: Protein, features: Features, columns: Columns, costs: Costs, bits: float) -> Hit:
    """`features` are the protein's, and `columns` all of the motif's."""
    residues, paths = protein.sequence[call.start : call.end], []
    target = Target(features[call.start : call.end], residues)
    task = Tasks([(0, call.motif_start, call.motif_end - call.motif_start, 0, len(residues), 1, -np.inf)])
    for each in (costs, by_letters(costs)):
        paths.append(path := np.full(len(residues), -1, np.int32))
        align(columns, target, task, replace(each, end=100.0, end_limit=1e4, second_copy=1e4), path)
        if min(path[0], path[-1]) >= 0:
            break
    path = max(paths, key=lambda path: np.ptp(np.flatnonzero(path >= 0)))
    matched, letters = np.flatnonzero(path >= 0), consensus(letter_bits(columns))
    at = path[matched] + call.motif_start
    path[matched] = at
    identical = sum(residues[residue] == letters[column] for residue, column in zip(matched, at, strict=True))
    gaps = int((np.diff(matched) > 1).sum() + (np.diff(at) > 1).sum())
    start, end = int(matched[0]), int(matched[-1]) + 1
    places = call.start + start, call.start + end, int(at[0]), int(at[-1]) + 1
    kept = path[start:end].astype(np.int16)
    return Hit(call.motif, letters, protein, *places, bits, call.evalue, kept, len(at), identical, gaps)


def ungapped_call(call: Call, protein: Protein, columns: Columns, bits: float) -> Hit:
    """For a linear motif. A pattern's match of another length than the motif's lies where its letters fit best."""
    table, letters = np.pad(letter_bits(columns), ((0, 0), (0, 1))), to_letters(protein.sequence[call.start : call.end])
    path = np.arange(min(len(table), len(letters)), dtype=np.int16)
    shifts = product(range(len(table) - len(path) + 1), range(len(letters) - len(path) + 1))
    column, residue = max(shifts, key=lambda shift: table[path + shift[0], letters[path + shift[1]]].sum())
    start, best = call.start + residue, consensus(table[:, :-1])
    identical = sum(protein.sequence[start + step] == best[column + step] for step in range(len(path)))
    places = start, start + len(path), column, column + len(path)
    return Hit(call.motif, best, protein, *places, bits, call.evalue, path + column, len(path), identical, 0)
