"""Entry points of the dbt Python models. No other package reads or writes a dbt relation."""
