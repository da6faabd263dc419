"""Matches file and directory names against the names of OMOP tables."""

import re

DATA_EXTENSION = r"\.(?:(?:csv|tsv|txt)(?:\.gz)?|parquet)"
_EXPORT_EXTENSION = (
    r"(?:\.(?:csv|tsv|psv|txt|dat|parquet|pq|xlsx?|ods|sas7bdat|dta|rds|jsonl?|gz|bz2|xz|zst|zip))+"
)

# CDM 5.3 and 5.4 tables that wardcast does not read. Their files are never a misnamed table.
_UNREAD_TABLE = re.compile(
    r"(observationperiod|note|notenlp|specimen|factrelationship|location|provider|payerplanperiod|cost"
    r"|(drug|dose|condition)era|episode|episodeevent|metadata|cdmsource|vocabulary|domain|relationship"
    r"|concept(class|synonym)|sourcetoconceptmap|drugstrength|(cohort|attribute)definition|cohortattribute)s?"
)
_SYNONYMS = {
    "person": ("people", "patient"),
    "visit_occurrence": ("visit",),
    "condition_occurrence": ("condition",),
    "procedure_occurrence": ("procedure",),
    "drug_exposure": ("drug",),
    "device_exposure": ("device",),
}
_GENERIC_WORDS = frozenset(
    {"omop", "cdm", "dbo", "public", "tbl", "table", "data", "export", "extract", "final", "copy", "of", "v"}
)


def is_data_file(name: str) -> bool:
    return re.search(f"{DATA_EXTENSION}$", name, re.IGNORECASE) is not None


def is_numbered_partition(name: str, table: str) -> bool:
    """Match `death_2.csv`, `death (1).csv`, `death-part1.csv` and `death.xlsx`."""
    return re.match(rf"{table}[ ._(-]*(\d|part|\.)", name, re.IGNORECASE) is not None


def is_unread_table(name: str) -> bool:
    return _has_suffix(_split_words(name), _UNREAD_TABLE)


def is_name_variant(name: str, table: str, *, allow_any_prefix: bool) -> bool:
    """Match `deaths.csv`, `omop_death.csv`, `VisitDetail` and, with `allow_any_prefix`, `north_death.csv`."""
    spellings = [spelling.replace("_", "") for spelling in (table, *_SYNONYMS.get(table, ()))]
    pattern = re.compile(f"({'|'.join(spellings)})s?")
    words = _split_words(name)
    return _has_suffix(words, pattern) if allow_any_prefix else bool(pattern.fullmatch("".join(words)))


def _split_words(name: str) -> list[str]:
    """Return the words that identify a table. An extension that no export has, such as `png`, is kept."""
    stem = re.sub(f"{_EXPORT_EXTENSION}$", "", name, flags=re.IGNORECASE)
    words = (word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", stem))
    return [word for word in words if word not in _GENERIC_WORDS]


def _has_suffix(words: list[str], pattern: re.Pattern[str]) -> bool:
    return any(pattern.fullmatch("".join(words[index:])) for index in range(len(words)))
