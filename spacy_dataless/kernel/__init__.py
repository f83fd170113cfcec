"""The compiled loops that take UTF-8 bytes to scores.

`words` finds the words, `terms` looks them up, `context` adds pairs and negations, `counts` counts
them, and `scores` sums and decides. They allocate nothing and release the interpreter lock, so
threads can share a model. An unsigned index spares the test for a negative one.
"""
