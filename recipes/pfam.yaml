# What the shipped dictionary is made from. rebuild.py corrects these examples, adds to them, and builds it.
name: pfam
version: "2027.03"
max_examples: 30
residues_per_motif: 1800
clans: $DATA/pfam/Pfam-A.clans.tsv.gz
types: $DATA/meta/pfam-types.tsv.gz
interpro_names: $DATA/meta/interpro107-names.tsv.gz
go_terms: $DATA/meta/pfam2go-2026-03-02.txt.gz
sources:
  - {fasta: $DATA/pfam/human-train.faa.gz, annotations: $DATA/pfam/human-train.bed.gz, exclude_labels: partial}
  - {fasta: $DATA/pfam/other-species.faa.gz, annotations: $DATA/pfam/other-species.bed.gz, exclude_labels: partial}
  - {fasta: $DATA/pfam/human-dev.faa.gz, annotations: $DATA/pfam/human-dev.bed, exclude_labels: partial}
  - {fasta: $DATA/life/life-train.faa.gz, annotations: $DATA/life/life-train.bed.gz, exclude_labels: partial}
  - {fasta: $DATA/life/life-dev.faa.gz, annotations: $DATA/life/life-dev.bed, exclude_labels: partial}
  - {hmm: $DATA/families/new-families.hmm.gz}
  - {hmm: $DATA/families/more-families.hmm.gz}
  - {consensus: $DATA/families/consensus.faa.gz}
