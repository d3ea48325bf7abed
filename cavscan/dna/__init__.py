"""Proteins from DNA. Each knows its coding sequence, so that its calls and hits have a place on the contig.

`prodigal` and `frames` find genes, `annotated` takes a file's own, and `code` translates. `reading` streams a file
through one of them, and `source` does that ahead of a command's work.
"""
