"""The structure of the dbt project: its layers, its list of result tables, and what dbt docs shows."""

import re
from pathlib import Path

import pytest

from harness import ROOT
from seed_files import read_seed
from sql_builds import parse_project

# A model refs only its own layer and earlier ones. models/ and python_models/ have the same layers.
LAYERS = [
    "config", "dictionary", "demo", "staging", "stays", "events", "episodes", "features", "quality",
    "training", "evaluation", "export", "handover",
]  # fmt: skip


@pytest.fixture(scope="module")
def manifest():
    return parse_project()


def list_models(manifest):
    """Return the models by name, including those that only Spark or PostgreSQL enables."""
    nodes = [*manifest.nodes.values(), *(node for nodes in manifest.disabled.values() for node in nodes)]
    return {node.name: node for node in nodes if node.resource_type == "model"}


@pytest.mark.parametrize("vars_text", ["{omop_path: any}", "{}"], ids=["files", "demo"])
def test_models_ref_only_their_own_or_earlier_layers(vars_text):
    models = list_models(parse_project(vars_text))
    depths = {name: LAYERS.index(Path(node.original_file_path).parts[1]) for name, node in models.items()}
    edges = [(name, ref.name) for name, node in models.items() for ref in node.refs if ref.name in models]
    assert len(edges) > 400
    assert [(child, parent) for child, parent in edges if depths[parent] > depths[child]] == []


def test_python_models_directory_has_no_sql():
    assert list((ROOT / "python_models").rglob("*.sql")) == []


def test_result_tables_are_exactly_the_published_and_visible_models(manifest):
    models = list_models(manifest)
    public = {name for name, node in models.items() if node.schema == "main"}
    # The analysts' copy stores this model, and has `features` as a view of it.
    published = public | {"wardcast_int_study_aggregates"}
    assert {ref.name for ref in models["wardcast_int_result_tables"].refs} == published
    assert {name for name, node in models.items() if node.docs.show} == public


def test_report_reads_no_table_of_episodes_or_people(manifest):
    models = list_models(manifest)
    columns = {
        column for ref in models["wardcast_int_report_tables"].refs for column in models[ref.name].columns
    }
    assert "ci_low" in columns
    assert columns.isdisjoint({"episode_id", "person_id", "visit_occurrence_id"})


def test_every_omop_staging_model_has_its_source(manifest):
    sources_by_model = {
        name.partition("__")[2]: node.sources
        for name, node in list_models(manifest).items()
        if "_stg_omop__" in name
    }
    assert sources_by_model == {
        source.name: [["wardcast_omop", source.name]] for source in manifest.sources.values()
    }


def test_only_generic_tests_are_visible_macros(manifest):
    visible = [
        macro.name
        for macro in manifest.macros.values()
        if macro.package_name == "wardcast" and macro.docs.show
    ]
    assert [name for name in visible if not name.startswith("test_")] == [], "add them to macros/_macros.yml"


def test_every_warning_in_the_seed_is_used_and_every_literal_id_is_in_the_seed():
    sql = "".join(
        path.read_text() for path in (ROOT / "models/evaluation").glob("wardcast_int_*_warnings.sql")
    )
    message_ids = read_seed("warnings")["message_id"]
    prefixes = tuple(re.findall(r"'(\w+_)' \|\| \w+ as message_id", sql))
    assert message_ids.is_unique
    assert [name for name in message_ids if name not in sql and not name.startswith(prefixes)] == []
    assert set(re.findall(r"'(\w+)' as message_id", sql)) <= set(message_ids)


def test_every_built_in_outcome_has_a_label_rule():
    kinds = re.findall(r"'(\w+)': \{'label'", (ROOT / "macros/config/outcomes.sql").read_text())
    sql = (ROOT / "models/episodes/wardcast_int_outcomes.sql").read_text()
    rule = sql.partition("end as has_outcome")[0].rpartition("episodes.*")[2]
    assert "hospital_death" in kinds
    assert [kind for kind in kinds if f"'{kind}'" not in rule] == []
