"""What is known about words beforehand: the concept index, term vectors and encoders."""
