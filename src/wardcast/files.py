"""Replaces output files atomically, and preserves their permissions."""

import os
import shutil
from pathlib import Path

# The DuckDB file format of the outputs that other programs open. BI tools embed older versions of DuckDB.
STORAGE_VERSION = "v1.0.0"


def replace_file(source: Path, target: Path) -> None:
    """Rename `source` to `target`, with the group, mode and access control list of any existing `target`."""
    if target.exists():
        # Preserve the group too, because the mode's group bits would otherwise apply to other users.
        if source.stat().st_gid != (group_id := target.stat().st_gid):
            shutil.chown(source, group=group_id)
        shutil.copystat(target, source)
        os.utime(source)
    source.replace(target)


def write_file(path: Path, content: bytes, mode: int = 0o666) -> None:
    """Write `content` to `path` atomically. `mode`, masked by the umask, applies only to a new file."""
    path = path.resolve()
    temporary_path = path.with_name(f"{path.name}.tmp")
    temporary_path.unlink(missing_ok=True)
    temporary_path.touch(0o600 if path.exists() else mode, exist_ok=False)
    with temporary_path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    replace_file(temporary_path, path)
