"""`cavscan tally`, against pandas and scipy, and the lists that it reads."""

import gzip
import io
import random
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from scipy.stats import false_discovery_control, fisher_exact
from test_saved_tables import SAVERS

import cavscan
from cavscan import Call, CavscanError, Motif, Protein, Result, Tally, plot_heatmap, to_dataframe
from cavscan.formats import summary, tsv
from cavscan.read.lists import genome_names, read_groups, read_list
from cavscan.tally import calls

SH3, SISTER = Motif("PF00018", "SH3_1", "SH3 domain", "CL0010"), Motif("PF07653", "SH3_2", "Variant SH3", "CL0010")
RAS, OWN = Motif("PF00071", "Ras", 'The "Ras" family, é', "CL0023"), Motif("own", "=1+1")
ISLAND = Motif("PF99999", "island")
GENOMES = [f"g{number}" for number in range(8)]
FILES = [f"{name}.tsv" for name in GENOMES]
GROUPS = {name: "soil" if number < 5 else "gut" for number, name in enumerate(GENOMES)}


def made_genome(name):
    """Every genome from the soil has the island, and no other."""
    rng, results = random.Random(name), []
    for protein in (f"sp|P{number}|X{number}" for number in range(30)):
        motifs = rng.choices([SH3, SISTER, RAS, OWN], [9, 3, 5, 1], k=rng.randrange(4))
        marks = ({"level": rng.choice(["family", "clan"]), "lost_to": rng.choice(["", "", "", "own"])} for _ in motifs)
        found = [Call(protein, 60 * n, 60 * n + 50, motif, 9.0, **next(marks)) for n, motif in enumerate(motifs)]
        found += [Call(protein, 200, 250, ISLAND, 9.0)] * (GROUPS[name] == "soil" and protein.endswith("X7"))
        results.append(Result(Protein(protein, "A" * 300), tuple(found)))
    return results


RESULTS = {name: made_genome(name) for name in GENOMES}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, results in RESULTS.items():
        Path(f"{name}.tsv").write_text(tsv.HEADER + "".join(map(tsv.text, results)))
    Path("groups").write_text("".join(f"{name}\t{group}\n" for name, group in GROUPS.items()))


def table(text):
    return pd.read_csv(io.StringIO(text), sep="\t", index_col=0)


def texts(path):
    return [element.text for element in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


@pytest.mark.parametrize("count", ["proteins", "copies"])
@pytest.mark.parametrize("by", ["family", "clan", "go", "architecture"])
def test_counts_equal_a_group_by(run, data, by, count):
    frame = pd.concat({name: pd.read_csv(f"{name}.tsv", sep="\t") for name in GENOMES}, names=["genome"]).reset_index()
    frame = frame[frame.lost_to.isna()]
    if by == "go":
        terms = {"PF00071": ["GO:0003924", "GO:0005525"], "PF00018": ["GO:0005515"]}
        frame = frame[frame.level == "family"].assign(key=lambda it: it.motif.map(terms)).explode("key")
    elif by == "architecture":
        frame = frame.groupby(["genome", "protein"]).motif.agg("~".join).rename("key").reset_index()
    else:
        frame["key"] = frame.clan.fillna(frame.motif) if by == "clan" else frame.motif
    expected = frame.groupby(["key", "genome"]).protein.agg("size" if count == "copies" else "nunique")
    more = ["--pfam2go", data / "pfam2go.txt", "--dictionary", data / "format-2.cavs"] * (by == "go")
    found = table(run("tally", *FILES, "--by", by, "--count", count, *more).out)
    assert [found.index.name, *found] == [by, "name", "description", *GENOMES]
    assert found[GENOMES].to_dict() == expected.unstack(fill_value=0).to_dict()


def test_rows_are_named_and_no_name_is_a_formula(run):
    assert table(run("tally", *FILES).out).name.to_dict() == {
        **{motif.id: motif.name for motif in (SH3, RAS, SISTER, ISLAND)},
        "own": "'=1+1",
    }
    assert Tally(FILES, by="clan").labels.name["CL0010"] == "SH3_1, SH3_2"
    assert Tally(FILES, by="architecture").labels.name["PF00018~PF00071"] == "SH3_1~Ras"


def test_go_terms_need_no_option_and_a_motif_without_a_dictionary_is_named(run):
    outcome = run("tally", *FILES, "--by", "go")
    assert table(outcome.out).loc["GO:0005525", ["name", "description"]].tolist() == ["GTP binding", "Ras"]
    assert "such as PF99999, have no GO terms" in outcome.err


def test_genomes_that_were_scanned_differently_are_named(run):
    for name, record in zip(GENOMES, ["pfam:38:1a", "pfam:38:1a", "pfam:38:1a evalue=1e-05"], strict=False):
        saved = pd.read_csv(f"{name}.tsv", sep="\t", dtype=str).assign(scanned_with=record)
        saved.to_csv(f"{name}.tsv", sep="\t", index=False)
    assert "warning" not in run("tally", "g0.tsv", "g1.tsv", "g3.tsv").err
    assert "g0 with pfam:38:1a, and g2 with pfam:38:1a evalue=1e-05" in run("tally", *FILES).err


def test_results_in_memory_count_as_their_files_do():
    assert Tally(RESULTS).counts.equals(Tally(FILES).counts)
    with pytest.raises(CavscanError, match="name the genome"):
        Tally(RESULTS["g0"])


def test_a_table_as_scan_writes_it_is_read_the_quick_way_and_alike():
    quick, slow = {}, {}
    ours, general = calls._as_written("g0.tsv", quick), calls.winners_of(cavscan.read_regions("g0.tsv"), slow)
    assert ours._replace(starts=[start - 1 for start in ours.starts]) == general and quick == slow


MORE_SAVERS = {
    "Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "line ends": lambda text: text.replace("\n", "\r\n"),
    "pandas with tabs": lambda text: pd.read_csv(io.StringIO(text), sep="\t").to_csv(sep="\t"),
    "reversed": lambda text: "".join([tsv.HEADER, *text.splitlines(True)[:0:-1]]),
    "joined": lambda text: text.replace("\nsp|P20|", f"\n{tsv.HEADER}sp|P20|"),
}


@pytest.mark.parametrize("saver", SAVERS | MORE_SAVERS)
def test_a_saved_table_counts_as_the_clean_one(saver):
    Path("saved").mkdir()
    Path("saved/g0.tsv.gz").write_bytes(
        gzip.compress((SAVERS | MORE_SAVERS)[saver](Path("g0.tsv").read_text()).encode())
    )
    for by in ("clan", "architecture"):
        saved, clean = Tally("saved/g0.tsv.gz", by=by), Tally("g0.tsv", by=by)
        assert saved.counts.equals(clean.counts) and saved.labels.equals(clean.labels)


def test_hmmers_table_counts_as_its_best_hits(run, data):
    found = table(
        run("tally", data / "proteins.bed", data / "proteins.domtblout", "--by", "clan", "--count", "copies").out
    )
    assert found["proteins.bed"].equals(found["proteins.domtblout"]) and found["proteins.bed"]["CL0010"] == 3


def test_a_genome_without_calls_has_a_column_of_zeros(run):
    Path("none.tsv").write_text(tsv.HEADER)
    outcome = run("tally", "g0.tsv", "none.tsv")
    assert set(table(outcome.out)["none"]) == {0} and "none has no calls" in outcome.err
    assert run("tally", "none.tsv").out == "family\tname\tdescription\tnone\n"


def test_groups_are_tested_as_scipy_does(run):
    assert run("tally", *FILES, "--by", "architecture", "--tsv", "counts").out == ""
    present = table(Path("counts").read_text())[GENOMES] > 0
    tested = table(run("tally", *FILES, "--by", "architecture", "--groups", "groups").out)
    sides = [
        [[side.sum(), (~side).sum()] for side in (row[:5], row[5:])] for row in present.loc[tested.index].to_numpy()
    ]
    p = [fisher_exact(each).pvalue for each in sides]
    assert len(p) == len(present) > 20 and tested.p_value.is_monotonic_increasing
    assert [*tested.p_value, *tested.q_value] == pytest.approx([*p, *false_discovery_control(p)], rel=1e-6)
    best = table(run("tally", *FILES, "--groups", "groups").out).iloc[0]
    assert [best.name, *best.iloc[2:9]] == ["PF99999", 5, 0, 0, 3, float("inf"), "soil", pytest.approx(1 / 56)]


@pytest.mark.parametrize("background", [False, True])
def test_a_list_is_tested_against_the_rest_of_its_proteome(run, background):
    Path("list").write_text("".join(f"P{number}\n" for number in range(10)))
    Path("all").write_text(summary.HEADER + "".join(map(summary.text, RESULTS["g0"])))
    outcome = run("tally", "g0.tsv", "--list", "list", "--count", "copies", *["--background", "all"] * background)
    sides = [
        [any(call.motif == SH3 for call in each.winners) for each in side if background or each.winners]
        for side in (RESULTS["g0"][:10], RESULTS["g0"][10:])
    ]
    expected, row = [[sum(side), len(side) - sum(side)] for side in sides], table(outcome.out).loc[SH3.id]
    assert [*row.iloc[2:6]] == [*expected[0], *expected[1]]
    assert row.p_value == pytest.approx(fisher_exact(expected).pvalue)
    assert ("listed proteins that have no call" in outcome.err) != background


def test_the_heatmap_shows_the_counts_of_the_rows_that_differ_most(run):
    Path("tree").write_text("((g7,g0),((g1,g2),(g3,(g4,(g5,g6)))));")
    options = "--groups", "groups", "--order", "tree", "--top", 1, "--heatmap", "h.svg", "--tsv", "counts"
    assert run("tally", *FILES, *options).code == 0
    order, shown = ["g7", *GENOMES[:7]], texts("h.svg")
    assert [text for text in shown if text in GENOMES] == order == [*table(Path("counts").read_text())][2:]
    assert {"island  PF99999", "soil", "gut", "q = 0.089"} <= set(shown) and "Ras  PF00071" not in shown
    plot_heatmap(
        Tally({"a": [Call("p", 0, 9, SH3)] * 9, "b": [Call("p", 0, 9, m) for m in (SH3, RAS)]}), "v.svg", top=1
    )
    assert "Ras  PF00071" in texts("v.svg") and "SH3_1  PF00018" not in texts("v.svg")
    plot_heatmap(tally := Tally(["g0.tsv"], count="copies"), "one.svg")
    assert {*map(str, tally.counts["g0"]), "=1+1  own", "Copies"} <= set(texts("one.svg"))
    plot_heatmap(tally, "list.svg", tally.compare_proteins(["P7"]))
    assert {"listed", "rest", "100", "Proteins (%)"} <= set(texts("list.svg"))


def test_a_heatmap_of_many_genomes_counts_them():
    plot_heatmap(Tally({f"n{number}": RESULTS[GENOMES[number % 8]] for number in range(70)}), "h.svg")
    assert "70 genomes" in texts("h.svg")


@pytest.mark.parametrize(
    ("options", "content", "message"),
    [
        ("g0.tsv ./g0.tsv", "", "g0.tsv is given twice"),
        ("g0.tsv absent.tsv", "", "absent.tsv: cannot be read"),
        ("g0.tsv x", summary.HEADER + "P1\t9\t0\t0\n", "this is a scan's --summary"),
        ("x", "chr1\t0\t90\tPF00018\t9\t-\t0\t90\t0\t1\t90\t0\n", "lie on contigs"),
        ("x", tsv.HEADER + tsv.text(RESULTS["g0"][7]).replace("\t201\t", "\t301\t"), "the start, 301, is after"),
        ("x", tsv.HEADER + tsv.text(RESULTS["g0"][7]).rpartition("\tno\t")[0], "spans_stop is ''"),
        ("g0.tsv --tsv g0.tsv", "", "it is also the input"),
        ("g0.tsv g1.tsv --groups groups", "", "two groups, but the genomes are in 1: soil"),
        ("g0.tsv g1.tsv --groups x", "g0\ta\ng1\tNA\n", "no group for g1"),
        ("g0.tsv g1.tsv --groups x", "g0\ta\ng1\tb\ng0\tb\n", "line 3: g0 is in two groups"),
        ("g0.tsv g1.tsv --order x", "g1\n", "lacks 1 genome, such as g0"),
        ("g0.tsv --order x", "((g0,g1);", "not a tree in Newick's format"),
        ("g0.tsv g1.tsv --list x", "P1\n", "--list needs one file"),
        ("g0.tsv --list x", "Q1\n", "all the listed proteins have no call; the ids are Q1 and sp|P"),
        ("g0.tsv --list x --background x", "P7\n", "every protein is listed"),
        ("g0.tsv --enrichment out", "", "needs --groups or --list"),
        ("g0.tsv --tsv out --heatmap out.jpg", "", "must end in .svg"),
        ("x --tsv out --heatmap out.png", tsv.HEADER, "no calls to draw"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_input_is_named_and_nothing_is_written(run, options, content, message):
    Path("x").write_text(content)
    outcome = run("tally", *options.split())
    assert outcome.code and message in outcome.err and not outcome.out and not list(Path().glob("out*"))


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        ("x/a.tsv.gz y/GCF_0001.2.tsv GCF_0002.1", "a GCF_0001.2 GCF_0002.1"),
        ("runs/a/calls.tsv runs/b/calls.tsv", "a b"),
        ("old/a.tsv new/a.tsv new/b.tsv", "old/a new/a new/b"),
        ("a.tsv a.bed", "a.tsv a.bed"),
    ],
)
def test_genomes_are_named_by_what_tells_their_files_apart(paths, names):
    assert genome_names(paths.split()) == names.split()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffP1\r\n\r\n P2 \r\n",
        "# up in the light\nP1\t2.5\nP2\t1.5\n",
        "My list\n\nGene name;Protein ID;log2FC\nabc;P1;2,5\ndef;P2;1,5\n;;\n",
        '"x"\n"1" "P1"\n"2" "P2"\n',
        '"","x"\n"1","P1"\n"2","P2"\n',
        '"","baseMean"\n"P1",9\n"P2",8\n',
        '"baseMean" "padj"\n"P1" 9 0.1\n"P2" 8 0.2\n',
        "baseMean\tpadj\nP1\t9\t0.1\nP2\t8\t0.2\n",
        ",0\n0,P1\n1,P2\n",
        "P1, P2\n",
        "P1 P2",
        "P1\tgene\nP2\tx\n",
        ">P1 a kinase\nMKW\n>P2\nMKW\n",
        "[&R] ('P1':0.1,\nP2:0.2)95/100:0;\n",
        "#NEXUS\nbegin trees;\ntranslate 1 P1, 2 P2;\ntree one = [&R] (1:0.1,2:0.2);\nend;\n",
    ],
)
def test_a_list_reads_as_people_save_it(text):
    Path("list").write_text(text, newline="")
    assert read_list("list").names == ["P1", "P2"]


def test_a_tree_like_a_ladder_is_not_too_deep():
    Path("tree").write_text("(" * 2000 + "n0" + "".join(f",n{number})" for number in range(1, 2001)) + ";")
    assert read_list("tree").names == [f"n{number}" for number in range(2001)]


@pytest.mark.parametrize(
    "text",
    [
        "Strains\ngenome,habitat,year\nE coli,the gut,2020\nb.fna.gz,soil,2021\nother,sea,2022\n",
        '"genome" "group"\n"1" "E_coli" "the gut"\n"2" "runs/b.tsv" "soil"\n',
        "the gut\tE coli\nsoil\tb\nSoil\tb\n",
        "name,year,Group\nE coli,2020,the gut\nb,2021,soil\n",
        "\ufeffE coli; the gut\r\nb; soil\r\n;\r\n",
    ],
)
def test_groups_read_as_people_save_them(text):
    Path("groups").write_text(text, newline="")
    assert read_groups("groups", ["E coli", "b"]) == {"E coli": "the gut", "b": "soil"}


def test_a_dataframe_of_a_scan_is_its_tsv():
    frame, saved = to_dataframe(iter(RESULTS["g0"])), pd.read_csv("g0.tsv", sep="\t")
    columns = ["protein", "start", "end", "motif", "score", "level", "protein_length"]
    assert [*frame] == [*saved] == [*to_dataframe(Result(Protein("p", "A")))]
    assert frame[columns].to_dict() == saved[columns].to_dict() and frame.motif_end.isna().all()
    with pytest.raises(CavscanError, match="takes what"):
        to_dataframe("g0.tsv")


def test_dir_lists_the_api():
    assert {"Scanner", "Tally", "to_dataframe"} < set(dir(cavscan)) and "importlib" not in dir(cavscan)
    assert all(getattr(cavscan, name) for name in dir(cavscan))
