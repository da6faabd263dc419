"""Converts the stays of the PhysioNet/Computing in Cardiology Challenge 2012 to OMOP tables."""
