"""Oracles, and the file of their answers."""
