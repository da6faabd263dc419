"""Renders one self-contained HTML report per study from the result tables. It computes no new results."""
