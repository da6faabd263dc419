"""Records the code fingerprint, package versions and platform of a build."""

import hashlib
import platform
import re
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

import wardcast
from wardcast.metrics.tables import Columns, Row

COLUMNS: Columns = {"topic": str, "item": str, "value": str}


def compute_library_fingerprint() -> str:
    package_directory = Path(wardcast.__file__).parent
    digest = hashlib.sha256()
    for path in sorted(package_directory.rglob("*.py")):
        digest.update(path.relative_to(package_directory).as_posix().encode())
        digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()


def get_package_versions() -> dict[str, str]:
    """Return the version of each direct, non-optional dependency that is installed."""
    requirements = [
        requirement for requirement in metadata.requires("wardcast") or [] if "extra ==" not in requirement
    ]
    names = {re.split(r"[^\w.-]", requirement)[0] for requirement in requirements}
    return {
        name: distribution.version
        for name in sorted(names)
        for distribution in metadata.distributions(name=name)
    }


def build_rows() -> Iterator[Row]:
    items_by_topic = {
        "code": {
            "wardcast": metadata.version("wardcast"),
            "library_fingerprint": compute_library_fingerprint(),
        },
        "package": get_package_versions(),
        "platform": {
            "python": platform.python_version(),
            "system": platform.system(),
            "processor": platform.machine(),
        },
    }
    for topic, items in items_by_topic.items():
        yield from ({"topic": topic, "item": item, "value": value} for item, value in items.items())
