"""Figures of many genomes or many proteins."""
