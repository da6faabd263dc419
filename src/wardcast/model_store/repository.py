"""Writes and reads a model directory. The dbt macros also read its model.json at parse time."""

import hashlib
import io
import json
import re
import tempfile
import zipfile
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from wardcast.exceptions import ValidationError
from wardcast.files import write_file
from wardcast.ml.stack import Stack
from wardcast.model_store.model import DESCRIPTION_SETTINGS, Model, ModelMetadata
from wardcast.model_store.serialization import Arrays, decode, encode

FORMAT = 1
METADATA, STRUCTURE, ARRAYS, CHECKSUMS = "model.json", "structure.json", "arrays.npz", "checksums.txt"


def get_model_directory(model_store: str, study: str, version: str) -> Path:
    """Return the directory of `version`. `study` is percent-encoded as one unique path component."""
    name = re.sub(r"^\.|[. ]$", lambda match: f"%{ord(match[0]):02X}", quote(study, safe=" '"))
    return Path(model_store) / name / version


def save_model(model: Model, directory: Path) -> None:
    """Create `directory` atomically. If it exists, update it and leave its fitted parameters unchanged."""
    if directory.exists():
        update_model(directory, model.metadata["study"], model.baselines)
        return
    files = _serialize_files(model.metadata, *encode([model.ensemble, model.baselines, model.reference]))

    directory.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=directory.parent) as temporary_directory:
        staging_directory = Path(temporary_directory) / directory.name
        staging_directory.mkdir()
        for name, content in files.items():
            write_file(staging_directory / name, content)
        try:
            staging_directory.rename(directory)
        except OSError:
            # A concurrent build may have stored the same version.
            if not directory.exists():
                raise


def update_model(directory: Path, settings: dict[str, Any], baselines: dict[str, Stack]) -> None:
    """Update what the version does not cover: DESCRIPTION_SETTINGS, and any `baselines` not yet stored."""
    old_files = read_files(directory)
    metadata, structure = json.loads(old_files[METADATA]), json.loads(old_files[STRUCTURE])
    descriptions = {name: settings.get(name) for name in DESCRIPTION_SETTINGS}
    new_baselines = {name: stack for name, stack in baselines.items() if name not in structure[1]["items"]}
    if not new_baselines and all(metadata["study"].get(name) == text for name, text in descriptions.items()):
        return
    with np.load(io.BytesIO(old_files[ARRAYS]), allow_pickle=False) as existing:
        encoded, arrays = encode(new_baselines, dict(existing))
    structure[1]["items"] |= encoded["items"]
    files = _serialize_files(metadata | {"study": metadata["study"] | descriptions}, structure, arrays)
    # The model is valid after each write: both sets of checksums are accepted, and the arrays only grow.
    write_file(directory / CHECKSUMS, old_files[CHECKSUMS] + files[CHECKSUMS])
    for name in (ARRAYS, STRUCTURE, METADATA, CHECKSUMS):
        write_file(directory / name, files[name])


def _serialize_files(metadata: ModelMetadata, structure: Any, arrays: Arrays) -> dict[str, bytes]:
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **arrays)
    files = {
        METADATA: (json.dumps(metadata | {"format": FORMAT}, indent=1, sort_keys=True) + "\n").encode(),
        STRUCTURE: json.dumps(structure, separators=(",", ":")).encode(),
        ARRAYS: buffer.getvalue(),
    }
    return files | {
        CHECKSUMS: "".join(_format_checksum_line(*item) + "\n" for item in files.items()).encode()
    }


def load_model(directory: Path) -> Model:
    files = read_files(directory)
    try:
        with np.load(io.BytesIO(files[ARRAYS]), allow_pickle=False) as arrays:
            ensemble, baselines, reference = decode(json.loads(files[STRUCTURE]), dict(arrays))
    except (KeyError, TypeError, ValueError, AttributeError, zipfile.BadZipFile) as error:
        raise _make_corruption_error(directory, "its arrays or structure cannot be decoded") from error
    return Model(json.loads(files[METADATA]), ensemble, baselines, reference)


def read_files(directory: Path) -> dict[str, bytes]:
    """Return the verified content of each file in `directory`.

    Raise ValidationError if the model is absent, has a newer format or is corrupt. The format is checked
    before the checksums because a newer format may have other files.
    """
    if not (directory / METADATA).is_file():
        raise ValidationError(
            f"{directory} has no {METADATA}, so it is not a complete model. Delete it, or copy it again."
        )
    format_match = re.search(rb'^ "format": (\d+)', (directory / METADATA).read_bytes(), re.MULTILINE)
    if format_match and int(format_match[1]) > FORMAT:
        raise ValidationError(
            f"The model in {directory} has format {int(format_match[1])},"
            f" but the newest supported format is {FORMAT}. Upgrade wardcast."
        )
    files = {}
    for name in (CHECKSUMS, METADATA, STRUCTURE, ARRAYS):
        if not (directory / name).is_file():
            raise _make_corruption_error(directory, f"{name} is missing")
        files[name] = (directory / name).read_bytes()
        if name != CHECKSUMS and _format_checksum_line(name, files[name]).encode() not in files[CHECKSUMS]:
            raise _make_corruption_error(directory, f"{name} does not match its checksum")
    return files


def _format_checksum_line(name: str, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()}  {name}"


def _make_corruption_error(directory: Path, detail: str) -> ValidationError:
    return ValidationError(
        f"The model in {directory} is damaged: {detail}. Copy it again, or delete it and fit again."
    )
