# As pfam.yaml, without human-dev, life-dev and the proteins near them. Figures on both come from this dictionary.
name: pfam-held-out
max_examples: 30
residues_per_motif: 1800
clans: $DATA/pfam/Pfam-A.clans.tsv.gz
types: $DATA/meta/pfam-types.tsv.gz
interpro_names: $DATA/meta/interpro107-names.tsv.gz
go_terms: $DATA/meta/pfam2go-2026-03-02.txt.gz
exclude: [$DATA/pfam/near-dev.txt, $DATA/life/near-life-dev.txt, $DATA/life/near-human-dev.txt]
sources:
  - {fasta: $DATA/pfam/human-train.faa.gz, annotations: $DATA/pfam/human-train.bed.gz, exclude_labels: partial}
  - {fasta: $DATA/pfam/other-species.faa.gz, annotations: $DATA/pfam/other-species.bed.gz, exclude_labels: partial}
  - {fasta: $DATA/life/life-train.faa.gz, annotations: $DATA/life/life-train.bed.gz, exclude_labels: partial}
  - {hmm: $DATA/families/new-families.hmm.gz}
  - {consensus: $DATA/families/consensus.faa.gz}
