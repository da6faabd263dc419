"""An event includes the descendants of its concepts only if the source has `concept_ancestor`."""

from wardcast.exceptions import ValidationError
from wardcast.model_store.model import ModelMetadata, Site


def check_hierarchy(metadata: ModelMetadata, site: Site) -> str | None:
    """Return a warning that names the events whose expansion differs from training, or None.

    Raise ValidationError if one of those events defines the anchor, the outcome or eligibility.
    """
    expanded_in_training, expanded_at_site = (
        set(dictionary.get("expanded", [])) for dictionary in (metadata["dictionary"], site.dictionary)
    )
    differing_events = expanded_in_training - expanded_at_site if expanded_in_training else expanded_at_site
    if not differing_events:
        return None
    settings = site.settings
    defining_events = {settings[key].get("event") for key in ("anchor", "outcome")}
    defining_events.update(
        *(settings["eligibility"][key] for key in ("requires", "excludes", "coded_in_stay"))
    )
    site_label, remedy = (
        ("the training site", "Add that table") if expanded_in_training else ("this site", "Omit that table")
    )
    cause = f"only {site_label} has concept_ancestor"
    if names := ", ".join(sorted(differing_events & defining_events)):
        raise ValidationError(
            f"studies.{settings['study']}: {cause}, so the concepts of {names} would differ"
            f" from training. {remedy}."
        )
    return f"{cause}, so these events differ from training: {', '.join(sorted(differing_events))}"
