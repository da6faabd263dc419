"""The Python library that the dbt Python models call. docs/architecture.md describes its layers."""
