"""One module per learner. registry.py lists those that a study can name."""
