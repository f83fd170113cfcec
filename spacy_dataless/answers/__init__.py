"""Oracles, the file of their answers, and the audit."""
