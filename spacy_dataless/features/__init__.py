"""From text to term counts, in the one way that articles, labels and documents share."""
