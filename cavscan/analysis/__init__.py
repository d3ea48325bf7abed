"""Setting calls against known annotations, and against those of another program."""
