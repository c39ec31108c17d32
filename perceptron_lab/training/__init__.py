"""Models, the training loop, the learning rules, and the commands `train` and `trace`."""
