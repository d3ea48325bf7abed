"""The examples of the shipped dictionary: Pfam's labels with today's boundaries, and more for the thin families.

A selection here is a dict of each motif's `Choice`. A family's second motif is under its id with "/2".
"""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from statistics import median

import numpy as np
from boundaries import LONGER, Changes, by_model, by_newest, by_younger
from letter_search import Alignment, search
from more_examples import ENOUGH, Pool, Span, family_of
from tuning import YOUNGEST, YOUNGEST_OF_EUKARYOTES, Tuning, without

from cavscan import Dictionary, Example, Protein, read_proteins, read_regions
from cavscan.core import Motif
from cavscan.dictionary.selection import Choice, group_examples, representatives, topped_up
from cavscan.read.profiles import READERS
from cavscan.records import consensus, to_letters

log = logging.getLogger(__name__)

YOUNGEST_OF_35 = "PF20543"  # Pfam 35 labelled Arabidopsis, and most of pfam/other-species
FEWEST_EMBEDDED, MOST_EMBEDDED, EMBEDDED_RESIDUES = 6, 12, 1500  # a thin motif's examples are brought up to these
AMPLE = 20  # examples, beside which a few more are not worth fitting a motif again
FEWEST = 3  # examples that are better than a consensus
ROUNDS = (4.0, 1 << 30), (6.5, 6), (7.0, 16), (7.5, 16)  # every family takes part in the first, as a rival
LAST_ROUNDS = (6.5, 30), (7.5, 30), (7.5, 30), (7.5, 30)  # for the few that rest on dev and tuning proteins
FEWEST_PARTIAL, PARTIAL_SHARE, PARTIAL_BITS = 4, 0.15, 30  # what a second motif rests on
SHORTEST_CONSENSUS = 0.5  # of the examples' length
MODEL_LABELLED, CONSENSUS = "model-labelled", "consensus"
WORTH = 0.1  # of a model-labelled example or a consensus, in telling how common its family is

Selection = dict[str, Choice]


def _length(examples: Iterable[Example]) -> float:
    return median(each.end - each.start for each in examples)


def _alignment(examples: Sequence[Example]) -> Alignment:
    return Alignment.of([each.segment for each in examples])


def _changed(examples: Iterable[Example], changes: Changes) -> list[Example]:
    return [new for each in examples if (new := changes.get(each, each))]


def _filled(choice: Choice, more: Sequence[Example], room: int = 0) -> Choice:
    """All of `more` teach the letters. Embedding is what costs, so only a thin motif has some of them chosen."""
    limit = min(MOST_EMBEDDED, max(FEWEST_EMBEDDED, int(EMBEDDED_RESIDUES / _length([*choice.chosen, *more]))))
    return Choice([*choice.distinct, *more], topped_up(choice.chosen, more, limit + room))


class Curation:
    """The searches are kept in `cache`, and all else takes a few minutes to work out again."""

    def __init__(self, tuning: Tuning, cache: Path, threads: int) -> None:
        self.tuning, self.folder, self.threads = tuning, cache / "curation", threads
        self.moved: dict[str, tuple[float, float]] = {}  # the median length of the changed examples, before and after
        self._human = {
            each.id for part in ("train", "dev") for each in read_proteins(tuning.data / f"pfam/human-{part}.faa.gz")
        }
        self.folder.mkdir(parents=True, exist_ok=True)

    def release(self, protein: Protein) -> str:
        """The youngest family that the protein was searched for."""
        if protein.id in self._human:
            return "PF99999"
        is_of_life = "_" in protein.id and not protein.id.startswith("arabidopsis")
        return self.tuning.youngest(protein) if is_of_life else YOUNGEST_OF_35

    def _by_newest(self, selection: Selection) -> dict[str, Changes]:
        labels = defaultdict(list)
        for each in (example for choice in selection.values() for example in choice.distinct):
            labels[each.protein.id].append(each)

        def beside(own: Example) -> str:
            near = (e for e in labels[own.protein.id] if max(e.start - own.end, own.start - e.end) < 40)
            return max((each.motif.id for each in near if each.motif.id != own.motif.id), default="")

        found = {motif: by_newest(choice.distinct, self.release, beside) for motif, choice in selection.items()}
        return {motif: changes for motif, changes in found.items() if changes}

    def _apply(self, selection: Selection, changes: Mapping[str, Changes]) -> Selection:
        applied = dict(selection)
        for motif, own in changes.items():
            distinct, chosen = (_changed(part, own) for part in selection[motif])
            applied[motif] = Choice(distinct, topped_up(chosen, [e for e in distinct if e not in chosen], 3))
            self.moved[motif] = _length(own), _length(_changed(own, own) or distinct)
        return applied

    @cached_property
    def _profiles(self) -> dict[str, tuple[str, Motif, str]]:
        """The kind, motif and consensus of each family's first HMM or consensus sequence in the recipe."""
        found: dict[str, tuple[str, Motif, str]] = {}
        for source in self.tuning.recipe.sources:
            for kind in READERS.keys() & source:
                for each in READERS[kind](source[kind]):
                    found.setdefault(each.motif.id, (kind, each.motif, consensus(each.emissions)))
        return found

    @cached_property
    def _corrected(self) -> tuple[Selection, dict[str, Alignment]]:
        """`Tuning.unseen` with today's boundaries, and an alignment for every family of the recipe."""
        selection = self._apply(self.tuning.unseen, self._by_newest(self.tuning.unseen))
        log.info("%d families follow their newest labels", len(self.moved))
        known = {family: letters for family, (_, _, letters) in self._profiles.items()}
        models = {family: Alignment(to_letters(letters)[None], [letters]) for family, letters in known.items()}
        alignments = models | {family: _alignment(choice.chosen) for family, choice in selection.items()}
        examples = {family: choice.distinct for family, choice in selection.items()}
        newest = {family: max(self.release(each.protein) for each in own) for family, own in examples.items()}
        old = {family: alignments[family].consensus for family in selection if newest[family] <= YOUNGEST_OF_35}
        young = ((family, each) for family, each in alignments.items() if family > min(YOUNGEST.values()))
        matches = search(young, old, self.folder / "younger.tsv", 7.5, self.threads)
        changes = by_younger(examples, alignments, matches, self.release, known, self.tuning.clans)
        for family in self._hmms & selection.keys():
            if newest[family] < YOUNGEST_OF_EUKARYOTES and (cut := by_model(examples[family], models[family])):
                changes[family] = cut
        selection = self._apply(selection, changes)
        log.info("%d families held a younger one, or outgrew their HMM", len(changes))
        return selection, alignments | {family: _alignment(selection[family].chosen) for family in changes}

    @cached_property
    def _hmms(self) -> set[str]:
        return {family for family, (kind, _, _) in self._profiles.items() if kind == "hmm"}

    def _second_motifs(self, selection: Selection) -> Selection:
        """Where many members match only one part of Pfam's model, as bacterial L3 does, that part is a motif too."""
        second = {}
        for family, examples in group_examples(self.tuning.partial).items():
            # A piece at a protein's end is more often that of a fragment.
            inner = [
                e for e in examples if e.end - e.start >= 50 and 5 <= e.start < e.end <= len(e.protein.sequence) - 5
            ]
            if family not in selection or family in self.moved:
                continue
            if len(inner) < (least := max(FEWEST_PARTIAL, PARTIAL_SHARE * len(selection[family].distinct))):
                continue
            alignment = _alignment(inner := inner[:100])
            hits = alignment.hits([each.segment for each in inner])
            alike = [
                each
                for each, bits, matched in zip(inner, hits.letter_score - hits.bias, hits.matched, strict=True)
                if bits >= PARTIAL_BITS and matched >= 0.7 * max(alignment.width, len(each.segment))
            ]
            if len(alike) >= least:
                second[f"{family}/2"] = Choice(alike, representatives(alike, MOST_EMBEDDED))
        return second

    @cached_property
    def _pool(self) -> Pool:
        """The labels of pfam/other-species are incomplete, so its proteins are searched too."""
        data, labels = self.tuning.data, defaultdict(list)
        files = [*sorted(data.glob("unlabelled/*.faa.gz")), data / "pfam/other-species.faa.gz"]
        barred = self.tuning.barred | self.tuning.paper_proteins
        for region in read_regions(data / "pfam/other-species.bed.gz"):
            labels[region.protein].append(region)
        proteins = {each.id: each for file in files for each in read_proteins(file) if each.id not in barred}
        return Pool(proteins, labels, self.tuning.clans, self.threads)

    def _with_more(self, selection: Selection, spans: Mapping[str, Sequence[Span]]) -> Selection:
        filled = dict(selection)
        for name, found in spans.items():
            choice = selection.get(name, Choice([], []))
            motif = choice.chosen[0].motif if choice.chosen else self.tuning.motifs.get(name, self._profiles[name][1])
            motif, held = replace(motif, source=MODEL_LABELLED), {each.segment for each in choice.distinct}
            more = [Example(self._pool.proteins[protein], start, end, motif) for protein, start, end in found]
            more = [each for each in group_examples(more).get(motif.id, ()) if each.segment not in held]
            if len(more) >= (1 if choice.chosen else FEWEST):
                filled[name] = _filled(choice, more)
        return dict(sorted(filled.items()))

    def _with_consensus(self, selection: Selection) -> Selection:
        """Pfam's consensus is nearer to most of a family than any few members are. It must have today's bounds."""
        filled = dict(selection)
        for source in (each["consensus"] for each in self.tuning.recipe.sources if "consensus" in each):
            for protein in read_proteins(source, allow_dna=True):
                if (choice := selection.get(protein.id)) and len(choice.distinct) < ENOUGH:
                    own = Example(protein, 0, len(protein.sequence), replace(choice.chosen[0].motif, source=CONSENSUS))
                    if SHORTEST_CONSENSUS <= own.end / _length(choice.chosen) <= LONGER:
                        filled[protein.id] = Choice([*choice.distinct, own], [*choice.chosen, own])
        return filled

    @cached_property
    def held_out(self) -> Selection:
        """No dev or tuning protein, nor any near one, has a part in this."""
        return self._with_consensus(self._searched)

    @cached_property
    def shipped(self) -> Selection:
        return self._with_consensus(self._searched_again)

    @cached_property
    def fitting(self) -> Selection:
        """`held_out` without the further proteins that the judging is fitted on."""
        return without(self.held_out, {protein.id for protein in self.tuning.more_proteins})

    @cached_property
    def _searched(self) -> Selection:
        selection, alignments = self._corrected
        second = self._second_motifs(selection)
        log.info("%d families have a second motif", len(second))
        selection, alignments = selection | second, alignments | {m: _alignment(c.chosen) for m, c in second.items()}
        counts = {motif: len(selection[motif].distinct) if motif in selection else 0 for motif in alignments}
        hmms = self._hmms - selection.keys()  # a deep HMM is better than what a search finds
        return self._with_more(selection, self._pool.more(alignments, counts, hmms, ROUNDS, self.folder / "held-out"))

    @cached_property
    def _searched_again(self) -> Selection:
        """`_searched` with the examples that it went without. Families that rest on those are searched for again."""
        selection, again = dict(self._searched), []
        for family, more in group_examples(
            e for e in self.tuning.examples if e.protein.id in self.tuning.barred
        ).items():
            choice = selection.get(family, Choice([], []))
            held = {each.segment for each in choice.distinct}
            more = [each for each in more if each.segment not in held]
            if family in self.moved:
                longest = LONGER * _length(choice.distinct)
                more = [each for each in more if each.protein.id in self._human or len(each.segment) <= longest]
            if more:
                selection[family] = _filled(choice, more[:200], 2)
                again += [family] * (len(choice.distinct) < FEWEST)
        changes = self._by_newest({m: c for m, c in selection.items() if c is not self._searched.get(m)})
        selection = self._apply(selection, {m: own for m, own in changes.items() if family_of(m) not in self.moved})
        selection |= {m: c for m, c in self._searched.items() if len(c.distinct) >= AMPLE and m not in changes}
        alignments = {family: _alignment(selection[family].chosen) for family in again}
        counts = {family: len(selection[family].distinct) for family in again}
        return self._with_more(selection, self._pool.more(alignments, counts, (), LAST_ROUNDS, self.folder / "shipped"))

    def dictionary(self, selection: Selection, name: str) -> Dictionary:
        made = self.tuning.whole(selection, name)
        motifs, share = list(made.motifs), made.stats.share.astype(np.float64)
        for number, choice in enumerate(selection.values()):
            total, sources = len(choice.distinct), Counter(each.motif.source for each in choice.distinct)
            if added := total - sources[""]:
                named = (each or "examples" for each in ("", MODEL_LABELLED, CONSENSUS) if sources[each])
                motifs[number] = replace(motifs[number], source=" and ".join(named))
                share[number] *= max(1, total - added + WORTH * added) / total
        made.stats.share = share / share.sum()
        return replace(made, motifs=self.tuning.recipe.described(motifs))

    def kept(self, name: str) -> Dictionary:
        """`tuning` lacks the dev and tuning proteins, and `fitting` also the others that the judging is fitted on."""
        if not (file := self.folder.parent / f"{name}.cavs").exists():
            self.dictionary(self.held_out if name == "tuning" else self.fitting, name).save(file)
        return Dictionary.load(file)
