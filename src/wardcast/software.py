"""The source code, library versions and processor that a fitted or cached result depends on."""

import hashlib
import platform
from functools import cache
from importlib import metadata
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_info

# The import name of each library -> the distributions that can provide it.
LIBRARIES = {
    "lightgbm": ["lightgbm"],
    "numpy": ["numpy"],
    "pyod": ["pyod"],
    "scipy": ["scipy"],
    "sklearn": ["scikit-learn"],
    "xgboost": ["xgboost", "xgboost-cpu"],
}
# Glob patterns, relative to the package, of the code that determines a model's parameters.
ML_CODE = ("config.py", "disclosure.py", "ml/**/*.py")


def read_source_code(patterns: tuple[str, ...]) -> list[str]:
    root = Path(__file__).parent
    return [path.read_text(encoding="utf-8") for pattern in patterns for path in sorted(root.glob(pattern))]


def get_library_versions() -> dict[str, str]:
    """Read the versions from package metadata, because importing the libraries takes seconds."""
    return {"wardcast": metadata.version("wardcast")} | {
        library: distribution.version
        for library, names in LIBRARIES.items()
        for name in names
        for distribution in metadata.distributions(name=name)
    }


@cache
def get_software_versions() -> dict[str, str]:
    """Return the versions that two machines must share for a job to give the same result on both.

    The result is cached, so a process that runs older code does not report the files that replaced it.
    """
    code = "\0".join(read_source_code((*ML_CODE, "metrics/*.py", "parallel/*.py")))
    return get_library_versions() | {
        "Python": ".".join(platform.python_version_tuple()[:2]),
        "wardcast code": hashlib.sha256(code.encode()).hexdigest()[:12],
    }


def describe_processor() -> str:
    """Return the instruction sets by which NumPy and BLAS choose routines, which round differently."""
    blas = {str(pool.get("architecture")) for pool in threadpool_info() if pool["user_api"] == "blas"}
    extensions = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    return " ".join([platform.system(), platform.machine(), *sorted(blas), *extensions])
