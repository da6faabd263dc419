"""Importers that write open data sets as OMOP tables."""
