"""Stores fitted models as JSON and arrays, and loads and recalibrates them for other sources."""
