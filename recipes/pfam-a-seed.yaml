# All of Pfam with a larger model, for a machine with a GPU. DATA holds two files of a Pfam release.
name: pfam-a
model: 650M
max_examples: 40
residues_per_motif: 2400
clans: $DATA/Pfam-A.clans.tsv.gz
sources:
  - {fasta: $DATA/Pfam-A.seed.gz}
