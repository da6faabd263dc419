"""The built-in dictionary agrees with itself, with published conversions and with real exports."""

import pandas as pd
import pytest

from seed_files import explode_units, read_seed

# (variable, from_unit, source value, the same quantity in the variable's unit), one for each conversion.
KNOWN_PAIRS = [
    ("albumin", "g/L", 35, 3.5),
    ("alkaline_phosphatase", "µkat/L", 2, 120),
    ("alt", "µkat/L", 0.668, 40),
    ("anion_gap", "mEq/L", 12, 12),
    ("ast", "µkat/L", 0.5, 30),
    ("base_excess", "mEq/L", -3, -3),
    ("bicarbonate", "mEq/L", 24, 24),
    ("bilirubin", "mg/L", 12, 1.2),
    ("bilirubin", "µmol/L", 17.1, 1),
    ("bmi", "ratio", 25, 25),
    ("bun", "mmol/L", 7.14, 20),
    ("calcium", "mEq/L", 5, 10),
    ("calcium", "mg/L", 95, 9.5),
    ("calcium", "mmol/L", 2.5, 10),
    ("chloride", "mEq/L", 100, 100),
    ("cholesterol", "g/L", 2, 200),
    ("cholesterol", "mmol/L", 5.17, 200),
    ("creatinine", "mg/L", 10, 1),
    ("creatinine", "µmol/L", 88.4, 1),
    ("crp", "mg/dL", 0.5, 5),
    ("direct_bilirubin", "mg/L", 3, 0.3),
    ("direct_bilirubin", "µmol/L", 5.13, 0.3),
    ("etco2", "kPa", 5.33, 40),
    ("fibrinogen", "g/L", 2, 200),
    ("fio2", "%", 40, 0.4),
    ("fio2", "ratio", 0.4, 0.4),
    ("glucose", "g/L", 1.26, 126),
    ("glucose", "mmol/L", 5.55, 100),
    ("hba1c", "mmol/mol", 53, 7),
    ("hba1c", "mmol/mol", 86, 10),
    ("height", "ft", 6, 182.9),
    ("height", "in", 72, 182.9),
    ("height", "m", 1.7, 170),
    ("height", "mm", 1700, 170),
    ("hematocrit", "fraction", 0.45, 45),
    ("hematocrit", "ratio", 0.45, 45),
    ("hemoglobin", "g/L", 140, 14),
    ("hemoglobin", "mmol/L", 8.69, 14),
    ("inr", "units", 2.5, 2.5),
    ("lactate", "mEq/L", 2, 2),
    ("lactate", "mg/dL", 18, 2),
    ("magnesium", "mEq/L", 2, 2.43),
    ("magnesium", "mmol/L", 1, 2.43),
    ("oxygen_flow", "mL/min", 500, 0.5),
    ("paco2", "kPa", 5.33, 40),
    ("pao2", "kPa", 8, 60),
    ("ph", "units", 7.4, 7.4),
    ("phosphate", "mg/L", 35, 3.5),
    ("phosphate", "mmol/L", 1.13, 3.5),
    ("platelets", "/µL", 150_000, 150),
    ("platelets", "10^4/µL", 15, 150),
    ("platelets", "g/L", 150, 150),  # G/L, giga per litre, has the same normalized spelling as g/L.
    ("potassium", "mEq/L", 4, 4),
    ("sao2", "fraction", 0.95, 95),
    ("sodium", "mEq/L", 140, 140),
    ("spo2", "fraction", 0.95, 95),
    ("temperature", "°F", 98.6, 37),
    ("troponin_i", "ng/L", 40, 0.04),
    ("troponin_t", "ng/L", 14, 0.014),
    ("urine_output", "L", 1.5, 1500),
    ("wbc", "/µL", 9000, 9),
    ("wbc", "10^4/µL", 0.9, 9),
    ("wbc", "g/L", 9, 9),
    ("weight", "g", 3500, 3.5),
    ("weight", "lb", 154.3, 70),
    ("weight", "oz", 2469, 70),
]


def get_role_concepts(role):
    roles = read_seed("concept_roles")
    return set(roles.concept_id[roles.role == role])


def get_variable_concepts(*variables):
    concepts = read_seed("variable_concepts")
    return set(concepts.concept_id[concepts.variable.isin(variables)])


def convert_value(value, conversion):
    return (value - conversion["subtract"]) * conversion.multiply_by / conversion.divide_by


def test_every_recorded_variable_has_concepts_and_no_other_has():
    recorded = read_seed("variables").query("variable_group in ('vital', 'laboratory', 'event')")
    assert set(read_seed("variable_concepts").variable) == set(recorded.variable)


def test_no_concept_or_spelling_has_two_meanings():
    assert read_seed("variable_concepts").concept_id.is_unique
    assert explode_units("concept_ids").is_unique
    assert explode_units("spellings").is_unique
    assert read_seed("groups").concept_id.is_unique
    assert not read_seed("concept_roles").duplicated(["role", "concept_id"]).any()


@pytest.mark.parametrize(
    ("role", "other_role"),
    [
        ("billing", "bedside_diagnosis"),
        ("drug_administration", "drug_order"),
        ("noninvasive_mode", "standby_mode"),
        ("died", "still_a_patient"),
    ],
)
def test_exclusive_roles_are_disjoint(role, other_role):
    concepts, other_concepts = get_role_concepts(role), get_role_concepts(other_role)
    assert concepts
    assert other_concepts
    assert concepts.isdisjoint(other_concepts)


def test_any_specimen_concepts_are_a_proper_subset_of_their_variables_concepts():
    assert set() < get_role_concepts("any_specimen") < get_variable_concepts("pao2", "sao2")


@pytest.mark.parametrize("name", ["concept_roles", "variable_concepts", "coded_values"])
def test_every_concept_has_a_source(name):
    assert read_seed(name).source.notna().all()


def test_every_unit_concept_has_a_source():
    sources = explode_units("source")
    assert list(sources.index) == list(explode_units("concept_ids").index)
    assert (sources != "").all()


def test_no_concept_is_in_the_site_specific_range():
    concept_ids = pd.concat([
        read_seed("concept_roles").concept_id,
        read_seed("variable_concepts").concept_id,
        read_seed("coded_values").value_concept_id.dropna(),
        explode_units("concept_ids").astype(int),
    ])  # fmt: skip
    assert concept_ids.between(1, 1_999_999_999).all()


def test_unit_spellings_are_normalized():
    """The macro `unit_spelling` normalizes source text, so a spelling in any other form never matches."""
    spellings = explode_units("spellings")
    assert list(spellings[(spellings != spellings.str.lower()) | spellings.str.contains("[ µμº]|^$")]) == []


def test_a_coded_value_has_exactly_one_unique_key():
    coded_values = read_seed("coded_values")
    assert (coded_values.value_concept_id.isna() != coded_values.spelling.isna()).all()
    assert not coded_values.duplicated(["variable", "value_concept_id", "spelling"]).any()
    spellings = coded_values.spelling.dropna()
    assert (spellings == spellings.str.lower().str.strip()).all()


def test_coded_values_cover_the_range_of_consciousness():
    variable = read_seed("variables").set_index("variable").loc["consciousness"]
    values = read_seed("coded_values").query("variable == 'consciousness'").set_index("spelling").value
    assert list(values[list("acvpu")]) == [0, 1, 2, 3, 4]
    assert (values.min(), values.max()) == (variable.min_plausible, variable.max_plausible)


def test_no_missing_code_is_a_plausible_value():
    variables = read_seed("variables").dropna(subset="missing_codes")
    codes = variables.assign(code=variables.missing_codes.str.split("|")).explode("code")
    is_plausible = codes.code.astype(float).between(codes.min_plausible, codes.max_plausible)
    assert list(codes.variable[is_plausible]) == []


def test_conversions_join_known_variables_and_units():
    conversions, variables = read_seed("conversions"), read_seed("variables")
    units = set(read_seed("units").unit) - {"none"}
    assert set(conversions.variable) <= set(variables.variable)
    assert set(conversions.from_unit) <= units
    assert set(variables.query("variable_group in ('vital', 'laboratory')").unit) <= units
    assert not conversions.duplicated(["variable", "from_unit"]).any()
    assert conversions.is_assumable.dtype == bool


def test_every_conversion_has_a_known_pair():
    conversions = read_seed("conversions").set_index(["variable", "from_unit"])
    assert {pair[:2] for pair in KNOWN_PAIRS} == set(conversions.index)


@pytest.mark.parametrize(("variable", "unit", "value", "expected"), KNOWN_PAIRS)
def test_a_known_value_converts(variable, unit, value, expected):
    conversion = read_seed("conversions").set_index(["variable", "from_unit"]).loc[variable, unit]
    assert convert_value(value, conversion) == pytest.approx(expected, rel=0.003)


@pytest.mark.parametrize(
    ("variable", "value", "expected"),
    [
        ("alt", 40, 40),
        ("creatinine", 1.2, 1.2),
        ("etco2", 5.33, 40),
        ("etco2", 35, 35),
        ("fibrinogen", 3, 300),
        ("fibrinogen", 300, 300),
        ("hba1c", 6.5, 6.5),
        ("hba1c", 53, 7),
        ("oxygen_flow", 2, 2),
        ("platelets", 85, 85),
        ("platelets", 1100, 1100),
        ("sao2", 0.95, 95),
        ("sao2", 95, 95),
        ("urine_output", 5, 5),
        ("wbc", 9, 9),
        ("wbc", 12, 12),
    ],
)
def test_a_common_value_without_a_unit_has_one_plausible_conversion(variable, value, expected):
    limits = read_seed("variables").set_index("variable").loc[variable]
    conversions = read_seed("conversions").query("is_assumable and variable == @variable")
    candidates = pd.Series([value, *convert_value(value, conversions)])
    plausible = candidates[candidates.between(limits.min_plausible, limits.max_plausible)]
    assert list(plausible) == pytest.approx([expected], rel=0.003)
