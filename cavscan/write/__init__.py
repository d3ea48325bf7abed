"""Write: results on their way to files, saved as they come so that a job can resume, and published at its end."""
