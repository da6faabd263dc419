"""Reads the built-in seeds."""

import pandas as pd

from harness import ROOT


def read_seed(name):
    return pd.read_csv(ROOT / f"seeds/wardcast_seed_{name}.csv", keep_default_na=False, na_values=[""])


def explode_units(column):
    """Return the items of a `|`-separated column of the units seed, indexed by unit."""
    return read_seed("units").set_index("unit")[column].dropna().str.split("|").explode()
