# The dictionary whose CAVs teach the small encoder. It saw no protein that is reported on or set aside for tuning.
name: teacher
model: 35M
max_examples: 40
residues_per_motif: 2400
clans: $DATA/pfam/Pfam-A.clans.tsv.gz
exclude: [$DATA/pfam/near-dev.txt, $DATA/life/near-life-dev.txt, set-aside.tsv]
sources:
  - {fasta: $DATA/pfam/human-train.faa.gz, annotations: $DATA/pfam/human-train.bed.gz, exclude_labels: partial}
  - {fasta: $DATA/pfam/other-species.faa.gz, annotations: $DATA/pfam/other-species.bed.gz, exclude_labels: partial}
