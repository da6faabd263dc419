"""The report's sections, in order.

Each is a module with a `TITLE` and a function `build_context(results)`, and has a template of the same name.
`build_context` returns the template's context, with small counts already suppressed, or None to omit the
section.
"""

from wardcast.reporting.sections import (
    agreement,
    audit,
    cohort,
    comparison,
    curves,
    decisions,
    design,
    drivers,
    fairness,
    maps,
    model_card,
    provenance,
    shortcuts,
    summary,
    transfer,
    validation,
)

SECTIONS = (
    summary,
    cohort,
    audit,
    curves,
    decisions,
    validation,
    transfer,
    comparison,
    maps,
    fairness,
    shortcuts,
    drivers,
    design,
    agreement,
    model_card,
    provenance,
)
