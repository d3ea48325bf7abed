"""From protein to genome coordinates.

`features` reads a GFF3 or GTF, `assembly` joins its CDS lines, `genes` finds a protein's coding sequence by id,
`projection` and `tracks` map calls and tracks through it, and `output` writes them by `formats.placed`.
"""
