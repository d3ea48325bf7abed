"""The peer: profile HMMs built from the same examples as a dictionary, and their calls."""

import argparse
import hashlib
import io
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import common
import pyfamsa
import pyhmmer
from pyhmmer import easel, plan7

from cavscan import read_proteins
from cavscan.core import Call, Example, Motif, Protein, Region, Result
from cavscan.formats import tsv

AMINO = easel.Alphabet.amino()
MOST_EXAMPLES = 200
RARE = str.maketrans("UOJ", "XXX")  # FAMSA refuses these


class Found(NamedTuple):
    """The same domains in HMMER's two kinds of coordinates. Every figure gives HMMER the better of them."""

    alignment: list[Call]
    envelope: list[Call]


def build_hmm(motif: str, segments: Sequence[str]) -> plan7.HMM:
    """hmmbuild on a FAMSA alignment of the segments or, for a single one, the model that phmmer searches with."""
    builder, background = plan7.Builder(AMINO), plan7.Background(AMINO)
    if len(segments) == 1:
        return builder.build(easel.TextSequence(name=motif, sequence=segments[0]).digitize(AMINO), background)[0]
    unaligned = [
        pyfamsa.Sequence(str(n).encode(), segment.translate(RARE).encode()) for n, segment in enumerate(segments)
    ]
    rows = [
        easel.TextSequence(name=row.id.decode(), sequence=row.sequence.decode())
        for row in pyfamsa.Aligner(threads=1).align(unaligned)
    ]
    return builder.build_msa(easel.TextMSA(name=motif, sequences=rows).digitize(AMINO), background)[0]


def build_hmms(examples: Mapping[str, Sequence[Example]], cache: Path) -> list[plan7.HMM]:
    """One HMM a motif. Each is kept in `cache`, since thousands take many minutes."""
    cache.mkdir(parents=True, exist_ok=True)
    hmms = []
    for motif, chosen in examples.items():
        segments = [example.segment for example in chosen]
        path = cache / f"{hashlib.sha256(' '.join([motif, *segments]).encode()).hexdigest()[:24]}.hmm"
        if not path.exists():
            text = io.BytesIO()
            build_hmm(chosen[0].motif.id, segments).write(text)
            path.write_bytes(text.getvalue())
        with plan7.HMMFile(path) as file:
            hmms.extend(file)
    return hmms


def held_out_hmms(args: argparse.Namespace) -> list[plan7.HMM]:
    """From all the data of the held-out dictionary: its corrected and added examples, HMMs and consensus sequences.

    A family with two motifs has two HMMs.
    """
    if not (file := args.work / "tuning.hmm").exists():
        curation = common.curation_of(args)
        examples = {motif: choice.distinct[:MOST_EXAMPLES] for motif, choice in curation.held_out.items()}
        hmms = []
        for source in curation.tuning.profiles(examples):
            wanted = {entry.motif.id for entry in source.entries}
            if source.kind == "hmm":
                with plan7.HMMFile(source.path) as given:
                    for hmm in given:
                        hmm.name = (hmm.accession or hmm.name).partition(".")[0]
                        hmms += [hmm] if hmm.name in wanted else []
            else:
                kept = (each for each in read_proteins(source.path, allow_dna=True) if each.id in wanted)
                examples |= {each.id: [Example(each, 0, len(each.sequence), Motif(each.id))] for each in kept}
        save(hmms + build_hmms(examples, args.work / "hmm"), file)
    with plan7.HMMFile(file) as saved:
        return list(saved)


def save(hmms: Iterable[plan7.HMM], path: Path) -> None:
    with path.open("wb") as file:
        for hmm in hmms:
            hmm.write(file, binary=True)


def search(hmms: Iterable[plan7.HMM], proteins: Sequence[Protein], threads: int, **options: object) -> Found:
    """Every domain that hmmsearch reports. `evalue` is the domain's P-value."""
    block = easel.DigitalSequenceBlock(
        AMINO, (easel.TextSequence(name=p.id, sequence=p.sequence).digitize(AMINO) for p in proteins)
    )
    found = Found([], [])
    for hits in pyhmmer.hmmsearch(hmms, block, cpus=threads, **options):
        for domain in (domain for hit in hits.reported for domain in hit.domains.reported):
            spans = (domain.alignment.target_from, domain.alignment.target_to), (domain.env_from, domain.env_to)
            for calls, (first, last) in zip(found, spans, strict=True):
                calls.append(
                    Call(domain.hit.name, first - 1, last, Motif(hits.query.name), domain.score, domain.pvalue)
                )
    return found


def kept_search(file: Path, search_anew: Callable[[], Found]) -> Found:
    """A search's domains, which stay in two tables between runs."""
    files = [file.with_name(f"{file.name}.{kind}.tsv") for kind in Found._fields]
    if not files[-1].exists():
        for path, calls in zip(files, search_anew(), strict=True):
            path.write_text(tsv.HEADER + tsv.text(Result(Protein("", ""), tuple(calls))))
    return Found(*map(tsv.read_calls, files))


def at_its_best(found: Found, truth: Sequence[Region]) -> list[list[Call]]:
    """For each kind of coordinates, the calls that win their regions and pass the best threshold in hindsight."""
    return [common.in_hindsight(winners(calls), truth) for calls in found]


def winners(calls: Iterable[Call], overlap: float = 0.3) -> list[Call]:
    """Overlaps go to the higher score: a call is dropped if better ones hold that share of it."""
    kept: dict[str, list[Call]] = defaultdict(list)
    for call in sorted(calls, key=lambda call: -call.score):
        allowed = math.floor(overlap * (call.end - call.start))
        if all(min(call.end, other.end) - max(call.start, other.start) <= allowed for other in kept[call.protein]):
            kept[call.protein].append(call)
    return [call for found in kept.values() for call in found]
