"""Explicit semantic analysis: the concept index, and the vectors that it gives to texts."""
