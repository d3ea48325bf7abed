"""Find motifs and domains in proteins with a language model and a dictionary of concept activation vectors."""

__version__ = "0.1.0"
