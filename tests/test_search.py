"""`cavscan search` and `Searcher`, with the real model."""

import csv
import io
import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from Bio import AlignIO, SearchIO, SeqIO

from cavscan import Dictionary, Index, Protein, Scanner, Searcher, read_proteins, read_regions
from cavscan.errors import InputError, UsageError
from cavscan.index.space import default_space
from cavscan.ranking import COLUMNS
from cavscan.search import database, iteration
from cavscan.system.parallel import Workers
from cavscan.system.stages import counting
from cavscan.write.rankings import KINDS

ROOT = Path(__file__).parents[1]
RELATIVES = 11  # the first proteins of relatives.faa have ubiquitin's fold


@pytest.fixture(scope="module")
def targets(data):
    return [*read_proteins(data / "relatives.faa"), *read_proteins(data / "proteins.faa")]


@pytest.fixture(scope="module")
def parts(data, tmp_path_factory):
    """Indexes of the two files that `targets` come from."""
    folder = tmp_path_factory.mktemp("parts")
    return [Index.build(read_proteins(data / f"{name}.faa"), folder / name).path for name in ("relatives", "proteins")]


@pytest.fixture(scope="module")
def queries(data, tmp_path_factory):
    path = tmp_path_factory.mktemp("queries") / "queries.faa"
    path.write_text(
        (data / "ubiquitin.faa").read_text()
        + ">sh3|ABP1 from yeast\n"
        + (data / "sh3.faa").read_text().split()[1]
        + "\n"
    )
    return path


@pytest.fixture
def outputs(run, queries, parts, tmp_path):
    assert run("search", queries, *parts, *(f"--{kind}={tmp_path / kind}" for kind in KINDS)).code == 0
    return tmp_path


def table(text):
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


def test_one_sequence_finds_its_remote_relatives_and_nothing_else(data, parts, targets):
    (found,) = Searcher(parts).search(read_proteins(data / "ubiquitin.faa"))
    assert {hit.protein for hit in found.hits if hit.significant} == set(targets[:RELATIVES])
    assert min(hit.identity for hit in found.hits if hit.significant) < 0.13
    assert [hit.evalue for hit in found.hits] == sorted(hit.evalue for hit in found.hits)


@pytest.mark.parametrize("iterations", [1, 2])
def test_a_sequence_finds_itself_first_and_whole(parts, targets, iterations):
    asked = targets[:2] + targets[-4:]
    for query, found in zip(asked, Searcher(parts, iterations=iterations).search(asked), strict=True):
        assert (found.hits[0].protein, found.hits[0].rows()) == (query, (query.sequence, query.sequence))


@pytest.mark.parametrize("length", [7, 9, 12, 30])
def test_a_peptide_finds_where_it_came_from(parts, proteins, length):
    sequence, starts = proteins["P06239"].sequence, range(1, 470, 29)
    rankings = Searcher(parts, database_size=20_000).search([sequence[start : start + length] for start in starts])
    for start, found in zip(starts, rankings, strict=True):
        assert (found.hits[0].protein.id, found.hits[0].start, found.hits[0].identical) == ("P06239", start, length)
        assert found.hits[0].score > 14 and (found.hits[0].significant or length < 12)


def test_a_protein_finds_the_peptides_that_were_cut_from_it(proteins):
    sequence = proteins["P06239"].sequence
    (found,) = Searcher({f"at{n}": sequence[n : n + 7] for n in range(3, 490, 41)}, model="small").search(sequence)
    exact = {hit.protein.id for hit in found.hits if hit.identical == 7 and f"at{hit.motif_start}" == hit.protein.id}
    assert len(exact) == 12


def test_verbose_counts_what_passes_each_stage(run, data, parts):
    done = run("search", data / "ubiquitin.faa", *parts, "--database-size", 10**4, "--verbose")
    counts = {line[:18].strip(): line[18:].split() for line in done.err.splitlines()}
    assert counts["chains, every 6"][0] == "21" and RELATIVES - 2 <= int(counts["chains, every 4"][1]) < 21
    assert counts["chains, every 4"][0] == counts["chains, every 6"][1] and float(counts["encoder, residues"][2]) > 0


def test_fasta_an_index_and_its_parts_give_the_same(run, data, queries, parts, tmp_path, monkeypatch):
    (fasta := tmp_path / "all.faa").write_text(
        (data / "relatives.faa").read_text() + (data / "proteins.faa").read_text()
    )
    whole = run("search", queries, fasta, "--threads", 1).out
    monkeypatch.setattr(database, "CHUNK", 300)
    assert run("search", queries, *parts, "--threads", 3).out == whole
    apart = [row for part in parts for row in table(run("search", queries, part, "--database-size", 21).out)]
    assert sorted(map(str, apart)) == sorted(map(str, table(whole))) and len(apart) > RELATIVES


def test_the_filter_loses_few_significant_hits(run, data, parts):
    filtered, exhaustive = (
        table(run("search", data / "relatives.faa", *parts, "--database-size", 10**4, "--evalue", 1e4, *more).out)
        for more in ([], ["--exhaustive"])
    )
    assert len(exhaustive) > len(filtered)
    assert np.mean([row in filtered for row in exhaustive if float(row["score"]) > np.log2(21 / 0.01)]) > 0.95


def test_among_very_many_targets_the_filter_passes_fewer_but_all_that_are_still_significant(data, parts):
    def searched(**options):
        with counting() as counts:
            (found,) = Searcher(parts, **options).search(read_proteins(data / "ubiquitin.faa"))
        return {hit.protein.id for hit in found.hits if hit.score > 27}, counts["alignment"].given

    (every, _), (_, usual), (kept, few) = (
        searched(exhaustive=True),
        *(searched(database_size=n) for n in (10**4, 10**6)),
    )
    assert kept == every != set() and few < usual


def test_top_counts_proteins_and_coverages_filter(run, queries, parts):
    def hits(*options):
        return [(row["protein"], row["query"][0]) for row in table(run("search", queries, *parts, *options).out)]

    assert hits("--top", 1, "--evalue", 0.01) == [("P62987", "u"), ("P62993", "s"), ("P62993", "s")]
    covered = hits("--protein-coverage", 0.9)
    assert ("Q15843", "u") in covered and ("O60260", "u") not in covered
    assert ("P06239", "s") in hits("--query-coverage", 0.9)
    (found,) = Searcher(parts, query_coverage=0.9).search(next(read_proteins(queries)).sequence + "GS" * 30)
    assert "Q15843" not in [hit.protein.id for hit in found.hits]


def test_every_copy_in_a_long_protein_is_found_once(data, tmp_path):
    (query,) = read_proteins(data / "ubiquitin.faa")
    (found,) = Searcher({"poly": query.sequence * 32}, evalue=1e-10).search(query)
    assert sorted(hit.start for hit in found.hits) == [76 * n for n in range(32)]
    assert min(hit.identical for hit in found.hits) > 70


def test_iteration_converges_and_its_motif_is_a_dictionary(run, data, parts, targets, tmp_path):
    saved = tmp_path / "final.cavs"
    done = run("search", data / "ubiquitin.faa", *parts, "--iterations", 9, "--save-motifs", saved)
    assert "1 converged" in done.err
    assert {row["protein"] for row in table(done.out) if row["significant"] == "yes"} == {
        p.id for p in targets[:RELATIVES]
    }
    motif = Dictionary.load(saved)
    assert motif.stats.examples[0] > 4 and motif.stats.length[0] == 76
    called = [result.protein.id for result in Scanner(motif).scan(targets[3:6] + targets[11:14]) if result.calls]
    assert called == [protein.id for protein in targets[3:6]]
    assert {row["protein"] for row in table(run("search", saved, *parts).out)} >= {p.id for p in targets[:RELATIVES]}


def test_a_later_round_gains_from_the_hits_but_no_hit_vouches_for_itself(data, parts):
    def evalues(**options):
        (found,) = Searcher(parts, exhaustive=True, **options).search(read_proteins(data / "ubiquitin.faa"))
        return {hit.protein.id: hit.evalue for hit in reversed(found.hits)}

    first, later = evalues(), evalues(iterations=3, inclusion=1e4)
    assert later["Q9BTM9"] < first["Q9BTM9"]
    assert min(later.get(name, 1) for name in ("P00698", "P02144", "P10599", "P99999")) > 0.01


def test_members_are_drawn_from_the_whole_of_a_large_family():
    drawn = iteration.spread(range(1000), iteration.MOST_MEMBERS)
    assert len(set(drawn)) == iteration.MOST_MEMBERS and drawn[0] == 0 and drawn[-1] > 990


def test_an_alignment_or_a_dictionary_is_searched_with(run, data, own, parts):
    def significant(*arguments):
        return sorted(
            (r["query"], r["protein"]) for r in table(run("search", *arguments, *parts, "--evalue", 1e-4).out)
        )

    sh3 = [("sh3", "P06239"), ("sh3", "P62993"), ("sh3", "P62993")]
    assert significant("--alignment", data / "sh3.sto") == sh3
    assert significant(own) == [("homeodomain", "P09067"), *sh3]


def test_the_packaged_encoder_has_evalues_of_its_own(run, data, own, targets, tmp_path):
    assert run("index", data / "relatives.faa", "--out", tmp_path / "index", "--model", "small").code == 0
    done = run("search", data / "ubiquitin.faa", tmp_path / "index", "--evalue", 0.01)
    found = {row["protein"] for row in table(done.out)}
    assert {p.id for p in targets[:5]} <= found <= {p.id for p in targets[:RELATIVES]} and "warning" not in done.err
    motifs = run("search", own, tmp_path / "index", "--evalue", 0.1)
    assert (motifs.code, table(motifs.out)) == (0, []) and "warning" not in motifs.err
    with Workers() as workers:
        small, large = (Searcher([]).reference(default_space(model), workers) for model in ("small", None))
    assert small.significance != large.significance


def test_targets_are_embedded_once_for_each_encoder(data, own, parts, targets, caplog):
    told, motifs, query = [], Dictionary.load(own), targets[0].sequence[:76]
    searcher = Searcher(parts[0], progress=told.append)
    hits = [[hit.evalue for each in searcher.search(asked) for hit in each.hits] for asked in [query, motifs] * 2]
    assert hits[0] and hits[:2] == hits[2:] and sum(told) == len(Index(parts[0]).residues.letters)
    assert caplog.text.count("of 35M, but those of small") == caplog.text.count("index --model small") == 1
    assert Searcher(parts[0], model="small").space.name == motifs.space.name


def test_drift_raises_the_evalues_of_later_rounds_and_keeps_their_order(data, parts):
    def evalues(iterations, drift_bits, inclusion=20):
        searcher = Searcher(parts, iterations=iterations, evalue=0.01, inclusion=inclusion)
        with Workers() as workers:
            reference = searcher.reference(searcher.space, workers)
        reference.significance = replace(reference.significance, drift_bits=drift_bits)
        (found,) = searcher.search(read_proteins(data / "ubiquitin.faa"))
        return np.array([hit.evalue for hit in found.hits[:5]])

    assert np.array_equal(evalues(1, 2), evalues(1, 0))
    ratios = evalues(2, 2) / evalues(2, 0)
    assert 2 < ratios[0] < 4 and ratios == pytest.approx(ratios[0], rel=1e-4)  # surprises are float32
    assert 1 < evalues(2, 2, 0.2)[0] / evalues(2, 0, 0.2)[0] < 1.03  # a chance hit then seldom joins


def test_the_tables_agree_with_each_other_and_with_their_readers(outputs, queries, targets):
    rows, sequences = (
        table((outputs / "tsv").read_text()),
        {p.id: p.sequence for p in [*targets, *read_proteins(queries)]},
    )
    places = [
        (r["query"], r["protein"], int(r["start"]) - 1, int(r["end"]), int(r["query_start"]) - 1, int(r["query_end"]))
        for r in rows
    ]
    for row, (query, protein, start, end, first, last) in zip(rows, places, strict=True):
        assert row["protein_aligned"].replace("-", "") == sequences[protein][start:end]
        assert row["query_aligned"].replace("-", "") == sequences[query][first:last]
    for kind, form in (("blast-tab", "blast-tab"), ("domtblout", "hmmsearch3-domtab")):
        read = [hsp for each in SearchIO.parse(outputs / kind, form) for hsp in each.hsps]
        assert sorted((h.query_id, h.hit_id, *h.hit_range, *h.query_range) for h in read) == sorted(places)
        assert sorted(h.evalue for h in read) == pytest.approx(sorted(float(row["evalue"]) for row in rows), rel=0.06)
    for row, line in zip(rows, (outputs / "blast-tab").read_text().splitlines(), strict=True):
        pairs = list(zip(row["query_aligned"], row["protein_aligned"], strict=True))
        length, mismatches = len(pairs), sum(a != b and "-" not in (a, b) for a, b in pairs)
        assert line.split()[2:5] == [
            f"{100 * sum(a == b for a, b in pairs) / length:.3f}",
            str(length),
            str(mismatches),
        ]
    for kind in ("bed", "gff3"):
        assert [(r.protein, r.start, r.end) for r in read_regions(outputs / kind)] == sorted(p[1:4] for p in places)
    assert {region.protein for region in read_regions(outputs / "domtblout")} <= {place[1] for place in places}
    subprocess.run(["gt", "gff3validator", "-typecheck", "so", outputs / "gff3"], check=True, capture_output=True)


def test_alignments_hold_every_significant_hit_and_hmmbuild_reads_them(run, outputs, queries, parts, targets):
    sequences, rows = {protein.id: protein.sequence for protein in targets}, table((outputs / "tsv").read_text())
    stockholm = [record for each in AlignIO.parse(outputs / "stockholm", "stockholm") for record in each]
    for records in (stockholm, list(SeqIO.parse(outputs / "a3m", "fasta"))):
        held = {record.id: str(record.seq).upper().replace("-", "") for record in records}
        cut = {
            f"{r['protein']}/{r['start']}-{r['end']}": sequences[r["protein"]][int(r["start"]) - 1 : int(r["end"])]
            for r in rows
            if r["significant"] == "yes"
        }
        assert held == cut | {query.id: query.sequence for query in read_proteins(queries)}
    assert run("search", queries, *parts, "--a3m", f"{outputs}/each/").code == 0
    assert sorted(path.name for path in (outputs / "each").iterdir()) == ["sh3%7CABP1.a3m", "ubiquitin.a3m"]
    for options, lengths in (
        ([outputs / "stockholm"], ["76", "47"]),
        (["--informat=a2m", outputs / "each/ubiquitin.a3m"], ["76"]),
    ):
        subprocess.run(
            ["hmmbuild", "--hand", *options[:-1], outputs / "hmm", options[-1]], check=True, capture_output=True
        )
        assert [line.split()[1] for line in (outputs / "hmm").open() if line.startswith("LENG")] == lengths
    pairs = (outputs / "pairs").read_text()
    assert (
        pairs.count("\n> ") == len(rows)
        and "  P62987     1 MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYN 60" in pairs
    )


def test_records_have_the_columns_of_the_table(run, queries, parts):
    records = [record for found in Searcher(parts).search(SeqIO.parse(queries, "fasta")) for record in found.records()]
    rows = table(run("search", queries, *parts).out)
    assert [tuple(record) for record in records] == [tuple(row) for row in rows] == [COLUMNS] * len(rows)
    for record, row in zip(records, rows, strict=True):
        assert all(str(value) == row[name] for name, value in record.items() if type(value) in (str, int))
        assert record["evalue"] == pytest.approx(float(row["evalue"]), rel=0.06)


def test_odd_queries_and_targets_are_no_trouble(data, tmp_path):
    (query,) = read_proteins(data / "ubiquitin.faa")
    odd = [
        Protein("empty", ""),
        Protein("one", "W"),
        Protein("x", "X" * 70),
        replace(query, sequence=query.sequence.replace("F", "*")),
    ]
    for iterations in (1, 2):
        found = list(Searcher(odd, iterations=iterations, exhaustive=True).search(odd))
        assert not found[0].hits and found[3].hits[0].protein == odd[3]
        assert all(np.isfinite(hit.score) for each in found for hit in each.hits)
    assert [motif.id for motif in Searcher.dictionary(found).motifs] == ["one", "x", "ubiquitin"]
    assert [each.hits for each in Searcher([]).search(query)] == [()]
    assert list(Searcher(odd).search([])) == []


def test_the_library_refuses_what_it_cannot_search(data, parts):
    with pytest.raises(UsageError, match="window"):
        next(Searcher(parts).search(Dictionary.load(data / "sh3.cavs")))
    with pytest.raises(InputError, match="4,000"):
        next(Searcher(parts).search("ACDEFGHIKL" * 401))
    with pytest.raises(UsageError, match="evalue"):
        Searcher(parts, evalue=float("nan"))


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("long.faa t.cavi", 1, "over the limit of 4,000"),
        ("t.cavi q.faa", 2, "give the queries first"),
        ("q.faa t.cavi t.cavi", 2, "2 times"),
        ("q.faa t.cavi q.faa", 1, "not a cavscan index"),
        ("q.faa missing", 1, "missing"),
        ("q.faa t.cavi --tsv t.cavi", 1, "also the input"),
        ("q.faa t.cavi --save-motifs out --bed out", 1, "also the output"),
        ("q.faa t.cavi --inclusion 1", 2, "--iterations"),
        ("- -", 2, "standard input"),
    ],
)
def test_a_bad_command_is_refused_before_the_model_loads(run, data, tmp_path, monkeypatch, arguments, code, message):
    monkeypatch.chdir(tmp_path)
    Path("t.cavi").write_bytes((data / "format-1.cavi").read_bytes())
    Path("q.faa").write_text(">q\nMKVLA\n")
    Path("long.faa").write_text(">q\nMKVLA\n>long\n" + "MKVLE" * 801)
    done = run("search", *arguments.split(), "--model", "no-such-folder")
    assert (done.code, done.out) == (code, "") and message in done.err and len([*tmp_path.iterdir()]) == 3


def test_snakemake_searches_in_shards(run, data, queries, parts, tmp_path):
    settings = {"proteins": data / "relatives.faa", "queries": queries, "parts": 2, "search_options": "--iterations 2"}
    settings |= {
        "outputs": "tsv,bed",
        "cavscan": shlex.join(["env", f"PYTHONPATH={ROOT}", sys.executable, "-m", "cavscan"]),
    }
    command = [
        sys.executable,
        "-m",
        "snakemake",
        "--snakefile",
        ROOT / "workflow/search.smk",
        "--cores",
        "2",
        "--config",
    ]
    subprocess.run([*command, *(f"{key}={value}" for key, value in settings.items())], cwd=tmp_path, check=True)
    assert (tmp_path / "results/hits.tsv").read_text() == run("search", queries, parts[0], "--iterations", 2).out
    assert (tmp_path / "results/hits.bed").stat().st_size
