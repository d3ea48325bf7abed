"""Showing results to people: the HTML report and figures. Nothing here needs the model."""
