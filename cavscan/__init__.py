"""Find motifs and domains in proteins with a language model and a dictionary of concept activation vectors."""

import importlib
from typing import TYPE_CHECKING

__version__ = "0.8.0"

if TYPE_CHECKING:
    from cavscan.analysis.evaluation import evaluate as evaluate
    from cavscan.completion import download_pfam as download_pfam
    from cavscan.core import Call as Call
    from cavscan.core import Example as Example
    from cavscan.core import Hit as Hit
    from cavscan.core import Motif as Motif
    from cavscan.core import Protein as Protein
    from cavscan.core import Result as Result
    from cavscan.dictionary import Dictionary as Dictionary
    from cavscan.discover import Discoverer as Discoverer
    from cavscan.discover import Discovery as Discovery
    from cavscan.discovered import SharedMotif as SharedMotif
    from cavscan.dna.reading import read_genes as read_genes
    from cavscan.errors import CavscanError as CavscanError
    from cavscan.figures.architectures import plot_architectures as plot_architectures
    from cavscan.figures.heatmap import plot_heatmap as plot_heatmap
    from cavscan.figures.itol import write_itol as write_itol
    from cavscan.formats.dataframe import to_dataframe as to_dataframe
    from cavscan.index import Index as Index
    from cavscan.index.swissprot import download_swissprot as download_swissprot
    from cavscan.ranking import Ranking as Ranking
    from cavscan.read.annotations import read_regions as read_regions
    from cavscan.read.examples import read_examples as read_examples
    from cavscan.read.fasta import read_proteins as read_proteins
    from cavscan.report.logo import plot_logo as plot_logo
    from cavscan.scan import Scanner as Scanner
    from cavscan.search import Searcher as Searcher
    from cavscan.search.uncalled import uncalled_stretches as uncalled_stretches
    from cavscan.tally import Tally as Tally
    from cavscan.train import Trainer as Trainer

# Imported on first use, so that the command line starts quickly.
_HOMES = {
    **dict.fromkeys(("Call", "Example", "Hit", "Motif", "Protein", "Result"), "core"),
    "CavscanError": "errors",
    "Dictionary": "dictionary",
    "Discoverer": "discover",
    "Discovery": "discover",
    "Index": "index",
    "Ranking": "ranking",
    "Scanner": "scan",
    "Searcher": "search",
    "SharedMotif": "discovered",
    "Tally": "tally",
    "Trainer": "train",
    "download_swissprot": "index.swissprot",
    "download_pfam": "completion",
    "evaluate": "analysis.evaluation",
    "plot_architectures": "figures.architectures",
    "plot_heatmap": "figures.heatmap",
    "plot_logo": "report.logo",
    "read_examples": "read.examples",
    "read_genes": "dna.reading",
    "read_proteins": "read.fasta",
    "read_regions": "read.annotations",
    "to_dataframe": "formats.dataframe",
    "uncalled_stretches": "search.uncalled",
    "write_itol": "figures.itol",
}
__all__ = [*_HOMES]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'cavscan' has no attribute {name!r}")
    return getattr(importlib.import_module(f"cavscan.{_HOMES[name]}"), name)
