"""Downloads the challenge's files and reads them as text."""

import gzip
import tarfile
import zlib
from collections.abc import Iterator, Sequence
from http.client import HTTPException
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.request import urlopen

from wardcast.exceptions import ValidationError

BASE_URL = "https://physionet.org/files/challenge-2012/1.0.0/"
SET_NAMES = ("a", "b", "c")


class SourceFile(NamedTuple):
    file_type: str
    name: str
    text: str


def download_sets(base_url: str, set_names: Sequence[str], directory: Path) -> Path:
    for set_name in set_names:
        for name in (f"Outcomes-{set_name}.txt", f"set-{set_name}.tar.gz"):
            file_url = f"{base_url.rstrip('/')}/{name}"
            print(f"Downloading {file_url}", flush=True)
            try:
                with urlopen(file_url, timeout=60) as response:
                    # read() without a size raises IncompleteRead on a truncated response. Chunked reads do
                    # not.
                    (directory / name).write_bytes(response.read())
            except (OSError, HTTPException, ValueError) as error:
                raise ValidationError(
                    f"Could not download {file_url}: {error}. "
                    "Try again, or download the files manually and set --source to their directory."
                ) from error
    return directory


def find_sets(directory: Path) -> list[str]:
    """Return the sets that have any file in `directory`, so that an incomplete set raises an error later."""
    name_templates = ("Outcomes-{}.txt", "set-{}.tar.gz", "set-{}")
    set_names = [
        set_name
        for set_name in SET_NAMES
        if any((directory / template.format(set_name)).exists() for template in name_templates)
    ]
    if not set_names:
        raise ValidationError(
            f"{directory} is not a directory of challenge files, such as set-a.tar.gz and Outcomes-a.txt."
        )
    return set_names


def read_sets(directory: Path, set_names: Sequence[str]) -> Iterator[SourceFile]:
    for set_name in set_names:
        outcomes_path = directory / f"Outcomes-{set_name}.txt"
        if not outcomes_path.is_file():
            raise ValidationError(
                f"{outcomes_path} is missing. Add it, or exclude set {set_name} with --sets."
            )
        yield decode_file("outcomes", outcomes_path.name, outcomes_path.read_bytes())

        # Archives created on macOS contain an AppleDouble file (._name) for each file.
        records = [
            decode_file("record", f"set-{set_name}/{name}", content)
            for name, content in read_record_files(directory, set_name)
            if name.endswith(".txt") and not name.startswith(".")
        ]
        if not records:
            raise ValidationError(
                f"set-{set_name} in {directory} contains no record files, such as 132539.txt."
            )
        yield from records


def read_record_files(directory: Path, set_name: str) -> Iterator[tuple[str, bytes]]:
    """Yield the name and content of each file in a set's archive, or else in its extracted directory.

    Nothing is extracted to disk.
    """
    archive_path, extracted_directory = directory / f"set-{set_name}.tar.gz", directory / f"set-{set_name}"
    if archive_path.is_file():
        try:
            # tarfile stops reading before the gzip checksum, so it would not detect corruption.
            with tarfile.open(
                fileobj=BytesIO(gzip.decompress(archive_path.read_bytes())), mode="r:"
            ) as archive:
                for member in archive:
                    if member.isfile() and (content := archive.extractfile(member)):
                        yield PurePosixPath(member.name).name, content.read()
        except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise ValidationError(
                f"{archive_path.name} is corrupt or truncated. Download it again."
            ) from error
    elif extracted_directory.is_dir():
        yield from ((path.name, path.read_bytes()) for path in extracted_directory.glob("*.txt"))
    else:
        raise ValidationError(f"{archive_path} is missing. Add it, or exclude set {set_name} with --sets.")


def decode_file(file_type: str, name: str, content: bytes) -> SourceFile:
    try:
        return SourceFile(file_type, name, content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise ValidationError(f"{name} is not UTF-8 text. Use the file as PhysioNet publishes it.") from error
