"""The compiled loops that take UTF-8 bytes to scores.

`words` finds the words, `terms` looks them up and counts them, `context` adds pairs and negations,
and `scores` sums and decides. They allocate nothing and release the interpreter lock, so threads
can share a model.
"""
