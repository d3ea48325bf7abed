# The 69 families of Shamail and McWhite, from their training set alone.
name: paper
clans: $DATA/pfam/Pfam-A.clans.tsv.gz
sources:
  - {fasta: $DATA/paper/train.faa.gz, annotations: $DATA/paper/train.bed}
