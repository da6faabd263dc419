"""The errors of `wardcast dbt`, which it raises before it runs dbt."""

import pytest

from wardcast.cli import main


@pytest.mark.parametrize(
    ("content", "arguments", "expected"),
    [
        (b"omop_path: a", ["--vars", "{}"], "--vars cannot be combined with"),
        (b"omop_path: a", ["--vars={}"], "--vars cannot be combined with"),
        (b"studies:\n  a: 1\n b: 2", [], r"(?s)site.yml is not YAML.*line 3"),
        ("omop_path: a".encode("utf-16"), [], "site.yml is not YAML in UTF-8"),
    ],
)
def test_invalid_settings_file_or_second_vars_exits_with_error(content, arguments, expected, tmp_path):
    (tmp_path / "site.yml").write_bytes(content)
    with pytest.raises(SystemExit, match=expected):
        main(["dbt", str(tmp_path / "site.yml"), "build", *arguments])
