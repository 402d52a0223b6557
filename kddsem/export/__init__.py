"""Writes the graph out for other programs."""
