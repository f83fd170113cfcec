"""Builds the bundled bridges."""
