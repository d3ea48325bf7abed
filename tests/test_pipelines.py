"""The recipes of docs/pipelines.md, against what each pipeline's reader needs."""

import os
import re
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import pytest
import yaml
from Bio import SearchIO
from made_data import ROOT

from cavscan import Call, Dictionary, Motif, Protein, Result, __version__
from cavscan.formats import interproscan

PAGE = (ROOT / "docs/pipelines.md").read_text()
FACTS = {
    "PF00071": {"interpro": "IPR001806", "interpro_name": "Small GTPase", "go_terms": ("GO:0003924", "GO:0005525")},
    "PF00017": {"interpro": "", "interpro_name": "", "go_terms": ()},
}


@pytest.fixture
def shell(tmp_path, proteins):
    """Runs a script in a folder with HRas as protein 0 and GRB2 as 1, under the name that each recipe expects."""
    few = Dictionary.load().subset(FACTS)
    replace(few, motifs=tuple(replace(each, **FACTS[each.id]) for each in few.motifs)).save(tmp_path / "few.cavs")
    (tmp_path / "fun/predict_results").mkdir(parents=True)
    for name in ("fun/predict_results/a.proteins.fa", "genome.all.maker.proteins.fasta", "proteins.faa"):
        (tmp_path / name).write_text(f">0\n{proteins['P01112'].sequence}\n>1\n{proteins['P62993'].sequence}\n")

    def shell(script):
        command = f'cavscan() {{ "{sys.executable}" -m cavscan "$@"; }}\n{script}'
        variables = os.environ | {"CAVSCAN_DICTIONARY": str(tmp_path / "few.cavs")}
        subprocess.run(["bash", "-euo", "pipefail", "-c", command], cwd=tmp_path, env=variables, check=True)

    return shell


def recipe(title):
    lines = re.search(rf"## {title}\n.*?```sh\n(.*?)```", PAGE, re.DOTALL)[1].splitlines()
    return "\n".join(line for line in lines if line.startswith(("cavscan ", "sed ", "cut ")))


def rows(path):
    return [line.split("\t") for line in path.read_text().splitlines()]


def test_funannotate_gets_entries_and_terms_under_each_proteins_xref(shell, tmp_path):
    shell(recipe("funannotate"))
    found = {
        protein.find("{*}xref").get("id"): (
            [entry.get("ac") for entry in protein.iterfind("{*}matches//{*}entry")],
            [term.get("id") for term in protein.iterfind("{*}matches//{*}go-xref")],
        )
        for protein in ElementTree.parse(tmp_path / "iprscan.xml").getroot()
    }
    assert found == {"0": (["IPR001806"], ["GO:0003924", "GO:0005525"]), "1": ([], [])}
    ras, _ = SearchIO.parse(tmp_path / "iprscan.xml", "interproscan-xml")
    assert (ras[0].id, ras[0].attributes["Target"]) == ("PF00071", "PFAM")
    assert ras[0][0].query_start < 10 and 155 < ras[0][0].query_end < 175


def test_maker_gets_a_database_and_no_dash_for_an_accession(shell, tmp_path):
    shell(recipe("MAKER"))
    assert [(row[0], row[3], row[4], row[11], row[13]) for row in rows(tmp_path / "maker.ips.tsv")] == [
        ("0", "Pfam", "PF00071", "IPR001806", "GO:0003924|GO:0005525"),
        ("1", "Pfam", "PF00017", "", "-"),
    ]


def test_anvio_gets_eleven_columns_of_ascii(shell, tmp_path):
    shell(recipe("anvi'o"))
    table = rows(tmp_path / "functions.tsv")
    assert [(int(row[0]), len(row), *row[3:6]) for row in table] == [
        (0, 11, "Pfam", "PF00071", "Ras family"),
        (1, 11, "Pfam", "PF00017", "SH2 domain"),
    ]
    assert all(motif.description.isascii() for motif in Dictionary.load().motifs)


def test_the_script_of_the_nextflow_module_makes_the_outputs_that_it_declares(shell, tmp_path):
    module = (ROOT / "workflow/cavscan.nf").read_text()
    values = {"sequences": "proteins.faa", "task.cpus": "1", "args": "", "prefix": "my one", "task.process": "A:SCAN"}
    shell(re.sub(r"\$\{(.*?)\}", lambda name: values[name[1]], module.split('"""')[1]).replace("\\\\", "\\"))
    declared = re.findall(r"path[( ]'(.*?)'", module)
    assert [len([*tmp_path.glob(pattern)]) for pattern in declared] == [1] * 4
    assert yaml.safe_load((tmp_path / "versions.yml").read_text()) == {"A:SCAN": {"cavscan": __version__}}


def test_users_text_stays_text_in_the_xml():
    text = '<a href="x">&\t\uffff'
    result = Result(Protein("a<b", "MKV", text), (Call("a<b", 0, 3, Motif("m&", "", text, go_terms=("GO:1",)), 9.0),))
    line = interproscan.xml(result)
    assert line.count("\n") == 1 and "\t" not in line
    (protein,) = ElementTree.fromstring(interproscan.XML_HEADER + line + interproscan.XML_FOOTER)
    assert protein.find("{*}xref").get("id") == "a<b" and protein.find(".//{*}go-xref").get("id") == "GO:1"
    assert protein.find(".//{*}signature").get("desc") == text.replace("\uffff", "\ufffd")
