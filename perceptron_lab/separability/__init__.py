"""Decide whether two classes are linearly separable, with a certificate: `explain`."""
