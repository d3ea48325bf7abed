"""What the package, the Galaxy wrappers and the conda recipe each state must agree."""

import re
from configparser import ConfigParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from cavscan import __version__
from cavscan.dictionary import Dictionary
from cavscan.index.space import default_space

ROOT = Path(__file__).parent.parent
RECIPE = (ROOT / "conda-recipe/meta.yaml").read_text()
TOKENS = {token.get("name"): token.text for token in ElementTree.parse(ROOT / "galaxy/tools/macros.xml").iter("token")}


def test_one_version_serves_the_package_the_wrappers_the_workflows_and_the_recipe():
    assert TOKENS["@TOOL_VERSION@"] == __version__
    assert re.findall(r'set version = "(.*)"', RECIPE) == [__version__]
    roots = [ElementTree.parse(path).getroot() for path in ROOT.glob("galaxy/**/*.xml")]
    assert {root.get("version") for root in roots if root.tag == "tool"} == {"@TOOL_VERSION@+galaxy@VERSION_SUFFIX@"}
    workflows = [yaml.safe_load(path.read_text()) for path in ROOT.glob("galaxy/workflows/*.gxwf.yml")]
    versions = {step["tool_version"] for workflow in workflows for step in workflow["steps"].values()}
    assert versions == {f"{__version__}+galaxy{TOKENS['@VERSION_SUFFIX@']}"}


def test_the_recipe_requires_what_the_package_does():
    setup = ConfigParser()
    setup.read(ROOT / "setup.cfg")
    lists = yaml.safe_load("  run:\n" + RECIPE.partition("  run:\n")[2].partition("\n\n")[0])
    run = lists["run"] + lists["run_constrained"]  # The second is for what conda-forge lacks.
    conda = {line.replace(" ", "").replace("matplotlib-base", "matplotlib").removeprefix("python-") for line in run}
    assert conda == {"python", *setup["options"]["install_requires"].split()}


@pytest.mark.parametrize("command", sorted({path.stem for path in ROOT.glob("galaxy/tools/*.xml")} - {"macros"}))
def test_a_wrapper_has_the_options_of_its_command_and_no_others(run, command):
    taken = set(re.findall(r"--([\w-]+)", run(command, "--help").out.partition("\n\n")[0]))
    tool = ElementTree.parse(ROOT / f"galaxy/tools/{command}.xml")
    line = re.sub(r"@\w+@", lambda token: TOKENS[token[0]], tool.findtext("command"))
    given = set(re.findall(r"--(\w[\w-]*)", " ".join([line, *(p.get("truevalue", "") for p in tool.iter("param"))])))
    given |= {"ungap", "allow-dna", "skip-invalid"} if "$reading." in line else set()
    given |= {"save-proteins", "save-genes"} if "$dna.save_proteins $dna.save_genes" in line else set()
    if command != "gather":
        given |= {option.get("value") for option in tool.iterfind(".//param[@name='formats']/option")}
        given |= {option.get("value") for option in tool.iterfind(".//param[@name='kind']/option")} - {"none"}
    assert given == taken - {"quiet", "verbose", "restart", "cache", "device"}


def test_the_wrappers_default_model_is_that_of_searches():
    assert TOKENS["@DEFAULT_MODEL@"] == default_space().weights.id


@pytest.mark.parametrize(("file", "motif"), [("sh3.cavs", "sh3")])
def test_a_dictionary_of_a_released_format_still_opens(data, file, motif):
    assert [each.id for each in Dictionary.load(data / file).motifs] == [motif]
