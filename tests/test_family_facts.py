"""Types, InterPro entries and GO terms, from a recipe's tables through the dictionary to the outputs."""

import subprocess
from dataclasses import astuple

import pytest

from cavscan import Dictionary
from cavscan.errors import InputError
from cavscan.read.families import packaged_term_names, read_facts
from cavscan.read.profiles import list_profiles

FACTS = "Domain", "IPR001452", "SH3 domain, of Src", ("GO:0005515", "GO:0017124")


def test_a_recipe_puts_the_facts_into_the_outputs_with_no_option(run, data, tmp_path):
    files = {
        "types": "pfam\ttype\tinterpro\ttype_before\nsh3\tunknown\tIPR001452\tDomain\nother\tfamily\t\t\n",
        "names": "identifier\tname\tparents\nIPR001452\tSH3 domain, of Src\t\n",
        "go": "lab:sh3 > GO:binding ; GO:0017124\nlab:sh3 > GO:binding ; GO:0005515\n",
        "recipe": f"{{types: types, interpro_names: names, go_terms: go, sources: [{{fasta: {data}/sh3.faa}}]}}",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert run("build", tmp_path / "recipe", "--out", tmp_path / "d").code == 0
    assert astuple(Dictionary.load(tmp_path / "d").motifs[0])[5:9] == FACTS
    outputs = "--interproscan", tmp_path / "ips", "--gff3", tmp_path / "gff3"
    assert run("scan", data / "proteins.faa", "--dictionary", tmp_path / "d", *outputs).code == 0
    row = next(line for line in (tmp_path / "ips").read_text().splitlines() if "P06239" in line).split("\t")
    assert row[11:] == ["IPR001452", "SH3 domain, of Src", "GO:0005515|GO:0017124", "-"]
    tidied = subprocess.check_output(["gt", "gff3", "-typecheck", "so", tmp_path / "gff3"], text=True)
    assert "Dbxref=InterPro:IPR001452;family_type=Domain;interpro_name=SH3 domain%2C of Src" in tidied
    assert "Ontology_term=GO:0005515,GO:0017124" in tidied


def test_the_facts_of_format_4_open_whole(data):
    assert astuple(Dictionary.load(data / "format-4.cavs").motifs[0])[5:9] == FACTS


def test_pfams_profiles_get_their_facts_from_the_package(data):
    sh3 = list_profiles("hmm", data / "two.hmm").entries[0].motif
    assert (sh3.type, sh3.interpro, sh3.interpro_name, sh3.go_terms) == (*FACTS[:2], "SH3 domain", ("GO:0005515",))
    assert packaged_term_names()["GO:0005515"] == "protein binding"


@pytest.mark.parametrize(
    ("text", "place", "message"),
    [
        ("PF00018\tDomain\tIPR001452\n", 0, "expected a header"),
        ("", 0, "expected a header"),
        ("pfam\tinterpro\nPF00018\tSH3\n", 0, "line 2: 'SH3' is not an InterPro entry"),
        ("PF00018\tSH3\n", 1, "expected lines with an InterPro entry"),
    ],
)
def test_another_table_is_refused(tmp_path, text, place, message):
    (tmp_path / "table").write_text(text)
    with pytest.raises(InputError, match=message):
        read_facts(["PF00018"], *(tmp_path / "table" if n == place else None for n in range(3)))
