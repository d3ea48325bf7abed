"""Files, text and threads: what every stage needs of the machine."""
