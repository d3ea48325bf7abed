"""The default method: each protein is embedded once, and a motif is a row of CAVs that is aligned to it."""
