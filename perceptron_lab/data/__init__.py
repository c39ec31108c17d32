"""Turn a file, a DataFrame or a pair (X, y) into a Dataset."""
