"""The method of the paper: windows are embedded alone, mean-pooled, and multiplied by one CAV a motif."""
