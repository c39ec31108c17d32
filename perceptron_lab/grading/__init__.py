"""Grade a perceptron implementation: from inside its loop (`Watch`), or by calling it (`check`)."""
