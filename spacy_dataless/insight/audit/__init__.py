"""What a random sample of answers says about a classifier and its corpus."""
