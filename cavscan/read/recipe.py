"""A YAML recipe for a dictionary."""

import string
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import yaml

from cavscan.core import Example, Motif
from cavscan.errors import InputError
from cavscan.read.clans import read_clans
from cavscan.read.examples import read_examples
from cavscan.read.exclusions import without_listed
from cavscan.read.names import motif_of_file
from cavscan.system.files import PathLike, numbered_lines
from cavscan.system.text import CONTROL, comma_list

_TEXTS = ("name", "version", "model", "method", "clans", "negatives")
_NUMBERS = ("layer", "max_examples", "residues_per_motif")
_SOURCE_TEXTS = ("fasta", "annotations", "name", "feature_type", "note")
_FILES = ("fasta", "annotations", "clans", "negatives", "exclude")


@dataclass(frozen=True)
class Recipe:
    sources: list[dict[str, Any]]
    """Keyword arguments for `read_examples`."""
    name: str = ""
    version: str = "1"
    model: str | None = None
    layer: int | None = None
    method: Literal["profile", "window"] = "profile"
    max_examples: int | None = None
    residues_per_motif: int = 0
    clans: str | None = None
    negatives: str | None = None
    exclude: list[str] = field(default_factory=list)
    """Files that list the ids of proteins not to train on."""

    @property
    def files(self) -> list[str | None]:
        named = (source.get(key) for source in self.sources for key in ("sequences", "annotations"))
        return [self.clans, self.negatives, *self.exclude, *named]

    def examples(self) -> list[Example]:
        """The examples of every source. A motif takes its name from the clans file, or else from its first source."""
        motifs: dict[str, Motif] = read_clans(self.clans) if self.clans else {}
        examples: list[Example] = []
        named_after: dict[str, str] = {}
        for source in self.sources:
            found, file = read_examples(**source), source.get("annotations", source["sequences"])
            motif = motif_of_file(file).id
            unnamed = "name" not in source and any(example.motif.id == motif for example in found)
            if unnamed and named_after.setdefault(motif, file) != file:
                cause = f"its motif would be {motif}, like that of {named_after[motif]}; give each source a name"
                raise InputError(f"{cause}, the same one if they are one motif", file)
            examples += (replace(each, motif=motifs.setdefault(each.motif.id, each.motif)) for each in found)
        return without_listed(examples, self.exclude)


class _Reader:
    def __init__(self, path: PathLike, variables: Mapping[str, str]) -> None:
        self.path, self.variables = path, variables

    def error(self, node: yaml.Node, cause: str) -> InputError:
        return InputError(cause, self.path, node.start_mark.line + 1)

    def text(self, key: str, node: yaml.Node) -> str:
        if not isinstance(node, yaml.ScalarNode) or not node.value.strip() or CONTROL.search(node.value):
            raise self.error(node, f"{key} takes one line of text")
        if key not in _FILES:
            return str(node.value)
        try:
            file = Path(string.Template(node.value).substitute(self.variables))
        except KeyError as error:
            raise self.error(node, f"${error.args[0]} is not set: give --set {error.args[0]}=FOLDER") from None
        except ValueError:
            raise self.error(node, "a $ in a path is written $$") from None
        return str(Path(self.path).parent / file)

    def items(self, node: yaml.Node) -> list[yaml.Node]:
        return node.value if isinstance(node, yaml.SequenceNode) else [node]

    def mapping(self, node: yaml.Node, known: tuple[str, ...], needed: str) -> dict[str, yaml.Node]:
        if not isinstance(node, yaml.MappingNode):
            raise self.error(node, f"expected `key: value` lines, {needed} among them")
        found = {}
        for name, value in node.value:
            if (key := self.text("a key", name)) not in known or key in found:
                cause = "is given twice" if key in found else f"is not one of {', '.join(known)}"
                raise self.error(name, f"{key[:40]!r} {cause}")
            found[key] = value
        found = {key: value for key, value in found.items() if value.tag != "tag:yaml.org,2002:null"}
        if needed not in found:
            raise self.error(node, f"{needed} is missing")
        return found

    def source(self, node: yaml.Node) -> dict[str, Any]:
        keys = self.mapping(node, (*_SOURCE_TEXTS, "exclude_labels"), "fasta")
        source: dict[str, Any] = {key: self.text(key, keys[key]) for key in _SOURCE_TEXTS if key in keys}
        if "exclude_labels" in keys:
            texts = (self.text("a label", item) for item in self.items(keys["exclude_labels"]))
            source["exclude_labels"] = [label for text in texts for label in comma_list(text)]
        source["sequences"] = source.pop("fasta")
        return source

    def recipe(self, node: yaml.Node) -> Recipe:
        keys = self.mapping(node, ("sources", *_TEXTS, *_NUMBERS, "exclude"), "sources")
        values: dict[str, Any] = {key: self.text(key, keys[key]) for key in (*_TEXTS, *_NUMBERS) if key in keys}
        for key in values.keys() & _NUMBERS:
            if not (values[key].isdecimal() and len(values[key]) < 10 and int(values[key])):
                raise self.error(keys[key], f"{key} takes a whole number above 0")
            values[key] = int(values[key])
        if values.get("method", "profile") not in ("profile", "window"):
            raise self.error(keys["method"], "method is profile or window")
        if "exclude" in keys:
            values["exclude"] = [self.text("exclude", item) for item in self.items(keys["exclude"])]
        if not (sources := self.items(keys["sources"])):
            raise self.error(keys["sources"], "sources is empty")
        return Recipe([self.source(item) for item in sources], **values)


def read_recipe(path: PathLike, variables: Mapping[str, str]) -> Recipe:
    """Paths count from the recipe's folder, and `$NAME` in one stands for `variables[NAME]`."""
    # Nodes keep each value as it was typed, so that version 1.10 does not become the number 1.1.
    try:
        node = yaml.compose("\n".join(line for _, line in numbered_lines(path)), yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        raise InputError(
            f"not YAML: {error.problem}", path, error.problem_mark.line + 1 if error.problem_mark else None
        ) from None
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        raise InputError(f"not YAML: {str(error).splitlines()[0]}", path) from None
    if node is None:
        raise InputError("the recipe is empty", path)
    return _Reader(path, variables).recipe(node)
