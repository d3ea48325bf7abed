# As pfam.yaml, without human-dev and the proteins near it or near life-dev. Figures on both come from this dictionary.
name: pfam-held-out
max_examples: 40
residues_per_motif: 2400
clans: $DATA/pfam/Pfam-A.clans.tsv.gz
exclude: [$DATA/pfam/near-dev.txt, $DATA/life/near-life-dev.txt]
sources:
  - {fasta: $DATA/pfam/human-train.faa.gz, annotations: $DATA/pfam/human-train.bed.gz, exclude_labels: partial}
  - {fasta: $DATA/pfam/other-species.faa.gz, annotations: $DATA/pfam/other-species.bed.gz, exclude_labels: partial}
