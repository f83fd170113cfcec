"""Rebuilding the bundled index from public text. docs/indexes.md describes the sources."""
