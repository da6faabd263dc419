"""Finds duplicate keys in the settings. dbt's YAML loader keeps the last value, so Jinja cannot see them."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import yaml

from wardcast.exceptions import ValidationError

# The loader that dbt uses. The C and Python loaders differ on tabs, and this one has already parsed the text.
YAML_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def validate_unique_keys(
    project_directory: Path, arguments: Sequence[str], setting_names: Collection[str]
) -> None:
    """Check `--vars` in the command-line `arguments`, and the vars in vars.yml and dbt_project.yml.

    Only `setting_names` and the keys below them are checked: other vars belong to the user's own models.
    """
    documents = [("--vars", value) for option, value in pairwise(arguments) if option == "--vars"]
    documents += [
        ("--vars", argument.removeprefix("--vars="))
        for argument in arguments
        if argument.startswith("--vars=")
    ]
    for path in (project_directory / "vars.yml", project_directory / "dbt_project.yml"):
        if path.is_file():
            documents.append((path.name, path.read_text(encoding="utf-8")))

    for origin, text in documents:
        top_level_keys = setting_names if origin == "--vars" else ["vars"]
        for key_path, first_line, second_line in _find_duplicates(yaml.compose(text, YAML_LOADER), ()):
            var_path = [key for key in key_path if key not in ("vars", "wardcast")]
            if key_path[0] in top_level_keys and (not var_path or var_path[0] in setting_names):
                lines = (
                    f"line {first_line}"
                    if first_line == second_line
                    else f"lines {first_line} and {second_line}"
                )
                raise ValidationError(
                    f"{'.'.join(key_path)} is given twice in {origin}, at {lines}. Keep one."
                )


def _find_duplicates(
    node: yaml.Node | None, parent_path: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], int, int]]:
    """Yield the key path and both line numbers of each duplicate."""
    if isinstance(node, yaml.SequenceNode):
        for index, item in enumerate(node.value):
            yield from _find_duplicates(item, (*parent_path, str(index)))
    elif isinstance(node, yaml.MappingNode):
        line_numbers: dict[str, int] = {}
        for key, value in node.value:
            name, line_number = str(key.value), key.start_mark.line + 1
            if name in line_numbers and name != "<<":
                yield (*parent_path, name), line_numbers[name], line_number
            line_numbers[name] = line_number
            yield from _find_duplicates(value, (*parent_path, name))
