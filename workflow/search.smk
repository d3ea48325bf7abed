"""Index a FASTA file in parts, and search the parts as one database. docs/large-jobs.md lists the settings."""

import os
import shlex

from snakemake.exceptions import WorkflowError
from snakemake.utils import min_version

min_version("8.0")

NAMES = {
    "tsv": "hits.tsv",
    "blast-tab": "hits.m8",
    "domtblout": "hits.domtblout",
    "bed": "hits.bed",
    "gff3": "hits.gff3",
    "pairs": "pairs.txt",
    "a3m": "hits.a3m",
    "stockholm": "hits.sto",
    "save-motifs": "motifs.cavs",
}
SETTINGS = ("proteins", "queries", "outdir", "parts", "outputs", "split_options", "index_options", "search_options", "cavscan")


def words(key, default=""):
    return shlex.join(shlex.split(config.get(key, default)))


KINDS = config.get("outputs", "tsv")
KINDS = KINDS.split(",") if isinstance(KINDS, str) else KINDS
if unknown := (set(config) - set(SETTINGS)) | (set(KINDS) - set(NAMES)):
    raise WorkflowError(f"unknown setting or output: {', '.join(sorted(unknown))}")
if "proteins" not in config:
    raise WorkflowError("name the FASTA file: --config proteins=FILE")

OUT = str(config.get("outdir", "results")).rstrip("/")
PARTS = [f"part-{number:04}" for number in range(1, int(config.get("parts", 16)) + 1)]
INDEXES = [f"{OUT}/indexes/{len(PARTS)}/{part}.cavi" for part in PARTS]
HITS = [f"{OUT}/{NAMES[kind]}" for kind in KINDS]
CAVSCAN = words("cavscan", "cavscan")


localrules:
    all,


rule all:
    input:
        HITS if "queries" in config else INDEXES,


rule split:
    input:
        config["proteins"],
    output:
        [f"{OUT}/parts/{len(PARTS)}/{part}.faa" for part in PARTS],
    params:
        folder=lambda wildcards, output: os.path.dirname(output[0]),
        parts=len(PARTS),
        options=words("split_options"),
    resources:
        mem_mb=1000,
        runtime=120,
    shell:
        "{CAVSCAN} split {input:q} --out {params.folder:q} --parts {params.parts} {params.options}"


rule index:
    input:
        f"{OUT}/parts/{len(PARTS)}/{{part}}.faa",
    output:
        f"{OUT}/indexes/{len(PARTS)}/{{part}}.cavi",
    params:
        options=words("index_options"),
    threads: 8
    resources:
        mem_mb=lambda wildcards, threads: 2000 + 500 * threads,
        runtime=240,
    shell:
        # split has judged the alphabet of the whole file, and a small part alone can look like DNA.
        "{CAVSCAN} index {input:q} --allow-dna --threads {threads} --out {output:q} {params.options}"


rule search:
    input:
        queries=config.get("queries", []),
        indexes=INDEXES,
    output:
        HITS,
    params:
        outputs=lambda wildcards, output: [f"--{kind}={path}" for kind, path in zip(KINDS, output)],
        options=words("search_options"),
    threads: 8
    resources:
        mem_mb=lambda wildcards, threads: 2000 + 500 * threads,
        runtime=240,
    shell:
        "{CAVSCAN} search {input.queries:q} {input.indexes:q} --threads {threads} {params.outputs:q} {params.options}"
