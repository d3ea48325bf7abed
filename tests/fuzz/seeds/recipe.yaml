# Every key, in both of YAML's styles.
name: mine
version: "1.10"
model: 8M
layer: 6
method: window
max_examples: 40
residues_per_motif: 2400
clans: $DATA/clans.tsv
negatives: ${DATA}/no-domains.faa
exclude: [$DATA/blocks.bed]
sources:
  - {fasta: &whole $DATA/sh3-proteins.faa, annotations: $DATA/sh3.bed, exclude_labels: [partial, 'a b']}
  - fasta: $DATA/sh3.sto
    name: >-
      my SH3
  - {fasta: *whole, name: whole}
  - {fasta: $DATA/uniprot-new.txt, feature_type: DOMAIN}
  - hmm: $DATA/two.hmm
  - {consensus: $DATA/sh3.faa}
