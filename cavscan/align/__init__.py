"""Align: features and columns in, hits out. Nothing here knows a model."""
