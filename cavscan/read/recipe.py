"""A YAML recipe for a dictionary."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from string import Template
from typing import Any, Literal

import yaml

from cavscan.core import Example, Motif
from cavscan.errors import InputError
from cavscan.read.clans import read_clans
from cavscan.read.examples import read_examples
from cavscan.read.exclusions import without_listed
from cavscan.read.families import read_facts
from cavscan.read.names import motif_of_file
from cavscan.read.profiles import READERS, ProfileFile, list_profiles
from cavscan.system.files import PathLike, numbered_lines
from cavscan.system.text import CONTROL, comma_list

_SOURCE_KEYS = ("fasta", "annotations", "name", "feature_type", "note", "exclude_labels")
_NUMBERS = ("layer", "max_examples", "residues_per_motif")
_FACTS = ("types", "interpro_names", "go_terms")
_FILES = ("fasta", "annotations", *READERS, "clans", *_FACTS, "negatives", "exclude")


@dataclass(frozen=True)
class Recipe:
    sources: list[dict[str, Any]]
    """In order of preference. Each is keyword arguments for `read_examples`, or one of READERS with its file."""
    name: str = ""
    version: str = "1"
    model: str | None = None
    layer: int | None = None
    method: Literal["profile", "window"] = "profile"
    max_examples: int | None = None
    residues_per_motif: int = 0
    clans: str | None = None
    types: str | None = None
    interpro_names: str | None = None
    go_terms: str | None = None
    negatives: str | None = None
    exclude: list[str] = field(default_factory=list)
    """Files that list the ids of proteins not to train on."""

    @property
    def files(self) -> list[str | None]:
        named = (source.get(key) for source in self.sources for key in ("fasta", "annotations", *READERS))
        return [self.clans, self.types, self.interpro_names, self.go_terms, self.negatives, *self.exclude, *named]

    def examples(self) -> list[Example]:
        """The examples of every source. A motif takes its name from the clans file, or else from its first source."""
        return [example for found in self._examples_by_source() for example in found]

    def material(self) -> tuple[list[Example], list[ProfileFile]]:
        """What each motif is made from: the first source that has it or, if that has examples, all that have."""
        known = read_clans(self.clans) if self.clans else None
        examples: list[Example] = []
        files: list[ProfileFile] = []
        for source, found in zip(self.sources, self._examples_by_source(), strict=True):
            taken = {entry.motif.id for file in files for entry in file.entries}
            examples += (each for each in found if each.motif.id not in taken)
            for kind in READERS.keys() & source:
                taken |= {each.motif.id for each in examples}
                file = list_profiles(kind, source[kind], known)
                files.append(replace(file, entries=[each for each in file.entries if each.motif.id not in taken]))
        motifs = {each.motif.id: each.motif for each in examples}
        motifs |= {each.motif.id: each.motif for file in files for each in file.entries}
        motifs = dict(zip(motifs, self.described([*motifs.values()]), strict=True))
        for file in files:
            file.entries[:] = (each._replace(motif=motifs[each.motif.id]) for each in file.entries)
        return [replace(each, motif=motifs[each.motif.id]) for each in examples], files

    def described(self, motifs: Sequence[Motif]) -> list[Motif]:
        """The motifs with their types, InterPro entries and GO terms."""
        facts = read_facts((motif.id for motif in motifs), self.types, self.interpro_names, self.go_terms)
        given = {name: {key: value for key, value in each._asdict().items() if value} for name, each in facts.items()}
        return [replace(motif, **given.get(motif.id, {})) for motif in motifs]

    def _examples_by_source(self) -> list[list[Example]]:
        motifs: dict[str, Motif] = read_clans(self.clans) if self.clans else {}
        groups: list[list[Example]] = [[] for _ in self.sources]
        named_after: dict[str, str] = {}
        for source, group in zip(self.sources, groups, strict=True):
            if "fasta" not in source:
                continue
            found, file = read_examples(**source), source.get("annotations", source["fasta"])
            motif = motif_of_file(file).id
            unnamed = "name" not in source and any(example.motif.id == motif for example in found)
            if unnamed and named_after.setdefault(motif, file) != file:
                cause = f"its motif would be {motif}, like that of {named_after[motif]}; give each source a name"
                raise InputError(f"{cause}, the same one if they are one motif", file)
            group += (replace(each, motif=motifs.setdefault(each.motif.id, each.motif)) for each in found)
        examples = [example for group in groups for example in group]
        kept = {example.protein for example in without_listed(examples, self.exclude if examples else ())}
        return [[example for example in group if example.protein in kept] for group in groups]


def read_recipe(path: PathLike, variables: Mapping[str, str]) -> Recipe:
    """Paths count from the recipe's folder, and `$NAME` in one stands for `variables[NAME]`."""

    def require(condition: object, node: yaml.Node, cause: str) -> None:
        if not condition:
            raise InputError(cause, path, node.start_mark.line + 1)

    def scalar(key: str, node: yaml.Node) -> Any:
        text = node.value if isinstance(node, yaml.ScalarNode) else ""
        require(text.strip() and not CONTROL.search(text), node, f"{key} takes one line of text")
        require(key != "method" or text in ("profile", "window"), node, "method is profile or window")
        if key in _NUMBERS:
            require(text.isdecimal() and len(text) < 10 and int(text), node, f"{key} takes a whole number above 0")
            return int(text)
        if key in _FILES:
            require(Template(text).is_valid(), node, "a $ in a path is written $$")
            for name in Template(text).get_identifiers():
                require(name in variables, node, f"${name} is not set: give --set {name}=FOLDER")
            return str(Path(path).parent / Template(text).substitute(variables))
        return text

    def value(key: str, node: yaml.Node) -> Any:
        items = node.value if isinstance(node, yaml.SequenceNode) else [node]
        if key == "sources":
            require(items, node, "sources is empty")
            return [source(item) for item in items]
        if key == "exclude_labels":
            return [label for item in items for label in comma_list(scalar("a label", item))]
        return [scalar(key, item) for item in items] if key == "exclude" else scalar(key, node)

    def source(node: yaml.Node) -> dict[str, Any]:
        keys = [name.value for name, _ in node.value] if isinstance(node, yaml.MappingNode) else []
        if kinds := [kind for kind in READERS if kind in keys]:
            require(len(keys) == 1, node, f"a source with {kinds[0]} takes no other key")
            return mapping(node, kinds[0])
        return mapping(node, *_SOURCE_KEYS)

    def mapping(node: yaml.Node, *known: str) -> dict[str, Any]:
        """The first known key is required."""
        require(isinstance(node, yaml.MappingNode), node, f"expected `key: value` lines, {known[0]} among them")
        nodes: dict[str, yaml.Node] = {}
        for name, child in node.value:
            require((key := scalar("a key", name)) in known, name, f"{key[:40]!r} is not one of {', '.join(known)}")
            require(key not in nodes, name, f"{key!r} is given twice")
            nodes[key] = child
        values = {key: value(key, child) for key, child in nodes.items() if child.tag != "tag:yaml.org,2002:null"}
        require(known[0] in values, node, f"{known[0]} is missing")
        return values

    # Nodes keep each value as it was typed, so that version 1.10 does not become the number 1.1.
    try:
        root = yaml.compose("\n".join(line for _, line in numbered_lines(path)), yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        cause, mark = getattr(error, "problem", str(error).splitlines()[0]), getattr(error, "problem_mark", None)
        raise InputError(f"not YAML: {cause}", path, mark and mark.line + 1) from None
    if root is None:
        raise InputError("the recipe is empty", path)
    return Recipe(**mapping(root, *(each.name for each in fields(Recipe))))
