"""The unit seeds against real exports."""

import duckdb
import pandas as pd
import pytest

from harness import get_real_data_path
from seed_files import explode_units, read_seed


def test_every_unit_concept_from_eunomia_is_a_unit_in_its_vocabulary():
    vocabulary = pd.read_csv(get_real_data_path("synthea27/omop/CONCEPT.csv")).query("domain_id == 'Unit'")
    concept_ids = explode_units("concept_ids").astype(int)
    is_from_eunomia = explode_units("source") == "Eunomia"
    assert list(concept_ids.isin(vocabulary.concept_id)) == list(is_from_eunomia)


@pytest.mark.parametrize(
    "path",
    [
        "eicu_demo/omop/measurement.parquet",
        "icu2012/omop/measurement.parquet",
        "mimic_demo/omop/measurement.csv.gz",
        "sepsis2019/omop/measurement.parquet",
        "synthea27/omop/MEASUREMENT.csv",
    ],
)
def test_every_unit_of_a_measured_variable_in_a_real_export_has_a_conversion(path):
    read_table = duckdb.read_parquet if path.endswith(".parquet") else duckdb.read_csv
    measurements = read_table(str(get_real_data_path(path))).filter("value_as_number is not null")
    stated_units = measurements.select(
        """measurement_concept_id,
        cast(coalesce(unit_concept_id, 0) as text),
        translate(replace(lower(coalesce(unit_source_value, '')), ' ', ''), 'µμ', 'uu')"""
    ).distinct()
    variables = read_seed("variables").query("variable_group in ('vital', 'laboratory')")
    variable_by_concept = read_seed("variable_concepts").merge(variables).set_index("concept_id").variable
    unit_by_concept = {concept_id: unit for unit, concept_id in explode_units("concept_ids").items()}
    unit_by_spelling = {spelling: unit for unit, spelling in explode_units("spellings").items()}
    actual = {
        (variable_by_concept[concept_id], unit_by_concept.get(unit_id) or unit_by_spelling.get(text, text))
        for concept_id, unit_id, text in stated_units.fetchall()
        if concept_id in variable_by_concept and (unit_id, text) != ("0", "")
    }
    convertible = {
        *variables[["variable", "unit"]].itertuples(index=False, name=None),
        *read_seed("conversions")[["variable", "from_unit"]].itertuples(index=False, name=None),
    }
    assert len(actual) > 15
    assert actual - convertible == set()
