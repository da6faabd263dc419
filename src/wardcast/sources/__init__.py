"""Discovery and dialect detection for input files. DuckDB reads the rows, as the manifest directs."""
