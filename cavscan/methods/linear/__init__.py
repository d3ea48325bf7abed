"""Short linear motifs: how the profile method learns those that an alignment of CAVs would not find."""
