"""Judge: hits in, calls out."""
