"""A scan's results on their way to files: saved as they come, so that the scan can resume, and published at its end."""
