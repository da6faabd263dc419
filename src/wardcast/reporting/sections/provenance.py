import json

from wardcast.metrics.tables import Row
from wardcast.reporting.results import Results

TITLE = "Provenance"
# Site settings are omitted from the report, because most are paths on the hospital's machines.
TOPIC_TITLES = {
    "fit": "Fit",
    "split_membership": "Who was in each fold",
    "code": "Code",
    "package": "Packages",
    "platform": "Platform",
    "study_setting": "Study settings",
}
# These settings contain file paths, or the names of care sites that may have a small person count.
OMITTED_SETTINGS = ("scores", "agreement", "use_model", "site_groups")


def build_context(results: Results) -> Row:
    topics = {
        title: [
            (row["item"], format_value(row["item"], row["value"]))
            for row in results.get_rows("provenance", topic=topic)
            if row["item"] not in OMITTED_SETTINGS and row["value"] not in ("[]", "{}")
        ]
        for topic, title in TOPIC_TITLES.items()
    }
    return {"topics": {title: items for title, items in topics.items() if items}}


def format_value(item: str, value: str) -> str:
    if item == "eligibility":
        return json.dumps({name: rule for name, rule in json.loads(value).items() if name != "care_sites"})
    # data_ends_at defaults to the timestamp of a patient's record, so only its date is shown.
    return value.split()[0] if item == "data_ends_at" else value
