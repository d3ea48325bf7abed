"""A Galaxy form allows nothing that its command refuses."""

import argparse
import importlib
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from cavscan import Discoverer
from cavscan.write.parts import MAX_PARTS

TOOLS = Path(__file__).parents[1] / "galaxy/tools"
FORMS = sorted(path.stem for path in TOOLS.glob("*.xml") if path.stem != "macros")
MACROS = {macro.get("name"): macro for macro in ElementTree.parse(TOOLS / "macros.xml").iter("xml")}
TRIED = {
    "integer": ["-1", "0", "1", "2", "3", "100000"],
    "float": ["-1.0", "0.0", "1e-300", "0.5", "1.0", "1.5", "1e9"],
}


def parameters(element):
    """Those that stand for an option, the macros' too."""
    for each in element.iter():
        if each.tag == "expand" and each.get("macro") in MACROS:
            yield from parameters(MACROS[each.get("macro")])
        elif each.tag == "param" and each.get("argument", "").startswith("--"):
            yield each


def form(command):
    return [*parameters(ElementTree.parse(TOOLS / f"{command}.xml").find("inputs"))]


def ranges(param):
    holders = [param, *(MACROS[each.get("macro")] for each in param.findall("expand"))]
    return [param, *(each for holder in holders for each in holder.findall("validator[@type='in_range']"))]


def allows(param, value):
    for limits in ranges(param):
        low, high = float(limits.get("min", "-inf")), float(limits.get("max", "inf"))
        excluded = [bound for bound, side in ((low, "min"), (high, "max")) if limits.get(f"exclude_{side}") == "true"]
        if not low <= float(value) <= high or float(value) in excluded:
            return False
    return True


def accepts(action, value):
    try:
        parsed = (action.type or str)(value)
    except (argparse.ArgumentTypeError, ValueError):
        return False
    return action.choices is None or parsed in action.choices


@pytest.mark.parametrize("command", FORMS)
def test_the_command_takes_every_value_of_its_form(command):
    actions, refused = {}, []
    run = re.findall(r"\bcavscan (\w+) ", ElementTree.parse(TOOLS / f"{command}.xml").find("command").text)
    for name in reversed([command, *run]):
        importlib.import_module(f"cavscan.cli.{name}").configure(parser := argparse.ArgumentParser())
        actions |= parser._option_string_actions
    for param in form(command):
        action, kind = actions[param.get("argument")], param.get("type")
        if kind in TRIED:
            assert any(each.get("min") for each in ranges(param)), f"{action.dest} has no lower limit"
            tried = [*TRIED[kind], *filter(None, map(param.get, ("min", "max", "value")))]
            values = [value for value in tried if allows(param, value)]
            assert values
        else:
            values = [option.get("value") for option in param.findall("option") if option.get("value")]
        refused += [(action.dest, value) for value in values if not accepts(action, value)]
    assert not refused


def test_limits_that_are_checked_after_parsing_are_the_forms_too():
    limits = {(name, param.get("argument")): param for name in ("discover", "split") for param in form(name)}
    Discoverer(min_proteins=int(limits["discover", "--min-proteins"].get("min")))
    assert [allows(limits["split", "--parts"], n) for n in (0, 1, MAX_PARTS, MAX_PARTS + 1)] == [0, 1, 1, 0]
    assert not allows(limits["split", "--residues"], 0)
