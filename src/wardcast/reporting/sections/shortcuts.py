from wardcast.metrics.tables import Row
from wardcast.reporting.results import Results

TITLE = "Shortcut checks"
CHECK_DESCRIPTIONS = {
    "without_pattern": ("Does it lean on habits of testing?", "The ensemble without counts, timings or gaps"),
    "pattern_only": ("Do those habits predict alone?", "Only what was measured and when, with no values"),
    "ignoring_result_times": (
        "What would peeking add?",
        "The ensemble given results before they were available",
    ),
    "single_feature": ("Does one feature give it away?", "The strongest feature alone"),
}


def build_context(results: Results) -> Row | None:
    if not results.has_performance:
        return None
    return {
        "checks": [
            results.get_row("shortcuts", check_name=name) | {"question": question, "model": model}
            for name, (question, model) in CHECK_DESCRIPTIONS.items()
        ]
    }
