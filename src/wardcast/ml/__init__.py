"""Fits models to a feature matrix and predicts out-of-sample risks. docs/models.md describes the method."""
