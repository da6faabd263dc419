"""Runs jobs in local processes or on a Dask cluster, behind one protocol."""
