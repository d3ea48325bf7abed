"""Turn the output of `cavscan download --json` into rows of Galaxy's data tables."""

import json
import sys
from pathlib import Path

installed = json.load(sys.stdin)
tables = {}
if model := installed.get("model"):
    folder = Path(model["path"]).name
    tables["huggingface"] = [
        {
            "value": model["id"],
            "name": folder,
            "pipeline_tag": "fill-mask",
            "domain": "sequence",
            "free_tag": "esm2",
            "version": model["revision"],
            "path": folder,
        }
    ]
if dictionary := installed.get("dictionary"):
    file = Path(dictionary["path"])
    if file.stem == "pfam-a":  # Each release needs a name of its own.
        file = file.rename(file.with_stem(f"pfam-a-{dictionary['version']}-{dictionary['sha256'][:8]}"))
    tables["cavscan_dictionaries"] = [
        {
            "value": file.stem,
            "name": f"{dictionary['name']} {dictionary['version']} (motifs: {dictionary['motifs']:,})",
            "model": dictionary["model"],
            "sha256": dictionary["sha256"],
            "path": file.name,
        }
    ]
if index := installed.get("index"):
    tables["cavscan_indexes"] = [
        {
            "value": f"swissprot-{index['release']}".rstrip("-"),
            "name": f"Swiss-Prot {index['release']}".strip() + f" (proteins: {index['proteins']:,})",
            "path": Path(index["path"]).name,
        }
    ]
json.dump({"data_tables": tables}, sys.stdout)
